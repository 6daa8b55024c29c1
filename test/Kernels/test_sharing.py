"""Ops at the sizes from which a GPU's threads share their work in another way."""

import numpy as np
import pytest
import subject
from graph import Graph, sample, whole_numbers
from test_layers import run_lstm, softmax


@pytest.fixture(params=["static", "dynamic"])
def graph(request):
    return Graph(subject.BACKEND, dynamic=request.param == "dynamic")


def test_sums_of_rows_and_columns(graph):
    for shape, axes in [
        ((3, 4100), [1]),
        ((70, 768), [1]),
        ((5, 49, 1280), [1]),
        ((900, 3), [0]),
        ((64, 20, 2048), [1]),
        ((30, 6, 37), [0, 2]),
    ]:
        x = whole_numbers(shape)
        graph.unary(f"sum {{}} axes {axes}", x, x.sum(tuple(axes)))
    graph.check()


def test_reductions_of_every_width(graph):
    for element in ["ui8", "i16", "i64", "f64"]:
        x = sample(element, (3, 1500), -100, 100)
        graph.unary("max {} axes [1]", x, x.max(1))
    graph.check()


def test_long_reductions_with_few_results(graph):
    for shape, axes in [((70001,), [0]), ((3, 5, 30011), [0, 2]), ((1 << 17, 2), [0])]:
        x = whole_numbers(shape)
        graph.unary(f"sum {{}} axes {axes}", x, x.sum(tuple(axes)))
    graph.check()


def test_a_short_sum_scales_a_large_tensor():
    graph = Graph(subject.BACKEND)
    weights, x = whole_numbers((40,)), whole_numbers((9000,))
    total = graph.unary("sum {} axes [0]", weights, weights.sum())
    spread = graph.unary("broadcast {} [9000] axes [0]", total, np.full(9000, weights.sum()))
    graph.add("multiply {}, {}", "{results}", [spread, x], spread.array * x)
    graph.results = graph.results[-1:]
    graph.check()


def test_long_rows_in_place(graph):
    x = sample("f32", (5, 3000))
    graph.op("softmax {} axes [1]", [x], np.float32(softmax(x, 1)), scale=1e-3)
    graph.check()


def test_transposes(graph):
    for shape, order in [((70, 45), [1, 0]), ((2, 33, 3, 64), [0, 3, 2, 1])]:
        for element in ["i8", "f32"]:
            x = sample(element, shape)
            graph.unary(f"transpose {{}} {order}", x, x.transpose(order))
    graph.check()


def test_the_first_extreme_of_a_long_row(graph):
    x = whole_numbers((4, 300))
    x[1, 0] = x[2, 7] = x[3] = np.nan
    for name, find in [("arg_max", np.nanargmax), ("arg_min", np.nanargmin)]:
        graph.unary(f"{name} {{}} axis 1", x, np.int64([find(x[0]), 0, find(x[2]), 0]))
    graph.check()


def test_long_accumulations(graph):
    x = whole_numbers((2, 1999, 3))
    graph.unary("cumulate sum {}", x, x.cumsum(1))
    rows, updates = sample("i64", (700,), 0, 99), whole_numbers((700, 7))
    table = whole_numbers((900, 7))
    expected = table.copy()
    np.add.at(expected, rows, updates)
    graph.op("scatter sum {}, {}, {}", [table, rows, updates], expected)
    graph.check()


@pytest.mark.parametrize("width", [40, 100, 200, 256])
def test_wide_recurrent_layers(width):
    graph = Graph(subject.BACKEND)
    shapes = [(9, 3, 8), (3, width), (3, width), (8, 4 * width), (width, 4 * width), (4 * width,)]
    operands = [sample("f32", shape, -0.1, 0.1, seed) for seed, shape in enumerate(shapes)]
    expected = [np.float32(y) for y in run_lstm(*operands)]
    graph.op("lstm {}, {}, {}, {}, {}, {}", operands, expected, scale=1)
    graph.check()


def test_attention_keeps_infinities(graph):
    query, key, value = (sample("f32", (2, 20, 16), -1, 1, seed) for seed in range(3))
    query[..., 0] = 1
    key[0, 3, 0], value[1, 5, 2] = -np.inf, np.inf
    expected = softmax(np.float64(query) @ key.swapaxes(1, 2), 2) @ value
    graph.op("attention {}, {}, {} scale 1.0", [query, key, value], np.float32(expected), scale=1)
    graph.check()


def test_a_reduction_of_a_reduction_in_place():
    graph = Graph(subject.BACKEND)
    x, weights = whole_numbers((2, 256, 16)), whole_numbers((16, 16))
    y = graph.op("dot {}, {}", [x, weights], x @ weights)
    sums = graph.unary("sum {} axes [2]", y, y.array.sum(2))
    top = graph.unary("max {} axes [1]", sums, sums.array.max(1))
    spread = np.broadcast_to(top.array[:, None, None], x.shape)
    spread = graph.unary("broadcast {} [2, 256, 16] axes [1, 2]", top, spread)
    z = graph.add("subtract {}, {}", "{results}", [y, spread], y.array - spread.array)
    graph.op("dot {}, {}", [z, weights], z.array @ weights)
    graph.results = graph.results[-1:]
    graph.check()
