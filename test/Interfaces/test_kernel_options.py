"""Choosing the algorithms and who runs them, and traces, in the tools and in Python."""

import json
from itertools import pairwise
from pathlib import Path

import ngdialect as ng
import numpy as np
import pytest
from artifact import read_artifact
from graph import sample, whole_numbers

FILTERS = sample("f32", (32, 32, 3, 3))
# Winograd's method suits the convolution, and the product's weights change.
LAYERS = f"""
!image = tensor<1x32x18x18xf32>
!filters = tensor<32x32x3x3xf32>
!features = tensor<1x32x16x16xf32>
!matrix = tensor<64x64xf32>
func.func @main(%x: !image, %m: !matrix) -> (!features, !matrix) {{
  %filters = ng.constant dense<"0x{FILTERS.tobytes().hex()}"> : !filters
  %y = ng.convolution %x, %filters <> : (!image, !filters) -> !features loc("conv")
  %square = ng.dot %m, %m : (!matrix, !matrix) -> !matrix loc("square")
  return %y, %square : !features, !matrix
}}
"""
INPUTS = sample("f32", (1, 32, 18, 18)), sample("f32", (64, 64))


@pytest.fixture(autouse=True)
def files(cache):
    Path("layers.mlir").write_text(LAYERS)


@pytest.mark.parametrize(
    ("options", "has_winograd", "library_steps"),
    [
        ([], True, {"square"}),
        (["--math=strict"], False, {"square"}),
        (["--cpu-kernels=generated"], True, set()),
        (["--cpu-kernels=onednn"], False, {"conv", "square"}),
    ],
)
def test_compiled_steps(succeed, options, has_winograd, library_steps):
    succeed("ng-compile", "layers.mlir", "-o", "layers.ngx", *options)
    steps = read_artifact("layers.ngx").metadata["steps"]
    assert any("winograd" in step["kind"] for step in steps) == has_winograd
    assert {step["name"] for step in steps if "library" in step} == library_steps


def test_generated_kernels_never_call_onednn(succeed):
    # The generator leaves weights of a dynamic size.
    Path("any.mlir").write_text("""
    !matrix = tensor<?x?xf32>
    func.func @main(%x: !matrix, %w: !matrix) -> !matrix {
      %y = ng.dot %x, %w : (!matrix, !matrix) -> !matrix
      return %y : !matrix
    }""")
    for kernels in "auto", "generated":
        succeed("ng-compile", "any.mlir", "-o", "any.ngx", "--cpu-kernels", kernels)
        steps = read_artifact("any.ngx").metadata["steps"]
        assert any("library" in step for step in steps) == (kernels == "auto")
    x, weights = whole_numbers((37, 50)), whole_numbers((50, 21))
    np.testing.assert_array_equal(ng.compile("any.ngx")(x, weights)[0], x @ weights)


def test_python_and_ng_run_make_the_same_choices(succeed):
    """Each choice rounds in its own way, and they share a cache, which must tell them apart."""
    np.save("x.npy", INPUTS[0])
    np.save("m.npy", INPUTS[1])
    command = ["ng-run", "layers.mlir", "--input=x.npy", "--input=m.npy", "--output-dir=out"]
    exact = ng.compile("layers.mlir", "interpreter")(*INPUTS)[0]
    results = []
    for math, kernels in ("fast", "auto"), ("strict", "auto"), ("fast", "onednn"):
        result = ng.compile("layers.mlir", math=math, cpu_kernels=kernels)(*INPUTS)[0]
        succeed(*command, "--math", math, "--cpu-kernels", kernels)
        np.testing.assert_array_equal(np.load("out/output_0.npy"), result)
        assert np.linalg.norm(result - exact) < 1e-5 * np.linalg.norm(exact)
        results.append(result)
    assert not any(np.array_equal(results[0], other) for other in results[1:])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("math", "math is fast or strict, not 'best'"),
        ("cpu_kernels", "the CPU's kernels are auto, generated or onednn, not 'best'"),
    ],
)
def test_unknown_choice(fail, name, message):
    flag = f"--{name.replace('_', '-')}=best"
    assert message in fail("ng-run", "layers.mlir", flag)
    assert message in fail("ng-compile", "layers.mlir", "-o", "layers.ngx", flag)
    with pytest.raises(ng.Error, match=message):
        ng.compile("layers.mlir", **{name: "best"})


@pytest.mark.parametrize("option", ["--math=strict", "--cpu-kernels=generated"])
def test_artifact_refuses(succeed, fail, mlp, option):
    succeed("ng-compile", mlp, "-o", "mlp.ngx")
    assert "needs the original model" in fail("ng-run", "mlp.ngx", option)


def test_trace(succeed):
    report = json.loads(succeed("ng-run", "layers.mlir", "--trace", "trace.json", "--json"))
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    steps = [(step["name"], step["kind"]) for step in report["profile"]["steps"]]
    assert sorted((event["name"], event["cat"]) for event in events) == sorted(steps)
    assert {"conv", "square"} <= {event["name"] for event in events}
    assert events[0]["ts"] == 0
    assert all(event["ph"] == "X" and event["dur"] > 0 for event in events)
    for before, after in pairwise(events):
        assert round(before["ts"] + before["dur"], 3) <= round(after["ts"], 3)


def test_trace_that_cannot_be_written(fail, mlp):
    assert "absent/trace.json" in fail("ng-run", mlp, "--trace", "absent/trace.json")
