"""`make bench`: jetmatrix and its baselines in turn, and the ratios of their medians against the targets."""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from benchmarks import cold, commands, gate, nightly, warm
from benchmarks.timing import Row

# By name: what measures it, and in how many rounds.
_BENCHMARKS: dict[str, tuple[Callable[[Path, int], Iterable[Row]], int]] = {
    "warm": (partial(warm.in_docker, "tensorflow"), 5),
    "warm-pytorch": (partial(warm.in_docker, "pytorch"), 5),
    "gpu": (warm.on_the_stand_in_gpu, 3),
    "tox": (warm.in_tox, 5),
    "repeat": (warm.repeated, 3),
    "cold": (cold.cold_build, 1),
    "buildx": (cold.against_buildx, 1),
    "nightly": (partial(nightly.nothing_new, "pip"), 5),
    "release": (partial(nightly.one_release, "pip"), 1),
    "release-uv": (partial(nightly.one_release, "uv"), 1),
    "edit": (partial(nightly.edits, "pip"), 3),
    "edit-uv": (partial(nightly.edits, "uv"), 3),
    "second-run": (warm.second_run, 1),
    "plan": (commands.planning, 5),
    "help": (commands.start_up, 5),
    "gate": (gate.on_a_busy_machine, 30),
    "memory": (commands.memory, 1),
}


def _hardware() -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{gigabytes:.0f} GiB, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start"
    )


def _print_table(rows: Sequence[Row]) -> None:
    lines = [("work", "jetmatrix", "baseline", "ratio", "target", "")]
    lines += [(*row[:-1], "met" if row.met else "MISSED") for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(_BENCHMARKS)}; default: all")
    parser.add_argument("--rounds", type=int, help="default: 5, or 1 for those that take minutes")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in _BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]}; there are {', '.join(_BENCHMARKS)}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    hardware = _hardware()
    rows: list[Row] = []
    try:
        for name in arguments.names or _BENCHMARKS:
            measure, rounds = _BENCHMARKS[name]
            print(f"{name} ...", file=sys.stderr)
            with tempfile.TemporaryDirectory(prefix="jetmatrix-benchmark-") as scratch:
                rows += measure(Path(scratch), arguments.rounds or rounds)
    finally:  # what was measured before a failure or Ctrl-C is still worth having
        print(f"\n{hardware}\n")
        _print_table(rows)


if __name__ == "__main__":
    main()
