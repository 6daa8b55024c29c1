"""Small models for the tests of calls on a GPU."""

import ngdialect as ng
import numpy as np

# Only copies, which the driver's double does too.
ECHO = """
!v = tensor<?xf32>
func.func @main(%a: !v {ng.name = "a"}, %b: !v {ng.name = "b"}) -> (!v, !v, !v) {
  return %a, %b, %a : !v, !v, !v
}
"""

# Two states, of which the second grows.
HISTORY = """
func.func @main(%x: tensor<1x4xf32> {ng.name = "x"}, %last: tensor<1x4xf32> {ng.name = "last"},
                %past: tensor<?x4xf32> {ng.name = "past"})
    -> (tensor<1x4xf32>, tensor<1x4xf32> {ng.name = "same"}, tensor<?x4xf32> {ng.name = "all"}) {
  %0 = ng.concat %past, %x axis 0 : (tensor<?x4xf32>, tensor<1x4xf32>) -> tensor<?x4xf32>
  return %last, %x, %0 : tensor<1x4xf32>, tensor<1x4xf32>, tensor<?x4xf32>
}
"""

# The host reads a scalar, takes a branch, and writes a scalar.
CHOOSE = """
func.func @main(%n: tensor<i64>, %a: tensor<4xf32>, %b: tensor<4xf32>)
    -> (tensor<4xf32>, tensor<i64>) {
  %zero = arith.constant 0 : i64
  %0 = tensor.extract %n[] : tensor<i64>
  %1 = arith.cmpi sgt, %0, %zero : i64
  %2 = scf.if %1 -> tensor<4xf32> {
    scf.yield %a : tensor<4xf32>
  } else {
    scf.yield %b : tensor<4xf32>
  }
  %3 = arith.muli %0, %0 : i64
  %4 = tensor.from_elements %3 : tensor<i64>
  return %2, %4 : tensor<4xf32>, tensor<i64>
}
"""

# A kernel or more in each of four rounds.
ROUNDS = """
!m = tensor<?x32xf32>
func.func @main(%x: !m, %w: tensor<32x32xf32>) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %0 = scf.for %i = %c0 to %c4 step %c1 iter_args(%v = %x) -> !m {
    %1 = ng.dot %v, %w : (!m, tensor<32x32xf32>) -> !m
    %2 = ng.softmax %1 axes [1] : !m
    scf.yield %2 : !m
  }
  return %0 : !m
}
"""


def load(text, **options):
    return ng.compile(text.encode(), "cuda", **{"gpu_kernels": "generated", **options})


def floats(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


W = 4 * floats(32, 32, seed=99)


def check_rounds(actual, x):
    """Checks the result of ROUNDS on `x` and W."""
    for _ in range(4):
        powers = np.exp(x.astype(np.float64) @ W)
        x = powers / powers.sum(1, keepdims=True)
    np.testing.assert_allclose(actual, x, rtol=2e-4, atol=1e-6)
