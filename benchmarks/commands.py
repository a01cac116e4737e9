"""What the orchestrator itself costs: to start, to plan, and in memory."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import JETMATRIX, Row, at_most, base_image, medians, project, run

_SHORT_ROUNDS = 10  # for each round asked for, since these take milliseconds
_MOST_MB = 120
_FLOODS = {"1 GB of output": (10**9, 1), "200 attempts of 1 MB": (10**6, 200)}


def start_up(scratch: Path, rounds: int) -> Iterator[Row]:
    contenders = {
        "help": lambda: run(JETMATRIX, "--help").seconds,
        "python": lambda: run(sys.executable, "-c", "pass").seconds,
    }
    took = medians(rounds * _SHORT_ROUNDS, contenders)
    yield at_most(5, "jetmatrix --help", took["help"], "python -c pass", took["python"])


def planning(scratch: Path, rounds: int) -> Iterator[Row]:
    folders = {f"a matrix of {cells:,}": _matrix_of(cells, scratch) for cells in (1, 10_000, 100_000)}
    took = medians(rounds, {name: partial(_plan, folder) for name, folder in folders.items()})
    one, many, most = took.values()
    yield at_most(4, "plan --json, 10,000 cells", many, "1 cell", one)
    yield at_most(10, "plan --json, 100,000 cells", most, "10,000 cells", many)


def memory(scratch: Path, rounds: int) -> Iterator[Row]:
    """The check fails, so that its output is diagnosed and reported as well as stored."""
    for name, (size, repeat) in _FLOODS.items():
        flood = f"(yes 'W tensorflow: error in a step' || true) | head -c {size}"
        check = {"name": "flood", "command": f"{flood}; exit 1"}
        block = {"name": "flood", "image": base_image("3.11"), "repeat": repeat}
        folder = project(scratch / str(size), block, checks=[check])
        peak = max(run(JETMATRIX, "run", folder=folder, status=1).megabytes for _ in range(rounds))
        yield Row(f"peak memory, {name}", f"{peak:.0f} MB", "", "", f"<= {_MOST_MB} MB", peak <= _MOST_MB)


def _matrix_of(cells: int, scratch: Path) -> Path:
    counts = {"numpy": min(cells, 100), "protobuf": max(cells // 100, 1)}
    packages = {name: [f"1.{minor}.0" for minor in range(count)] for name, count in counts.items()}
    return project(scratch / str(cells), {"jetpack": "6.1", "tensorflow": "2.16.1", "packages": packages})


def _plan(folder: Path) -> float:
    return run(JETMATRIX, "plan", "--json", "--assume-jetpack", "6.1", folder=folder).seconds
