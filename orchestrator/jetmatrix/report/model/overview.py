"""What every format draws: the tables, what has just changed, and the newest passing stack of each board."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from functools import cached_property

from jetmatrix.errors import InputError, nearest
from jetmatrix.report.model import axes
from jetmatrix.report.model.boards import Board, boards_of
from jetmatrix.report.model.coverage import gaps
from jetmatrix.report.model.current import Today, current_history
from jetmatrix.report.model.grid import Table, lay_out
from jetmatrix.report.model.portability import PortabilityGrid, portability_grids
from jetmatrix.report.model.standing import Standing, State
from jetmatrix.results.compare import new_failures
from jetmatrix.results.history import History, StoredTransfer
from jetmatrix.results.sequence import in_utc
from jetmatrix.text import count

STALE_DAYS = 14


@dataclass(frozen=True)
class View:
    """The reader's choices. `rows` and `columns` are axes, with commas between."""

    rows: str = ""
    columns: str = ""
    only: tuple[str, ...] = ()
    stale_days: int = STALE_DAYS
    today: Today | None = None  # the matrix, where it is at hand
    current: bool = False  # only its cells are drawn


@dataclass(frozen=True)
class Overview:
    drawn: datetime
    runs: int
    stale_days: int
    standings: tuple[Standing, ...]
    tables: tuple[Table, ...]
    portability: tuple[PortabilityGrid, ...]
    unreadable: tuple[str, ...]
    only: tuple[str, ...]
    lost_run: str | None
    gaps: tuple[str, ...]  # sentences on what the last run left untested

    @property
    def omissions(self) -> list[str]:
        """What is left out might be red, so every page says so."""
        said = [f"Only cells that match {' or '.join(self.only)} are shown."] if self.only else []
        if self.unreadable:
            said.append(f"{count(len(self.unreadable), 'run')} could not be read, so results may be missing.")
        if self.lost_run:
            said.append(f"{self.lost_run.capitalize()}.")
        return said

    @property
    def counts(self) -> dict[State, int]:
        counted = Counter(standing.state for standing in self.standings)
        return {state: counted[state] for state in State if counted[state]}

    @property
    def possible(self) -> int:
        return sum(standing.state is not State.IMPOSSIBLE for standing in self.standings)

    @property
    def newest(self) -> datetime | None:
        return max((it.track.last.time for it in self.standings if it.track.is_stored), default=None)

    @property
    def broke(self) -> list[Standing]:
        """In each board's newest run, against each cell's own verdict before. Regressions come first."""
        broke = filter(_has_new_failure, self._news)
        return sorted(broke, key=lambda standing: standing.track.last_pass is None)

    @cached_property
    def is_first(self) -> bool:
        return not any(it.track.before for it in self.standings)

    @property
    def too_slow(self) -> list[Standing]:
        """Those that fail the gate, the worst first."""
        slow = (it for it in self.standings if it.is_too_slow)
        return sorted(slow, key=lambda it: -it.slowdowns[0].found.ratio)

    @property
    def slower(self) -> list[Standing]:
        return [it for it in self.standings if it.slowdowns and not it.is_too_slow]

    def in_state(self, state: State) -> list[Standing]:
        return [it for it in self.standings if it.state is state]

    @property
    def passing_again(self) -> list[Standing]:
        passing = (standing for standing in self._news if standing.passes)
        return [it for it in passing if it.track.before and it.track.before.cell.outcome.is_bad]

    @property
    def still_failing(self) -> list[Standing]:
        broke = set(self.broke)
        failing = (standing for standing in self.standings if standing.fails)
        return [it for it in failing if it.cell.expected is None and it not in broke]

    @property
    def lab_faults(self) -> list[Standing]:
        return [it for it in self.standings if it.lacks_a_verdict]

    @property
    def boards(self) -> list[Board]:
        return boards_of(self.standings)

    @property
    def _news(self) -> list[Standing]:
        return [it for it in self.standings if it.track.is_news and not (it.is_stale or it.changes)]


def overview(history: History, view: View, now: datetime) -> Overview:
    limit = timedelta(days=view.stale_days)
    if view.today and view.current:
        history = current_history(history, view.today.cells, now)
    newest = max((track.last.place for track in history.tracks.values()), default=now)
    standings = [
        Standing(
            track,
            # A date far ahead of the clock is no fresher than one far behind it.
            is_stale=track.shown is track.verdict and abs(now - track.shown.time) > limit,
            changes=view.today.changes(track, any_file=view.current) if view.today else track.changes(),
        )
        for track in history.tracks.values()
        if view.current or track.verdict or newest - track.last.place <= limit  # else it left, untested
    ]
    rows, columns = (axes.parse_axes(text, standings) if text else () for text in (view.rows, view.columns))
    if both := set(rows) & set(columns):
        raise InputError(f"'{min(both)}' is in both the rows and the columns", hint="Name each axis once.")
    standings = _selected(standings, view.only)
    ids = {standing.cell.id for standing in standings}
    transfers = [
        (it.transfer, in_utc(it.transfer.started))
        for it in history.transfers
        if (not view.only or it.transfer.loaded_by in ids) and not _has_other_stack(it, view.today)
    ]
    return Overview(
        drawn=now,
        runs=history.runs,
        stale_days=view.stale_days,
        standings=tuple(standings),
        tables=tuple(lay_out(standings, rows, columns)),
        portability=portability_grids(transfers),
        unreadable=history.unreadable,
        only=view.only,
        lost_run=history.lost_run,
        gaps=tuple(gaps(standings, history, view.today)),
    )


def _has_other_stack(stored: StoredTransfer, today: Today | None) -> bool:
    defined = today.fingerprints if today else {}
    return any(name in defined and defined[name].parts["stack"] != it for name, it in stored.stacks.items())


def _has_new_failure(standing: Standing) -> bool:
    """As the gate sees it: an old failure of one check or case never covers a new one of another."""
    cell, before = standing.cell, standing.track.before
    if not cell.outcome.is_bad or cell.expected is not None:
        return False
    return before is None or bool(new_failures(before.cell, cell))


def _selected(standings: list[Standing], globs: Sequence[str]) -> list[Standing]:
    ids = [standing.cell.id for standing in standings]
    for glob in globs:
        if not any(fnmatchcase(name, glob) for name in ids):
            raise InputError(f"--only '{glob}' matches no stored cell", hint=nearest(glob, ids[:20], "cells"))
    return [it for it in standings if not globs or any(fnmatchcase(it.cell.id, glob) for glob in globs)]
