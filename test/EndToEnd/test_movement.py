"""Ops that move elements."""

import numpy as np
import pytest
from graph import DTYPES, NUMBERS, sample

# One type of each size, and booleans.
STORAGE = ["i1", "ui8", "f16", "f32", "i64"]


def pad(x, value, below, above, interior):
    spaced_shape = [max(0, n * (i + 1) - i) for n, i in zip(x.shape, interior, strict=True)]
    spaced = np.full(spaced_shape, value)
    spaced[tuple(slice(None, None, holes + 1) for holes in interior)] = x
    edges = list(zip(below, above, strict=True))
    padded = np.pad(spaced, np.maximum(edges, 0), constant_values=value)
    return padded[tuple(slice(max(-low, 0), high if high < 0 else None) for low, high in edges)]


def clamp_indices(indices, size):
    return np.clip(np.where(indices < 0, indices + size, indices), 0, size - 1)


@pytest.mark.parametrize("element", STORAGE)
def test_rearrangements(any_graph, element):
    graph, x = any_graph, sample(element, (3, 5, 19), -99, 99)
    for order in [[2, 0, 1], [1, 0, 2], [0, 2, 1]]:
        graph.unary(f"transpose {{}} {order}", x, x.transpose(order))
    graph.unary("reshape {} [19, 15]", x, x.reshape(19, 15))
    wide = np.broadcast_to(x[:, None, :, :, None], (3, 2, 5, 19, 4))
    graph.unary("broadcast {} [3, 2, 5, 19, 4] axes [1, 4]", x, wide)
    graph.unary("slice {} offsets [1, 0, 2] sizes [2, 3, 6] strides [1, 2, 3]", x, x[1:, ::2, 2::3])
    graph.op("reverse {} axes [0, 2]", [x], x[::-1, :, ::-1])
    graph.check()


@pytest.mark.parametrize("element", STORAGE)
def test_assembly(any_graph, element):
    graph, x, y = any_graph, sample(element, (3, 21), -99, 99), sample(element, (3, 4), -99, 99)
    graph.op("concat {}, {}, {} axis 1", [y, x, y], np.concatenate([y, x, y], 1))
    graph.op("concat {}, {} axis 0", [x, x], np.concatenate([x, x]))
    replaced = x.copy()
    replaced[:, 2:18:5] = y
    graph.op("replace_slice {}, {} offsets [0, 2] strides [1, 5]", [x, y], replaced)
    value = np.ones((), x.dtype)
    for lists in [([1, 2], [0, 3], [0, 0]), ([-1, 1], [2, -4], [0, 0]), ([2, -3], [-1, 1], [1, 2])]:
        syntax = "pad {{}}, {{}} below {} above {} interior {}".format(*lists)
        graph.op(syntax, [x, value], pad(x, value, *lists))
    graph.check()


def test_chains_of_rearrangements(graph):
    x = sample("f32", (6, 10))
    a = graph.unary("transpose {} [1, 0]", x, x.T)
    b = graph.unary("reshape {} [4, 15]", a, a.array.reshape(4, 15))
    c = graph.unary("slice {} offsets [1, 3] sizes [3, 4] strides [1, 3]", b, b.array[1:, 3::3])
    d = graph.op("reverse {} axes [1]", [c], c.array[:, ::-1])
    graph.op("add {}, {}", [c, d], c.array + d.array)
    graph.check()


def test_large_tensors(any_graph):
    x = sample("f32", (259, 3, 517))
    any_graph.unary("transpose {} [2, 1, 0]", x, x.T)
    any_graph.op("concat {}, {} axis 2", [x, x], np.concatenate([x, x], 2))
    any_graph.check()


def test_rank_zero(graph):
    x = sample("f32", ())
    graph.unary("transpose {} []", x, x)
    matrix = graph.unary("reshape {} [1, 1]", x, x.reshape(1, 1))
    graph.unary("reshape {} []", matrix, x)
    graph.unary("broadcast {} [2, 9] axes [0, 1]", x, np.full((2, 9), x))
    graph.unary("slice {} offsets [] sizes [] strides []", x, x)
    graph.op("pad {}, {} below [] above [] interior []", [x, x + 1], x)
    graph.op("replace_slice {}, {} offsets [] strides []", [x + 1, x], x)
    graph.check()


def test_empty_tensors(any_graph):
    graph, empty, x = any_graph, sample("f32", (2, 0)), sample("f32", (2, 3))
    graph.unary("transpose {} [1, 0]", empty, empty.T)
    graph.unary("reshape {} [0, 5]", empty, empty.reshape(0, 5))
    graph.unary("broadcast {} [2, 0, 3] axes [1]", x, np.empty((2, 0, 3), np.float32))
    graph.unary("slice {} offsets [0, 3] sizes [2, 0] strides [1, 1]", x, empty)
    graph.op("replace_slice {}, {} offsets [0, 1] strides [1, 1]", [x, empty], x)
    graph.op("concat {}, {}, {} axis 1", [empty, x, empty], x)
    graph.op("reverse {} axes [1]", [empty], empty)
    syntax, value = "pad {}, {} below [0, 1] above [0, 2] interior [0, 0]", sample("f32", ())
    graph.op(syntax, [empty, value], np.full((2, 3), value))
    graph.op("gather {}, {} axis 1", [x, sample("i32", (0,))], empty)
    graph.check()


def test_iota(graph):
    for element in NUMBERS:
        expected = np.indices((3, 21), DTYPES[element])
        graph.add("iota [3, 21] axis 1", "{results}", [], expected[1])
    graph.add("iota [3, 21] axis 0", "{results}", [], expected[0])
    graph.check()


@pytest.mark.parametrize("index_type", ["i32", "i64"])
def test_gather(any_graph, index_type):
    x = sample("f32", (4, 6, 19))
    for axis, size in enumerate(x.shape):
        for shape in [(), (3, 7)]:
            indices = sample(index_type, shape, -2 * size, 2 * size, axis)
            expected = np.take(x, clamp_indices(indices, size), axis)
            any_graph.op(f"gather {{}}, {{}} axis {axis}", [x, indices], expected)
    indices = sample(index_type, (3, 9, 19), -12, 12)
    expected = np.take_along_axis(x[:3], clamp_indices(indices, 6), 1)
    any_graph.op("gather_elements {}, {} axis 1", [x, indices], expected)
    any_graph.check()


@pytest.mark.parametrize("mode", ["edge", "reflect", "symmetric"])
def test_border_pad(any_graph, mode):
    x = sample("f32", (3, 5))
    expected = np.pad(x, [(7, 1), (2, 11)], mode)
    any_graph.unary(f"border_pad {{}} {mode} below [7, 2] above [1, 11]", x, expected)
    expected = np.pad(x, [(0, 0), (0, 3)], mode)[:, 1:]
    any_graph.unary(f"border_pad {{}} {mode} below [0, -1] above [0, 3]", x, expected)
    any_graph.check()


def test_composites(any_graph):
    graph, x, row = any_graph, sample("f32", (4, 5)), sample("i32", (5,))
    graph.op("broadcast_like {}, {} axes [0]", [row, x], np.broadcast_to(row, x.shape))
    graph.unary("scalar_constant_like {}, 2.5", x, np.float32(2.5))
    graph.unary("shape_of {}", x, np.uint64(x.shape))
    graph.op("all_reduce {}", [x], x)

    lengths, flipped = np.int32([0, 1, 3, 5]), x.copy()
    for sequence, length in zip(flipped, lengths, strict=True):
        sequence[:length] = sequence[:length][::-1]
    graph.op("reverse_sequence {}, {} batch_axis 0 sequence_axis 1", [x, lengths], flipped)

    labels = np.float32([[2, 0, -1], [3, 1.5, 1]])
    hot = labels[:, None] == np.arange(3)[:, None]
    graph.unary("one_hot {} axis 1 depth 3", labels, np.float32(hot))
    words = np.float32([[3, 0], [1, 3]])
    graph.op("embedding_lookup {}, {}", [words, x], x[np.int64(words)])
    graph.check()


def test_constants(graph):
    weights, x = graph.constant(sample("f32", (37, 21))), sample("f32", (21, 37))
    flipped = graph.unary("transpose {} [1, 0]", weights, weights.array.T)
    graph.unary("reshape {} [777]", flipped, flipped.array.ravel())
    doubled = graph.op("add {}, {}", [flipped, flipped], flipped.array * 2)
    graph.op("subtract {}, {}", [x, doubled], x - doubled.array)
    graph.check()
