"""Ops that work element by element."""

import math

import numpy as np
import pytest
from graph import DTYPES, ELEMENTS, FLOATS, INTEGERS, NUMBERS, convert, extremes, sample

erf = np.vectorize(math.erf, otypes=[np.float64])


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


REAL_FUNCTIONS = {
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "erf": erf,
    "sigmoid": sigmoid,
}
COMPARISONS = {
    "equal": np.equal,
    "not_equal": np.not_equal,
    "less": np.less,
    "less_eq": np.less_equal,
    "greater": np.greater,
    "greater_eq": np.greater_equal,
}


def make_values(element):
    return np.concatenate([extremes(element), sample(element, (37,), -100, 100)])


def make_pairs(element):
    """Every pair of extreme values, and some ordinary ones."""
    grids = np.meshgrid(extremes(element), extremes(element))
    return [
        np.concatenate([grid.ravel(), sample(element, (37,), -100, 100, seed)])
        for seed, grid in enumerate(grids)
    ]


def truncate_quotient(x, y):
    if x.dtype.kind == "f":
        return x / y
    return (x - np.fmod(x, y)) // y


def round_to_bf16(x):
    bits = np.asarray(x, np.float32).view(np.uint32)
    rounded = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)
    return np.where(np.isnan(x), np.float32(np.nan), rounded)


@pytest.mark.parametrize("element", NUMBERS)
def test_exact_unary_ops(graph, element):
    x = make_values(element)
    graph.op("abs {}", [x], np.abs(x))
    graph.op("negative {}", [x], -x)
    graph.op("sign {}", [x], np.nan_to_num(np.sign(x)))
    graph.op("relu {}", [x], np.where(x > 0, x, 0))
    graph.op("not {}", [x], (x == 0).astype(x.dtype))
    graph.op("stop_gradient {}", [x], x)
    for name, function in {"floor": np.floor, "ceiling": np.ceil, "round": np.rint}.items():
        graph.op(name + " {}", [x], function(x) if element in FLOATS else x)
    graph.check()


@pytest.mark.parametrize("element", NUMBERS)
def test_arithmetic(graph, element):
    x, y = operands = make_pairs(element)
    graph.op("add {}, {}", operands, x + y)
    graph.op("subtract {}, {}", operands, x - y)
    graph.op("multiply {}, {}", operands, x * y)
    graph.op("divide {}, {}", operands, truncate_quotient(x, y))
    graph.op("remainder {}, {}", operands, np.fmod(x, y))
    graph.op("maximum {}, {}", operands, np.where(x > y, x, y))
    graph.op("minimum {}, {}", operands, np.where(x < y, x, y))
    graph.op("relu_backprop {}, {}", operands, np.where(x > 0, y, 0))
    if element in INTEGERS:
        graph.op("floor_divide {}, {}", operands, x // y)
    graph.check()


@pytest.mark.parametrize("element", ELEMENTS)
def test_comparisons_and_logic(graph, element):
    x, y = operands = make_pairs(element)
    for name, function in COMPARISONS.items():
        graph.op(name + " {}, {}", operands, function(x, y))
    mask = sample("i1", x.shape)
    graph.add("select {}, {}, {}", "{0}, {results}", [mask, x, y], np.where(mask, x, y))
    graph.op("not {}", [mask], ~mask)
    if element not in FLOATS:
        graph.op("and {}, {}", operands, x & y)
        graph.op("or {}, {}", operands, x | y)
        graph.op("xor {}, {}", operands, x ^ y)
    graph.check()


@pytest.mark.parametrize("name", REAL_FUNCTIONS)
def test_real_functions(graph, name):
    for element in FLOATS:
        special = [np.nan, np.inf, -np.inf, 0, 1, -1, 1e-4, -1e-4, 20, -20, 80, -80, 1000, -1000]
        ordinary = [sample(element, (101,), -limit, limit) for limit in (1, 8)]
        x = np.concatenate([np.array(special, DTYPES[element]), *ordinary])
        graph.op(name + " {}", [x], convert(REAL_FUNCTIONS[name](np.float64(x)), element), scale=0)
    graph.check()


@pytest.mark.parametrize("element", ["i8", "i32", "ui16", "ui64"])
def test_real_functions_of_integers(graph, element):
    x, y = sample(element, (41,), -20, 20), sample(element, (41,), -2, 5)
    for name in ["sqrt", "exp", "log", "tan", "sinh"]:
        graph.op(name + " {}", [x], convert(REAL_FUNCTIONS[name](np.float64(x)), element))
    graph.op("power {}, {}", [x, y], convert(np.float64(x) ** y, element))
    graph.check()


@pytest.mark.parametrize("element", FLOATS)
def test_power(graph, element):
    special = np.array([np.nan, np.inf, -np.inf, 0, 1, -1, 2, -2, 3, 0.5, -0.5], DTYPES[element])
    x, y = (grid.ravel() for grid in np.meshgrid(special, special))
    graph.op("power {}, {}", [x, y], convert(np.float64(x) ** y, element), scale=0)
    for exponent in [2, 3, 0.5, -1]:
        exponents = graph.constant(np.full_like(special, exponent))
        expected = convert(np.power(np.float64(special), np.float64(exponents.array)), element)
        graph.op("power {}, {}", [special, exponents], expected, scale=0)
    graph.check()


@pytest.mark.parametrize("element", FLOATS)
def test_activations(graph, element):
    x, delta = sample(element, (203,), -6, 6), sample(element, (203,))
    wide = np.float64(x)
    cubic = math.sqrt(2 / math.pi) * (wide + 0.044715 * wide**3)
    for syntax, expected in {
        "silu {}": wide * sigmoid(wide),
        "hard_swish {}": wide * np.clip(wide / 6 + 0.5, 0, 1),
        "gelu {}": wide / 2 * (1 + erf(wide / math.sqrt(2))),
        "gelu {} approximate": wide / 2 * (1 + np.tanh(cubic)),
    }.items():
        graph.op(syntax, [x], convert(expected, element), scale=1)
    graph.op("clamp {} [-1.5, 2.0]", [x], np.clip(x, -1.5, 2))
    graph.op("leaky_relu {} alpha 0.25", [x], np.where(x > 0, x, x / 4))
    gradient = delta * sigmoid(wide) * (1 - sigmoid(wide))
    graph.op("sigmoid_backprop {}, {}", [x, delta], convert(gradient, element), scale=1)
    graph.check()


@pytest.mark.parametrize("source", ELEMENTS)
def test_convert(graph, source):
    x = make_values(source)
    for target in ELEMENTS:
        graph.unary("convert {}", x, convert(x, target))
    narrow = graph.unary("convert {}", x, round_to_bf16(x), element="bf16")
    for target in ["f32", "i32", "i1"]:
        graph.unary("convert {}", narrow, convert(narrow.array, target))
    graph.check()


def test_bf16_rounds_after_each_op(graph):
    def check(value):
        graph.unary("convert {}", value, value.array)
        return value

    def op(syntax, operands, exact):
        return check(graph.op(syntax, operands, round_to_bf16(exact), element="bf16"))

    x, y = (
        graph.unary("convert {}", array, round_to_bf16(array), element="bf16")
        for array in [sample("f32", (5, 5)), sample("f32", (5, 5), seed=1)]
    )
    total = op("add {}, {}", [x, y], x.array + y.array)
    op("multiply {}, {}", [total, y], total.array * y.array)
    op("relu {}", [total], np.maximum(total.array, 0))
    op("dot {}, {}", [x, y], np.float64(x.array) @ y.array)
    check(graph.unary("transpose {} [1, 0]", x, x.array.T, element="bf16"))
    check(graph.unary("max {} axes [1]", x, x.array.max(1), element="bf16"))
    graph.check()


@pytest.mark.parametrize(
    "shape",
    [(), (0,), (3, 0, 2), (1,), (7,), (17, 33), (2, 3, 5, 7), (100003,), (517, 259)],
    ids=str,
)
def test_shapes(any_graph, shape):
    x, y = sample("f32", shape), sample("f32", shape, seed=1)
    total = any_graph.op("add {}, {}", [x, y], x + y)
    is_less = any_graph.op("less {}, {}", [total, y], total.array < y)
    any_graph.unary("convert {}", is_less, is_less.array.astype(np.int64))
    any_graph.check()


@pytest.mark.parametrize("element", ["i8", "ui8", "i32"])
def test_quantization(graph, element):
    steps = np.arange(-12, 12).reshape(2, 12) / 4
    steps[:, :2] *= 1e10
    scale, offset = np.float32([0.5, 2]), np.array([3, 100], DTYPES[element])
    x = np.float32(steps * scale[:, None])
    for mode, rounded in {
        "nearest_toward_infinity": np.sign(steps) * np.floor(abs(steps) + 0.5),
        "nearest_toward_zero": np.sign(steps) * np.ceil(abs(steps) - 0.5),
        "nearest_upward": np.floor(steps + 0.5),
        "nearest_downward": np.ceil(steps - 0.5),
        "nearest_toward_even": np.rint(steps),
        "toward_infinity": np.sign(steps) * np.ceil(abs(steps)),
        "toward_zero": np.trunc(steps),
        "up": np.ceil(steps),
        "down": np.floor(steps),
    }.items():
        expected = convert(rounded + offset[:, None], element)
        graph.op("quantize {}, {}, {} axes [0] " + mode, [x, scale, offset], expected)
    q = sample(element, (2, 12), -120, 120)
    expected = np.float32((np.int64(q) - offset[:, None]) * scale[:, None])
    graph.op("dequantize {}, {}, {} axes [0]", [q, scale, offset], expected)
    graph.check()
