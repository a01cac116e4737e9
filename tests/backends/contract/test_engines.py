"""Each kind of engine builds, limits and cleans up alike."""

import math
import os
import re
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from jetmatrix.backends.base import BuildError, Rebuild
from jetmatrix.backends.docker.backend import DockerBackend
from jetmatrix.backends.docker.build.build_cache import prune_build_cache
from jetmatrix.backends.docker.build.buildkit import find_client
from jetmatrix.backends.docker.build.cleanup import spare_images
from jetmatrix.backends.docker.build.step import DOWNLOADS_FOLDER, Step, run_step
from jetmatrix.backends.docker.container.options import require_memory_limit, swap_options
from jetmatrix.backends.docker.engine.connection import Engine
from jetmatrix.config.model import BuildOptions
from jetmatrix.errors import LabError
from jetmatrix.hosts.model import Host
from jetmatrix.hosts.reader import HostReader
from jetmatrix.images.render import Recipe, Stage
from jetmatrix.plan.cell import Stack
from tests.images.workshop import Log, cell_of
from tests.support.engines import newest_client
from tests.support.images import local_base
from tests.support.needs import program, unavailable
from tests.support.runs import Stored, write_matrix

GREEDY = 'held = b"x" * 600_000_000'


def ids(engine):
    return {image["Id"] for image in engine.api.images(all=True)}


def derive(engine, parent, tag):
    stage = Stage("users", "COPY file /\n", {"file": tag.encode()})
    return run_step(engine, Step(parent, stage, tag), Log(), threading.Event(), math.inf)


def clean(engine):
    for leftover in spare_images(engine):
        leftover.remove()
    prune_build_cache(engine)


class Nights:
    """Real builds of a short recipe, whose cell `broken` fails after one finished layer."""

    def __init__(self, engine):
        self.engine, self.base = engine, local_base(engine)

    def open(self, *, rebuild):
        engine = Engine.connect(self.engine.address)
        return closing(DockerBackend(engine, Host(), BuildOptions(network="host"), rebuild=rebuild))

    def build(self, backend, name="good", log=None):
        return backend.prepare(cell_of(Stack(base=self.base, pip=(name,))), log or Log(), threading.Event())

    def night(self):
        with self.open(rebuild=Rebuild.ALL) as backend:
            with pytest.raises(BuildError, match="exited with status 7"):
                self.build(backend, "broken")
            return self.build(backend)


@pytest.fixture(params=["buildkit", pytest.param("classic", marks=pytest.mark.slow)])
def builder(request, own_engine, monkeypatch, tmp_path):
    """Docker 28 gets the client of its own time."""
    monkeypatch.setenv("DOCKER_BUILDKIT", "1" if request.param == "buildkit" else "0")
    if request.param == "buildkit" and own_engine.is_podman:
        pytest.skip("Podman has no BuildKit")
    if "snapshotter" in str(own_engine.info.get("DriverStatus")):
        for name, value in newest_client(tmp_path).items():
            monkeypatch.setenv(name, value)
    if request.param == "buildkit" and not find_client(own_engine):
        unavailable("no docker client that can use BuildKit")
    return request.param


def recipe_of(monkeypatch, instructions):
    recipe = Recipe("", "", (Stage("extras", instructions),))
    monkeypatch.setattr("jetmatrix.backends.docker.build.builder.render", lambda *_, **__: recipe)


@pytest.fixture
def nights(own_engine, builder, monkeypatch):
    def recipe(stack, **_):
        end = "RUN exit 7\n" if "broken" in stack.pip else ""
        return Recipe("", "", (Stage("extras", f"ENV CELL={stack.pip[0]}\n{end}"),))

    monkeypatch.setattr("jetmatrix.backends.docker.build.builder.render", recipe)
    yield Nights(own_engine)
    for image in own_engine.api.images(filters={"reference": "mine"}):
        own_engine.api.remove_image(image["Id"], force=True)
    clean(own_engine)


def test_a_rebuild_removes_what_it_replaced_once_nothing_needs_it(nights):
    engine = nights.engine
    first = nights.night()
    one_night = len(ids(engine))

    with nights.open(rebuild=False) as other_run:
        assert nights.build(other_run) == first
        second = nights.night()
        assert first.digest in ids(engine), "the other run is between its build and its checks"

    mine = derive(engine, second.digest, "mine:1")
    third = nights.night()
    assert {first.digest, second.digest, third.digest, mine} - ids(engine) == {first.digest}

    engine.api.remove_image("mine:1", noprune=True)
    nights.night()
    assert (len(ids(engine)), engine.api.volumes()["Volumes"] or []) == (one_night, [])


def test_clean_leaves_a_base_that_has_lost_its_name_and_one_that_is_built_on(nights):
    engine = nights.engine
    unnamed = nights.base = derive(engine, nights.base, "mine:base")
    derive(engine, local_base(engine), "mine:newer")
    before = ids(engine)
    with nights.open(rebuild=False) as backend:
        needed, spare = (nights.build(backend, name) for name in ("needed", "spare"))
    engine.api.tag("mine:newer", "mine", "base")  # as a pull of a newer base does

    # Saved and loaded, it has no recorded parent, like an image that BuildKit made.
    mine = derive(engine, needed.digest, "mine:loaded")
    saved = b"".join(engine.api.get_image("mine:loaded"))
    engine.api.remove_image(mine, force=True, noprune=True)
    list(engine.api.load_image(saved))
    clean(engine)
    assert engine.image_id(needed.name) == needed.digest
    assert engine.image_id("mine:loaded")

    engine.api.remove_image("mine:loaded", noprune=True)
    clean(engine)
    assert (ids(engine), engine.image_id(spare.name)) == (before, None)
    engine.api.remove_image(unnamed)


@pytest.mark.other_engines
def test_an_index_password_reaches_a_command_and_stays_out_of_the_image(nights, builder, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:open-sesame-1234@127.0.0.1/simple")
    recipe_of(monkeypatch, 'RUN echo "$PIP_INDEX_URL" | grep -q "sesame-1.34"\n')
    with nights.open(rebuild=False) as backend:
        image = nights.build(backend).digest
    api = nights.engine.api
    assert "sesame-1234" not in str(
        [api.history(image), api.inspect_image(image), api.df().get("BuildCache")]
    )
    assert ("buildkit" in str(api.history(image))) == (builder == "buildkit")


@pytest.mark.other_engines
def test_only_a_commands_own_exit_is_a_build_error_and_its_last_words_are_kept(nights, monkeypatch):
    with nights.open(rebuild=False) as backend:
        recipe_of(monkeypatch, "COPY absent /\n")
        with pytest.raises(LabError, match="absent") as engines:
            nights.build(backend)
        recipe_of(monkeypatch, "RUN printf '%0999d\\n' $(seq 3000); echo last' 'words; exit 3\n")
        with pytest.raises(BuildError, match="exited with status 3") as commands:
            nights.build(backend, log=lambda chunk: None)

    assert not isinstance(engines.value, BuildError)
    assert "last words" in commands.value.output.splitlines()


@pytest.mark.other_engines
def test_clean_frees_the_build_cache_too(nights, monkeypatch):
    recipe_of(monkeypatch, "RUN head -c 5000000 /dev/urandom > /large\n")
    with nights.open(rebuild=False) as backend:
        nights.build(backend)

    clean(nights.engine)

    records = nights.engine.api.df().get("BuildCache") or []
    assert [it for it in records if it["Size"] > 4_000_000 and not it["Shared"]] == []


@pytest.mark.other_engines
@pytest.mark.parametrize("builder", ["buildkit"], indirect=True)
def test_downloads_outlast_a_rebuild_and_go_with_no_cache_or_clean(nights, monkeypatch):
    recipe_of(monkeypatch, f"RUN cd {DOWNLOADS_FOLDER} && echo >> builds && echo builds=$(wc -l < builds)\n")

    def builds(rebuild):
        with nights.open(rebuild=rebuild) as backend:
            nights.build(backend, log=(log := Log()))
        return int(re.search(r"builds=(\d+)", log.text)[1])

    monkeypatch.setattr("jetmatrix.backends.docker.build.builder.Builder._is_outdated", lambda *_: True)
    asked = (Rebuild.ALL, Rebuild.CHANGED, Rebuild.CHANGED, Rebuild.ALL, Rebuild.CHANGED)
    assert list(map(builds, asked)) == [1, 2, 3, 1, 2]
    clean(nights.engine)
    assert builds(Rebuild.CHANGED) == 1


@pytest.mark.other_engines
@pytest.mark.parametrize("name", ["docker_20", "docker_28"])
def test_buildkit_is_reached_over_tls(start_engine, name, monkeypatch, tmp_path):
    started = start_engine(name)
    for variable, value in (
        started.tls_variables | (newest_client(tmp_path) if name == "docker_28" else {})
    ).items():
        monkeypatch.setenv(variable, value)
    recipe_of(monkeypatch, "RUN true\n")
    nights = Nights(started.engine)
    with closing(DockerBackend(Engine.connect(started.tls_url), Host(), BuildOptions())) as backend:
        image = nights.build(backend).digest

    assert "buildkit" in str(started.engine.api.history(image))
    clean(started.engine)


def test_a_memory_limit_holds(cli, tmp_path, own_engine):
    block = f'{{name: a, image: "{local_base(own_engine)}", docker: {{memory: 200m}}}}'
    write_matrix(tmp_path, f"matrix: [{block}]\nchecks: [{{script: greedy.py}}]", greedy=GREEDY)
    cli("run", "--host", own_engine.address)
    assert Stored(tmp_path).outcomes() == {"a": "oom"}


@pytest.mark.other_engines
@pytest.mark.parametrize("name", ["docker_20", "docker_28"])
def test_a_limit_that_the_engine_drops_is_an_error(cli, tmp_path, start_engine, name):
    started = start_engine(name, absent_cgroups=("memory",))
    image = f'image: "{local_base(started.engine)}"'
    blocks = f"[{{name: limited, {image}, docker: {{memory: 200m}}}}, {{name: free, {image}}}]"
    write_matrix(tmp_path, f"matrix: {blocks}\nchecks: [{{script: greedy.py}}]", greedy=GREEDY)

    result = cli("run", "--host", started.url)

    assert result.status == 3, result.out + result.err
    assert Stored(tmp_path).outcomes() == {"limited": "error", "free": "passed"}
    assert "no memory cgroup" in Stored(tmp_path).cells["limited"]["reason"]
    assert started.engine.api.containers(all=True) == []


@pytest.mark.parametrize(
    ("says", "asked", "swaps", "words"),
    [
        ({}, {}, "", "no memory cgroup"),
        ({"CgroupDriver": "none"}, {"mem_limit": 2**28}, "", "without cgroups"),
        ({"SwapLimit": False, "CgroupVersion": "2"}, {"mem_limit": 2**28}, "/dev/zram0", "out of swap"),
        ({"SwapLimit": False, "CgroupVersion": "2"}, {"mem_limit": 2**28}, "", None),
    ],
)
def test_each_way_to_lose_a_limit_is_named(engine, image, monkeypatch, says, asked, swaps, words):
    """The container is made as such an engine would leave it, and /proc/swaps is a stand-in."""
    monkeypatch.setattr(engine, "info", engine.info | says)
    monkeypatch.setattr(HostReader, "read", lambda machine, path: {path: f"Filename\n{swaps}"})
    options = engine.api.create_host_config(**asked, **swap_options(engine, 2**28))
    container = engine.api.create_container(image, "true", host_config=options)["Id"]
    try:
        if words is None:
            require_memory_limit(engine, container, 2**28)
        else:
            with pytest.raises(LabError, match=words):
                require_memory_limit(engine, container, 2**28)
    finally:
        engine.remove_container(container)


def test_cgroup_v1_without_swap_accounting_is_told_not_to_swap(engine, monkeypatch):
    monkeypatch.setattr(engine, "info", engine.info | {"SwapLimit": False, "CgroupVersion": "1"})
    assert (swap_options(engine, 2**28), swap_options(engine, None)) == ({"mem_swappiness": 0}, {})


@pytest.mark.other_engines
@pytest.mark.parametrize("name", ["docker_20", "docker_28"])
def test_a_context_with_tls_runs_cells_and_opens_a_shell(tmp_path, start_engine, name):
    started = start_engine(name)
    env = {key: value for key, value in os.environ.items() if not key.startswith(("DOCKER_", "GITHUB_"))}
    env |= {"DOCKER_CONFIG": str(tmp_path), "REQUESTS_CA_BUNDLE": "/etc/ssl/certs/ca-certificates.crt"}
    files = ",".join(f"{part}={started.folder}/{part}.pem" for part in ("ca", "cert", "key"))
    create = [program("docker"), "context", "create", "board", "--docker", f"host={started.tls_url},{files}"]
    subprocess.run(create, env=env, check=True)
    block = f'{{name: a, image: "{local_base(started.engine)}", checks: [{{script: a.py}}]}}'
    write_matrix(tmp_path, f"matrix: [{block}]\nhosts: [board]", a="print('x' * 100_000)")

    def jetmatrix(*arguments):
        command = [sys.executable, "-m", "jetmatrix", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, timeout=300
        ).returncode

    assert (jetmatrix("run"), jetmatrix("shell", "a", "--", "sh", "-c", "exit 42")) == (0, 42)


@pytest.mark.other_engines
def test_podman_refuses_a_gpu_cell_before_it_builds(start_engine):
    engine = Engine.connect(start_engine("podman").url)
    cell = replace(cell_of(Stack(base="absent")), requires_gpu=True)
    with (
        closing(DockerBackend(engine, Host(), BuildOptions())) as backend,
        pytest.raises(LabError, match="on Podman jetmatrix runs only CPU cells"),
    ):
        backend.prepare(cell, Log(), threading.Event())
