"""ng-run and ng-compile, as users call them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

# A product that is large enough for oneDNN.
PRODUCT = """
func.func @main(%a: tensor<?x64xf32> {ng.name = "a"}, %b: tensor<?x32xf32> {ng.name = "b"})
    -> tensor<?x32xf32> {
  %c = ng.dot %a, %b : (tensor<?x64xf32>, tensor<?x32xf32>) -> tensor<?x32xf32> loc("layer")
  return %c : tensor<?x32xf32>
}
"""


@pytest.fixture
def product():
    Path("product.mlir").write_text(PRODUCT)
    a, b = np.arange(5 * 64).reshape(5, 64) % 7, np.arange(64 * 32).reshape(64, 32) % 5
    np.save("a.npy", a.astype(np.float32))
    np.save("b.npy", b.astype(np.float32))
    Path("expected").mkdir()
    np.save("expected/output_0.npy", (a @ b).astype(np.float32))
    return ["product.mlir", "--input", "b=b.npy", "--input", "a.npy"]


@pytest.mark.parametrize("backend", ["cpu", "interpreter"])
def test_writes_outputs(succeed, product, backend):
    succeed("ng-run", *product, "--backend", backend, "--output-dir", "out")
    np.testing.assert_array_equal(np.load("out/output_0.npy"), np.load("expected/output_0.npy"))


def test_says_that_inputs_are_random(succeed, mlp):
    assert "seeded random values" in succeed("ng-run", mlp)


def test_loop_finds_the_eigenvector(succeed, loop):
    matrix = np.diag(np.arange(1, 9, dtype=np.float32))
    np.save("matrix.npy", matrix)
    succeed("ng-run", loop, "--input", "matrix.npy", "--output-dir", "out", "--check")
    np.testing.assert_allclose(np.load("out/output_0.npy"), np.eye(8)[7], atol=1e-6)


def test_expect_reports_a_difference(succeed, fail, product):
    succeed("ng-run", *product, "--expect", "expected")
    np.save("expected/output_0.npy", np.load("expected/output_0.npy") + 1)
    assert "output_0" in fail("ng-run", *product, "--expect", "expected")


def test_check_names_the_first_node_that_differs(fail):
    # With no tolerance, the polynomial differs from the interpreter's exact function.
    Path("model.mlir").write_text("""
    func.func @main(%x: tensor<999xf32>) -> tensor<999xf32> {
      %0 = ng.abs %x : tensor<999xf32> loc("exact")
      %1 = ng.tanh %0 : tensor<999xf32> loc("rounded")
      %2 = ng.negative %1 : tensor<999xf32> loc("later")
      return %2 : tensor<999xf32>
    }""")
    assert "'rounded'" in fail("ng-run", "model.mlir", "--check", "--rtol", "0", "--atol", "0")


def test_reports_as_json(succeed, product):
    text = succeed("ng-run", *product, "--bench", "--profile", "--json")
    assert {"bench", "profile"} <= json.loads(text).keys()
    assert '"layer"' in text


def test_compiles_once(succeed, mlp, cache):
    def list_artifacts():
        return {path: path.stat().st_ino for path in cache.iterdir()}

    succeed("ng-run", mlp)
    first = list_artifacts()
    succeed("ng-run", mlp)
    assert first
    assert list_artifacts() == first


def test_artifact_runs_without_the_compiler(succeed, fail, product):
    succeed("ng-compile", "product.mlir", "-o", "product.ngx")
    build = Path(shutil.which("ng-run")).parents[1]
    for name in ["bin/ng-run", "lib/libngdialect-runtime.so", "lib/libngdialect-onednn.so"]:
        Path("deployed", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(build / name, Path("deployed", name))
    succeed("deployed/bin/ng-run", "product.ngx", *product[1:], "--expect", "expected")
    assert "libngdialect-compiler.so" in fail("deployed/bin/ng-run", *product)


def test_older_processor(succeed, mlp):
    succeed("ng-run", mlp, "--output-dir", "expected")
    succeed("ng-compile", mlp, "-o", "old.ngx", "--cpu", "x86-64")
    assert "match" in succeed("ng-run", "old.ngx", "--expect", "expected")


@pytest.mark.parametrize("suffix", ["mlir", "mlirbc", "json", "cpio", "ngx"])
def test_truncated_file(succeed, fail, suffix):
    Path("source.mlir").write_text(PRODUCT.replace("?", "64"))
    path = Path(f"model.{suffix}")
    succeed("ng-compile" if suffix == "ngx" else "ng-translate", "source.mlir", "-o", path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert path.name in fail("ng-run", path)


def test_unknown_op(fail):
    Path("model.mlir").write_text(PRODUCT.replace("ng.dot", "ng.frobnicate"))
    message = fail("ng-run", "model.mlir")
    assert "model.mlir:4:" in message
    assert "ng.frobnicate" in message


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.zeros((5, 63), np.float32), ["'a'", "[?, 64]", "[5, 63]"]),
        (np.zeros(64, np.float32), ["'a'", "[?, 64]", "[64]"]),
        (np.zeros((5, 64), np.float64), ["'a'", "f32", "f64"]),
    ],
)
def test_wrong_input(fail, product, array, words):
    np.save("a.npy", array)
    message = fail("ng-run", *product)
    assert all(word in message for word in words), message


def test_sizes_that_disagree_name_the_node(fail, product):
    np.save("b.npy", np.zeros((60, 32), np.float32))
    message = fail("ng-run", *product)
    assert "'layer'" in message
    assert "cannot contract an axis of size 64 with one of size 60" in message


def test_unknown_choices(fail, mlp):
    assert "choose from cpu, cuda, interpreter, opencl" in fail(
        "ng-run", mlp, "--backend", "abacus"
    )
    assert "'z80'" in fail("ng-compile", mlp, "-o", "model.ngx", "--cpu", "z80")
    assert "missing.onnx" in fail("ng-run", "missing.onnx")
