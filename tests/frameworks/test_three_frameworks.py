"""One matrix with the real TensorFlow, PyTorch and ONNX Runtime."""

import pytest

from jetmatrix.frameworks import FRAMEWORKS
from tests.images.packages import downloaded_wheel
from tests.support.images import local_base
from tests.support.runs import Stored, write_matrix

CHECKS = ("det", "matmul", "model_load")
MATRIX = """
matrix:
  - {{name: first, tensorflow: 2.15.1, python: 3.11}}
  - {{name: both, torch: "{torch}", onnxruntime: 1.23.2, provider: cpu}}
checks: [det, matmul, model_load]
defaults: {{timeout: 30m, build_timeout: 2h}}
"""


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["docker", "tox"])
def test_one_matrix_runs_all_three(backend, cli, tmp_path, request):
    if backend == "docker":
        local_base(request.getfixturevalue("engine"))
    page = FRAMEWORKS["pytorch"].own_builds.format(local="cpu")  # PyPI's build would bring gigabytes of CUDA
    torch = downloaded_wheel("torch==2.13.0+cpu", options=["--find-links", page])
    write_matrix(tmp_path, MATRIX.format(torch=torch))

    result = cli("run", "--backend", backend)

    assert result.status == 0, result.out + result.err
    run = Stored(tmp_path)
    assert run.outcomes("first") == dict.fromkeys(CHECKS, "passed")
    assert run.outcomes("both") == {
        f"{framework}.{check}": "passed" for framework in ("pytorch", "onnxruntime") for check in CHECKS
    }
    first, both = (run.cells[name]["observed"] for name in ("first", "both"))
    assert (first["tensorflow"], both["pytorch"], both["onnxruntime"]) == ("2.15.1", "2.13.0+cpu", "1.23.2")
    assert "tensorflow" not in run.cells["both"]["packages"]
