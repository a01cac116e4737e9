"""Finding the runs and the JUnit files among the paths that a merge is given."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from jetmatrix.errors import InputError
from jetmatrix.results.history import history_of, with_loaders
from jetmatrix.results.junit import xml_files as junit_xml
from jetmatrix.results.junit.cells import cells_of, has_idle_file, is_foreign
from jetmatrix.results.junit.read import read_junit
from jetmatrix.results.junit.write import JUNIT
from jetmatrix.results.merge.rows import is_whole, join_cells
from jetmatrix.results.record import CellResult, Key, Run
from jetmatrix.results.retention import PRUNED
from jetmatrix.results.sequence import RUN_ID
from jetmatrix.results.store import RESULTS, UNDECODABLE, RunFolder, Store, handed_over

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".xz", ".zst")


@dataclass(frozen=True)
class FoundRun:
    folder: Path
    run: Run
    is_cut_short: bool  # incomplete for a reason that none of its cells shows


@dataclass
class Inputs:
    runs: list[FoundRun] = field(default_factory=list)
    junit: dict[str, tuple[CellResult, ...]] = field(default_factory=dict)  # by the file's digest
    absent: list[str] = field(default_factory=list)  # a sentence for each path that gave nothing
    lost: list[str] = field(default_factory=list)  # one for each reports folder whose newest run is missing
    warnings: list[str] = field(default_factory=list)


def gather(paths: Iterable[Path], destination: Path) -> Inputs:
    """Reads everything, so that a bad file stops the merge before anything is written."""
    search = _Search(destination)
    for path in dict.fromkeys(paths):
        search.add(path)
    return search.finish()


class _Search:
    def __init__(self, destination: Path) -> None:
        self._destination = destination.resolve()
        self._inputs = Inputs()
        self._reports: list[Path] = []

    def add(self, path: Path) -> None:
        found_before = len(self._inputs.runs) + len(self._reports)
        if not os.path.exists(path):
            self._inputs.absent.append(f"{path} does not exist")
        elif path.is_dir():
            self._walk(path)
            if found_before == len(self._inputs.runs) + len(self._reports):
                self._inputs.absent.append(f"{path} holds no run and no JUnit file")
        else:
            self._add_file(path)

    def finish(self) -> Inputs:
        drawn = (found.folder / JUNIT for found in self._inputs.runs) if self._reports else ()
        own = {junit_xml.digest(file) for file in drawn if file.is_file() and not file.is_symlink()}
        for path in self._reports:
            digest = junit_xml.digest(path)
            if digest not in own and digest not in self._inputs.junit:
                cells = self._inputs.junit[digest] = cells_of(read_junit(path, digest), digest)
                if has_idle_file(cells):
                    self._inputs.warnings.append(f"{path} shows no test that ran, so the run is incomplete")
        return self._inputs

    def _add_file(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path} is neither a file nor a folder", hint="Save a stream to a file first.")
        if path.suffix.lower() in _ARCHIVES:
            raise InputError(f"{path} is an archive", hint="Unpack it, and name the folder.")
        if path.suffix.lower() == ".json":
            self._inputs.runs.append(_read(path.parent, path.name))
        elif path.name == JUNIT and _holds_record(path.parent):
            self._inputs.runs.append(_read(path.parent))  # the record says all that it does, and more
        else:
            self._reports.append(path)

    def _walk(self, top: Path) -> None:
        pending = [top]
        while pending:
            folder = pending.pop()
            if _holds_record(folder):  # any JUnit below it is in the record already
                self._inputs.runs.append(_read(folder))
                continue
            children = _children(folder)
            history = [child for child in children if RUN_ID.fullmatch(child.name) and _is_run(child)]
            if folder.name == "runs" and history:
                self._inputs.runs += _newest_results(history)
                children = sorted(set(children) - set(history))
                if lost := Store(folder.parent).lost_run():
                    self._inputs.lost.append(f"{folder.parent}: {lost}")
            pending += reversed([child for child in children if self._visit(child)])

    def _visit(self, path: Path) -> bool:
        """Takes `path` if it is a report, and says whether it is a folder to search."""
        if path.name == ".git" or path.name.startswith(PRUNED) or _is_latest(path):
            return False
        if path.is_symlink():
            if path.is_dir() or path.suffix.lower() == ".xml" or path.name == RESULTS:
                self._inputs.warnings.append(f"{path} is a link and was not followed; name it to merge it")
        elif path.is_dir():
            if path.resolve() != self._destination:
                return True
            self._inputs.warnings.append(f"{path} is where the merge goes; name it to merge its runs too")
        elif path.suffix.lower() in _ARCHIVES:
            self._inputs.warnings.append(f"{path} is an archive and was not searched")
        elif path.suffix.lower() == ".xml" and path.is_file() and not junit_xml.is_other_xml(path):
            self._reports.append(path)
        return False


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot search {folder}: {error.strerror}") from error


def _is_run(path: Path) -> bool:
    return not path.is_symlink() and _holds_record(path)


def _is_latest(path: Path) -> bool:
    """A CI artifact turns this link into a copy, and the copy is last night's if tonight's run was killed."""
    return path.name == "latest" and any(path.parent.glob(f"runs/*/{RESULTS}"))


def _holds_record(folder: Path) -> bool:
    """Other tools write a results.json too. One that cannot be parsed may be ours, so it counts."""
    file = folder / RESULTS
    if os.path.islink(file) or not os.path.isfile(file):
        return False
    try:
        return {"format", "cells"} <= msgspec.json.decode(
            file.read_bytes(), type=dict[str, msgspec.Raw]
        ).keys()
    except msgspec.ValidationError:
        return False
    except (OSError, *UNDECODABLE):
        return True


def _read(folder: Path, name: str = RESULTS) -> FoundRun:
    run = RunFolder(folder, name).read()
    for cell in filter(is_foreign, run.cells):
        if not cell.checks or not all(
            it.cases and all(case.source for case in it.cases) for it in cell.checks
        ):
            problem = f"{folder / name}: cell {cell.id} has platform `junit`, but no merge wrote it"
            raise InputError(problem, hint="Leave the platform out, or merge the JUnit file itself.")
    run = replace(run, portability=tuple(with_loaders(run)))
    return FoundRun(folder, run, is_cut_short=not run.complete and is_whole(join_cells(run.cells)))


def _newest_results(folders: list[Path]) -> Iterator[FoundRun]:
    """A reports folder stands for the newest of each thing in it: last week is not tonight."""
    runs: list[FoundRun] = []

    def oldest_first() -> Iterator[tuple[Path, Run]]:
        for found in map(_read, folders):
            runs.append(FoundRun(found.folder, replace(found.run, cells=()), found.is_cut_short))
            yield found.folder, found.run

    history = history_of(oldest_first())
    cells: dict[Path, dict[Key, CellResult]] = defaultdict(dict)
    for track in history.tracks.values():
        last, fix = track.last, track.fixed.cell.fix if track.fixed and track.last is track.shown else None
        cells[last.folder][last.cell.key] = replace(last.cell, fix=fix or last.cell.fix)
    seen: set[str] = set()
    for found in reversed(runs):
        transfers = tuple(it.transfer for it in history.transfers if it.folder == found.folder)
        files = set(handed_over(found.folder)) - seen
        seen |= files
        is_current = found.folder in cells or found is runs[-1]
        if is_current or transfers or files:
            run = replace(found.run, cells=tuple(cells[found.folder].values()), portability=transfers)
            run = run if is_current else replace(run, notes=())
            yield FoundRun(found.folder, run, found.is_cut_short and is_current)
