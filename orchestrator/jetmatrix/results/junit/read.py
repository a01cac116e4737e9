"""Reading other tools' JUnit: one verdict a case, and never a pass that the file does not bear out.

The tree is walked here because junitparser's own counts lose suite-level errors and take disabled cases for
passes.
"""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

from jetmatrix.errors import InputError
from jetmatrix.results.junit import xml_files as junit_xml
from jetmatrix.results.outcome import Outcome
from jetmatrix.results.record import Case
from jetmatrix.text import BoundedLog, count, printable

OWN_REPORT = "jetmatrix"  # the name on the root of our own junit.xml
WHOLE_SUITE = "(suite)"  # the name of a case that stands for what no <testcase> says

# The first of these that a case holds decides it.
_RESULT_TAGS = {
    "error": Outcome.FAILED,
    "failure": Outcome.FAILED,
    "flakyError": Outcome.FLAKY,
    "flakyFailure": Outcome.FLAKY,
    "rerunError": Outcome.FLAKY,
    "rerunFailure": Outcome.FLAKY,
    "skipped": Outcome.SKIPPED,
}
_FAULTS = ("error", "failure")
_WITHIN_A_CASE = ("testcase", "testsuite")
_STATUS_WORDS = {
    **dict.fromkeys(("fail", "failed", "failure", "error", "errored", "timeout", "crashed"), Outcome.FAILED),
    "flaky": Outcome.FLAKY,
    **dict.fromkeys(
        ("notrun", "disabled", "suppressed", "skip", "skipped", "ignored", "pending", "untested"),
        Outcome.SKIPPED,
    ),
}
_OWN_TYPES = {outcome.value: outcome for outcome in Outcome if outcome.is_bad or outcome.is_lab_fault}
_TIME_STAMPED = re.compile(r"(?<=.)-20\d{12}$")  # unittest-xml-reporting's suffix, new in every run
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+(\.\d*)|\d{1,3}(,\d{3}){2,}")
_DETAILS_LIMIT = 64 * 1024
_MESSAGE_LIMIT = 1000
_LARGEST = 1e12  # a sum of times must stay finite, or JSON cannot hold it


@dataclass(frozen=True)
class Suite:
    name: str
    cases: tuple[Case, ...]


@dataclass
class _Node:
    """A <testsuite> or the root. The flags cover the suites inside it too."""

    element: Element
    name: str
    parent: "_Node | None" = None
    cases: list[Case] = field(default_factory=list)
    holds_cases: bool = False
    holds_problem: bool = False


def read_junit(path: Path, source: str = "") -> tuple[Suite, ...]:
    """Each suite that holds a case, nested ones flattened. There is always at least one.

    A case is `passed`, `skipped`, `failed` or `flaky`; `not_run` stands for tests that the file lacks.
    Giving the cases their `source` here saves a copy of each.
    """
    nodes = _suites(path, source)
    for node in reversed(nodes):  # inner suites first
        node.holds_cases |= bool(node.cases)
        node.holds_problem |= any(_is_problem(case) for case in node.cases)
        if missing := _only_in_header(node):
            node.cases.append(missing)
            node.holds_cases = True
            node.holds_problem |= _is_problem(missing)
        if node.parent:
            node.parent.holds_cases |= node.holds_cases
            node.parent.holds_problem |= node.holds_problem
    if suites := tuple(Suite(node.name, tuple(node.cases)) for node in nodes if node.cases):
        return suites
    nothing = Case(name=WHOLE_SUITE, outcome=Outcome.NOT_RUN, message="the report holds no test case")
    return (Suite(nodes[-1].name, (nothing,)),)


def _is_problem(case: Case) -> bool:
    return case.outcome.is_bad or case.outcome.is_lab_fault


def _suites(path: Path, source: str) -> list[_Node]:
    """In the order of the file. The tree of a million cases would take five times the memory of the cases."""
    events = junit_xml.events(path)
    _, root = next(events)
    if root.tag not in junit_xml.ROOTS:
        raise InputError(f"{path} is not JUnit: its root is <{root.tag}>, not <testsuites> or <testsuite>")
    is_ours = root.get("name") == OWN_REPORT
    nodes = [_Node(root, _suite_name(root) or "unnamed")]
    # Each element that is open, with its suite, and the number of cases before it. Part of a result has none.
    path_down: list[tuple[Element, _Node | None, int]] = [(root, nodes[0], 0)]
    for begins, element in events:
        if begins:
            parent, node, _ = path_down[-1]
            if parent.tag in _FAULTS or (parent.tag == "testcase" and element.tag not in _WITHIN_A_CASE):
                node = None
            elif node and element.tag in junit_xml.ROOTS:
                nodes.append(node := _Node(element, _suite_name(element) or node.name, node))
            path_down.append((element, node, len(node.cases) if node else 0))
            continue
        _, node, place = path_down.pop()
        if node and element.tag == "testcase":
            node.cases.insert(place, _unfinished(element, node) or _case(element, is_ours, source))
            path_down[-1][0].remove(element)
        elif node and element.tag in _FAULTS:
            details = _bounded("".join(element.itertext()))
            message = _message(element, details)
            node.cases.append(
                Case(name=WHOLE_SUITE, outcome=Outcome.FAILED, message=message, details=details)
            )
    return nodes


def _suite_name(element: Element) -> str:
    return _TIME_STAMPED.sub("", printable(element.get("name", "")).strip())


def _only_in_header(node: _Node) -> Case | None:
    failures = _number(node.element, "failures") + _number(node.element, "errors")
    tests = _number(node.element, "tests")
    if failures and not node.holds_problem:
        message = f"the header reports {count(failures, 'failure')} that no test case shows"
        return Case(name=WHOLE_SUITE, outcome=Outcome.FAILED, message=message)
    if tests and not node.holds_cases:
        idle = sum(_number(node.element, name) for name in ("skipped", "skip", "disabled"))
        message = f"the header reports {count(tests, 'test')}, and no test case follows"
        outcome = Outcome.SKIPPED if idle >= tests else Outcome.NOT_RUN
        return Case(name=WHOLE_SUITE, outcome=outcome, message=message)
    return None


def _unfinished(element: Element, node: _Node) -> Case | None:
    """An interrupted pytest leaves its last test with nothing but a time."""
    is_bare = set(element.attrib) == {"time"} and not any(child.tag in _RESULT_TAGS for child in element)
    if is_bare and "tests" in node.element.attrib:
        return Case(name=WHOLE_SUITE, outcome=Outcome.NOT_RUN, message="it was interrupted during a test")
    return None


def _case(element: Element, is_ours: bool, source: str) -> Case:
    results = [child for tag in _RESULT_TAGS for child in element if child.tag == tag] if len(element) else []
    outcome, message = _by_attribute(element)
    details = ""
    if results and (not outcome.is_bad or results[0].tag != "skipped"):
        outcome = _RESULT_TAGS[results[0].tag]
        if is_ours and outcome.is_bad:
            outcome = _OWN_TYPES.get(results[0].get("type", ""), outcome)
        details = _bounded("\n\n".join(_texts(element, results)))
        message = _message(results[0], details)
    return Case(
        name=printable(element.get("name") or "unnamed"),
        classname=sys.intern(printable(element.get("classname", ""))),
        outcome=outcome,
        seconds=_seconds(element.get("time", "")),
        message=message,
        details=details,
        source=source,
    )


def _by_attribute(element: Element) -> tuple[Outcome, str]:
    for name in ("status", "result"):
        word = re.sub(r"[^a-z]", "", value.lower()) if (value := element.get(name)) else ""
        if word in _STATUS_WORDS:
            return _STATUS_WORDS[word], f"{name}: {word}"
    return Outcome.PASSED, ""


def _texts(case: Element, results: list[Element]) -> Iterator[str]:
    """What each result says, then the case's output, which is all that some tools give."""
    output = [child for child in case if child.tag in ("system-out", "system-err")]
    for child in results + output:
        text = "".join(child.itertext()).strip()
        if text or (child is not results[0] and (text := child.get("message", ""))):
            yield text


def _message(result: Element, details: str) -> str:
    message = result.get("message", "").strip() or details.partition("\n")[0] or result.get("type", "")
    return sys.intern(printable(message[:_MESSAGE_LIMIT]))


def _bounded(text: str) -> str:
    log = BoundedLog(_DETAILS_LIMIT)
    log.write(text.encode())
    return log.text().strip()


def _number(element: Element, name: str) -> int:
    return math.ceil(_seconds(element.get(name, "")))


@lru_cache(maxsize=4096)  # cases of one duration share its number
def _seconds(text: str) -> float:
    """Surefire writes 1,234.5 and some locales 1,5. A time that cannot be read costs no verdict: it is 0."""
    text = text.strip().removesuffix("s")
    if "," in text:
        grouped = _THOUSANDS.fullmatch(text)
        text = text.replace(",", "") if grouped else text.replace(".", "").replace(",", ".")
    try:
        value = float(text)
    except ValueError:
        return 0.0
    return min(value, _LARGEST) if 0 < value < math.inf else 0.0
