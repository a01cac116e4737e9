import pytest

from jetmatrix.report.page import page
from tests.report.records import check, cpu, drawn, record


def failing(name, log="det.log"):
    return cpu(id=name, outcome="failed", checks=(check("det", "failed", log=log),))


def test_an_excerpt_is_the_head_and_the_tail(store):
    folder = record(store, failing("a"))
    (folder.path / "det.log").write_bytes(b"the first line\n" + b"caf\xe9\n" * 500_000 + b"the last line\n")
    html = "".join(page(drawn(store)))
    assert all(text in html for text in ("the first line", "bytes left out", "the last line"))
    assert len(html) < 100_000
    assert "det.log" not in html  # a page that may be anywhere links to nothing


def test_all_logs_share_one_budget(store):
    folder = record(store, *(failing(f"cell-{number}") for number in range(300)))
    without = len("".join(page(drawn(store))))
    (folder.path / "det.log").write_text("a line of a log\n" * 10_000)
    assert 1_000_000 < len("".join(page(drawn(store)))) - without < 2_000_000


@pytest.mark.parametrize("log", ["../../../notes.txt", "link.log", "gone.log", ".", "nul\0"])
def test_only_files_of_the_run_are_embedded(store, tmp_path, log):
    (tmp_path / "notes.txt").write_text("not for the page")
    folder = record(store, failing("a", log))
    (folder.path / "link.log").symlink_to(tmp_path / "notes.txt")
    assert "not for the page" not in "".join(page(drawn(store)))
