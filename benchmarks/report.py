"""Time, memory and page size of `jetmatrix report` over a year of nightly runs, and over ten times as much.

python -m benchmarks.report [--nights N] [--cells N] [--times N]

The records are made up, in the shape and size of real ones: 3 checks, 8 metrics and 40 packages a cell.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from jetmatrix import __version__
from jetmatrix.hosts.model import Host
from jetmatrix.results.outcome import Outcome, worst
from jetmatrix.results.record import Attempt, CellResult, CheckResult, Conditions, Finding, Run
from jetmatrix.results.sequence import now
from jetmatrix.results.store import Store

_PACKAGES = {f"package-name-{number}": f"{number % 7}.{number}.1" for number in range(40)}
_LOADED = dict(list(_PACKAGES.items())[:30])
_FINGERPRINT = dict.fromkeys(("stack", "checks", "settings", "file model.h5"), "0123456789abcdef")
_LOG = "logs/output.log"
_FINDING = Finding(cause="unexplained-crash", explanation="word " * 30, evidence=("line " * 25,) * 3)
_FAILURE_RATE = 0.05
_METRICS = (
    "peak_memory_mb",
    "latency_ms",
    "latency_spread_ms",
    "first_call_ms",
    "max_abs_error",
    "max_rel_error",
)


def _check(name: str, chance: random.Random) -> CheckResult:
    fails = name == "model_load" and chance.random() < _FAILURE_RATE
    outcome = Outcome.FAILED if fails else Outcome.PASSED
    return CheckResult(
        name=name,
        outcome=outcome,
        seconds=round(chance.uniform(4, 9), 3),
        device="/job:localhost/replica:0/task:0/device:GPU:0",
        attempts=(Attempt(outcome=outcome, seconds=5.125, isolation="fresh", exit_code=int(fails)),),
        message="ValueError: the outputs differ" * fails,
        traceback='  File "model.py", line 1, in load\n' * 30 * fails,
        findings=(_FINDING,) * fails,
        metrics={
            it: round(chance.uniform(20, 24), 3)
            for it in (_METRICS if name == "model_load" else _METRICS[:1])
        },
        conditions=Conditions(power_mode="MAXN", cpu_mhz=1510, temperature_c=chance.randrange(40, 60)),
        log=_LOG,
    )


def _cell(number: int, started: datetime, chance: random.Random) -> CellResult:
    jetpack, memory = f"{4 + number % 4}.1", ("default", "growth")[number // 4 % 2]
    tensorflow = f"2.{number // 8}.0+nv24.08"
    axes = {"jetpack": jetpack, "tensorflow": tensorflow, "gpu_memory": memory}
    checks = tuple(_check(name, chance) for name in ("det", "matmul", "model_load"))
    name = f"jp{jetpack}-tf2.{number // 8}.0-nv24.08-{memory}"
    host = Host(
        name=f"board-{number % 4}",
        arch="aarch64",
        kernel="5.15.148-tegra",
        l4t=f"{32 + number % 4}.4.0",
        module="module",
        memory_mb=7620,
        free_memory_mb=chance.randrange(4000, 6000),
        uptime_seconds=chance.randrange(10**6),
        power_mode="MAXN",
    )
    return CellResult(
        id=name,
        outcome=worst(check.outcome for check in checks),
        platform="jetson",
        gpu=True,
        axes=axes,
        resolved={**axes, "cuda": "12.6", "cudnn": "9.3", "python": "3.10"},
        observed={
            "tensorflow": tensorflow,
            "cuda": "12.6.68",
            "cudnn": "9.3.0",
            "python": "3.10.12",
            **_LOADED,
        },
        host=host,
        backend="docker",
        checks=checks,
        started=started + timedelta(seconds=number),
        image=f"jetmatrix:{name}",
        image_digest=f"sha256:{number:064x}",
        packages=_PACKAGES,
        fingerprint=_FINGERPRINT,
        max_slowdown=2,
        log=_LOG,
        reproduce=f"jetmatrix run --only {name}",
    )


def _fill(store: Store, nights: int, cells: int) -> None:
    chance = random.Random(0)
    for night in range(nights, 0, -1):
        started = now() - timedelta(days=night)
        folder = store.create(started)
        results = tuple(_cell(number, started, chance) for number in range(cells))
        folder.write(
            Run(
                id=folder.path.name,
                jetmatrix=__version__,
                complete=True,
                started=started,
                finished=started,
                cells=results,
            )
        )
    (folder.path / _LOG).parent.mkdir()
    (folder.path / _LOG).write_text("I tensorflow/core/platform/a_file.cc:100] a line of a log\n" * 2000)


def _measure(nights: int, cells: int) -> None:
    with tempfile.TemporaryDirectory(prefix="jetmatrix-benchmark-") as folder:
        store = Store(Path(folder))
        _fill(store, nights, cells)
        stored = sum(file.stat().st_size for file in store.runs.glob("*/results.json"))
        print(f"{nights} nights of {cells} cells ({stored / 1e6:,.0f} MB of records):")
        for title in ("the first time", "again"):
            print(f"  {title}: {_report(store)}", flush=True)


def _report(store: Store) -> str:
    command = [sys.executable, "-m", "jetmatrix", "report", "--reports", str(store.path)]
    environment = {**os.environ, "XDG_CACHE_HOME": str(store.path / "cache")}
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - began
    if status:
        sys.exit("jetmatrix report failed")
    return (
        f"{wall:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"{usage.ru_maxrss * 1024 / 1e6:.0f} MB of memory, "
        f"a page of {(store.path / 'index.html').stat().st_size / 1e6:.1f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure `jetmatrix report`.")
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--cells", type=int, default=200)
    parser.add_argument("--times", type=int, default=1, help="also measure this many times the nights")
    arguments = parser.parse_args()
    for times in sorted({1, arguments.times}):
        _measure(arguments.nights * times, arguments.cells)


if __name__ == "__main__":
    main()
