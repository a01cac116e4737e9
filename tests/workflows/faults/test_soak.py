"""200 cells with seeded faults: every verdict is right, and jetmatrix's use of the machine stays flat."""

import os
import random
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

from tests.support.runs import Stored

pytestmark = pytest.mark.slow

CELLS, JOBS = 200, 2
# A check's command, or else what is wrong with its cell, and the outcome that is due.
FAULTS = {
    "none": ("true", {}, "passed"),
    "wrong": ("exit 1", {}, "failed"),
    "segfault": ("python3 -c 'import ctypes; ctypes.string_at(0)'", {}, "crashed"),
    "hang": ("trap '' TERM; sleep 600", {"timeout": 1}, "timeout"),
    "memory": ("exec tail /dev/zero", {"docker": {"memory": "64m"}}, "oom"),
    "flood": ("(yes || true) | head -c 50M; exit 1", {}, "failed"),
    "binary": ("head -c 100K /dev/urandom", {}, "passed"),
    "children": ("sleep 600 & setsid sleep 600 &", {}, "passed"),
    "artifacts": ("cd $JETMATRIX_ARTIFACTS; ln -s /etc link; head -c 1M /dev/zero > file", {}, "passed"),
    "probe-killed": ("kill -9 $PPID", {}, "error"),
    "no-device": ("true", {"docker": {"devices": "/dev/absent"}}, "error"),
    "removed": ("sleep 600", {}, "error"),  # by the test, while it runs
}


def usage(pid, engine):
    status = Path(f"/proc/{pid}/status").read_text()
    return {
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": int(re.search(r"Threads:\s+(\d+)", status)[1]),
        "megabytes": int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024,
        "containers": len(engine.api.containers(all=True, filters={"label": "org.jetmatrix=cell"})),
    }


def test_a_long_night(start, tmp_path, machine, image):
    kinds = {f"c{n}-{kind}": kind for n, kind in enumerate(random.Random(7).choices(list(FAULTS), k=CELLS))}
    blocks = [
        {
            "name": name,
            "image": image,
            "env": {"CELL": name},
            **settings,
            "checks": [{"name": "check", "command": command}],
        }
        for name, kind in kinds.items()
        for command, settings, _ in [FAULTS[kind]]
    ]
    (tmp_path / "matrix.yaml").write_text(yaml.safe_dump({"matrix": blocks}))

    run, samples = start("--jobs", str(JOBS)), []
    for line in run.stdout:
        if doomed := re.search(r"(c\d+-removed): check$", line):
            for container in machine.engine.client.containers.list(ignore_removed=True):
                if f"CELL={doomed[1]}" in container.attrs["Config"]["Env"]:
                    container.remove(force=True)
        if " done)" in line and len(samples) < CELLS - 10:
            samples.append(usage(run.pid, machine.engine))
    stored = Stored(tmp_path)

    assert (run.wait(), stored.outcomes()) == (1, {name: FAULTS[kind][2] for name, kind in kinds.items()})
    assert Counter(len(suite.findall("testcase")) for suite in stored.junit) == {1: CELLS}
    assert (machine.containers(), os.listdir(tmp_path / "tmp")) == ([], [])
    # A leak raises the least that is ever in use; the most depends on what two cells do at one moment.
    early, late = (
        {key: min(sample[key] for sample in part) for key in samples[0]}
        for part in (samples[30:70], samples[-40:])
    )
    print(f"early: {early}\nlate:  {late}")
    allowed = {"descriptors": 6, "threads": 2, "megabytes": 15, "containers": 1}
    assert {key: late[key] - early[key] for key in allowed if late[key] - early[key] > allowed[key]} == {}
    assert max(sample["containers"] for sample in samples) <= 2 * JOBS  # a cell's, and its hold on the host
