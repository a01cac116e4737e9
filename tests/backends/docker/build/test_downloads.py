"""pip's downloads, from one build to the next."""

import os
import subprocess
import sys
import time
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from jetmatrix.backends.docker.build.buildkit import find_client
from jetmatrix.images import recorder
from jetmatrix.plan.cell import Stack
from tests.images.packages import downloaded_wheel, make_wheel
from tests.images.servers import Index, serving
from tests.images.workshop import build
from tests.support.needs import program, unavailable

SCRIPT = Path(recorder.__file__).with_name("downloads.sh")
IMMUTABLE = {"Cache-Control": "max-age=365000000, immutable, public"}


@pytest.fixture(scope="module")
def pip_wheel():
    return downloaded_wheel("pip==24.0")


@pytest.fixture
def index(tmp_path, plain_host, monkeypatch):
    for name in ("large", "small"):
        make_wheel(tmp_path / "index", name, "1.0")
    with serving(Index(tmp_path / "index", login="me:open-sesame", has_hashes=True)) as running:
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:open-sesame@{running.address}/simple")
        monkeypatch.setenv("PIP_TRUSTED_HOST", running.address)  # or pip keeps nothing that came without TLS
        running.headers = IMMUTABLE
        yield running


def downloads(index):
    names = [path.split("/")[2].split("-")[0] for path in index.requests if "/files/" in path]
    index.requests.clear()
    return names


@pytest.fixture
def pip(tmp_path):
    def pip(*names, then="true"):
        command = f"{sys.executable} -m pip download -q -d {tmp_path / uuid.uuid4().hex} {' '.join(names)}"
        env = {**os.environ, "PIP_NO_CACHE_DIR": "1", "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
        script = ["sh", SCRIPT, tmp_path / "cache", "sh", "-c", f"{command} && {then}"]
        return subprocess.run(script, env=env).returncode

    return pip


def test_only_a_step_that_succeeds_adds_files_and_they_last_a_month(pip, index, tmp_path):
    assert (pip("large", then="exit 7"), pip("large"), downloads(index)) == (7, 0, ["large", "large"])
    assert (pip("large", "small"), downloads(index)) == (0, ["small"])
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["kept"]

    for path in (tmp_path / "cache").rglob("*"):
        os.utime(path, (0, time.time() - 32 * 86400))
    assert (pip("large"), downloads(index)) == (0, ["large"])


@pytest.mark.parametrize(
    "headers", [{"Cache-Control": "max-age=600"}, IMMUTABLE | {"Vary": "Authorization"}], ids=str
)
def test_a_file_that_may_change_or_that_holds_a_login_is_not_kept(pip, index, tmp_path, headers):
    index.headers = headers
    assert pip("large", then='test -n "$(find "$PIP_CACHE_DIR" -name "*.body")"') == 0
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []


@pytest.fixture
def stack(workshop, base, pip_wheel):
    if not find_client(workshop.engine):
        unavailable("no docker client that can use BuildKit")
    install = f"RUN python3 -m pip install --break-system-packages --no-index /{pip_wheel.name}"
    newer = workshop.derive(base, f"COPY {pip_wheel.name} /", install, files={pip_wheel.name: pip_wheel})
    return Stack(base=newer, base_is_users=True, pip=("large",))


def test_an_edit_of_one_requirement_downloads_no_other(workshop, index, stack):
    build(workshop.builder(), stack)
    assert downloads(index) == ["large"]

    image = build(workshop.builder(), replace(stack, pip=("large", "small")))

    assert downloads(index) == ["small"]
    assert workshop.versions(image.name, "large", "small") == ["large 1.0", "small 1.0"]
    compiled = workshop.output(image.name, "find / -xdev -path '*/large/*.pyc' -o -path '*/own.*'").split()
    assert [Path(it).name for it in compiled] == ["__init__.cpython-311.pyc"]


@pytest.mark.parametrize("has_hashes", [True, False])
def test_a_server_that_breaks_its_word_gets_no_old_file_tested(workshop, index, stack, has_hashes):
    index.has_hashes = has_hashes
    build(workshop.builder(), stack)
    make_wheel(index.folder, "large", "1.0", module="replaced")

    image = build(workshop.builder(), replace(stack, pip=("large", "small")))

    assert workshop.versions(image.name, "replaced") == ["large 1.0"]


def test_an_older_pip_gets_no_cache(tmp_path):
    (tmp_path / "pip.py").write_text("__version__ = '21.3.1'")
    script = ["sh", SCRIPT, tmp_path / "cache", "sh", "-c", 'echo "$PIP_NO_CACHE_DIR"']
    env = {**os.environ, "PIP_NO_CACHE_DIR": "off", "PYTHONPATH": str(tmp_path)}
    assert subprocess.check_output(script, env=env) == b"off\n"


def test_the_script_passes_shellcheck():
    assert subprocess.run([program("shellcheck"), SCRIPT]).returncode == 0
