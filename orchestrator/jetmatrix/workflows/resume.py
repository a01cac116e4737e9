"""Cutting a roster down to what earlier runs left to do."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from jetmatrix.lab.assign import Assignment, Roster
from jetmatrix.project.fingerprint import Fingerprint
from jetmatrix.results.definitions import changed_parts, parts_in_words
from jetmatrix.results.history import History
from jetmatrix.results.record import CellResult, Run
from jetmatrix.results.slowdowns import slowdowns_of


def reopen(run: Run, roster: Roster, today: Mapping[str, Fingerprint], history: History) -> Run:
    """Keeps what `run` was to do and has no verdict for, and returns the run as unfinished.

    `today` has every cell of the matrix. A board that never answered left no result under its own hardware,
    so a cell's id decides what was due.
    """
    ids = {cell.id for cell in run.cells}
    if not ids <= today.keys():  # editing an axis gives a cell another id
        ids |= {it.cell.id for it in roster.assignments if not history.is_settled(it.key, today[it.cell.id])}
    settled = {cell.key for cell in run.cells if _is_finished(cell, today.get(cell.id))}
    roster.settled = [item for item in roster.assignments if item.key in settled]
    roster.assignments = [it for it in roster.assignments if it.cell.id in ids and it.key not in settled]
    roster.unassigned = [r for r in roster.unassigned if r.id in ids and r.was_due and r.key not in settled]
    taken = {item.key[:2] for item in (*roster.settled, *roster.assignments)}
    taken_ids = {cell_id for cell_id, _ in taken}

    def gives_way(cell: CellResult) -> bool:
        """To the same cell on another backend, or on the board that had not said what it is."""
        has_gone = cell.id not in today
        return has_gone or cell.key[:2] in taken or (not cell.host.arch and cell.id in taken_ids)

    kept = tuple(cell for cell in run.cells if cell.key in settled or not gives_way(cell))
    for cell in kept:
        if cell.outcome.is_verdict and cell.id in today and (parts := changed_parts(cell, today[cell.id])):
            roster.faults.append(
                f"{cell.id} is outdated and was not run again: {parts_in_words(parts)} changed"
            )
    return replace(run, cells=kept, finished=None, complete=False, notes=())


def _is_finished(cell: CellResult, today: Fingerprint | None) -> bool:
    if cell.outcome.is_lab_fault:
        return False
    return today is None or not cell.was_due or cell.fingerprint == today.parts


def keep_unsettled(roster: Roster, today: Mapping[str, Fingerprint], history: History) -> bool:
    """Drops the cells whose definition last passed. False if those were all that was due."""
    if not roster.assignments:
        return True
    roster.assignments = [it for it in roster.assignments if _is_due(it, today, history)]
    return not roster.is_idle


def skip_unchanged(roster: Roster, today: Mapping[str, Fingerprint], history: History) -> list[str]:
    """Drops the cells that passed as they are defined today. Returns a sentence for each."""
    due, skipped = [], []
    for item in roster.assignments:
        if _is_due(item, today, history):
            due.append(item)
            continue
        last = history.tracks[item.key].last
        outcome = "failed as expected" if last.cell.outcome.is_bad else "passed"
        skipped.append(
            f"{item.cell.id} is skipped: it {outcome} on {last.time:%Y-%m-%d}, and has not changed"
        )
    roster.assignments = due
    return skipped


def _is_due(item: Assignment, today: Mapping[str, Fingerprint], history: History) -> bool:
    """A slowdown counts, or a second try of a red gate would be green for having run nothing."""
    if not history.is_settled(item.key, today[item.cell.id]):
        return True
    return any(slowdown.fails for slowdown in slowdowns_of(history.tracks[item.key]))


def await_boards(roster: Roster, earlier: Run, asked: Collection[str]) -> None:
    """A board that did not answer may have had cells of its own, so leaving it out settles nothing."""
    for address in earlier.unanswered:
        if address not in asked:
            roster.unanswered.append(address)
            roster.faults.append(
                f"{address} did not answer in run {earlier.id}, and was not asked again. "
                f"Add `--host {address}`, or start again with a plain `jetmatrix run`."
            )
