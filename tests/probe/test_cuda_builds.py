"""The real CUDA builds of TensorFlow on the stand-in driver. No GPU is used, and no kernel runs."""

import os
import re
import subprocess
import sys
import textwrap
from unittest.mock import ANY

import pytest

from tests.probe import stand_in_cuda
from tests.probe.harness import built_in, command, probe, tampered
from tests.support.pythons import CUDA_STACKS, environment

pytestmark = [pytest.mark.nvidia, pytest.mark.tensorflow]

MIB = 1 << 20
CHECKS = {**{name: name for name in built_in("tensorflow")}, "stack": {"name": "stack", "kind": "stack"}}
# TensorFlow leaves 225 MiB of the free memory alone, which makes its pool 37 MiB, as on a busy Nano.
NANO = {"STAND_IN_FREE_MB": 262, "TF_DEVICE_MIN_SYS_MEMORY_IN_MB": 225}
# Lets a check go on past its wrong numbers, to the operations that come later.
IGNORE_NUMBERS = """
    from jetmatrix_probe.worker import compare
    compare.require_close = compare.require_finite = lambda *_: None
"""
# Holds all arithmetic on floats to the device, not only convolutions and matrix products.
EVERY_OPERATION = """
    import re
    from jetmatrix_probe.frameworks.tensorflow import placement
    placement._HEAVY = re.compile("^$")
"""
# TensorFlow 1 works out the shapes of gradients with kernels, which do not run here, unless they are fixed.
FIXED_SHAPES = """
    if tf.__version__ < "2" and task["do"] == "train_step":
        from functools import partial
        tf.keras.layers.Input = partial(tf.keras.layers.Input, batch_size=8)
        from tensorflow.python.keras import backend
        placeholder = backend.placeholder
        backend.placeholder = lambda **given: placeholder(**dict(given, shape=given.get("shape") or (8, 10)))
"""
# Each model has three products, and `pinned` of them name the CPU.
MAKE_MODELS = """
import numpy as np, tensorflow as tf
weights = np.random.RandomState(0).standard_normal((3, 4, 4)).astype("float32")
x = np.arange(8, dtype="float32").reshape(2, 4)
np.save("x.npy", x)
np.save("y.npy", np.tanh(np.tanh(np.tanh(x.dot(weights[0])).dot(weights[1])).dot(weights[2])))

def network(flow, pinned):
    for index, weight in enumerate(weights):
        with tf.device("/CPU:0" if index < pinned else ""):
            flow = tf.tanh(tf.matmul(flow, weight))
    return flow

def save(name, function):
    if tf.__version__ < "2":
        with tf.Graph().as_default(), tf.Session() as session:
            given = tf.placeholder(tf.float32, (None, 4))
            signature = tf.saved_model.predict_signature_def({"x": given}, {"y": function(given)})
            builder = tf.saved_model.Builder(name)  # simple_save would drop the devices
            builder.add_meta_graph_and_variables(session, ["serve"], {"serving_default": signature})
            builder.save()
    else:
        module = tf.Module()
        module.serve = tf.function(lambda x: {"y": function(x)}, [tf.TensorSpec((None, 4))], autograph=False)
        tf.saved_model.save(module, name, signatures=module.serve)

save("free", lambda x: network(x, 0))
save("mostly_free", lambda x: network(x, 1))
save("pinned", lambda x: network(x, 3))
save("pinned_but_for_its_end", lambda x: tf.nn.relu(network(x, 3)))
save("integers", lambda x: tf.argmax(network(x, 0), 1, output_type=tf.int32))
"""
MODELS = ("free", "mostly_free", "pinned", "pinned_but_for_its_end", "integers")


@pytest.fixture(scope="module", params=CUDA_STACKS)
def cell(request, tmp_path_factory):
    """The job's fields for a GPU cell."""
    python = environment(*CUDA_STACKS[request.param])
    return {
        "python": python,
        "gpu": True,
        "env": stand_in_cuda.build(tmp_path_factory.mktemp("cuda"), python),
    }


def reserved(attempt):
    return int(re.findall(r"The stand-in has given out (\d+) bytes", attempt["output"])[-1])


def test_every_check_has_gpu_kernels_and_fits_a_nanos_pool(tmp_path, cell):
    cases = {name: (check, IGNORE_NUMBERS + EVERY_OPERATION + FIXED_SHAPES) for name, check in CHECKS.items()}
    run = tampered(tmp_path, cases, **{**cell, "env": cell["env"] | NANO})
    # That is judged after the last step of training.
    assert "the loss went from" in run["train_step"].pop("message")
    assert {name: (a.get("device"), a.get("message")) for name, a in run.items()} == dict.fromkeys(
        CHECKS, ("GPU:0", None)
    )
    assert {a["outcome"] for name, a in run.items() if name != "train_step"} == {"passed"}
    assert 36 * MIB < reserved(run["memory"]) < 38 * MIB
    assert run["memory"]["metrics"] == {"copied_mb": 18, "peak_memory_mb": ANY}


def test_a_gpu_that_computes_nothing_fails_every_check(tmp_path, cell):
    run = tampered(tmp_path, {name: (check, FIXED_SHAPES) for name, check in CHECKS.items()}, **cell)
    assert {name: (a["outcome"], a.get("device")) for name, a in run.items()} == dict.fromkeys(
        CHECKS, ("failed", "GPU:0")
    )
    assert [a["message"] for a in run.values() if not re.search("is wrong|has NaN", a["message"])] == []


@pytest.fixture(scope="module")
def models(tmp_path_factory, cell):
    root = tmp_path_factory.mktemp("models")
    (root / "work").mkdir()
    on_the_cpu = {**os.environ, "CUDA_VISIBLE_DEVICES": "-1"}
    subprocess.run([cell["python"], "-c", MAKE_MODELS], cwd=root / "work", env=on_the_cpu, check=True)
    # The product that proves the GPU would fail first, and so hide what is found of the model.
    trusting = "from jetmatrix_probe.checks import algebra; algebra.small_product = lambda _: None"
    check = {"kind": "model", "input": "x.npy", "expected": "y.npy"}
    cases = {name: ({**check, "name": name, "model": name}, trusting) for name in MODELS}
    return tampered(root, cases, **cell)


@pytest.mark.parametrize("name", ["pinned", "pinned_but_for_its_end"])
def test_a_model_pinned_to_the_cpu_fails(models, name):
    assert (models[name]["outcome"], models[name]["device"]) == ("failed", "CPU:0")
    assert models[name]["message"].startswith("3 of the model's 3 main operations ran on CPU:0, not on GPU:0")


@pytest.mark.parametrize(
    ("name", "device"), [("free", "GPU:0"), ("integers", "GPU:0"), ("mostly_free", "CPU:0, GPU:0")]
)
def test_a_model_that_runs_on_the_gpu_is_judged_by_its_numbers(models, name, device):
    assert (models[name]["outcome"], models[name]["device"]) == ("failed", device)
    assert models[name]["message"].startswith("output y ")


def test_a_small_part_on_the_cpu_is_noted(models):
    assert "1 of the model's 3 main operations ran on CPU:0, not on GPU:0." in models["mostly_free"]["notes"]


USERS_SCRIPT = """
    import tensorflow as tf
    if tf.__version__ < "2":
        given = tf.placeholder(tf.float32, (2, 2))
        tf.Session().run(tf.matmul(given, given), {given: [[1, 2], [3, 4]]})
    else:
        tf.matmul([[1.0]], [[2.0]]).numpy()
"""


@pytest.mark.parametrize(
    ("policy", "least", "most"), [("default", 3000, 4096), ("0.25", 1023, 1025), ("growth", 0, 8)]
)
def test_gpu_memory_changes_what_is_reserved(tmp_path, cell, policy, least, most):
    """In MiB, of the stand-in's 4096."""
    checks = ["matmul", "c_api", command("script", "python own.py")]
    run = probe(tmp_path, checks, {"own.py": USERS_SCRIPT}, gpu_memory=policy, **cell)
    sizes = {name: reserved(run[name]) / MIB for name in ("matmul", "c_api", "script")}
    assert all(least < size < most for size in sizes.values()), sizes


def test_the_real_libcudart_and_libcudnn_report_their_versions():
    python = environment("3.11", "nvidia-cuda-runtime-cu12==12.6.77", "nvidia-cudnn-cu12==9.3.0.75")
    (nvidia,) = python.parents[1].glob("lib/*/site-packages/nvidia")
    files = [str(nvidia / "cuda_runtime/lib/libcudart.so.12"), str(nvidia / "cudnn/lib/libcudnn.so.9")]
    source = f"""
        import ctypes
        from jetmatrix.probe.worker.cuda import versions
        print(versions())
        loaded = [ctypes.CDLL(file) for file in {files}]
        print(versions())
    """
    printed = subprocess.check_output([sys.executable, "-c", textwrap.dedent(source)], text=True)
    assert printed.splitlines() == ["{}", "{'cuda': '12.6', 'cudnn': '9.3.0'}"]
