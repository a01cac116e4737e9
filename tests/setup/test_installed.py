"""jetmatrix as users get it: installed outside the checkout, or through `make` in a fresh clone."""

import json
import os
import shutil
import sys

import pytest

from tests.setup.clones import make_clone, run
from tests.support.images import local_base
from tests.support.needs import program
from tests.support.pythons import python

UV = (sys.executable, "-m", "uv")
PYTHONS = ("3.10", "3.14")  # the oldest, and the newest for which every dependency has a wheel
IMPORT_ALL = """
import importlib, pathlib, jetmatrix
root = pathlib.Path(jetmatrix.__file__).parent
for path in root.rglob("[a-z]*.py"):
    parts = path.relative_to(root.parent).with_suffix("").parts
    if not {"probe", "templates", "inside"} & set(parts):  # those run in cells
        print(importlib.import_module(".".join(parts)).__name__)
"""


@pytest.fixture
def clone(tmp_path):
    return make_clone(tmp_path)


def install(source, clone, tmp_path, interpreter=sys.executable):
    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path / "dist", cwd=clone)
    package = next((tmp_path / "dist").glob("*.whl")) if source == "wheel" else f"git+{clone.as_uri()}"
    run(*UV, "venv", "--python", interpreter, "venv", cwd=tmp_path)
    run(*UV, "pip", "install", "--python", "venv", package, cwd=tmp_path)
    shutil.rmtree(clone)
    (tmp_path / "project").mkdir()
    return tmp_path / "venv" / "bin" / "jetmatrix"


def verdicts(folder):
    cells = json.loads((folder / "reports" / "latest" / "results.json").read_text())["cells"]
    return [(cell["backend"], cell["outcome"]) for cell in cells if cell["outcome"] != "other_host"]


@pytest.mark.parametrize("version", [None, *(pytest.param(it, marks=pytest.mark.slow) for it in PYTHONS)])
def test_a_wheel_holds_all_that_a_run_needs(version, clone, tmp_path, engine):
    interpreter = python(version) if version else sys.executable
    jetmatrix, project = install("wheel", clone, tmp_path, interpreter), tmp_path / "project"
    run(jetmatrix, "init", "--assume-jetpack", "5.1.2", cwd=project)
    with (project / "matrix.yaml").open("w") as matrix:
        matrix.write(f'matrix: [{{base: "{local_base(engine)}", pip: six}}, {{jetpack: 5.1.2}}]\n')
        matrix.write("checks: [{command: \"python -c 'import six'\"}]\n")
    run(jetmatrix, "run", cwd=project)

    assert verdicts(project) == [("docker", "passed")]
    assert "<script" in (project / "reports" / "index.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("version", PYTHONS)
def test_every_module_imports(version, clone, tmp_path):
    """A command imports only what it uses, so one run shows little of the rest."""
    interpreter = install("wheel", clone, tmp_path, python(version)).with_name("python")
    run(*UV, "pip", "install", "--python", interpreter, "kubernetes", cwd=tmp_path)
    assert "jetmatrix.cli.run" in run(interpreter, "-c", IMPORT_ALL, cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.tensorflow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_then_run(source, clone, tmp_path, engine):
    local_base(engine)
    jetmatrix, project = install(source, clone, tmp_path), tmp_path / "project"
    run(jetmatrix, "init", cwd=project)
    run(jetmatrix, "run", cwd=project)
    assert verdicts(project) == [("docker", "passed")]


@pytest.mark.slow
@pytest.mark.tensorflow
@pytest.mark.parametrize("backend", ["docker", "tox"])
def test_make_matrix_in_a_fresh_clone(backend, clone, request):
    variables = {"DOCKER_HOST": f"unix://{clone}/absent.sock"} if backend == "tox" else {}
    if backend == "docker":
        local_base(request.getfixturevalue("engine"))
    run(program("make"), "matrix", cwd=clone, **variables)

    assert verdicts(clone) == [(backend, "passed")] * 4
    assert run("git", "status", "--porcelain", cwd=clone) == ""
    assert {path.lstat().st_uid for path in clone.rglob("*")} == {os.getuid()}


@pytest.mark.slow
def test_make_test_in_a_fresh_clone(clone):
    output = run(program("make"), "test", "ARGS=tests/setup/test_shipped.py", cwd=clone)
    assert "lint: OK" in output
    assert "test: OK" in output
