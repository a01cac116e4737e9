"""Running real rounds of one cell, each with logs of its own."""

import itertools
from dataclasses import dataclass, replace

from jetmatrix.lab.assign import Assignment, Progress
from jetmatrix.plan.cell import Cell
from jetmatrix.report.terminal.progress import ROUND
from jetmatrix.results.record import CellResult
from jetmatrix.results.store import Store
from jetmatrix.runner.cell import CellRun
from jetmatrix.runner.context import RunContext
from jetmatrix.runner.references import References


class Trials:
    def __init__(self, assignment: Assignment, context: RunContext, store: Store, folder: str) -> None:
        """Logs go to `folder`/NUMBER/CELL under the run's folder."""
        self._assignment, self._context, self._folder = assignment, context, folder
        self._label = context.label(assignment)
        self._numbers = itertools.count(1)
        self._references = References([assignment.cell], (), context, store).of(assignment.cell)

    def run(self, cell: Cell) -> tuple[int, CellResult]:
        """The round's number, and its result."""
        number = next(self._numbers)
        context = replace(self._context, progress=_Quiet(self._context.progress))
        self._context.progress.stage(self._label, f"{ROUND}{number}")
        variant = replace(self._assignment, cell=cell, is_variant=cell.stack != self._assignment.cell.stack)
        run = CellRun(variant, context, f"{self._folder}/{number:03}")
        return number, run.run(self._references)


@dataclass(frozen=True)
class _Quiet:
    """Shows a round as one stage: a line for each check of each round would bury the search."""

    shown: Progress

    def notice(self, message: str) -> None:
        self.shown.notice(message)

    def line(self, text: str) -> None:
        self.shown.line(text)

    def stage(self, label: str, stage: str | None) -> None:
        if stage is None or stage.startswith("waiting"):
            self.shown.stage(label, stage)

    def finished(self, label: str, result: CellResult) -> None:
        self.shown.finished(label, result)
