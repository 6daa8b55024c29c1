"""Layers whose activation is applied inside their kernel, which may be a library's."""

import math

import numpy as np
import pytest
from graph import assert_close, compile_text, get_type, run_twice, whole_numbers


def gelu(x: np.ndarray) -> np.ndarray:
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


ACTIVATIONS = {
    "relu {}": lambda x: np.where(x > 0, x, 0),
    "leaky_relu {} alpha 0.25": lambda x: np.where(x > 0, x, x / 4),
    "leaky_relu {} alpha 0.0": lambda x: np.where(x > 0, x, x * 0),
    "clamp {} [-1.0, 6.0]": lambda x: np.fmin(np.fmax(x, -1), 6),
    "sigmoid {}": lambda x: 1 / (1 + np.exp(-x)),
    "silu {}": lambda x: x * (1 / (1 + np.exp(-x))),
    "hard_swish {}": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    "gelu {} approximate": gelu,
}


# The op, its operands' shapes, and what it computes.
LAYERS = {
    "product": ("dot {}, {}", (33, 19), (19, 21), np.matmul),
    "convolution": (
        "convolution {}, {} <>",
        (2, 3, 37),
        (19, 3, 1),
        lambda x, filters: (x[:, None] * filters).sum(2),
    ),
    # oneDNN has only its reference code for this one.
    "padded depthwise": (
        "convolution {}, {} <pad_below = [1]> groups 2",
        (2, 2, 37),
        (2, 1, 1),
        lambda x, filters: np.pad(x, [(0, 0), (0, 0), (1, 0)]) * filters[:, 0],
    ),
}


@pytest.mark.parametrize("layer", LAYERS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activation_of_special_values(backend: str, layer: str, activation: str) -> None:
    syntax, shape, weights_shape, compute = LAYERS[layer]
    x, weights = whole_numbers(shape) / 4, whole_numbers(weights_shape) + 0.5
    x.flat[[0, 20, 30]] = np.nan, np.inf, -np.inf
    sums = compute(np.float64(x), weights)
    assert np.isnan(sums).any() and np.isposinf(sums).any() and np.isneginf(sums).any()
    operands, result = f"{get_type(x)}, {get_type(weights)}", get_type(np.float32(sums))
    text = f"""func.func @main(%x: {get_type(x)}, %w: {get_type(weights)}) -> {result} {{
      %sums = ng.{syntax.format("%x", "%w")} : ({operands}) -> {result}
      %y = ng.{activation.format("%sums")} : {result}
      return %y : {result}
    }}"""
    (actual,) = run_twice(compile_text(text, backend), x, weights)
    assert_close(actual, ACTIVATIONS[activation](sums), scale=1)
