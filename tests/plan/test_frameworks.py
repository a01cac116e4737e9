"""PyTorch, torchvision and ONNX Runtime in a plan."""

from pathlib import Path

import pytest

from jetmatrix.config.load import load_matrix
from jetmatrix.errors import InputError
from jetmatrix.images.render import render
from jetmatrix.plan.advice import what_would_fit
from jetmatrix.plan.planner import make_plan
from tests.catalog.test_data import CATALOG
from tests.plan.hosts import PC, board, gpu_pc


def installed(cell):
    return {it.framework: it.wheel.filename if it.wheel else it.requirements[0] for it in cell.stack.installs}


@pytest.mark.parametrize(
    ("block", "name", "frameworks"),
    [
        ("{torch: 2.5}", "torch2.5.1", ("pytorch",)),
        ("{torchvision: 0.16.1}", "torch2.1.1-vision0.16.1", ("pytorch",)),
        ("{pytorch: 2.2.0, torchvision: latest}", "torch2.2.0-vision0.17.0", ("pytorch",)),
        ("{onnxruntime: 1.22}", "ort1.22.1", ("onnxruntime",)),
        ("{cuda: 12.6, onnxruntime: 1.22}", "cuda12.6-ort1.22.0", ("onnxruntime",)),
        ("{cuda: 12.6, onnxruntime: latest}", "cuda12.6-ort1.26.0", ("onnxruntime",)),
        ("{cuda: 12.6, pytorch: 2.7}", "cuda12.6-torch2.7.1", ("pytorch",)),
        ("{cuda: 11.8, torchvision: 0.22}", "cuda11.8-torch2.7.1-cu118-vision0.22.1-cu118", ("pytorch",)),
        ("{tensorflow: 2.16.1, onnxruntime: 1.19}", "tf2.16.1-ort1.19.2", ("tensorflow", "onnxruntime")),
        ("{jetpack: 6.1, tensorflow: none}", "jp6.1-tf-none", ()),
        ("{jetpack: 5.0.2, torchvision: 0.13}", "jp5.0.2-torch1.13.0-nv22.10-vision0.13.0", ("pytorch",)),
        ("{jetpack: 6.2, torch: 2.5.0a0+872d972e41.nv24.8}", "jp6.2-torch2.5.0-nv24.08", ("pytorch",)),
        ("{jetpack: 6.0, torch: 2.4}", "jp6.0-torch2.4.0-nv24.07", ("pytorch",)),
    ],
)
def test_a_block_gets_the_frameworks_that_it_names_and_no_other(cell, block, name, frameworks):
    found = cell(block)
    assert (found.id, found.frameworks, found.gap) == (name, frameworks, "")


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        ("{cuda: 12.2, pytorch: 2.5}", "published for CUDA 11.8, 12.1, 12.4, not 12.2"),
        ("{cuda: 12.4, cudnn: 9, pytorch: 2.5}", "brings its own cuDNN"),
        ("{cuda: 12.6, onnxruntime: 1.18}", "built for CUDA 11.8, and cannot load CUDA 12.6"),
        ("{cuda: 12.2, cudnn: 8, onnxruntime: 1.20}", "cuDNN 8 is older"),
        ("{onnxruntime: 1.20, provider: cuda}", "needs a GPU"),
        ("{pytorch: 2.5, provider: cpu}", "is an option of ONNX Runtime"),
        ("{pytorch: none, torchvision: latest}", "torchvision needs PyTorch"),
        ("{jetpack: 4.6.1, pytorch: 2.1}", "needs Python 3.8 to 3.11, not 3.6"),
        ("{jetpack: 7.0, cudnn: 9.12, pytorch: 2.11}", "brings its own CUDA 13.0 and cuDNN"),
        ("{jetpack: 6.1, pip: [torch]}", "no CUDA up to 2.10.*sm_87(?s:.*)Use the `pytorch` axis"),
        ("{jetpack: 6.1, torch: 2.5, pip: [torchvision>=0.9]}", "Use the `torchvision` axis"),
        ("{jetpack: 6.1, torch: 2.5, pip: [onnxruntime_gpu]}", "Use the `onnxruntime` axis"),
        ("{onnxruntime: 1.20, packages: {onnxruntime-gpu: 1.20}}", "Use the `onnxruntime` axis"),
    ],
)
def test_a_known_trap_is_refused_with_its_reason(plan, block, reason):
    with pytest.raises(InputError, match=reason):
        plan(block)


def test_a_jetson_cell_is_told_when_its_packages_would_take_pytorch_from_pypi(plan, cell, tmp_path):
    (tmp_path / "requirements.txt").write_text("six\ntorch==2.5.1\n")
    with pytest.raises(InputError, match=r"requirements.txt:2: pip cannot give a Jetson.*`pytorch: latest`"):
        render(cell("{jetpack: 6.1, requirements: [requirements.txt]}").stack)
    assert render(cell("{jetpack: 6.1, pytorch: 2.5, requirements: [requirements.txt]}").stack)
    (tmp_path / "setup.py").write_text("setup(install_requires=['torch'])")
    with pytest.raises(InputError, match=r"setup.py: pip cannot give a Jetson.*`pytorch: latest`"):
        render(cell("{jetpack: 6.1, pip: [.]}").stack)

    assert "Add `torchvision: latest`" in plan("{jetpack: 6.1, pip: [ultralytics>=8]}").warnings[0]
    assert plan("{jetpack: 6.1, torchvision: latest, pip: [ultralytics>=8]}").warnings == ()


def test_pypis_pytorch_reaches_no_jetson_before_jetpack_7_and_warns_of_orin_there(plan, cell):
    assert "without Orin's sm_87" in cell("{jetpack: 6.2, pytorch: 2.11}").gap
    assert installed(cell("{jetpack: 7.0, pytorch: 2.11}")) == {"pytorch": "torch===2.11.0"}
    assert plan("{jetpack: 7.0, pytorch: 2.11}").warnings == ()
    assert "no code for Orin's sm_87" in plan("{jetpack: 7.2, pytorch: 2.11}").warnings[0]


def test_a_cpu_cell_prefers_the_build_without_cuda_and_torchvision_follows_it(cell):
    torch, vision = cell("{pytorch: 2.12, torchvision: latest}").stack.installs
    assert (torch.requirements, torch.links) == (
        ("torch==2.12.1",),
        "https://download.pytorch.org/whl/cpu/torch/",
    )
    assert (vision.requirements, vision.follows_build) == (("torchvision==0.27.1",), True)


def test_a_gpu_cell_takes_no_other_kind_of_build_and_a_wheel_gets_its_own_kind(cell):
    on_gpu = cell("{cuda: 12.6, pytorch: 2.7, torchvision: latest}")
    wheel = cell("{pytorch: ./torch-2.7.1+cpu-cp311-cp311-linux_x86_64.whl, torchvision: latest}")
    assert installed(on_gpu) == {"pytorch": "torch===2.7.1", "torchvision": "torchvision===0.22.1"}
    assert installed(wheel)["torchvision"] == "torchvision==0.22.1+cpu"


def test_a_mismatched_torchvision_runs_and_is_warned_of(plan):
    planned = plan("{pytorch: 2.5, torchvision: 0.19}")
    assert len(planned.runnable) == 1
    assert "PyTorch 2.5.1 goes with torchvision 0.20.1, not 0.19.1" in planned.warnings[0]


def test_torchvision_is_a_wheel_only_beside_the_build_that_it_was_made_for(cell):
    wheel = cell("{jetpack: 6.0, pytorch: 2.3.0, torchvision: latest}")
    own = cell("{jetpack: 6.0, pytorch: ./torch-2.3.0-cp310-cp310-linux_aarch64.whl, torchvision: latest}")
    xavier = cell("{jetpack: 5.1.2, pytorch: 2.0, torchvision: latest}")

    assert installed(wheel)["torchvision"].startswith("torchvision-0.18.0a0")
    assert installed(own)["torchvision"].endswith("/v0.18.0.tar.gz")
    variables = ("BUILD_VERSION=0.15.1", "FORCE_CUDA=1", "TORCH_CUDA_ARCH_LIST=7.2;8.7")
    assert xavier.stack.install_of("torchvision").compiled_with == variables


def test_on_jetpack_4_torchvision_comes_in_nvidias_image(plan):
    cells = plan("{jetpack: 4.6.4, pytorch: all, torchvision: latest}").cells
    assert [(cell.stack.base[-12:], cell.stack.installs, cell.demanded) for cell in cells] == [
        ("1-pth1.9-py3", (), {"pytorch": "1.9.0", "torchvision": "0.10"}),
        ("-pth1.10-py3", (), {"pytorch": "1.10.0", "torchvision": "0.11"}),
    ]


@pytest.mark.parametrize(
    ("block", "line"),
    [
        ("{jetpack: 4.6.1, pytorch: 1.10}", "libopenmpi-dev"),
        ("{jetpack: 6.1, pytorch: 2.5}", "libcusparselt0"),
        ("{jetpack: 6.1, pytorch: 2.10}", "libcudss/12${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"),
        ("{jetpack: 6.1, onnxruntime: 1.20}", "numpy<2"),
        ("{pytorch: 2.2}", "numpy<2"),
    ],
)
def test_an_image_gets_what_its_build_needs(cell, block, line):
    assert line in render(cell(block).stack).dockerfile


@pytest.mark.parametrize(
    "wheel", ["latest", "https://example.com/torchvision-0.16.1-cp38-cp38-linux_aarch64.whl"]
)
def test_a_jetsons_torchvision_wheel_gets_the_packages_that_it_requires(cell, wheel):
    found = cell(f"{{jetpack: 5.1.2, pytorch: 2.1, torchvision: '{wheel}'}}")
    assert {"pillow", "requests"} <= set(found.stack.catalog_pins)


def test_two_frameworks_never_pin_one_package_to_two_versions(cell):
    pins = cell("{jetpack: 4.6.1, tensorflow: 1.15, pytorch: 1.10, onnxruntime: 1.11}").stack.catalog_pins
    assert [pin for pin in pins if pin.startswith("numpy")] == ["numpy==1.18.5"]


def test_every_build_in_the_catalog_gives_a_cell_with_its_torchvision(plan):
    jetpacks = [it.jetpack for it in CATALOG.releases if it.base and it.jetpack >= "4.4" and it.cuda]
    jetpacks.remove("4.4 DP")
    listed = ", ".join(jetpacks)
    for axes in ("pytorch: all", "pytorch: all, torchvision: latest", "torchvision: all", "onnxruntime: all"):
        cells = plan(f"{{jetpack: [{listed}], {axes}}}").cells
        assert [cell.id for cell in cells if cell.gap or cell.status == "impossible"] == [], axes
        assert {cell.resolved["jetpack"] for cell in cells} == set(jetpacks)


def test_the_cpu_provider_needs_no_gpu(plan):
    cells = plan("{jetpack: 6.1, onnxruntime: 1.23, provider: [cpu, cuda, tensorrt]}").cells
    assert [(cell.options["provider"], cell.requires_gpu) for cell in cells] == [
        ("cpu", False),
        ("cuda", True),
        ("tensorrt", True),
    ]


@pytest.mark.parametrize("framework", ["pytorch", "onnxruntime"])
@pytest.mark.parametrize("host", [gpu_pc("535.104"), gpu_pc("580.65"), board("35.4.1"), PC])
def test_the_line_that_is_advised_keeps_the_framework_and_runs(plan, framework, host):
    elsewhere = plan(f"{{jetpack: 4.6.1, {framework}: latest}}", host=host).cells
    line = what_would_fit(host, elsewhere, CATALOG).split("\n")[1].removeprefix("  - ")
    (advised,) = plan(line, host=host).runnable
    assert (advised.frameworks, advised.requires_gpu) == ((framework,), host is not PC)


def test_the_shipped_matrix_has_both_on_each_series():
    planned = make_plan(load_matrix(Path(__file__).parents[2] / "matrix.yaml"), PC)
    held = {(cell.resolved.get("jetpack", "x")[0], *cell.frameworks) for cell in planned.cells}
    assert {(series, name) for series in "4567" for name in ("pytorch", "onnxruntime")} <= held
    assert planned.warnings == ()
