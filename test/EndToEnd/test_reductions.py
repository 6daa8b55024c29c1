"""Ops that combine or rank elements."""

import numpy as np
import pytest
from graph import DTYPES, FLOATS, NUMBERS, sample, whole_numbers


def get_range(dtype):
    if dtype.kind == "f":
        return -np.inf, np.inf
    return np.iinfo(dtype).min, np.iinfo(dtype).max


def widen(x):
    return np.float64(x) if x.dtype.kind == "f" else x


def get_scale(terms):
    """The size of what rounding errors in a sum of random terms are relative to."""
    finite = np.nan_to_num(np.float64(terms), posinf=0, neginf=0)
    return np.sqrt(np.max(finite, initial=0))


def add_reductions(graph, x, axes):
    lowest, highest = get_range(x.dtype)
    suffix, axis = f" {{}} axes {axes}", tuple(axes)
    scale = get_scale((np.float64(x) ** 2).sum(axis))
    graph.unary("sum" + suffix, x, np.asarray(np.sum(widen(x), axis)).astype(x.dtype), scale=scale)
    graph.unary("max" + suffix, x, np.fmax.reduce(x, axis, initial=lowest))
    graph.unary("min" + suffix, x, np.fmin.reduce(x, axis, initial=highest))


def add_dot(graph, lhs, rhs, contract=1, batch=0):
    def multiply(a, b, depth):
        if depth == 0:
            return np.tensordot(a, b, contract)
        return np.stack([multiply(*pair, depth - 1) for pair in zip(a, b, strict=True)])

    scale = get_scale(multiply(np.float64(lhs) ** 2, np.float64(rhs) ** 2, batch))
    expected = multiply(widen(lhs), widen(rhs), batch).astype(lhs.dtype)
    graph.op(f"dot {{}}, {{}} contract {contract} batch {batch}", [lhs, rhs], expected, scale=scale)


@pytest.mark.parametrize("element", NUMBERS)
def test_element_types(graph, element):
    x = sample(element, (5, 3, 37), -100, 100)
    add_reductions(graph, x, [0, 2])
    add_reductions(graph, x, [1])
    add_reductions(graph, sample(element, (2, 0)), [1])
    factors = sample(element, (19, 3), -30, 30)
    expected = np.prod(widen(factors), 1).astype(x.dtype)
    graph.unary("product {} axes [1]", factors, expected, scale=0)
    graph.unary("arg_max {} axis 2", x, x.argmax(2))
    graph.unary("arg_min {} axis 0", x, np.int32(x.argmin(0)))
    add_dot(graph, sample(element, (5, 19), -9, 9), sample(element, (19, 21), -9, 9))
    graph.check()


@pytest.mark.parametrize("shape", [(1, 1), (3, 1031), (1031, 3), (259, 517), (0, 4)], ids=str)
def test_shapes(any_graph, shape):
    # The rounding of a long sum depends on its order, which is free.
    x = whole_numbers(shape)
    for axes in [[0], [1], [0, 1]]:
        add_reductions(any_graph, x, axes)
    any_graph.check()


def test_nothing_to_reduce(graph):
    add_reductions(graph, sample("f32", ()), [])
    add_reductions(graph, sample("f32", (3, 4)), [])
    empty = sample("f32", (3, 0))
    graph.unary("product {} axes [1]", empty, np.ones(3, np.float32))
    graph.unary("arg_max {} axis 1", empty, np.zeros(3, np.int64))
    graph.check()


def test_all_and_any(any_graph):
    lone = np.eye(5, 67, 63, dtype=bool)
    for x in [lone, ~lone, sample("i1", (2, 0))]:
        for axes in [[0], [1]]:
            any_graph.unary(f"all {{}} axes {axes}", x, x.all(tuple(axes)))
            any_graph.unary(f"any {{}} axes {axes}", x, x.any(tuple(axes)))
    any_graph.check()


@pytest.mark.parametrize("element", FLOATS)
@pytest.mark.parametrize("special", [np.nan, np.inf], ids=str)
def test_special_value_in_each_position(graph, element, special):
    x = sample(element, (36, 35))
    np.fill_diagonal(x, special)
    x[-1] = special
    add_reductions(graph, x, [0])
    add_reductions(graph, x, [1])
    # A NaN wins only in the first position.
    ranked = np.where(np.isnan(x), -np.inf, x)
    graph.unary("arg_max {} axis 1", x, np.where(np.isnan(x[:, 0]), 0, ranked.argmax(1)))
    graph.check()


@pytest.mark.parametrize("element", ["i8", "ui64", "f16", "f32"])
def test_top_k(any_graph, element):
    x = sample("i8", (3, 11, 5), 0, 6).astype(DTYPES[element])
    if element in FLOATS:
        x[x == 3] = np.nan
    keys = np.nan_to_num(np.float64(x), nan=9)
    positions = np.indices(x.shape)[1]
    for flags, sign, tie_sign in [("", 1, 1), ("largest", -1, 1), ("largest ties_to_last", -1, -1)]:
        order = np.lexsort((tie_sign * positions, sign * keys), axis=1)
        for k, indices in [(4, np.int32(order[:, :4])), (0, order)]:
            expected = [indices, np.take_along_axis(x, indices, 1)]
            any_graph.unary(f"top_k {{}} axis 1 k {k} {flags}", x, expected)
    any_graph.check()


@pytest.mark.parametrize(("k", "flags", "sign"), [(0, "", 1), (45, "largest ties_to_last", -1)])
def test_top_k_of_a_long_axis(any_graph, k, flags, sign):
    x = np.float32(sample("i16", (2, 9001, 2), -3000, 3000))
    x[x % 1000 == 0] = np.nan
    order = np.lexsort((sign * np.indices(x.shape)[1], sign * np.nan_to_num(x, nan=4000)), axis=1)
    indices = order[:, : k or None]
    expected = [indices, np.take_along_axis(x, indices, 1)]
    any_graph.unary(f"top_k {{}} axis 1 k {k} {flags}", x, expected)
    any_graph.check()


@pytest.mark.parametrize("element", ["f32", "f64", "i32"])
def test_dot(any_graph, element):
    for lhs, rhs, contract, batch in [
        ((), (), 0, 0),
        ((3,), (5, 2), 0, 0),
        ((67,), (67,), 1, 0),
        ((1, 67), (67, 33), 1, 0),
        ((33, 67), (67,), 1, 0),
        ((2, 3, 4, 5), (4, 5, 6, 2), 2, 0),
        ((2, 3, 7, 5), (2, 3, 5, 9), 1, 2),
        ((3, 0), (0, 4), 1, 0),
        ((0, 3), (3, 4), 1, 0),
    ]:
        add_dot(any_graph, sample(element, lhs), sample(element, rhs, seed=1), contract, batch)
    any_graph.check()


def test_large_dot(any_graph):
    lhs, rhs = whole_numbers((131, 259)), whole_numbers((259, 301))
    any_graph.op("dot {}, {}", [lhs, rhs], lhs @ rhs)
    any_graph.check()


def test_dot_propagates_special_values(graph):
    lhs, rhs = sample("f32", (5, 19)), sample("f32", (19, 21))
    lhs[1, 2], lhs[3], rhs[4, 5] = np.nan, 0, np.inf
    add_dot(graph, lhs, rhs)
    graph.check()
