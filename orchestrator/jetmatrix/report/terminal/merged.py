"""What a merge made, on the terminal."""

from collections.abc import Iterator

from msgspec.structs import replace
from rich.console import Console

from jetmatrix.results.failures import parts_of
from jetmatrix.results.junit.cells import is_foreign
from jetmatrix.results.junit.read import WHOLE_SUITE
from jetmatrix.results.merge.inputs import Inputs
from jetmatrix.results.merge.store import Merged
from jetmatrix.results.outcome import tally
from jetmatrix.results.record import CellResult
from jetmatrix.text import count, first_few, one_line

_CELLS_SHOWN = 40
_NAMES_SHOWN = 3
_NAME_WIDTH = 100


def print_merged(console: Console, inputs: Inputs, merged: Merged) -> None:
    run = merged.run
    runs = len({found.folder.resolve() for found in inputs.runs})
    sources = [
        count(number, noun) for number, noun in ((runs, "run"), (len(inputs.junit), "JUnit file")) if number
    ]
    console.print(f"Merged {' and '.join(sources)}." if sources else "No result was found to merge.")
    bad = [cell for cell in run.cells if cell.is_bad]
    unfinished = [cell for cell in run.cells if not cell.is_bad and cell.is_incomplete]
    for cell in (*bad, *unfinished)[:_CELLS_SHOWN]:
        console.print(
            f"  {one_line(_describe(cell))}", style="red" if cell.is_bad else "yellow", soft_wrap=True
        )
    if (hidden := len(bad) + len(unfinished) - _CELLS_SHOWN) > 0:
        console.print(f"  and {hidden:,} more", style="dim")
    for line in _tallies(run.cells):
        console.print(line, style="bold", soft_wrap=True)
    if not run.complete:
        console.print("The run is incomplete.", style="bold yellow")
    console.print(f"Stored in {merged.folder.path}", soft_wrap=True)


def _describe(cell: CellResult) -> str:
    where = f" on {cell.host.hardware}" if cell.host.arch else ""
    if cell.unexpected_pass is not None and not cell.outcome.is_bad:
        return f"{cell.id}{where}: unexpected pass ({cell.unexpected_pass})"
    detail = _failing_parts(cell) or _reason(cell)
    return f"{cell.id}{where}: {cell.outcome.words}" + (f" ({detail})" if detail else "")


def _failing_parts(cell: CellResult) -> str:
    # A merge may hold a million cases, and those that passed account for nothing.
    checks = (
        replace(it, cases=tuple(case for case in it.cases if case.outcome.is_bad)) for it in cell.checks
    )
    parts = parts_of(replace(cell, checks=tuple(checks)))
    failing = (part.case or part.check for part, result in parts.items() if result.fails)
    names = [name[:_NAME_WIDTH] for name in failing if name and name != WHOLE_SUITE]
    return first_few(names, _NAMES_SHOWN)


def _reason(cell: CellResult) -> str:
    checks = [check for check in cell.checks if check.outcome is cell.outcome]
    of_cases = (case.message for check in checks for case in check.cases if case.outcome is cell.outcome)
    return next(filter(None, (cell.reason, *of_cases, *(check.message for check in checks))), "")


def _tallies(cells: tuple[CellResult, ...]) -> Iterator[str]:
    if own := [cell for cell in cells if not is_foreign(cell)]:
        expected = sum(cell.outcome.is_bad and not cell.is_bad for cell in own)
        suffix = f" ({count(expected, 'failure')} expected)" if expected else ""
        yield tally("cell", (cell.outcome for cell in own)) + suffix
    if checks := [check for cell in filter(is_foreign, cells) for check in cell.checks if check.cases]:
        yield tally("JUnit case", (case.outcome for check in checks for case in check.cases))
