"""jetmatrix replaces or deletes only what it wrote and nobody has edited."""

import os
from pathlib import Path

import pytest

from jetmatrix.ownership import is_ours, write_ours
from jetmatrix.results.store import Store
from tests.report.records import cpu, record

WHEEL = "tensorflow-2.16.1-cp311-cp311-linux_x86_64.whl"
DOCKERFILE = "images/mine/Dockerfile"
PAGES = ["reports/index.html", "reports/compatibility.md"]
EXPORTS = ["reports/compatibility.csv", "reports/compatibility.json", "reports/badges/matrix.svg"]
COMMANDS = {
    DOCKERFILE: [["render"], ["run", "--backend", "tox"], ["build", "--backend", "tox"]],
    **dict.fromkeys(PAGES, (["report"], ["run", "--backend", "tox"], ["merge", "reports/latest"], ["fix"])),
    **dict.fromkeys(EXPORTS, (["report"],)),
}


@pytest.fixture
def written(cli, tmp_path):
    """A project in which jetmatrix has written every kind of file."""
    (tmp_path / "matrix.yaml").write_text("matrix: [{name: mine, tensorflow: 2.16.1}]")
    store = Store(tmp_path / "reports")
    store.point_latest_at(record(store, cpu()))
    assert cli("render").status == cli("report").status == 0


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    "edit",
    [lambda text: "mine\n", lambda text: text + "mine\n", lambda text: text[:-1].rpartition("\n")[0] + "\n"],
    ids=["written by hand", "a line added", "the last line removed"],
)
def test_a_users_file_stops_the_command_before_any_work(cli, tmp_path, written, name, edit):
    (tmp_path / name).write_text(edit((tmp_path / name).read_text("utf-8")), "utf-8")
    before = snapshot(tmp_path)
    for command in COMMANDS[name]:
        result = cli(*command)
        assert (result.status, name in result.err, "Move or delete it" in result.err) == (2, True, True), (
            command
        )
    assert snapshot(tmp_path) == before


def test_a_checkout_with_other_line_ends_is_no_edit(cli, tmp_path, written):
    for name in COMMANDS:
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"\n", b"\r\n"))
    assert cli("render").status == cli("report").status == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("mine"),
        lambda path: path.mkdir(),
        lambda path: path.symlink_to("../notes"),
    ],
    ids=["file", "folder", "link"],
)
def test_a_latest_that_the_user_made_stays(cli, tmp_path, written, make):
    (latest := tmp_path / "reports/latest").unlink()
    make(latest)
    before = snapshot(tmp_path)
    result = cli("run", "--backend", "tox")
    assert (result.status, "reports/latest" in result.err, snapshot(tmp_path)) == (2, True, before)


def test_only_our_own_badges_are_deleted(cli, tmp_path, written):
    badges = tmp_path / "reports/badges"
    (badges / "board-photo.svg").write_text("<svg/>")
    (badges / "cell-gone.svg").write_bytes((badges / "matrix.svg").read_bytes())
    assert cli("report").status == 0
    assert ((badges / "board-photo.svg").exists(), (badges / "cell-gone.svg").exists()) == (True, False)


@pytest.mark.parametrize(("home", "stays"), [("images/mine", True), ("wheels", False)])
def test_only_our_own_link_to_a_wheel_is_deleted(cli, tmp_path, home, stays):
    (tmp_path / home).mkdir(parents=True)
    (tmp_path / home / WHEEL).write_text("built in nine hours")
    for source in (f"wheel: {home}/{WHEEL}, python: '3.11'", "tensorflow: 2.16.1"):
        (tmp_path / "matrix.yaml").write_text(f"matrix: [{{name: mine, {source}}}]")
        assert cli("render").status == 0
    assert ((tmp_path / home / WHEEL).exists(), (tmp_path / "images/mine" / WHEEL).exists()) == (True, stays)


@pytest.mark.parametrize(
    ("name", "beginning"),
    [
        ("Dockerfile", "# Written by `jetmatrix render`. To change it, edit the matrix.\nARG BASE=python\n"),
        (
            "index.html",
            '<!doctype html>\n<html lang="en">\n<title>TensorFlow compatibility · jetmatrix</title>',
        ),
        ("compatibility.md", "# Compatibility\n\nFrom 2 runs, up to 2026-12-01: 1 passed.\n"),
        ("compatibility.csv", "id,hardware,backend,platform,device,state,label,outcome,stale,python\n"),
        ("compatibility.json", '{\n "format": 1,\n "drawn": "2026-12-01T02:00:00+00:00",\n'),
        (
            "matrix.svg",
            '<svg height="20" role="img" aria-label="a">\n<title>a</title>\n<clipPath id="round">',
        ),
    ],
)
def test_the_first_releases_files_are_ours(tmp_path, name, beginning):
    (tmp_path / name).write_text(beginning, "utf-8")
    assert is_ours(tmp_path / name)


@pytest.mark.parametrize(
    "make",
    [
        Path.mkdir,
        lambda path: path.symlink_to("absent"),
        lambda path: os.truncate(path.touch() or path, 2**28),
    ],
)
def test_what_cannot_be_read_is_not_taken_for_the_empty_file_that_was_there_first(tmp_path, make):
    write_ours(path := tmp_path / "table.csv", "a,b\n")
    path.unlink()
    make(path)
    assert not is_ours(path)
