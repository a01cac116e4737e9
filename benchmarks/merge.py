"""Times the whole of `jetmatrix merge` on JUnit files: `python -m benchmarks.merge [CASES...]`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

_CASES_A_MODULE = 100
_SUITES_A_FILE = 10
_FAILURE = (
    '<failure message="assert 1 == 2">'
    + "tests/test_app.py:12: in test\n    assert add(1) == 2\n" * 5
    + "</failure>"
)


def _cases(number: int) -> str:
    """One case in 50 fails, and one in 50 is skipped."""
    results = {0: _FAILURE, 1: '<skipped message="needs a camera"/>'}
    return "".join(
        f'<testcase classname="tests.module_{number}" name="test_{number}_{case}" time="0.{case:03}">'
        f"{results.get(case % 50, '')}</testcase>"
        for case in range(_CASES_A_MODULE)
    )


def _many_suites(folder: Path, modules: range) -> None:
    for first in modules[::_SUITES_A_FILE]:
        numbers = modules[first : first + _SUITES_A_FILE]
        body = "".join(f'<testsuite name="module_{it}">{_cases(it)}</testsuite>' for it in numbers)
        (folder / f"report-{first}.xml").write_text(f"<testsuites>{body}</testsuites>")


def _one_suite(folder: Path, modules: range) -> None:
    """A piece at a time, since a child's peak memory starts at its parent's."""
    with (folder / "report.xml").open("w") as report:
        report.write('<testsuites><testsuite name="pytest">')
        report.writelines(map(_cases, modules))
        report.write("</testsuite></testsuites>")


def _measure(cases: int, write: Callable[[Path, range], None]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        inputs, reports = Path(scratch, "inputs"), Path(scratch, "reports")
        inputs.mkdir()
        write(inputs, range(cases // _CASES_A_MODULE))
        command = [sys.executable, "-m", "jetmatrix", "merge", str(inputs), "--reports", str(reports)]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        with (reports / "latest/junit.xml").open("rb") as merged:
            header = merged.read(200)
        if process.returncode != 1 or f' tests="{cases}"'.encode() not in header:
            raise SystemExit(f"the merge went wrong: exit status {process.returncode}, {header!r}")
    cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    return f"{cases:>9,} cases: {wall:5.1f} s wall, {cpu:5.1f} s CPU, {megabytes:5.0f} MB peak"


def main() -> None:
    for cases in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        print(_measure(cases, _many_suites), "in suites of 100", flush=True)
        print(_measure(cases, _one_suite), "in one suite and one file, as pytest writes them", flush=True)


if __name__ == "__main__":
    main()
