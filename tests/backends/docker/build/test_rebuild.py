"""Nights of `--rebuild`, against an index of tiny wheels whose releases change."""

import hashlib
import re
import shutil
import uuid
from dataclasses import replace

import pytest

from jetmatrix.backends.base import BuildError, Rebuild
from jetmatrix.backends.docker.build.releases import record_in
from jetmatrix.images.render import render
from jetmatrix.plan.cell import Stack, Wheel
from tests.images.packages import downloaded_wheel, make_wheel
from tests.images.servers import Index, serving
from tests.images.workshop import Log, build, tensorflow
from tests.support.runs import Stored, write_matrix

IMMUTABLE = {"Cache-Control": "max-age=365000000, immutable, public"}  # as PyPI says of its files
FRAMEWORK = "tensorflow-1.0-py3-none-any.whl"


@pytest.fixture
def index(tmp_path, plain_host, monkeypatch):
    folder = tmp_path / "index"
    make_wheel(folder, "tensorflow", "1.0", "arrays<2", "small")
    make_wheel(folder, "arrays", "1.0")
    make_wheel(folder, "small", "1.0", "helper")
    make_wheel(folder, "helper", "1.0")
    make_wheel(folder, "extra", "1.0")
    with serving(Index(folder, login="me:open-sesame", has_hashes=True)) as running:
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:open-sesame@{running.address}/simple")
        yield running


class Nights:
    def __init__(self, workshop, index, stack):
        self.workshop, self.index, self.stack = workshop, index, stack

    def build(self, rebuild=Rebuild.CHANGED):
        self.index.requests.clear()
        self.log = Log()
        return build(self.workshop.builder(rebuild=rebuild), self.stack, self.log)

    def held(self, image):
        """What Python finds there, which the record must also say."""
        listed = self.workshop.output(image.name, "python3 -m pip list --format=freeze").split()
        known = {path.name.partition("-")[0] for path in self.index.folder.iterdir()} - {"uv"}
        found = {name: version for name, version in (it.split("==") for it in listed) if name in known}
        recorded = record_in(self.workshop.engine, image.name).distributions
        assert {name: it.installed.version for name, it in recorded.items() if name in known} == found
        return found

    def downloads(self):
        return sorted({path.split("/")[2].split("-")[0] for path in self.index.requests if "/files/" in path})


@pytest.fixture
def nights(request, workshop, index, base):
    stack = Stack(base=workshop.derive(base, f"ENV FOR={uuid.uuid4()}"), python="3.11", pip=("extra",))
    if (kind := getattr(request, "param", "pip")) == "url":
        wheel = Wheel(FRAMEWORK, f"http://me:open-sesame@{index.address}/files/{FRAMEWORK}")
        curl = b"""#!/usr/bin/env python3
import sys, pip._vendor.requests as requests
open(sys.argv[-2], "wb").write(requests.get(sys.argv[-1]).content)
"""
        base = workshop.derive(stack.base, "COPY curl /bin/", "RUN chmod +x /bin/curl", files={"curl": curl})
        return Nights(
            workshop, index, replace(stack, base=base, base_is_users=True, installs=tensorflow(wheel=wheel))
        )
    stack = replace(stack, installs=tensorflow("tensorflow==1.0"), base_is_users=kind == "pip")
    if kind == "uv":
        shutil.copy(downloaded_wheel(re.search(r"uv==[\d.]+", render(stack).dockerfile)[0]), index.folder)
    return Nights(workshop, index, stack)


FIRST = {"tensorflow": "1.0", "arrays": "1.0", "small": "1.0", "helper": "1.0", "extra": "1.0"}
INSTALLERS = ["pip", *(pytest.param(it, marks=pytest.mark.slow) for it in ("uv", "url"))]


@pytest.mark.parametrize("nights", INSTALLERS, indirect=True)
def test_a_rebuild_does_only_what_new_releases_change(nights, index):
    first = nights.build(Rebuild.NOTHING)
    for name, version in [("tensorflow", "2.0"), ("arrays", "2.0"), ("small", "2.0rc1"), ("small", "0.9")]:
        make_wheel(index.folder, name, version)

    assert (nights.build(), nights.log.text) == (first, "")

    make_wheel(index.folder, "small", "1.1", "helper")
    second = nights.build()

    assert nights.held(second) == FIRST | {"small": "1.1"}
    assert "Step: RUN wheel=" not in nights.log.text
    assert set(nights.downloads()) - {"tensorflow"} == {"extra", "small"}
    assert ("tensorflow" in nights.downloads()) == bool(nights.stack.wheels)  # this server has no other sign
    assert nights.build() == nights.build(Rebuild.NOTHING) == second


@pytest.mark.slow
@pytest.mark.parametrize("nights", ["pip", "uv"], indirect=True)
def test_an_update_holds_what_a_build_from_nothing_holds(nights, index):
    first = nights.build()
    newer = make_wheel(index.folder, "small", "2.0", "other")
    make_wheel(index.folder, "other", "1.0")

    updated = nights.build()
    assert "tensorflow" not in nights.downloads()
    anew = nights.build(Rebuild.ALL)

    assert "tensorflow" in nights.downloads()
    assert len({first.digest, updated.digest, anew.digest}) == 3
    assert nights.held(replace(updated, name=updated.digest)) == nights.held(anew)
    assert set(nights.held(anew)) == set(FIRST) - {"helper"} | {"other"}

    newer.unlink()
    assert nights.held(nights.build()) == FIRST


@pytest.mark.slow
@pytest.mark.parametrize("has_hashes", [True, False])
@pytest.mark.parametrize(
    ("nights", "name"), [("pip", "helper"), ("pip", "tensorflow"), ("url", "tensorflow")], indirect=["nights"]
)
def test_other_bytes_under_the_same_version_are_a_change(nights, index, name, has_hashes):
    index.has_hashes, index.headers = has_hashes, IMMUTABLE
    nights.build()
    path = make_wheel(index.folder, name, "1.0", module="replaced")

    image = nights.build()

    assert nights.workshop.versions(image.name, "replaced") == [f"{name} 1.0"]
    installed = record_in(nights.workshop.engine, image.name).distributions[name].installed
    assert installed.sha256 == (hashlib.sha256(path.read_bytes()).hexdigest(),)


@pytest.mark.slow
def test_an_index_that_is_down_does_not_pass_for_one_with_nothing_new(nights, index):
    first = nights.build()
    index.answer = lambda path, headers: (404, "text/plain", b"")

    with pytest.raises(BuildError):
        nights.build()

    assert nights.build(Rebuild.NOTHING) == first


@pytest.mark.slow
def test_the_result_has_each_hash_and_no_password(cli, tmp_path, index, base):
    block = f'{{name: a, base: "{base}", pip: [small]}}'
    write_matrix(tmp_path, f"matrix: [{block}]\nchecks: [{{script: a.py}}]", a="import small")

    assert cli("run", "--backend", "docker").status == 0

    assert Stored(tmp_path).cells["a"]["installed"] == {
        name: {
            "version": "1.0",
            "stage": "extras",
            "sha256": [hashlib.sha256(next(index.folder.glob(f"{name}-*")).read_bytes()).hexdigest()],
            "index": f"http://{index.address}/simple",
        }
        for name in ("helper", "small")
    }
