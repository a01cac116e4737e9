"""What a cell is defined to test, as digests that are the same on every host and in every checkout.

Stored results hold these digests. A change to how they are made turns every stored result outdated.
"""

import dataclasses
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from jetmatrix.config.model import MAX_SLOWDOWN, Check, Matrix
from jetmatrix.errors import JetmatrixError
from jetmatrix.files import file_digest
from jetmatrix.ownership import is_sealed
from jetmatrix.plan.cell import Cell, Dockerfile, Project, Stack
from jetmatrix.project.damage import is_lfs_pointer
from jetmatrix.project.dockerfile import OwnBuild
from jetmatrix.project.files import files_of, files_of_package, path_in_cell, paths_of, source_of
from jetmatrix.project.installs import archives_in, installs_of
from jetmatrix.project.requirements import expanded_lines

FILE = "file "  # begins the name of a part that is a file or a folder

_Role = Literal["files", "model", "package"]  # each takes other members of a folder
_URL_LOGIN = re.compile(r"(?<=://)[^/\s@]+@")
_README_TABLES = re.compile(rb"<!--\s*jetmatrix:start\s*-->.*<!--\s*jetmatrix:end\s*-->", re.DOTALL)


@dataclass(frozen=True)
class Fingerprint:
    parts: dict[str, str]  # a file that is not on this machine has none
    # All that can be compared with a result that has no fingerprint:
    axes: Mapping[str, str]
    resolved: Mapping[str, str]
    checks: tuple[str, ...]


def fingerprints(cells: Iterable[Cell], matrix: Matrix) -> dict[str, Fingerprint]:
    """By id. Each file is read once."""
    files = _Files(matrix)
    return {cell.id: _fingerprint(cell, matrix, files) for cell in cells}


def parts_of_packages(paths: Iterable[str], matrix: Matrix) -> dict[str, str | None]:
    """Today's parts for these local packages, whether or not a cell still names them."""
    files = _Files(matrix)
    return {FILE + path_in_cell(path, matrix.folder): files.digest_of(path, "package") for path in paths}


def parts_of_dockerfile(dockerfile: Dockerfile, matrix: Matrix) -> dict[str, str | None]:
    return {FILE + name: digest for name, digest in _Files(matrix).of_dockerfile(dockerfile)}


def parts_of_reference(cell: Cell, matrix: Matrix) -> dict[str, str]:
    return _as_reference(cell, _Files(matrix))


def _as_reference(cell: Cell, files: "_Files") -> dict[str, str]:
    """All that decides which outputs this cell gives for a model."""
    title = f"the reference {cell.id}"
    return {
        title: _digest([_stack_digest(cell), cell.settings.env, cell.requires_gpu]),
        **{f"{name} of {title}": digest for name, digest in files.of_stack(cell.stack) if digest},
    }


def _stack_digest(cell: Cell) -> str:
    return _digest([cell.stack.without_paths(), cell.demanded, *([cell.options] if cell.options else [])])


def _fingerprint(cell: Cell, matrix: Matrix, files: "_Files") -> Fingerprint:
    settings = cell.settings
    volumes = tuple(relative_volume(volume, matrix.folder) for volume in settings.docker.volumes)
    # Where a cell may run is no part of what it tests, and what it installs is in its stack.
    plain = replace(settings, docker=replace(settings.docker, volumes=volumes), only_on=(), not_on=())
    plain = replace(plain, requirements=(), indexes=())
    plain = replace(plain, max_slowdown=MAX_SLOWDOWN)  # only the gate reads it
    expectations = [(it.check, it.cause) for it in cell.expectations]
    parts = {
        "stack": _stack_digest(cell),
        "settings": _digest([replace(plain, checks=(), pip=(), apt=()), cell.requires_gpu, cell.gpu_memory]),
        "checks": _digest(settings.checks),
        "expect": _digest(expectations),
        **{FILE + name: digest for name, digest in files.of(cell) if digest},
    }
    for reference in cell.references:
        parts |= _as_reference(reference, files)
    return Fingerprint(parts, cell.axes, cell.resolved, tuple(check.name for check in settings.checks))


def relative_volume(volume: str, folder: Path) -> str:
    source, colon, rest = volume.partition(":")
    is_inside = Path(source).is_relative_to(folder)
    return f"./{os.path.relpath(source, folder)}{colon}{rest}" if is_inside else volume


class _Files:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._known: dict[tuple[str, _Role], str | None] = {}
        self._of_project = cache(self._read_project)
        self.of_dockerfile = cache(self._read_dockerfile)

    def of(self, cell: Cell) -> Iterator[tuple[str, str | None]]:
        for check in cell.settings.checks:
            yield from self._of_check(check)
            yield from self._of_check(check.original) if check.original else ()
        yield from self.of_stack(cell.stack)

    def of_stack(self, stack: Stack) -> Iterator[tuple[str, str | None]]:
        yield from ((it.filename, self.digest_of(str(it.path))) for it in stack.wheels if it.path)
        if project := stack.project:
            yield from self._of_project(project)
        if dockerfile := stack.dockerfile:
            yield from self.of_dockerfile(replace(dockerfile, target=None, arguments=()))
        if (wheels := self._matrix.build.wheels) and stack.base:
            yield "build.wheels", self.digest_of(str(wheels), "model")

    def _of_check(self, check: Check) -> Iterator[tuple[str, str | None]]:
        for key, written in paths_of(check):
            role: _Role = "model" if key == "model" else "files"
            yield path_in_cell(written, self._matrix.folder), self.digest_of(written, role)

    def _read_project(self, project: Project) -> list[tuple[str, str | None]]:
        installs, parts = installs_of(project), []
        local = (installs.source(line) for line in (*installs.lines, *installs.packages) if line.path)
        for path in (*installs.files, *local, *installs.files_of_lines().values()):
            digest = self.digest_of(os.path.relpath(path, project.folder), "package")
            with suppress(ValueError):
                if path in installs.files and (lines := expanded_lines(path)):
                    digest = _digest([digest, lines])
            parts.append((installs.in_cell(path), digest))
        for folder in installs.wheel_folders:  # a new release has a new name, and so a part of its own
            names = [path.name for path in archives_in(folder)]
            parts.append((f"the wheels in {installs.in_cell(folder)}", _digest(names) if names else None))
        return parts

    def _read_dockerfile(self, dockerfile: Dockerfile) -> list[tuple[str, str | None]]:
        """Of its context, only what it copies counts."""
        build, matrix_file = OwnBuild(dockerfile), self._matrix.path.resolve()
        parts = [(dockerfile.file, self.digest_of(dockerfile.file))]
        with suppress(OSError, JetmatrixError):
            for source, paths in build.inputs().items():
                name = "the build context" if source == "." else f"{source} in the build context"
                kept = (it for it in paths if it.resolve() != matrix_file and not is_sealed(it))
                parts.append(
                    (name, _digest({os.path.relpath(it, build.context): _as_sent(it) for it in kept}))
                )
        return parts

    def digest_of(self, written: str, role: _Role = "files") -> str | None:
        if (written, role) not in self._known:
            self._known[written, role] = None
            with suppress(OSError, JetmatrixError):
                self._known[written, role] = self._read(written, role)
        return self._known[written, role]

    def _read(self, written: str, role: _Role) -> str | None:
        folder, whole = self._matrix.folder, role == "model"
        source, top = source_of(written, folder), path_in_cell(written, folder)
        if not source.is_dir():
            paths = files_of(written, folder, is_model=whole).files.values()
            return _digest("".join(map(_content, paths))) if paths else None
        # Editing another cell, or publishing the tables, changes nothing that this cell tests.
        matrix_file = self._matrix.path.resolve()
        members = (
            files_of_package(written, folder)
            if role == "package"
            else files_of(written, folder, is_model=whole).files
        )
        return _digest(
            {
                os.path.relpath(name, top): _without_tables(path)
                for name, path in members.items()
                if path != matrix_file and not is_sealed(path)
            }
        )


def _content(path: Path) -> str:
    """A checkout without Git LFS holds a pointer, which names the SHA-256 of the real file."""
    if is_lfs_pointer(path) and (named := re.search(r"sha256:(\w{64})", path.read_text(errors="replace"))):
        return named[1]
    return file_digest(path)


def _as_sent(path: Path) -> str:
    if path.is_symlink():
        return os.readlink(path)
    return _without_tables(path) + (" executable" if path.stat().st_mode & 0o100 else "")


def _without_tables(path: Path) -> str:
    if path.suffix.lower() != ".md":
        return _content(path)
    return hashlib.sha256(_README_TABLES.sub(b"", path.read_bytes())).hexdigest()


def _digest(value: object) -> str:
    """A new password for a package index leaves the definition as it was."""
    text = _URL_LOGIN.sub("", json.dumps(value, sort_keys=True, default=_without_defaults))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _without_defaults(value: object) -> object:
    """So that a field that a later release adds changes no digest until somebody sets it."""
    if not dataclasses.is_dataclass(value):
        return dict(value) if isinstance(value, Mapping) else str(value)
    given = ((field, getattr(value, field.name)) for field in dataclasses.fields(value) if field.compare)
    return {field.name: it for field, it in given if it != field.default and it != {}}
