"""Jinja, set up alike for the Dockerfiles and the page."""

import contextlib
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from jetmatrix import __version__
from jetmatrix.files import cache_folder


def templates_in(folder: Path, **options: Any) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        bytecode_cache=_Compiled(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        **options,
    )


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling a template takes far longer than filling it. Without a cache, it is only slower."""

    def __init__(self) -> None:
        super().__init__(str(cache_folder() / "templates" / f"{__version__}-{jinja2.__version__}"))

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)
