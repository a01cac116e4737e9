"""The tables as GitHub's Markdown."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from jetmatrix.report.model import axes
from jetmatrix.report.model.grid import Line, Table
from jetmatrix.report.model.overview import Overview
from jetmatrix.report.model.portability import Dated, PortabilityGrid, transfer_words
from jetmatrix.report.model.slow import EMOJI, Slow
from jetmatrix.report.model.standing import Standing, State, cause_words, day, message_of, state_of
from jetmatrix.text import count, one_line

_LISTED = 20
# Markup, and what GitHub would turn into a link, an emoji or a formula. `x86_64` is safe as it is.
_SPECIAL = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def escape(text: str) -> str:
    """`text` on one line, to be read as nothing but text."""
    return _SPECIAL.sub(r"\\\g<0>", html.escape(one_line(text), quote=False))


def document(overview: Overview) -> Iterator[str]:
    """In pieces."""
    yield "# Compatibility\n"
    parts = chain(
        [_totals(overview)],
        partial(overview),
        slowdowns("## Slowdowns", [*overview.too_slow, *overview.slower]),
        failures(f"## {failures_title(overview)}", overview.broke),
        _boards(overview),
        tables(overview, level=2),
        *map(_portability, overview.portability),
        _cells(overview.standings),
    )
    for part in parts:
        yield from ("\n", part, "\n")


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(parts) + "\n"


def tables(overview: Overview, *, level: int) -> Iterator[str]:
    yield from (f"**{escape(omission)}**" for omission in overview.omissions)
    for table in overview.tables:
        place = f" ({escape(table.hardware)})" if table.hardware else ""
        yield f"{'#' * level} {escape(table.title)}{place}"
        yield _table(table)
    if overview.tables:
        yield _legend(overview)


def partial(overview: Overview) -> Iterator[str]:
    if overview.gaps:
        yield f"**Partial run.** {escape(' '.join(overview.gaps))}"


def failures_title(overview: Overview) -> str:
    return "Failures" if overview.is_first else "New failures"


def failures(heading: str, standings: Sequence[Standing]) -> Iterator[str]:
    return _list(heading, [_failure(standing) for standing in standings])


def slowdowns(heading: str, standings: Sequence[Standing]) -> Iterator[str]:
    return _list(
        heading, [_slowdown(standing, slow) for standing in standings for slow in standing.slowdowns]
    )


def _list(heading: str, items: list[str]) -> Iterator[str]:
    if items:
        yield heading
        more = [f"- and {len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
        yield "\n".join([*items[:_LISTED], *more])


def _slowdown(standing: Standing, slow: Slow) -> str:
    place = f" on {escape(standing.hardware)}" if standing.hardware else ""
    gate = "fails the gate" if slow.found.fails else "allowed"
    said = " · ".join(escape(fact) for fact in (slow.words, slow.times, gate, standing.about(slow)) if fact)
    return f"- {EMOJI} **{escape(standing.cell.id)}**{place}: {said}"


def _totals(overview: Overview) -> str:
    if overview.newest is None:
        return "No cell has been recorded yet."
    counts = ", ".join(f"{number:,} {state.words}" for state, number in overview.counts.items())
    return f"Results of {count(overview.runs, 'run')}, up to {day(overview.newest)}: {counts}."


def _failure(standing: Standing) -> str:
    place = f" on {escape(standing.hardware)}" if standing.hardware else ""
    facts = (standing.label, cause_words(standing.cell), standing.since, message_of(standing.cell))
    said = " · ".join(escape(fact) for fact in facts if fact)
    return f"- {standing.state.emoji} **{escape(standing.cell.id)}**{place}: {said}"


def _boards(overview: Overview) -> Iterator[str]:
    rows = [
        [
            escape(board.hardware),
            board.device,
            escape(", ".join(choice.stack)) or choice.without_best,
            _date(choice.best),
        ]
        for board in overview.boards
        for choice in board.by_framework
    ]
    if rows:
        yield "## Newest passing stack on each board"
        yield table_of(["Hardware", "Device", "Stack", "Tested"], rows)


def _date(standing: Standing | None) -> str:
    if standing is None:
        return ""
    return f"{day(standing.time)} (stale)" if standing.is_stale else day(standing.time)


def _table(table: Table) -> str:
    rows = (
        [*(f"**{escape(text)}**" for text in row.values), *(_entry(lines) for lines in row.entries)]
        for row in table.rows
    )
    return table_of([escape(text) for text in (*table.row_titles, *table.columns)], rows)


def _entry(lines: Sequence[Line]) -> str:
    return "<br>".join(map(_line, lines)) or "·"


def _line(line: Line) -> str:
    standing = line.first
    date = day(line.time) if standing.cell.outcome.is_verdict else ""
    facts = [standing.why, *line.traits, *standing.loaded, date, standing.last_try]
    small = " · ".join(escape(fact) for fact in facts if fact)
    slow = "".join(f"<br>{EMOJI} {escape(it.words)}" for it in standing.slowdowns[:1])
    return f"{standing.state.emoji} {escape(standing.label)}{slow}" + (
        f"<br><sub>{small}</sub>" if small else ""
    )


def _legend(overview: Overview) -> str:
    words = {State.STALE: f"stale: passed over {count(overview.stale_days, 'day')} ago"}
    keys = [f"{state.emoji} {words.get(state, state.words)}" for state in overview.counts]
    notes = (
        "A dot means no such cell. CUDA, cuDNN and Python are the versions that were loaded. Dates are UTC."
    )
    return f"<sub>{' · '.join(keys)}. {notes}</sub>"


def _cells(standings: Sequence[Standing]) -> Iterator[str]:
    """By id, which is what `--only` takes."""
    rows = (
        [
            *map(escape, (it.cell.id, it.hardware, axes.value(it, "backend"))),
            f"{it.state.emoji} {escape(it.label)}",
            escape(it.why),
            day(it.time) if it.track.verdict else "",
        ]
        for it in standings
    )
    if standings:
        yield f"<details><summary>{count(len(standings), 'cell')}, by id</summary>"
        yield table_of(["Cell", "Hardware", "Backend", "Result", "Why", "Tested"], rows)
        yield "</details>"


def _portability(grid: PortabilityGrid) -> Iterator[str]:
    yield f"## Model portability: {escape(grid.format)} ({day(grid.oldest)})"
    rows = ([f"**{escape(saver)}**", *map(_transfer, row)] for saver, row in grid.rows.items())
    yield table_of(["Saved by ↓, loaded by →", *map(escape, grid.loaders)], rows)


def _transfer(dated: Dated | None) -> str:
    if dated is None:
        return "·"
    transfer = dated[0]
    return f"{state_of(transfer.outcome).emoji} {escape(transfer_words(transfer))}"


def table_of(head: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
