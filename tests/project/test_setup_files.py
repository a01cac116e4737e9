"""Which needs of a package are installed before its source is copied. setuptools itself is the referee."""

import email
import json
import shutil
import subprocess
import sys

import pytest
from packaging.requirements import Requirement

from jetmatrix.images.render import render
from jetmatrix.project.declared import declared_in
from tests.images.packages import downloaded_wheel
from tests.project.test_installs import _own_cache, cell_in, write  # noqa: F401 - an autouse fixture

CFG = "[metadata]\nname = app\n[options]\ninstall_requires=\n cfg>1\n[options.extras_require]\ntest=runner\n"
PROJECT = "[project]\nname = 'app'\nversion = '1'\n"
WRITTEN = "setup(name='app', install_requires=['a>1'], extras_require={'test': ['runner'], 'docs': ['b']})"
CASES = {
    "written out": ({"setup.py": WRITTEN}, ["a", "runner"]),
    "variables": (
        {"setup.py": "A='a',\nT=['t']\nsetup(name='x', install_requires=A, extras_require={'test': T})"},
        ["a", "t"],
    ),
    "a changed variable": ({"setup.py": "A = ['a', 'b']\nA.pop()\nsetup(install_requires=A)"}, []),
    "a variable set twice": ({"setup.py": "A = ['a']\nif 1: A = ['b']\nsetup(install_requires=A)"}, []),
    "a variable with two names": ({"setup.py": "A = B = ['a']\nB.pop()\nsetup(install_requires=A)"}, []),
    "partly computed": ({"setup.py": "setup(install_requires=['a', 'b' if 0 else 'c'])"}, ["a"]),
    "two calls": ({"setup.py": "if 0: setup(install_requires=['a'])\nelse: setup()"}, []),
    "a replaced extra": ({"setup.py": "setup(name='x', extras_require={'test': ['a'], **{'test': []}})"}, []),
    "a computed key": ({"setup.py": "setup(name='x', extras_require={'test': ['a'], str('test'): []})"}, []),
    "an extra of its own": (
        {"setup.py": "setup(name='My_App', extras_require={'test': ['my-app[x]', 't'], 'x': []})"},
        ["t"],
    ),
    "the same, with no name": ({"setup.py": "setup(name=str('x'), extras_require={'test': ['x[y]']})"}, []),
    "setup.cfg": ({"setup.py": "setup()", "setup.cfg": CFG}, ["cfg", "runner"]),
    "setup.cfg alone": ({"pyproject.toml": "", "setup.cfg": CFG}, ["cfg", "runner"]),
    "setup.py wins": ({"setup.py": "setup(install_requires=list('a'))", "setup.cfg": CFG}, ["runner"]),
    "setup.py may win": ({"setup.py": "setup(**{'install_requires': ['a']})", "setup.cfg": CFG}, []),
    "setup.cfg names a file": (
        {"setup.py": "setup()", "setup.cfg": "[options]\ninstall_requires = file: r.txt", "r.txt": "a"},
        [],
    ),
    "pyproject.toml wins": ({"setup.py": WRITTEN, "pyproject.toml": f"{PROJECT}dependencies = ['p']"}, ["p"]),
    "left to setup.py": (
        {
            "setup.py": WRITTEN,
            "pyproject.toml": f"{PROJECT}dynamic = ['dependencies', 'optional-dependencies']",
        },
        ["a", "runner"],
    ),
    "left to a file": (
        {
            "setup.py": "setup(install_requires=['a'])",
            "pyproject.toml": f"{PROJECT}dynamic = ['dependencies']\n"
            "[tool.setuptools.dynamic]\ndependencies = {file = 'r.txt'}",
            "r.txt": "b",
        },
        [],
    ),
}


def foreseen(folder):
    recipe = render(cell_in(folder, pip=[".[test]"]).stack)
    return json.loads(recipe.files["requirements.json"])["foreseen"]


@pytest.fixture(scope="module")
def setuptools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("setuptools")
    shutil.unpack_archive(downloaded_wheel("setuptools==80.9.0"), folder, "zip")
    return folder


def required_by(setuptools, folder):
    script = "from setuptools import build_meta; build_meta.prepare_metadata_for_build_wheel('.')"
    subprocess.run([sys.executable, "-c", script], cwd=folder, env={"PYTHONPATH": setuptools}, check=True)
    metadata = email.message_from_string(next(folder.glob("*.dist-info/METADATA")).read_text())
    needs = map(Requirement, metadata.get_all("Requires-Dist", []))
    return {it.name for it in needs if not it.marker or it.marker.evaluate({"extra": "test"})}


@pytest.mark.parametrize(("files", "names"), CASES.values(), ids=CASES)
def test_only_what_is_certain_is_foreseen(tmp_path, files, names):
    write(tmp_path, files)
    assert [line["name"] for line in foreseen(tmp_path)] == names


@pytest.mark.slow
@pytest.mark.parametrize("case", [case for case, (_, names) in CASES.items() if names])
def test_setuptools_agrees(tmp_path, setuptools, case):
    files, names = CASES[case]
    write(tmp_path, files)
    if "setup.py" in files:
        write(tmp_path, {"setup.py": f"from setuptools import setup\n{files['setup.py']}"})
    assert set(names) <= required_by(setuptools, tmp_path)


def test_another_backend_reads_no_setup_py(tmp_path):
    write(
        tmp_path,
        {"setup.py": WRITTEN, "pyproject.toml": "[build-system]\nbuild-backend = 'flit_core.buildapi'"},
    )
    assert foreseen(tmp_path) == []


def test_init_still_sees_an_extra_beside_computed_ones(tmp_path):
    write(tmp_path, {"setup.py": "setup(extras_require={'test': ['a'], **more})"})
    assert declared_in(tmp_path).extras == {"test": []}


def test_reading_setup_py_warns_of_nothing(tmp_path, recwarn):
    write(tmp_path, {"setup.py": f"VERSION = '\\d'\n{WRITTEN}"})
    assert declared_in(tmp_path).requirements == ["a>1"]
    assert list(recwarn) == []


def test_a_line_names_its_file(tmp_path):
    write(tmp_path, {"setup.py": "setup(install_requires=['a'])", "setup.cfg": CFG})
    assert [line["place"] for line in foreseen(tmp_path)] == ["setup.py", "setup.cfg"]


def test_a_token_in_setup_py_stays_out_of_the_image(tmp_path):
    write(
        tmp_path, {"setup.py": "setup(install_requires=['a @ https://me:s3cr3t-Zq8xT2mW@example.com/a.zip'])"}
    )
    (line,) = foreseen(tmp_path)
    assert line["name"] == "a"
    assert "s3cr3t" not in json.dumps(line)
