"""Scatters and running reductions."""

import numpy as np
import pytest
from graph import ELEMENTS, NUMBERS, sample, whole_numbers

COMBINERS = {"sum": np.add, "product": np.multiply, "max": np.maximum, "min": np.minimum}
COMBINABLE = [element for element in NUMBERS if element != "f16"]


def add_scatter(graph, x, updates, combiner=""):
    # One row is hit twice, and two updates miss.
    indices = np.array([3, -1, 0, 3, len(x)])
    expected = x.copy()
    for row, update in zip(indices, updates, strict=True):
        if 0 <= row < len(x):
            expected[row] = COMBINERS[combiner](expected[row], update) if combiner else update
    return graph.op(f"scatter {combiner} {{}}, {{}}, {{}}", [x, indices, updates], expected)


def test_scatter_replaces(any_graph):
    for element in ELEMENTS:
        add_scatter(any_graph, sample(element, (6, 3)), sample(element, (5, 3)))
    any_graph.check()


@pytest.mark.parametrize("combiner", COMBINERS)
def test_scatter_combines(graph, combiner):
    for element in COMBINABLE:
        x, updates = (sample("i8", shape, low=0) for shape in [(6, 3), (5, 3)])
        dtype = sample(element, ()).dtype
        add_scatter(graph, (x - 2).astype(dtype), updates.astype(dtype), combiner)
    graph.check()


@pytest.mark.parametrize("combiner", COMBINERS)
def test_cumulate(any_graph, combiner):
    for element in COMBINABLE:
        for shape in [(2, 9, 1), (2, 5, 7), (2, 0, 3)]:
            x = sample("i8", shape).astype(sample(element, ()).dtype)
            expected = COMBINERS[combiner].accumulate(x, 1, x.dtype)
            any_graph.unary(f"cumulate {combiner} {{}}", x, expected)
    any_graph.check()


def test_long_cumulation_leaves_its_live_input_alone(any_graph):
    x = whole_numbers((5, 40000, 1))
    negated = any_graph.op("negative {}", [x], -x)
    any_graph.unary("cumulate sum {}", negated, np.cumsum(-x, 1))
    any_graph.check()


def test_bitcast(any_graph):
    for source, target in [("f32", "ui32"), ("i64", "f64"), ("f16", "i16"), ("i8", "ui8")]:
        x = sample(source, (3, 37), low=0)
        any_graph.unary("bitcast {}", x, x.view(sample(target, ()).dtype))
    any_graph.check()
