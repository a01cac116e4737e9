"""The outputs of reference cells, for model checks that have no `expected`."""

import hashlib
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from jetmatrix.backends.base import Backend
from jetmatrix.config.model import Check
from jetmatrix.errors import InputError, nearest
from jetmatrix.lab.assign import Assignment
from jetmatrix.plan.cell import Cell
from jetmatrix.probe.supervisor.procedures import LACKS_FRAMEWORK
from jetmatrix.results.definitions import unequal_parts
from jetmatrix.results.outcome import Outcome
from jetmatrix.results.record import CheckResult
from jetmatrix.results.store import REFERENCES, UNDECODABLE, Store
from jetmatrix.runner.cell import CellRun
from jetmatrix.runner.context import RunContext
from jetmatrix.runner.job import Task, task_for


def reference_cells(wanting: Sequence[Cell], matrix_cells: Sequence[Cell]) -> list[Cell]:
    """The cells that `wanting` compare with, whether or not they were selected."""
    by_id = {cell.id: cell for cell in matrix_cells}
    checks = {check.reference: check for cell in wanting for check in cell.settings.checks if check.reference}
    for name, check in checks.items():
        if name not in by_id:
            problem = f"{check.place}: the reference `{name}` is not the id of a cell"
            raise InputError(problem, hint=nearest(name, by_id, "ids"))
    return [by_id[name] for name in checks]


class References:
    """Each reference runs here if it can. If not, stored outputs of the same definition and files will do."""

    def __init__(
        self,
        wanting: Sequence[Cell],
        runnable: Sequence[Assignment],
        context: RunContext,
        store: Store,
        definitions: Mapping[str, Mapping[str, str]] = {},
    ):
        """`definitions` are the references' own. A fix and an export go by their run, and give none."""
        self._context, self._store, self._definitions = context, store, definitions
        self._runnable = {assignment.cell.id: assignment for assignment in reversed(runnable)}
        self._made: set[Path] = set()
        self._failures: dict[tuple[Check, Backend], CheckResult] = {}
        self._never_started: dict[str, str] = {}  # why, by reference, so that no other model builds it again
        checks = {check: cell for cell in wanting for check in cell.settings.checks if check.reference}
        self._outputs = {check: self._obtain(check, cell) for check, cell in checks.items()}

    def of(self, cell: Cell, backend: Backend | None = None) -> dict[str, Path | CheckResult]:
        """By check: the outputs to match, or the result of a check that cannot be compared.

        A reference that gave none keeps the failure that it had on `backend`. Without one, it tries again.
        """
        found: dict[str, Path | CheckResult] = {}
        for check in (check for check in cell.settings.checks if check.reference):
            outputs = self._outputs[check]
            if isinstance(outputs, Path):
                found[check.name] = outputs
            elif check.reference != cell.id:
                found[check.name] = CheckResult(name=check.name, outcome=Outcome.ERROR, message=outputs)
            elif backend and (check, backend) in self._failures:
                found[check.name] = self._failures[check, backend]
        return found

    def _obtain(self, check: Check, cell: Cell) -> Path | str:
        task = task_for(check.original or check, cell, self._context.source)
        if check.reference in self._never_started:
            return self._never_started[check.reference]
        digest = _digest(task)
        name = f"{check.reference}-{digest}.npz"
        kept = self._context.output / REFERENCES / name
        if kept in self._made:  # for the same model in another format
            return kept
        today = self._definitions.get(check.reference or "", {})
        stored = sorted(self._store.runs.glob(f"*/{REFERENCES}/{name}"), reverse=True)
        if assignment := self._runnable.get(check.reference or ""):
            untimed = {
                key: value
                for key, value in task.spec.items()
                if key not in ("max_ms", "min_per_second", "limits")
            }
            run = CellRun(assignment, self._context, f"{REFERENCES}/{check.name}-{digest}")
            result = run.perform([Task(untimed, task.files)])
            source = run.folder / "artifacts" / check.name / "outputs.npz"
            if result.outcome is not Outcome.PASSED or not source.is_file():
                if result.outcome.is_bad and result.checks[0].attempts:
                    self._failures[check, assignment.backend] = result.checks[0]
                why = result.reason or result.checks[0].message
                if LACKS_FRAMEWORK in why and not check.original:
                    why += f". Or give that cell a check named `{check.name}`, with a model that it can load"
                excuse = f"the reference cell {check.reference} gave no outputs ({result.outcome}): {why}"
                if not result.checks[0].attempts:
                    self._never_started[assignment.cell.id] = excuse
                return excuse
        elif kept.is_file() and not today:
            source = kept
        elif current := _newest_of(today, stored):
            source = current
        else:
            lack = "since it was edited" if stored else "for this model"
            return (
                f"the reference cell {check.reference} does not run here, and no stored run has its outputs "
                f"{lack}: run it on its own host, and bring that run here with `jetmatrix merge`"
            )
        try:
            _keep(source, kept, today)
        except (OSError, zipfile.BadZipFile) as error:
            return f"the outputs of the reference cell {check.reference} cannot be kept: {error}"
        self._made.add(kept)
        return kept


def _newest_of(today: Mapping[str, str], stored: Sequence[Path]) -> Path | None:
    """Outputs that name no definition count only until there are some that do."""
    known = {path: then for path in stored if (then := _definition_of(path))}
    return next((it for it in known or stored if not unequal_parts(known.get(it, {}), today)), None)


def _keep(source: Path, kept: Path, today: Mapping[str, str]) -> None:
    """The definition travels as the archive's comment."""
    if source != kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, kept)
    if today and not _definition_of(kept):
        with zipfile.ZipFile(kept, "a") as archive:
            archive.comment = msgspec.json.encode(today)


def _definition_of(outputs: Path) -> dict[str, str]:
    with suppress(OSError, zipfile.BadZipFile, *UNDECODABLE), zipfile.ZipFile(outputs) as archive:
        return msgspec.json.decode(archive.comment, type=dict[str, str])
    return {}


def _digest(task: Task) -> str:
    digest = hashlib.sha256()
    for _, path in sorted(task.files.items()):
        with path.open("rb") as stream:
            while chunk := stream.read(2**20):
                digest.update(chunk)
    return digest.hexdigest()[:16]
