"""What the top of a report says: slowdowns, a partial run, and what an upgrade brings."""

import json

import pytest
from msgspec.structs import replace

from jetmatrix.report import exports, markdown
from jetmatrix.report.badges import badges
from jetmatrix.report.model.standing import gist
from jetmatrix.results.record import Conditions
from tests.report.nights import IMPORT_ERROR
from tests.report.records import XAVIER, check, cpu, drawn, jetson, record

GREEN = "#17753a"


def timed(cell, latency, memory=500, conditions=None, **metrics):
    metrics = {"latency_ms": latency, "peak_memory_mb": memory, **metrics}
    return replace(cell, checks=(check("model", metrics=metrics, conditions=conditions),), max_slowdown=2)


def test_a_slowdown_leads_every_format_and_no_badge_is_green(store):
    record(store, timed(cpu(), 10), days_ago=2)
    assert all(GREEN in badge for badge in badges(drawn(store)).values())
    for days_ago in (1, 0):  # it is still too slow on the second night
        record(store, timed(cpu(), 30), days_ago=days_ago)
        overview = drawn(store)
        assert "".join(markdown.document(overview)).split("\n## ")[1].startswith("Slowdowns")
        assert json.loads(exports.as_json(overview))["cells"][0]["slowdowns"][0]["after"] == 30
        assert not any(GREEN in badge for badge in badges(overview).values())


def test_each_way_in_which_a_run_is_partial(store):
    record(store, cpu(), cpu("2.15.0"), jetson(), days_ago=1.2)
    record(store, jetson(), days_ago=1.1)
    assert drawn(store).gaps == ()  # one night, on which the board stored a run of its own
    record(store, cpu(outcome="error"), finished=None, unanswered=("ssh://orin",))
    unfinished, unanswered, silent, left_out, lost = drawn(store).gaps
    assert "has not finished" in unfinished
    assert "ssh://orin" in unanswered
    assert silent.startswith("Nothing has run on nano r32.7.1 since")
    assert "on x86_64 left out 1 of 2 cells" in left_out
    assert lost == "1 cell could not be tested."


def test_an_upgrade_is_weighed_against_the_likest_cell_of_the_release_before(store):
    record(
        store,
        timed(cpu("2.14.0"), 5),
        timed(cpu("2.15.0", python="3.12"), 7),
        timed(cpu("2.15.0"), 20, accuracy=0.91),
        timed(cpu("2.16.1"), 10, memory=800, accuracy=0.88),
        cpu("2.19.0", "failed"),
    )
    (board,) = drawn(store).boards
    assert board.previous.cell.id == "tf2.15.0-py3.11"
    assert [board.name_of(it) for it in (board.previous, board.blocked)] == [
        "TensorFlow 2.15.0",
        "TensorFlow 2.19.0",
    ]
    assert board.effects == {
        "model": [
            ("latency 20 ms → 10 ms", True),
            ("memory 500 MB → 800 MB", False),
            ("accuracy 0.91 → 0.88", None),
        ]
    }


def test_each_framework_has_its_own_newest_stack_and_its_exceptions(store):
    def cell(outcome="passed", **axes):
        return cpu(outcome=outcome, id="-".join(axes.values()), resolved=axes, observed={})

    cells = [
        cell(onnxruntime="1.20.1", provider="cpu"),
        cell("failed", onnxruntime="1.20.1", provider="cuda"),
    ]
    record(store, cpu(), cell("failed", pytorch="2.5.1"), cell(tensorflow="none"), *cells)
    overview = drawn(store)
    bare, tensorflow, pytorch, onnxruntime = overview.boards[0].by_framework
    assert [it.stack[0] for it in (bare, tensorflow, onnxruntime)] == [
        "none",
        "TensorFlow 2.16.1",
        "ONNX Runtime 1.20.1",
    ]
    assert pytorch.without_best == "nothing passes with PyTorch"
    assert [onnxruntime.name_of(it) for it in onnxruntime.exceptions] == ["provider cuda"]
    assert overview.tables[0].title == "CPU: no framework"


def test_an_upgrade_gets_no_credit_for_a_hot_board_or_another_model(store):
    hot = timed(jetson("2.7.0"), 20, conditions=Conditions(throttled=True))
    old, new = (
        replace(timed(jetson(it, host=XAVIER), 9), fingerprint={"file a.h5": it}) for it in ("2.7.0", "2.8.0")
    )
    record(store, hot, timed(jetson("2.8.0"), 10), old, new)
    nano, xavier = drawn(store).boards
    assert nano.effects["model"][0] == ("latency not compared (throttled)", None)
    assert xavier.effects == {}


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        (IMPORT_ERROR, "ImportError: _pywrap_cpu_feature_guard.so: undefined symbol: PyCMethod_New"),
        ("a.b.errors.NotFoundError: " + "and so on " * 30 + "no kernel for Conv3D", "no kernel for Conv3D"),
        ("cannot fetch https://example.test/a/b/c.whl", "https://example.test/a/b/c.whl"),
    ],
)
def test_a_short_cause_keeps_its_useful_part(message, kept):
    assert gist(message).endswith(kept)
    assert len(gist(message)) < 170
