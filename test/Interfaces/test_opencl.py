"""What the opencl back end does beyond computing: devices, refusals, times and binaries."""

import json
import re
from pathlib import Path

import ngdialect as ng
import numpy as np
import pytest
from graph import Graph

SOFTMAX = """
func.func @main(%x: tensor<8x512x{0}>) -> tensor<8x512x{0}> {{
  %y = ng.softmax %x axes [1] : tensor<8x512x{0}> loc("softmax")
  return %y : tensor<8x512x{0}>
}}
"""
PRODUCT = """
!matrix = tensor<128x128xf32>
func.func @main(%x: !matrix) -> !matrix {
  %y = ng.dot %x, %x : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}
"""


@pytest.fixture
def on_pocl(monkeypatch):
    """Tools then see only PoCL, whose limits the tests know and can set."""
    monkeypatch.setenv("OCL_ICD_VENDORS", "pocl.icd")


def write(text):
    Path("model.mlir").write_text(text)
    return "model.mlir", "--backend=opencl"


def test_describes_its_devices():
    devices = [device for device in ng.list_devices() if device.backend == "opencl"]
    assert devices
    for device in devices:
        assert re.fullmatch(r"opencl(,\w+=\d+){6}", device.gpu_arch)


def test_names_a_missing_driver(fail, monkeypatch, tmp_path):
    (tmp_path / "vendors").mkdir()
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "vendors"))
    assert "'opencl' finds no device" in fail("ng-run", *write(PRODUCT))


def test_refuses_f64_for_a_device_without(fail):
    message = fail("ng-run", *write(SOFTMAX.format("f64")), "--gpu-arch=opencl,f64=0")
    assert re.search("softmax.*f64", message)


def test_refuses_code_for_a_better_device(fail, on_pocl, monkeypatch):
    message = fail("ng-run", *write(SOFTMAX.format("f16")), "--gpu-arch=opencl,f16=1")
    assert re.search("use f16, which .* does not have; its --gpu-arch is opencl,.*f16=0", message)
    monkeypatch.setenv("POCL_MAX_WORK_GROUP_SIZE", "32")
    assert "blocks of" in fail("ng-run", *write(PRODUCT), "--gpu-arch=opencl")


def test_times_each_kernel(succeed):
    report = succeed("ng-run", *write(PRODUCT), "--profile", "--json")
    steps = json.loads(report)["profile"]["steps"]
    assert "contraction" in {step["kind"] for step in steps}
    assert all(0 < step["minSeconds"] <= step["seconds"] < 10 for step in steps)


def test_keeps_binaries_and_replaces_damaged_ones(succeed, on_pocl, monkeypatch, cache):
    monkeypatch.setenv("POCL_KERNEL_CACHE", "0")
    command = "ng-run", *write(SOFTMAX.format("f32")), "--check"
    succeed(*command)
    (binary,) = cache.glob("*.opencl")
    inode = binary.stat().st_ino
    succeed(*command)
    assert binary.stat().st_ino == inode
    binary.write_bytes(binary.read_bytes()[:-1])
    succeed(*command)
    assert binary.stat().st_ino != inode


@pytest.mark.parametrize("wide", ["f32", "f64"])
def test_emulates_every_half(wide):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    exact = halves.astype(np.float32)
    # Ties between neighbours, and the nearest numbers on both sides of them.
    finite = np.append(np.unique(exact[np.isfinite(exact)]), np.float32([1 << 16]))
    ties = (finite[:-1] + finite[1:]) / 2
    reals = np.concatenate([exact, ties, np.nextafter(ties, -np.inf), np.nextafter(ties, np.inf)])
    dtype = np.float32 if wide == "f32" else np.float64
    graph = Graph("opencl")
    with np.errstate(all="ignore"):
        graph.unary("convert {}", halves, halves.astype(dtype))
        graph.unary("convert {}", reals.astype(dtype), reals.astype(np.float16))
    model = ng.compile(graph.get_text().encode(), "opencl", gpu_arch="opencl,f16=0")
    outputs = model(*(value.array for value in graph.inputs.values()))
    for actual, (expected, *_) in zip(outputs, graph.results, strict=True):
        np.testing.assert_array_equal(actual, expected.array, strict=True)
