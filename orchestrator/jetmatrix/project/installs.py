"""What a cell installs from the user's project: requirements files, local packages and more indexes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from jetmatrix.credentials import public_url
from jetmatrix.errors import InputError
from jetmatrix.frameworks import FRAMEWORKS, owner_of
from jetmatrix.plan.cell import Project, Stack
from jetmatrix.project.files import files_of_package, path_in_cell, source_of
from jetmatrix.project.requirements import Line, Requirements
from jetmatrix.project.scrubbing import private_needs
from jetmatrix.project.setup_files import certain_needs

ARCHIVES = (".whl", ".tar.gz", ".zip")
_WHERE_TO_LOOK = ("--index-url", "--extra-index-url", "--find-links", "--trusted-host")
_MOST_PROBLEMS = 12
# A freeze often has several of these, and a build would name only the first.
_ONLY_ON = {
    "win32": re.compile("pywin32|pypiwin32|pywinpty|windows-curses|.*-directml(-plugin)?"),
    "darwin": re.compile(
        "|".join(["pyobjc(-.*)?", *(name for it in FRAMEWORKS.values() for name in it.macos_only)])
    ),
}


@dataclass(frozen=True)
class Installs:
    """`lines` are installed before the cell's pins, and `packages`, whose source changes often, last."""

    project: Project
    lines: tuple[Line, ...]
    packages: tuple[Line, ...]
    foreseen: tuple[
        Line, ...
    ]  # what a local package is known to need, so that an edit need not fetch it again
    private_needs: tuple[Line, ...]  # what one may need from a URL with credentials
    indexes: tuple[tuple[str, str], ...]  # pip's options for `indexes`
    options: tuple[tuple[str, str], ...]  # those and the files' own
    wheel_folders: tuple[Path, ...]
    files: tuple[Path, ...]  # the requirements files
    problems: tuple[str, ...]

    @property
    def has_steps(self) -> bool:
        return bool(self.lines or self.packages)

    @property
    def search_options(self) -> tuple[tuple[str, str], ...]:
        return tuple(option for option in self.options if option[0] in _WHERE_TO_LOOK)

    @property
    def urls(self) -> list[str]:
        lines = (*self.lines, *self.foreseen, *self.private_needs)
        values = (*(line.url for line in lines), *(value for _, value in self.options))
        return [value for value in values if is_web(value)]

    @property
    def needs_git(self) -> bool:
        return any(line.url.startswith("git+") for line in (*self.lines, *self.foreseen))

    def source(self, line: Line) -> Path:
        return source_of(line.path, self.project.folder)

    def in_cell(self, path: Path | str) -> str:
        folder = self.project.folder
        return path_in_cell(os.path.relpath(source_of(str(path), folder), folder), folder)

    def files_of_lines(self) -> dict[str, Path]:
        """By their paths in the cell."""
        offered = (path for folder in self.wheel_folders for path in archives_in(folder))
        named = (self.source(line) for line in self.lines if line.path)
        return {self.in_cell(path): path for path in (*offered, *named) if path.is_file()}

    def files_of_packages(self) -> dict[str, Path]:
        """The matrix file is no part of a package, and may hold a password."""
        folder, matrix = self.project.folder, self.project.matrix.resolve()
        parts = (files_of_package(os.path.relpath(self.source(it), folder), folder) for it in self.packages)
        return {name: path for part in parts for name, path in part.items() if path != matrix}


def archives_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name.endswith(ARCHIVES))


def is_web(url: str) -> bool:
    return bool(re.match(r"(\w+\+)?https?://", url, re.IGNORECASE))


def public(value: str) -> str:
    return public_url(value) if is_web(value) else value


def installs_of(project: Project) -> Installs:
    read, named = Requirements(project.folder), Requirements(project.folder)
    for url in project.indexes:
        read.add(f"--extra-index-url {url}", "`indexes`")
        if url.lower().startswith("http:"):  # or pip would skip it
            read.add(f"--trusted-host {urlsplit(url).netloc.rpartition('@')[2]}", "`indexes`")
    indexes = tuple(read.options)
    for file in project.requirements:
        read.read(source_of(file, project.folder), "`requirements`")
    for package in project.packages:
        named.add(package, "`pip`")
    folders = [line for line in read.lines if line.path and source_of(line.path, project.folder).is_dir()]
    packages = tuple(dict.fromkeys((*folders, *named.lines)))
    return Installs(
        project=project,
        lines=tuple(dict.fromkeys(line for line in read.lines if line not in folders)),
        packages=packages,
        foreseen=tuple(_foreseen(packages, project.folder)),
        private_needs=tuple(
            need for it in packages for need in private_needs(source_of(it.path, project.folder))
        ),
        indexes=indexes,
        options=tuple(dict.fromkeys(read.options)),
        wheel_folders=tuple(read.wheel_folders),
        files=tuple(dict.fromkeys(read.files)),
        problems=(*read.problems, *named.problems),
    )


def _foreseen(packages: tuple[Line, ...], folder: Path) -> Iterator[Line]:
    """Of several packages one may need another, which must not be taken from an index."""
    if len({source_of(line.path, folder) for line in packages}) != 1 or any(it.marker for it in packages):
        return
    source = source_of(packages[0].path, folder)
    name, needs = certain_needs(source, [extra for line in packages for extra in line.extras])
    found = Requirements(source)
    for file, text in needs:
        with suppress(InvalidRequirement):  # such as setup.cfg's `file:`, which pip would take for a URL
            Requirement(text)
            found.add(text, os.path.relpath(source / file, folder))
    own = canonicalize_name(str(name))
    yield from (line for line in found.lines if line.name != own and not line.path)


def usable_installs(stack: Stack) -> Installs | None:
    """Without the lines that are for another system. Raises InputError with each line that cannot work."""
    if stack.project is None:
        return None
    installs = installs_of(stack.project)
    lines, packages, foreseen = (
        tuple(line for line in group if may_apply(line.marker, stack.python))
        for group in (installs.lines, installs.packages, installs.foreseen)
    )
    installs = replace(installs, lines=lines, packages=packages, foreseen=foreseen)
    pinned = pinned_names(stack)
    wanted = (*(line for line in lines if not (line.name in pinned or owner_of(line.name))), *packages)
    found = (*(_problem(line, installs) for line in wanted), *_without_gpu(stack, installs))
    if problems := [*installs.problems, *filter(None, found)]:
        first, *others = dict.fromkeys(problems)
        more = [f"and {len(others) - _MOST_PROBLEMS} more"] if others[_MOST_PROBLEMS:] else []
        raise InputError(first, hint="\n".join([*others[:_MOST_PROBLEMS], *more]))
    return installs


def _without_gpu(stack: Stack, installs: Installs) -> Iterator[str]:
    """The project's code would run on the board's CPU, and pass. Another index may have a build for it."""
    if not stack.jetpack or stack.base_is_users or installs.search_options:
        return
    held = {*stack.in_base, *(install.framework for install in stack.installs)}
    for line in (*installs.lines, *installs.foreseen):
        framework = owner_of(line.name)
        is_from_pypi = not (line.url or line.path or line.is_constraint)
        if (
            framework
            and framework.name not in held
            and line.name == framework.gpu_distribution
            and is_from_pypi
        ):
            remedy = f"Add `{framework.name}: latest` to the block."
            yield f"{line.place}: pip cannot give a Jetson `{line.name}`: {framework.not_from_pypi}. {remedy}"


def pinned_names(stack: Stack) -> list[str]:
    return sorted(canonicalize_name(Requirement(pin).name) for pin in stack.pins)


def _problem(line: Line, installs: Installs) -> str | None:
    for system, names in _ONLY_ON.items():
        if names.fullmatch(line.name) and not (line.marker or line.is_constraint or line.url or line.path):
            remedy = f"Remove the line, or end it with `; sys_platform == '{system}'`."
            return f"{line.place}: {line.name} does not exist for Linux. {remedy}"
    if not line.path:
        return None
    source = installs.source(line)
    if not source.exists():
        remedy = f"Write `{line.name}` to take it from an index." if line.name else "Correct or remove it."
        return f"{line.place}: {line.path} does not exist on this machine. {remedy}"
    if source.is_dir() and not any((source / name).is_file() for name in ("pyproject.toml", "setup.py")):
        return f"{line.place}: {line.path} is no package, because it has no pyproject.toml and no setup.py."
    return None


def may_apply(marker: str, python: str | None) -> bool:
    """The cell's own pip decides. This only rules out what can hold on no Linux with its Python."""
    if not marker or re.search(r"platform_(release|version)|python_full_version|implementation", marker):
        return True
    linux = {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux", "extra": ""}
    known = ".".join((python or "").split(".")[:2])
    versions = [known] if "." in known else [f"3.{minor}" for minor in range(5, 20)]
    return any(
        Marker(marker).evaluate({**linux, "platform_machine": machine, "python_version": version})
        for machine in ("aarch64", "x86_64")
        for version in versions
    )
