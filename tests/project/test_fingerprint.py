import hashlib
import shutil

import pytest

from jetmatrix.config.load import load_matrix
from jetmatrix.hosts.model import Host
from jetmatrix.ownership import sealed
from jetmatrix.plan.planner import make_plan
from jetmatrix.project.fingerprint import fingerprints
from jetmatrix.report.readme import END, START

WHEEL = "tensorflow-2.16.1-cp311-cp311-linux_x86_64.whl"
MATRIX = f"""
matrix:
  - name: mine
    base: debian:12
    wheel: {WHEEL}
    pip: [pillow, "x @ https://me:old-password@example.com/x-1-py3-none-any.whl"]
    env: {{MODE: fast}}
    timeout: 60
    only_on: [cpu]
    docker: {{volumes: ["./data:/data"]}}
    checks:
      - script: it.py
      - {{model: net.h5, input: in.npy, expected: out.npy}}
      - {{command: make, files: [.]}}
  - {{name: other, image: "debian:12"}}
"""
FILES = ("it.py", "net.h5", "in.npy", "out.npy", WHEEL, "data/a.txt")


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    (folder / "data").mkdir(parents=True)
    for name in FILES:
        (folder / name).write_text(name)
    (folder / "matrix.yaml").write_text(MATRIX)
    (folder / "README.md").write_text(f"# Mine\n{START}\n{END}\n")
    return folder


def parts(folder, host=None):
    matrix = load_matrix(folder / "matrix.yaml")
    return fingerprints(make_plan(matrix, host or Host()).cells, matrix)["mine"].parts


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("matrix.yaml", "pillow", "pillow<10", {"stack"}),
        ("matrix.yaml", "base: debian:12", "base: debian:13", {"stack"}),
        ("matrix.yaml", "fast", "slow", {"settings"}),
        ("matrix.yaml", "60", "61", {"settings"}),
        ("matrix.yaml", "command: make", "command: make all", {"checks"}),
        ("matrix.yaml", "\nmatrix:", "\nexpect: [{when: {id: mine}, reason: x}]\nmatrix:", {"expect"}),
        *((name, name, "edited", {f"file {name}", "file ."}) for name in FILES[:-1]),
        ("data/a.txt", "a", "b", {"file ."}),
        ("README.md", "Mine", "Ours", {"file ."}),
        ("README.md", END, f"| a table |\n{END}", set()),
        ("matrix.yaml", "old-password", "new-password", set()),
        ("matrix.yaml", "[cpu]", "[cpu, jetson]", set()),
        ("matrix.yaml", "name: other", "name: another", set()),
        ("matrix.yaml", "\nmatrix:", "\n# a comment\n\nmatrix:", set()),
    ],
)
def test_what_an_edit_changes(project, file, old, new, changed):
    before = parts(project)
    (project / file).write_text((project / file).read_text().replace(old, new))
    assert {part for part, digest in parts(project).items() if before[part] != digest} == changed


def test_another_checkout_on_another_host_gives_the_same(project, tmp_path):
    before, clone = parts(project), shutil.copytree(project, tmp_path / "elsewhere" / "clone")
    (clone / "table.md").write_text(sealed("table.md", "# Compatibility\n"))
    assert parts(clone, Host(arch="aarch64", l4t="36.4.0", module="agx-orin")) == before


def test_a_git_lfs_pointer_stands_for_its_file(project):
    before, digest = parts(project)["file net.h5"], hashlib.sha256(b"net.h5").hexdigest()
    (project / "net.h5").write_text(
        f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 6\n"
    )
    assert parts(project)["file net.h5"] == before


def test_stored_fingerprints_keep_their_meaning(project):
    """If this fails, the change turns every stored result outdated."""
    found = parts(project)
    assert (
        " ".join(found[part][:8] for part in ("stack", "settings", "checks", "file ."))
        == "919ac272 42e169d7 e9bec780 c99d273a"
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("matrix.yaml", "1.17.3", "1.18.1", {"the reference desk"}),
        ("matrix.yaml", "fast", "slow", {"the reference desk"}),
        ("desk.txt", "<2", "<3", {"desk.txt of the reference desk"}),
        ("matrix.yaml", "60", "61", set()),
    ],
)
def test_what_an_edit_of_the_reference_cell_changes(project, file, old, new, changed):
    (project / "desk.txt").write_text("numpy<2")
    (project / "matrix.yaml").write_text("""
matrix:
  - {name: desk, onnxruntime: 1.17.3, requirements: desk.txt, env: {MODE: fast}, timeout: 60}
  - {name: mine, onnxruntime: latest}
checks: [{model: net.onnx, reference: desk}]
""")
    before = parts(project)
    (project / file).write_text((project / file).read_text().replace(old, new))
    assert {part for part, digest in parts(project).items() if before[part] != digest} == changed
