"""A run as JUnit: a suite a cell, a case a check. A run that is red or incomplete is never green here."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, Properties, Property, Skipped, TestCase, TestSuite

from jetmatrix.files import write_in_pieces
from jetmatrix.results.junit.cases import Entry, entries
from jetmatrix.results.junit.cells import is_foreign
from jetmatrix.results.junit.read import OWN_REPORT
from jetmatrix.results.outcome import Outcome
from jetmatrix.results.record import CellResult, Run
from jetmatrix.text import printable

JUNIT = "junit.xml"

_RESULTS = {"error": Error, "failure": Failure, "skipped": Skipped}


def write_junit(run: Run, path: Path) -> None:
    write_in_pieces(path, _pieces(run))


def _pieces(run: Run) -> Iterator[bytes]:
    """The tree of a million cases would take several times the memory of their record."""
    suites = [_cell_suite(name, cell) for name, cell in zip(_suite_names(run.cells), run.cells, strict=True)]
    if not run.complete and not any(suite.errors or suite.failures for suite, _ in suites):
        suites.append(_incomplete_suite(run))
    report = JUnitXml(OWN_REPORT)
    # Set by hand: update_statistics adds `skipped`, which the Jenkins schema forbids on the root.
    report.tests = sum(suite.tests for suite, _ in suites)
    report.failures = sum(suite.failures for suite, _ in suites)
    report.errors = sum(suite.errors for suite, _ in suites)
    report.time = _time(sum(suite.time for suite, _ in suites))
    yield b"<?xml version='1.0' encoding='utf-8'?>\n" + _left_open(report)
    for suite, found in suites:
        yield _left_open(suite)
        yield from map(_case, found)
        yield b"</testsuite>"
    yield b"</testsuites>\n"


def _left_open(element: JUnitXml | TestSuite) -> bytes:
    """Without its closing tag, so that more children can follow."""
    text: bytes = element.tostring()  # type: ignore[no-untyped-call]
    return text.removesuffix(b"/>").rstrip() + b">" if text.endswith(b"/>") else text.rpartition(b"</")[0]


def _suite_names(cells: tuple[CellResult, ...]) -> Iterator[str]:
    """CI servers fuse suites of one name, so an id that ran on several boards names the board too."""
    ids = Counter(cell.id for cell in cells if not is_foreign(cell))
    used: Counter[str] = Counter()
    for cell in cells:
        name = cell.id
        if is_foreign(cell) and cell.checks:
            name = cell.checks[0].name  # as its own tool spelt it
        elif ids[cell.id] > 1:
            name += f" ({', '.join(filter(None, (cell.host.hardware, cell.backend)))})"
        name = printable(name)
        used[name] += 1
        yield name if used[name] == 1 else f"{name} #{used[name]}"


def _cell_suite(name: str, cell: CellResult) -> tuple[TestSuite, Iterator[Entry]]:
    # Jenkins splits a class name at its dots, and ids are full of them.
    classname = f"{OWN_REPORT}.{name.replace('.', '_')}"
    suite = _header(name, entries(cell, classname), dict(_properties(cell)))
    if cell.host.name:
        suite.hostname = printable(cell.host.name)
    if cell.started:
        suite.timestamp = cell.started.isoformat(timespec="seconds")
    return suite, entries(cell, classname)


def _incomplete_suite(run: Run) -> tuple[TestSuite, Iterator[Entry]]:
    ran = any(cell.outcome.is_verdict for cell in run.cells)
    message = "the run is incomplete" if ran else "no cell reached a verdict"
    entry = Entry("(run)", OWN_REPORT, "error", Outcome.NOT_RUN, message, "\n".join(run.notes))
    return _header("(run)", [entry], {}), iter([entry])


def _header(name: str, found: Iterable[Entry], properties: dict[str, str]) -> TestSuite:
    """A suite with its counts, and without its cases."""
    suite = TestSuite(name)
    if properties:
        group = Properties()
        group.extend(Property(printable(key), printable(value)) for key, value in properties.items())
        suite.append(group)
    elements: Counter[str] = Counter()
    seconds = 0.0
    for entry in found:
        elements[entry.element] += 1
        seconds += _time(entry.seconds)
    suite.tests = elements.total()
    suite.failures = elements["failure"]
    suite.errors = elements["error"]
    suite.skipped = elements["skipped"]
    suite.time = _time(seconds)
    return suite


def _case(entry: Entry) -> bytes:
    name, classname, seconds = printable(entry.name), printable(entry.classname), _time(entry.seconds)
    # Nearly all of a large merge, and several times as fast this way. A line end would need an escape.
    if not (entry.element or entry.body) and (name + classname).isprintable():
        return f'<testcase name="{escape(name)}" classname="{escape(classname)}" time="{seconds}" />'.encode()
    case = TestCase(name, classname, seconds)
    if entry.element:
        result = _RESULTS[entry.element](printable(entry.message), str(entry.type))
        # GitLab shows only the text.
        parts = (entry.body,) if entry.message in entry.body else (entry.message, entry.body)
        result.text = printable("\n\n".join(filter(None, parts)))
        case.append(result)
    elif entry.body:
        case.system_out = printable(entry.body)
    return bytes(case.tostring())


def _time(seconds: float) -> float:
    """The schema takes three decimals, and neither a sign nor an exponent."""
    return round(min(float(seconds), 1e12), 3) if 0 < seconds < math.inf else 0.0


def _properties(cell: CellResult) -> Iterator[tuple[str, str]]:
    if is_foreign(cell):
        return
    host = cell.host
    facts = {
        "cell": cell.id,
        "outcome": cell.outcome,
        "platform": cell.platform,
        "gpu_required": str(cell.gpu).lower(),
        "backend": cell.backend,
        "image": cell.image,
        "image_digest": cell.image_digest,
        "hardware": host.hardware,
        "host.arch": host.arch,
        "host.module": host.module,
        "host.l4t": host.l4t,
        "host.jetpack": host.jetpack,
        "host.power_mode": host.power_mode,
        "host.driver": host.driver,
        **{f"requested.{axis}": value for axis, value in {**cell.axes, **cell.resolved}.items()},
        **{f"loaded.{name}": version for name, version in cell.observed.items()},
    }
    yield from ((name, str(value)) for name, value in facts.items() if value)
