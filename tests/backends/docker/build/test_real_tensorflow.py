"""The Jetson templates, built on stand-in bases around TensorFlow's x86 wheels, and an emulated arm64 image.

A stand-in is Debian with the JetPack's Python. It has no CUDA, so none of this says that a GPU works.
"""

import hashlib
import io
import json
import platform
import subprocess
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest

from jetmatrix.plan.cell import Wheel
from tests.images.packages import downloaded_wheel
from tests.images.workshop import Log, assert_passes_det, build, planned, tensorflow
from tests.support.images import local_base
from tests.support.needs import program, unavailable
from tests.support.pythons import python

pytestmark = [
    pytest.mark.slow,
    pytest.mark.tensorflow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the stand-ins are for an x86 machine"),
]

BINFMT = Path("/proc/sys/fs/binfmt_misc")

# As on a board, h5py has no wheel. Debian's linker must do the linking, not the one that conda brings.
NO_H5PY_WHEEL = ("ENV PIP_NO_BINARY=h5py CFLAGS='-O0 -g0'", "RUN rm -rf /opt/python/compiler_compat")


@pytest.mark.parametrize(
    ("block", "release", "quirks"),
    [
        pytest.param({"jetpack": "4.6.1", "tensorflow": "2.7"}, "2.6.2", NO_H5PY_WHEEL, id="jetpack4"),
        pytest.param({"jetpack": "5.1.2", "tensorflow": "2.12"}, "2.12.0", (), id="jetpack5"),
        pytest.param({"jetpack": "6.1", "tensorflow": "2.16"}, "2.16.1", (), id="jetpack6"),
    ],
)
def test_a_jetson_template_makes_an_image_that_computes(workshop, cli, tmp_path, block, release, quirks):
    (cell,) = planned(tmp_path, {**block, "packages": {"six": "1.14.0"}})
    wheel = downloaded_wheel(f"tensorflow-cpu=={release}", cell.stack.python)
    stack = replace(
        cell.stack,
        base=workshop.derive(local_base(workshop.engine, cell.stack.python), *quirks),
        catalog_apt=tuple(
            name.replace("libjpeg8", "libjpeg") for name in cell.stack.catalog_apt
        ),  # in Debian
        installs=tensorflow(
            wheel=Wheel(wheel.name, path=wheel, sha256=hashlib.sha256(wheel.read_bytes()).hexdigest())
        ),
    )
    log = Log()

    image = build(workshop.builder(), stack, log).name

    observed = assert_passes_det(cli, tmp_path, image)["observed"]
    assert observed["tensorflow"] == release
    assert observed["python"].startswith(f"{stack.python}.")
    frozen = workshop.output(image, "python3 -m pip list --format=freeze").split()
    assert "six==1.14.0" in frozen
    if quirks:
        assert {"numpy==1.19.4", "h5py==3.1.0", "pip==21.3.1"} <= set(frozen)
        assert "Running setup.py install for h5py" in log.text or "Building wheel for h5py" in log.text


@pytest.fixture
def emulation():
    """Registering an emulator changes the whole machine, so it is undone afterwards."""
    program("qemu-aarch64-static")
    mounts = not (BINFMT / "register").exists()
    if mounts and subprocess.run(["mount", "-t", "binfmt_misc", "binfmt_misc", BINFMT]).returncode != 0:
        unavailable("registering an arm64 emulator needs root")
    registers = not (BINFMT / "qemu-aarch64").exists()
    try:
        if registers:
            (BINFMT / "register").write_text(Path("/usr/lib/binfmt.d/qemu-aarch64.conf").read_text().strip())
        yield
    finally:
        if registers and (BINFMT / "qemu-aarch64").exists():
            (BINFMT / "qemu-aarch64").write_text("-1")
        if mounts:
            subprocess.run(["umount", BINFMT], check=True)


@pytest.fixture
def arm64_base(workshop, tmp_path):
    """Unpacked and compiled natively: running Debian's install scripts under emulation takes ten minutes."""
    root, layer, tag = tmp_path / "root", tmp_path / "layer.tar", workshop.new_tag()
    packages = "base-files,base-passwd,dash,coreutils,libc-bin,libstdc++6,python3,python3-pip"
    options = ["--arch=arm64", "--variant=extract", "--skip=check/qemu", f"--include={packages}"]
    subprocess.run([program("mmdebstrap"), *options, "bookworm", root], check=True)
    subprocess.run([python("3.11"), "-m", "compileall", "-qq", "-s", root, "-p", "/", root / "usr/lib"])
    subprocess.run(["tar", "-cf", layer, "-C", root, "."], check=True)
    config = {
        "architecture": "arm64",
        "os": "linux",
        "config": {
            "Env": ["PATH=/usr/local/bin:/usr/bin:/bin"],
            "Labels": workshop.label,
        },
        "rootfs": {
            "type": "layers",
            "diff_ids": [f"sha256:{hashlib.sha256(layer.read_bytes()).hexdigest()}"],
        },
    }
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": ["layer.tar"]}]
    # `docker import` would label it with the engine's own architecture.
    with tarfile.open(tmp_path / "image.tar", "w") as archive:
        archive.add(layer, "layer.tar")
        for name, document in (("config.json", config), ("manifest.json", manifest)):
            entry, content = tarfile.TarInfo(name), json.dumps(document).encode()
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    with (tmp_path / "image.tar").open("rb") as stream:
        workshop.engine.client.images.load(stream)
    return tag


def test_an_arm64_image_computes_under_emulation(workshop, emulation, arm64_base, cli, tmp_path):
    (cell,) = planned(tmp_path, {"tensorflow": "2.16.1", "python": "3.11"})

    image = build(workshop.builder(), replace(cell.stack, base=arm64_base)).name

    assert workshop.engine.api.inspect_image(image)["Architecture"] == "arm64"
    assert workshop.output(image, "uname -m") == "aarch64"
    result = assert_passes_det(cli, tmp_path, image, import_timeout="30m", timeout="30m")
    assert result["observed"]["tensorflow"] == "2.16.1"
