"""Sizes that arrive as data, with one compiled model for all values."""

import itertools

import ngdialect
import numpy as np
import pytest
from onnx import numpy_helper
from support import INT64_MAX, INT64_MIN, Graph, assert_same, check, compile_model, f32, floats


def i64(*values):
    return np.array(values, np.int64)


def add_sizes(graph, count):
    return graph.input(count, dtype=np.int64)


def test_reshape(backend):
    graph = Graph()
    model = graph.build(graph.Relu(graph.Reshape(graph.input(2, 3, 4), add_sizes(graph, 3))))
    shapes = [(4, 3, 2), (-1, 2, 2), (0, -1, 1), (1, 0, 8), (0, 0, 0)]
    check(model, backend, *([floats(2, 3, 4), i64(*shape)] for shape in shapes))


def test_reshape_that_allows_zero(backend):
    graph = Graph()
    model = graph.build(graph.Reshape(graph.input(0, 3), add_sizes(graph, 2), allowzero=1))
    check(model, backend, [floats(0, 3), i64(5, 0)])


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((5, 5), "cannot reshape 6 elements to a shape that has 25"),
        ((1, 1), "cannot reshape 6 elements to a shape that has 1"),
        ((4, -1), "cannot reshape 6 elements to a shape that has 4"),
        ((-2, -3), "must be at least 0, but one entry is -2"),
        ((INT64_MIN, 1), "must be at least 0"),
        ((INT64_MAX, 1), "above the limit"),
        ((2**32, 2**32), "makes the tensor too large"),
    ],
)
def test_bad_shape(shape, message, backend):
    graph = Graph()
    x = graph.Neg(graph.input(6))
    compiled = compile_model(graph.build(graph.Reshape(x, add_sizes(graph, 2))), backend)
    with pytest.raises(ngdialect.Error, match=f"node 'reshape1': .*({message})"):
        compiled(floats(6), i64(*shape))
    assert_same(compiled(floats(6), i64(2, 3)), [-floats(6).reshape(2, 3)])


def test_shape_that_needs_too_much_memory(backend):
    graph = Graph()
    compiled = compile_model(graph.build(graph.ConstantOfShape(add_sizes(graph, 2))), backend)
    with pytest.raises(ngdialect.Error, match=r"cannot allocate|out of memory"):
        compiled(i64(2**24, 2**23))


def test_known_entries_stay_static(backend):
    graph = Graph()
    shape = graph.Concat(add_sizes(graph, 1), [3], graph.Shape(graph.input("n")), axis=0)
    model = graph.build(graph.ConstantOfShape(shape, value=numpy_helper.from_array(f32([2]))))
    compiled = check(model, backend, [i64(2), floats(4)], [i64(0), floats(1)])
    assert compiled.outputs[0].shape == (None, 3, "n")


def test_intermediate_results_grow_and_shrink(backend):
    graph = Graph()
    tiled = graph.Tile(graph.input(2, 3), add_sizes(graph, 2))
    model = graph.build(graph.MatMul(graph.Softmax(tiled), graph.Transpose(graph.Exp(tiled))))
    counts = [(1, 1), (40, 3), (0, 2), (2, 1), (90, 2)]
    check(model, backend, *([floats(2, 3, high=0), i64(*count)] for count in counts))


def test_expand(backend):
    graph = Graph()
    model = graph.build(graph.Expand(graph.input("n", 3, 1), add_sizes(graph, 3)))
    cases = [(2, (1, 1, 4)), (1, (5, 3, 2)), (0, (1, 3, 1)), (1, (0, 1, 2))]
    compiled = check(model, backend, *([floats(n, 3, 1), i64(*shape)] for n, shape in cases))
    with pytest.raises(ngdialect.Error, match="cannot broadcast size 2 to size 3"):
        compiled(floats(1, 3, 1), i64(1, 2, 1))


def test_split(backend):
    graph = Graph()
    model = graph.build(*graph.Split(graph.input(5, 2), add_sizes(graph, 2), outputs=2))
    compiled = check(model, backend, [floats(5, 2), i64(1, 4)], [floats(5, 2), i64(5, 0)])
    for sizes in [(6, -1), (-1, 6), (2, 2)]:
        with pytest.raises(ngdialect.Error, match="node 'split0'"):
            compiled(floats(5, 2), i64(*sizes))


BOUNDS = [INT64_MIN, -6, -5, -2, -1, 0, 1, 4, 5, INT64_MAX]


def slice_as_specified(x, start, end, step):
    # NumPy gives nothing for a backward slice that starts before the first element.
    start = max(start, -x.shape[1]) if step < 0 else start
    return x[:, start:end:step]


@pytest.mark.parametrize("fixed_step", [None, 1, 2, -2])
def test_slice(fixed_step, backend):
    graph = Graph()
    x, starts, ends, steps = graph.input(2, "n"), *(add_sizes(graph, 1) for _ in range(3))
    model = graph.build(graph.Slice(x, starts, ends, [1], [fixed_step] if fixed_step else steps))
    compiled = compile_model(model, backend)
    all_steps = [fixed_step] if fixed_step else [1, 3, -1, -2, INT64_MAX, INT64_MIN]
    for n, start, end, step in itertools.product([0, 5], BOUNDS, BOUNDS, all_steps):
        actual = compiled(floats(2, n), i64(start), i64(end), i64(step))
        assert_same(actual, [slice_as_specified(floats(2, n), start, end, step)])
    if not fixed_step:
        with pytest.raises(ngdialect.Error, match="a step must have a magnitude of at least 1"):
            compiled(floats(2, 5), i64(0), i64(1), i64(0))


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float32])
def test_range(dtype, backend):
    graph = Graph()
    model = graph.build(graph.Range(*(graph.input(dtype=dtype) for _ in range(3))))
    cases = [(1, 9.5, 2.5), (10, 3, -3), (4, 4, 1), (5, 1, 2), (-3, 300, 1)]
    compiled = check(model, backend, *([np.array(x).astype(dtype) for x in c] for c in cases))
    with pytest.raises(ngdialect.Error, match="delta cannot be 0"):
        compiled(dtype(0), dtype(1), dtype(0))


@pytest.mark.parametrize("limit", [None, 4])
def test_top_k(limit, backend):
    graph = Graph()
    x, k = graph.input(2, "n"), add_sizes(graph, 1)
    if limit:
        k = graph.Min(graph.Shape(x, start=1), [limit])
    model = graph.build(*graph.TopK(x, k, outputs=2))
    cases = [(9, 3), (9, 9), (4, 1), (2, 2), (5, 0)]
    compiled = check(model, backend, *([floats(2, n), i64(k)] for n, k in cases))
    for k in [] if limit else [4, -1]:
        with pytest.raises(ngdialect.Error, match="node 'topk0'"):
            compiled(floats(2, 3), i64(k))


def test_size_times_a_fraction(backend):
    graph = Graph()
    size = graph.Shape(graph.input("n"))
    scaled = graph.CastLike(graph.Mul(graph.CastLike(size, f32(0)), f32(0.7)), size)
    check(graph.build(graph.ConstantOfShape(scaled)), backend, *([floats(n)] for n in range(5)))
