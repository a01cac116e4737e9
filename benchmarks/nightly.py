"""Building again after a small change: no new release, one new release, or an edit of the user's."""

import itertools
import re
import sys
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.cold import engine_name
from benchmarks.timing import JETMATRIX, Row, at_most, base_image, faster, medians, project, run, stored_cell
from benchmarks.warm import CELL
from jetmatrix.backends.pip_settings import host_pip_settings

_SMALL = "termcolor"  # TensorFlow requires it
_SETUP = """\
from setuptools import setup
setup(name="own", version="1", py_modules=["own"], install_requires=["pillow"])
"""


def nothing_new(installer: str, scratch: Path, rounds: int) -> Iterator[Row]:
    folder = project(scratch / "night", _cell(installer))
    _run(folder, "--rebuild")
    images = {stored_cell(folder)["image_digest"]}

    def rebuild() -> float:
        seconds = _run(folder, "--rebuild")
        images.add(stored_cell(folder)["image_digest"])
        return seconds

    took = medians(rounds, {"rebuild": rebuild, "warm": partial(_run, folder)})
    yield at_most(
        1.5,
        f"--rebuild, no release, {installer}, {engine_name()}",
        took["rebuild"],
        "a warm run",
        took["warm"],
    )
    yield Row("its new images", str(len(images) - 1), "", "", "0", len(images) == 1)


def one_release(installer: str, scratch: Path, rounds: int) -> Iterator[Row]:
    """The release is the real package under a higher number, on a further index."""
    folder, page = project(scratch / "night", _cell(installer)), scratch / "index" / _SMALL
    page.mkdir(parents=True)
    run(sys.executable, "-m", "pip", "download", "--no-deps", "--dest", scratch, _SMALL)
    numbers, reinstalls = itertools.count(100), list[bool]()
    with _serving(page.parent) as url:
        variables = {"PIP_EXTRA_INDEX_URL": " ".join([*host_pip_settings().extra_indexes, url])}
        build = partial(run, JETMATRIX, "build", "--backend=docker", folder=folder, variables=variables)

        def rebuild() -> float:
            _publish(next(scratch.glob("*.whl")), version := str(next(numbers)), page)
            before = _framework_layers()
            built = build("--rebuild")
            reinstalls.append(bool(_framework_layers() - before))
            image = re.findall(r"jetmatrix:[a-z]+-\w+", built.output)[-1]
            # A rebuild that missed the release would look fast.
            holds = f"import importlib.metadata as it; assert it.version({_SMALL!r}) == {version!r}"
            run("docker", "run", "--rm", "--network=none", image, "python3", "-c", holds)
            return built.seconds

        took = medians(rounds, {"cold": lambda: build("--no-cache").seconds, "rebuild": rebuild})
    yield faster(
        5,
        f"--rebuild, one small release, {installer}, {engine_name()}",
        took["rebuild"],
        "cold",
        took["cold"],
    )
    yield Row("its installs of TensorFlow", str(sum(reinstalls)), "", "", "0", not any(reinstalls))


def _framework_layers() -> set[str]:
    return set(run("docker", "images", "--quiet", "jetmatrix:tensorflow-*").output.split())


def edits(installer: str, scratch: Path, rounds: int) -> Iterator[Row]:
    folder = project(scratch / "own", {**_cell(installer), "pip": ["."], "requirements": "requirements.txt"})
    (folder / "setup.py").write_text(_SETUP)
    numbers = itertools.count()

    def edit(name: str, text: str) -> float:
        (folder / name).write_text(text.format(f"{scratch.name}-{next(numbers)}"))
        return _run(folder)

    source = partial(edit, "own.py", "EDIT = '{}'\n")
    # The marker is always true, and makes each edit one that no earlier round has built.
    requirement = partial(edit, "requirements.txt", "pyyaml\ntqdm; os_name != '{}'\n")
    (folder / "own.py").touch()
    requirement()
    took = medians(rounds, {"source": source, "requirement": requirement, "warm": partial(_run, folder)})
    yield at_most(
        2,
        f"run after an edit of the package, {installer}, {engine_name()}",
        took["source"],
        "warm",
        took["warm"],
    )
    yield at_most(2, f"the same of one requirement, {installer}", took["requirement"], "warm", took["warm"])


def _cell(installer: str) -> dict[str, str]:
    """On a base that the matrix names, pip installs everything, as it does on a Jetson."""
    base = base_image(CELL["python"])
    return {**CELL, "base": base} if installer == "pip" else CELL


def _run(folder: Path, *options: str) -> float:
    return run(JETMATRIX, "run", "--backend=docker", *options, folder=folder).seconds


def _publish(wheel: Path, version: str, page: Path) -> None:
    name, old = wheel.name.split("-")[:2]
    with zipfile.ZipFile(wheel) as real, zipfile.ZipFile(page / wheel.name.replace(old, version), "w") as new:
        for member in real.namelist():
            content = real.read(member).replace(f"{name}-{old}".encode(), f"{name}-{version}".encode())
            content = content.replace(f"\nVersion: {old}".encode(), f"\nVersion: {version}".encode())
            new.writestr(member.replace(old, version), content)


@contextmanager
def _serving(folder: Path) -> Iterator[str]:
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
