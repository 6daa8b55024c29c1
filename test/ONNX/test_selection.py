"""Ops whose results have as many elements as the data says."""

import ngdialect
import numpy as np
import pytest
from support import (
    INT64_MAX,
    Graph,
    assert_same,
    booleans,
    check,
    compile_model,
    evaluate,
    f32,
    floats,
    integers,
)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_non_zero(dtype, backend):
    graph = Graph()
    model = graph.build(graph.NonZero(graph.input("n", 3, "m", dtype=dtype)))
    masks = [booleans(2, 3, 5), np.zeros((1, 3, 2)), np.ones((2, 3, 1)), booleans(0, 3, 2)]
    masks += [booleans(4, 3, 0), booleans(30, 3, 40)]
    check(model, backend, *([mask.astype(dtype)] for mask in masks))


def test_non_zero_of_special_values(backend):
    graph = Graph()
    model = graph.build(graph.NonZero(graph.input(4)), graph.NonZero(graph.input()))
    actual = compile_model(model, backend)(f32([-0.0, np.nan, 0, 1e-30]), f32(2))
    assert_same(actual, [[[1, 3]], np.zeros((0, 1), np.int64)])


def test_layers_after_a_selection(backend):
    graph = Graph()
    x = graph.input("n", 4)
    rows = graph.NonZero(graph.Greater(graph.ReduceMax(x, [1], keepdims=0), f32(1)))
    y = graph.Gemm(graph.GatherND(x, graph.Transpose(rows)), floats(4, 6), floats(6))
    model = graph.build(graph.Reshape(graph.Relu(y), [-1, 2, 3]), graph.ReduceSum(y, [0]))
    check(model, backend, [floats(9, 4)], [floats(9, 4, high=0)], [floats(200, 4, high=1.1)])


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_compress(axis, backend):
    graph = Graph()
    model = graph.build(graph.Compress(graph.input(4, 5), graph.input("n", dtype=bool), axis=axis))
    conditions = [[1, 0, 1, 1], [0, 1], [0, 0, 0], []]
    check(model, backend, *([floats(4, 5), np.array(c, bool)] for c in conditions))


def find_unique(x, axis, is_sorted):
    _, firsts, groups, counts = np.unique(x, True, True, True, axis)
    order = np.arange(len(firsts)) if is_sorted else np.argsort(firsts)
    values = np.take(x, firsts[order], axis)
    return [values, firsts[order], np.argsort(order)[groups.ravel()], counts[order]]


@pytest.mark.parametrize("is_sorted", [0, 1])
@pytest.mark.parametrize("axis", [None, 0, -2])
def test_unique(axis, is_sorted, backend):
    graph = Graph()
    x = graph.input("n", "m", 2, dtype=np.int32)
    model = graph.build(*graph.Unique(x, axis=axis, sorted=is_sorted, outputs=4))
    compiled = compile_model(model, backend)
    for shape in [(40, 1, 2), (1, 30, 2), (6, 2, 2), (1, 1, 2), (0, 0, 2)]:
        x = integers(*shape, low=-1, high=2, dtype=np.int32)
        assert_same(compiled(x), find_unique(x, axis, is_sorted))


def test_unique_floats(backend):
    graph = Graph()
    model = graph.build(*graph.Unique(graph.input(7), outputs=4))
    x = f32([np.nan, 0, 2, -np.inf, -0.0, np.nan, 2])
    assert_same(compile_model(model, backend)(x), find_unique(x, None, True))


def make_suppression(**attributes):
    graph = Graph()
    operands = [graph.input("batch", "n", 4), graph.input("batch", "classes", "n")]
    operands += [graph.input(1, dtype=np.int64), graph.input(1), graph.input(1)]
    return graph.build(graph.NonMaxSuppression(*operands, **attributes))


@pytest.mark.parametrize("has_centers", [0, 1])
def test_suppression(has_centers, backend):
    cases = [(2, 3, 40, 99, 0.3, 0.2), (1, 1, 70, 5, 0.1, 0), (3, 2, 9, 0, 0.5, 0)]
    cases += [(1, 2, 1, 3, 0.5, -1), (1, 2, 30, 9, 0.5, 5), (1, 1, 50, INT64_MAX, 0, -5)]
    compiled = compile_model(model := make_suppression(center_point_box=has_centers), backend)
    for batch, classes, n, limit, overlap, least in cases:
        inputs = floats(batch, n, 4, low=0), floats(batch, classes, n)
        inputs += np.array([limit]), f32([overlap]), f32([least])
        (expected,) = evaluate(model, *inputs)
        assert_same(compiled(*inputs), [np.int64(expected).reshape(-1, 3)])


def test_suppression_with_fixed_shapes(backend):
    model, shapes = make_suppression(), {0: [2, 20, 4], 1: [2, 3, 20]}
    compiled = ngdialect.compile(model.SerializeToString(), backend, input_shapes=shapes)
    inputs = floats(*shapes[0]), floats(*shapes[1]), np.array([7]), f32([0.2]), f32([0])
    assert_same(compiled(*inputs), evaluate(model, *inputs))


def test_suppression_at_its_thresholds(backend):
    # The second box overlaps the first by exactly a half. The last two are empty.
    boxes = f32([[[0, 0, 2, 2], [0, 0, 2, 1], [2, 2, 0, 0], [5, 5, 6, 6], *2 * [[1, 1, 1, 1]]]])
    scores = f32([[[4, 4, 4, 1, 3, 3]]])
    compiled = compile_model(make_suppression(), backend)
    (selected,) = compiled(boxes, scores, np.array([9]), f32([0.5]), f32([1]))
    assert selected.tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 4], [0, 0, 5]]
    (selected,) = compiled(boxes[:, :0], scores[..., :0], np.array([9]), f32([0.5]), f32([1]))
    assert selected.shape == (0, 3)


def test_suppression_checks_its_shapes(backend):
    graph = Graph()
    model = graph.build(
        graph.NonMaxSuppression(graph.input(1, None, 4), graph.input(1, 1, None), 2)
    )
    with pytest.raises(ngdialect.Error, match="there are 3 boxes, but 4 scores"):
        compile_model(model, backend)(floats(1, 3, 4), floats(1, 1, 4))
