"""Binding inputs, remarks and disabled patterns, in the tools and in Python."""

import subprocess
import zipfile
from pathlib import Path

import ngdialect as ng
import numpy as np
import pytest

LAYER = """
func.func @main(%w: tensor<?x3xf32> {ng.name = "w", ng.dims = ["depth", ""]},
                %x: tensor<2x?xf32> {ng.dims = ["", "depth"]}) -> tensor<2x3xf32> {
  %product = ng.dot %x, %w : (tensor<2x?xf32>, tensor<?x3xf32>) -> tensor<2x3xf32> loc("dense")
  %three = ng.constant dense<3.0> : tensor<2x3xf32>
  %y = ng.multiply %product, %three : tensor<2x3xf32> loc("triple")
  return %y : tensor<2x3xf32>
}
"""
W = np.arange(120, dtype=np.float32).reshape(40, 3)
X = np.arange(80, dtype=np.float32).reshape(2, 40) % 7
BOUND = ["layer.mlir", "--bind", "w.npz"]


@pytest.fixture(autouse=True)
def files(cache):
    Path("layer.mlir").write_text(LAYER)
    np.savez("w.npz", w=W)
    np.save("x.npy", X)


def get_remarks(*command):
    return subprocess.run(
        [*command, "--remarks"], capture_output=True, text=True, check=True
    ).stderr


@pytest.mark.parametrize("key", ["w", 0])
def test_constants(key):
    model = ng.compile("layer.mlir", constants={key: np.asfortranarray(W)})
    assert [(info.name, info.shape) for info in model.inputs] == [("input_1", (2, 40))]
    np.testing.assert_array_equal(model(X)[0], X @ W * 3)


def test_cache_tells_constants_apart():
    for weights in W, W + 1:
        model = ng.compile("layer.mlir", constants={"w": weights})
        np.testing.assert_array_equal(model(X)[0], X @ weights * 3)


@pytest.mark.parametrize(
    ("mlir", "dtype"), [("i1", bool), ("ui8", np.uint8), ("i64", np.int64), ("f16", np.float16)]
)
def test_constant_of_open_rank(mlir, dtype):
    tensor, value = f"tensor<*x{mlir}>", W.astype(dtype)
    identity = f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
    (result,) = ng.compile(identity.encode(), constants={0: value})()
    np.testing.assert_array_equal(result, value, strict=True)


@pytest.mark.parametrize(
    ("constants", "message"),
    [
        ({"v": W}, "there is no input 'v'; the inputs are w, input_1"),
        ({"w": W, "0": W}, "input 'w' is bound twice"),
        ({"w": W.astype(np.float64)}, "input 'w' is a .* but its value holds f64"),
        ({"w": W.astype(np.complex64)}, "constant 'w' has the unsupported dtype complex64"),
        ({"w": W.T}, "input 'w' is a .* so its shape cannot be 3x40"),
        ({"w": W, "1": X[:, :5]}, "the size 'depth' cannot be both 40 and 5"),
    ],
)
def test_wrong_constants(constants, message):
    with pytest.raises(ng.Error, match=message):
        ng.compile("layer.mlir", constants=constants)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("zip64", [False, True])
def test_run(succeed, monkeypatch, save, zip64):
    if zip64:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 0)
    save("w.npz", W)
    succeed("ng-run", *BOUND, "--input", "x.npy", "--output-dir", "out", "--check")
    np.testing.assert_array_equal(np.load("out/output_0.npy"), X @ W * 3)


@pytest.mark.parametrize(
    ("tool", "output"), [("ng-compile", "frozen.ngx"), ("ng-translate", "frozen.mlirbc")]
)
def test_frozen_file(succeed, tool, output):
    succeed(tool, *BOUND, "-o", output)
    np.testing.assert_array_equal(ng.compile(output)(input_1=X)[0], X @ W * 3)


def test_bad_archives(fail):
    assert "absent.npz: No such file" in fail("ng-run", "layer.mlir", "--bind", "absent.npz")
    assert "x.npy: not an .npz file" in fail("ng-run", "layer.mlir", "--bind", "x.npy")
    Path("w.npz").write_bytes(Path("w.npz").read_bytes().replace(W.tobytes(), (-W).tobytes()))
    assert "w.npz: array 'w': the archive is damaged" in fail("ng-run", *BOUND)
    np.savez("w.npz", w=np.array(["text"]))
    assert "array 'w': the element type '<U4' is not supported" in fail("ng-run", *BOUND)


@pytest.mark.parametrize("option", ["--bind=w.npz", "--remarks", "--disable-pattern=fold-scale"])
def test_artifact_refuses(succeed, fail, option):
    succeed("ng-compile", "layer.mlir", "-o", "layer.ngx")
    assert "needs the original model" in fail("ng-run", "layer.ngx", option)


def test_remarks(succeed):
    succeed("ng-run", *BOUND)
    assert get_remarks("ng-run", *BOUND, "--check").count("'triple': [Passed] fold-scale") == 1
    refused = get_remarks("ng-compile", "layer.mlir", "-o", "layer.ngx")
    assert "layer.mlir: node 'triple': [Missed] fold-scale" in refused
    assert "the weights are neither constant nor small" in refused


def test_disabled_patterns(fail):
    assert "fold-scale" not in get_remarks(
        "ng-run", *BOUND, "--disable-pattern=fold-shift,fold-scale"
    )
    assert "the patterns are " in fail("ng-run", *BOUND, "--disable-pattern=fold-scales")
    ng.compile("layer.mlir")
    with pytest.raises(ng.Error, match="there is no pattern 'fold-scales'"):
        ng.compile("layer.mlir", disabled_patterns=["fold-scales"])
