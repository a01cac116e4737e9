"""Tiny wheels, and real ones that are downloaded once."""

import os
import subprocess
import zipfile

from filelock import FileLock

from tests.support.pythons import CACHE, python

_ENVIRONMENT = dict(os.environ)  # before a test points pip at an index of its own


def make_wheel(folder, name, version, *requires, module=None, filename=None):
    """Its one module has a VERSION. A `tensorflow` made here is a stand-in that computes nothing."""
    stem = f"{name.replace('-', '_')}-{version}"
    module = module or ("tensorflow" if name.startswith("tensorflow") else name.replace("-", "_"))
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = {
        f"{module}/__init__.py": f"VERSION = '{name} {version}'\n",
        f"{stem}.dist-info/METADATA": "\n".join(
            [*metadata, *(f"Requires-Dist: {line}" for line in requires)]
        ),
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{stem}.dist-info/RECORD"] = "".join(
        f"{path},,\n" for path in [*files, f"{stem}.dist-info/RECORD"]
    )
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (filename or f"{stem}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for member, content in files.items():
            wheel.writestr(member, content)
    return path


def downloaded_wheel(requirement, version="3.11", options=()):
    """The real wheel of `requirement`, for that Python."""
    folder = CACHE / "wheels" / f"{requirement}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            only_this = ["--no-deps", "--only-binary", ":all:", "--python-version", version, requirement]
            download = [python("3.11"), "-m", "pip", "download", "-qd", folder, *options, *only_this]
            subprocess.run(download, env=_ENVIRONMENT, check=True)
            (folder / "done").touch()
    (wheel,) = folder.glob("*.whl")
    return wheel
