"""Outputs of a reference cell that an earlier run kept."""

import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

from jetmatrix.config.load import load_matrix
from jetmatrix.plan.planner import make_plan
from jetmatrix.project.fingerprint import parts_of_reference
from jetmatrix.results.store import REFERENCES, Store
from jetmatrix.runner.job import task_for
from jetmatrix.runner.references import References, _digest
from tests.plan.hosts import PC

MATRIX = """
matrix: [{name: cpu, onnxruntime: latest}]
checks: [{name: net, model: net.onnx, reference: cpu}]
"""


def test_an_export_is_held_to_the_outputs_of_the_run_that_passed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("matrix.yaml").write_text(MATRIX)
    Path("net.onnx").write_bytes(b"\x08\x08\x3a\x00")  # an IR version and an empty graph
    (cell,) = make_plan(load_matrix(Path("matrix.yaml")), PC).cells
    store = Store(Path("reports"))
    name = f"cpu-{_digest(task_for(cell.settings.checks[0], cell, tmp_path))}.npz"
    for run in ("1", "2"):
        (store.runs / run / REFERENCES).mkdir(parents=True)
        (store.runs / run / REFERENCES / name).write_text(run)
    for run in ("1", "2"):
        context = SimpleNamespace(source=tmp_path, output=(store.runs / run).absolute())
        assert References([cell], (), context, store).of(cell)["net"].read_text() == run


def test_stored_outputs_hold_only_for_the_reference_that_gave_them(tmp_path):
    (tmp_path / "net.onnx").write_bytes(b"\x08\x08\x3a\x00")
    store = Store(tmp_path / "reports")

    def define(version, requirement="numpy<2"):
        blocks = (
            f"{{name: cpu, onnxruntime: {version}, requirements: r.txt}}, {{name: b, onnxruntime: latest}}"
        )
        (tmp_path / "matrix.yaml").write_text(MATRIX.replace("{name: cpu, onnxruntime: latest}", blocks))
        (tmp_path / "r.txt").write_text(requirement)
        reference, board = make_plan(matrix := load_matrix(tmp_path / "matrix.yaml"), PC).cells
        return board, parts_of_reference(reference, matrix)

    def keep(run, definition=None):
        board, _ = define("1.17.3")
        name = f"cpu-{_digest(task_for(board.settings.checks[0], board, tmp_path))}.npz"
        (store.runs / run / REFERENCES).mkdir(parents=True)
        with zipfile.ZipFile(store.runs / run / REFERENCES / name, "w") as archive:
            archive.writestr(run, "")
            archive.comment = json.dumps(definition).encode() if definition else b""

    def found(run, *definition):
        """The run whose outputs count in this one."""
        board, today = define(*definition)
        context = SimpleNamespace(source=tmp_path, output=store.runs / run)
        outputs = References([board], (), context, store, {"cpu": today}).of(board)["net"]
        if not isinstance(outputs, Path):
            assert "no stored run has its outputs since it was edited" in outputs.message
            return None
        with zipfile.ZipFile(outputs) as archive:
            return archive.namelist()[0]

    keep("1")  # as a release stored them that recorded no definition
    assert found("2", "1.17.3") == "1"
    assert (found("3", "1.18.1"), found("4", "1.17.3", "numpy>=2")) == (None, None)
    keep("5", define("1.18.1")[1])
    keep("6")
    assert (found("7", "1.18.1"), found("8", "1.17.3")) == ("5", "1")
