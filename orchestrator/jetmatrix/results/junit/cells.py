"""Other tools' suites as cells of a run: a cell a suite name, with every file's cases side by side."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from jetmatrix.results.junit.read import Suite
from jetmatrix.results.outcome import tally, worst
from jetmatrix.results.record import FOREIGN, Case, CellResult, CheckResult
from jetmatrix.text import slug


def is_foreign(cell: CellResult) -> bool:
    return cell.platform == FOREIGN


def cells_of(suites: Iterable[Suite], source: str) -> tuple[CellResult, ...]:
    """`source` identifies the file's content."""
    cases: dict[str, list[Case]] = defaultdict(list)
    for suite in suites:
        cases[suite.name] += (it if it.source == source else replace(it, source=source) for it in suite.cases)
    return tuple(_cells(cases))


def join_foreign(cells: Iterable[CellResult]) -> Iterator[CellResult]:
    """Keeps each file's cases once, however often it comes, alone or inside a merged run."""
    checks: dict[str, list[CheckResult]] = defaultdict(list)
    given = {}
    for cell in cells:
        given[cell.id] = cell
        for check in cell.checks:
            checks[_id_of(check.name)].append(check)
    for cell_id in sorted(checks):
        for joined in _cells(_cases_by_suite(checks[cell_id])):
            yield given[cell_id] if given.get(cell_id) == joined else joined  # or all would be held twice


def _cases_by_suite(checks: Iterable[CheckResult]) -> dict[str, list[Case]]:
    parts: dict[tuple[str, str], list[Case]] = {}
    for check in checks:
        found: dict[tuple[str, str], list[Case]] = defaultdict(list)
        for case in check.cases:
            found[check.name, case.source].append(case)
        parts.update(found)
    cases: dict[str, list[Case]] = defaultdict(list)
    for name, source in sorted(parts):
        cases[name] += parts.pop((name, source))
    return cases


def has_idle_file(cells: Iterable[CellResult]) -> bool:
    """A disabled suite is an everyday thing. A whole file of skips shows nothing, as a cell of them does."""
    seen = {(case.source, case.outcome) for cell in cells for check in cell.checks for case in check.cases}
    return bool({source for source, _ in seen} - {source for source, outcome in seen if outcome.is_verdict})


def _cells(cases: dict[str, list[Case]]) -> Iterator[CellResult]:
    checks: dict[str, list[CheckResult]] = defaultdict(list)
    for name in sorted(cases):
        checks[_id_of(name)].append(_check(name, cases.pop(name)))
    for cell_id, group in sorted(checks.items()):
        yield CellResult(
            id=cell_id,
            outcome=worst(check.outcome for check in group),
            platform=FOREIGN,
            backend=FOREIGN,
            checks=tuple(group),
            run_seconds=round(sum(check.seconds for check in group), 3),
        )


def _id_of(name: str) -> str:
    """An id has only Latin letters, so a digest keeps apart the names that differ in others."""
    if name.isascii() and slug(name):
        return slug(name)
    return f"{slug(name) or 'suite'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _check(name: str, cases: list[Case]) -> CheckResult:
    return CheckResult(
        name=name,
        outcome=worst({case.outcome for case in cases}),
        message=tally("case", (case.outcome for case in cases)),
        seconds=round(sum(case.seconds for case in cases), 3),
        cases=tuple(cases),
    )
