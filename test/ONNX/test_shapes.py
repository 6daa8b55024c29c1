"""Shape arithmetic and broadcasting, with one compiled model at several sizes."""

import ngdialect
import numpy as np
import pytest
from onnx import TensorProto, numpy_helper
from support import INT64_MAX, INT64_MIN, Graph, check, compile_model, f32, floats


def get_output_shapes(compiled):
    return [[size if isinstance(size, int) else None for size in o.shape] for o in compiled.outputs]


def test_head_split_keeps_static_sizes(backend):
    graph = Graph()
    x = graph.input("batch", "length", 12)
    shape = graph.Concat(graph.size(x, 0), graph.size(x, 1), [-1], [4], axis=0)
    heads = graph.Transpose(graph.Reshape(x, shape), perm=[0, 2, 1, 3])
    scale = graph.Sqrt(graph.Cast(graph.Shape(heads, start=-1), to=TensorProto.FLOAT))
    scores = graph.Div(graph.MatMul(heads, graph.Transpose(heads, perm=[0, 1, 3, 2])), scale)
    model = graph.build(heads, scores)
    compiled = check(model, backend, [floats(1, 1, 12)], [floats(2, 5, 12)])
    assert get_output_shapes(compiled) == [[None, 3, None, 4], [None, 3, None, None]]


def test_inferred_size_beside_computed_sizes_is_static(backend):
    graph = Graph()
    x = graph.MaxPool(graph.input(1, 6, "h", "w"), kernel_shape=[3, 3], strides=[2, 2])
    shape = graph.Concat([2, -1], graph.Shape(x, start=2), axis=0)
    model = graph.build(graph.Reshape(x, shape))
    compiled = check(model, backend, [floats(1, 6, 3, 8)], [floats(1, 6, 9, 5)])
    assert get_output_shapes(compiled) == [[2, 3, None, None]]


def test_expand_as_pytorch_writes_it(backend):
    graph = Graph()
    x, row = graph.input("batch", "length"), graph.input(1, 1, 3)
    shape = graph.Concat(graph.Shape(x), [-1], axis=0)
    ones = graph.ConstantOfShape(graph.Shape(shape), value=numpy_helper.from_array(np.int64([1])))
    shape = graph.Where(graph.Equal(shape, graph.Mul(ones, -1)), ones, shape)
    model = graph.build(graph.Expand(row, shape))
    inputs = [[floats(*shape), floats(1, 1, 3)] for shape in [(1, 4), (2, 0)]]
    assert get_output_shapes(check(model, backend, *inputs)) == [[None, None, 3]]


def get_third(graph, size):
    return graph.Div(graph.Cast(size, to=TensorProto.FLOAT), f32(3))


SIZE_FORMULAS = {
    "product": lambda g, n: g.ReduceProd(g.Concat(n, n, [2], axis=0)),
    "round-up": lambda g, n: g.Add(n, g.Mod(g.Neg(n), 4)),
    "negative-quotient": lambda g, n: g.Add(g.Div(g.Sub(n, 5), 2), 3),
    "dynamic-divisor": lambda g, n: g.Div([12], g.Add(n, 1)),
    "distance": lambda g, n: g.Abs(g.Sub(n, 3)),
    "clamp": lambda g, n: g.Max(g.Min(n, 4), 2),
    "choice": lambda g, n: g.Where(g.Or(g.Less(n, 2), g.GreaterOrEqual(n, 6)), 7, n),
    "logic": lambda g, n: g.Where(g.And(g.Greater(n, 1), g.Not(g.LessOrEqual(n, 2))), n, 1),
    "square": lambda g, n: g.Pow(n, 2),
    "floor": lambda g, n: g.CastLike(g.Floor(get_third(g, n)), n),
    "ceiling": lambda g, n: g.CastLike(g.Ceil(get_third(g, n)), n),
    "truncation": lambda g, n: g.Add(g.CastLike(get_third(g, g.Sub(n, 4)), n), 1),
}


@pytest.mark.parametrize("formula", SIZE_FORMULAS)
def test_computed_size(formula, backend):
    graph = Graph()
    size = SIZE_FORMULAS[formula](graph, graph.Shape(graph.input("n")))
    model = graph.build(graph.ConstantOfShape(size), size)
    check(model, backend, *([floats(n)] for n in range(8)))


def test_range_over_a_dynamic_size(backend):
    graph = Graph()
    n = graph.Size(graph.input("n"))
    real = graph.Cast(n, to=TensorProto.FLOAT)
    ranges = graph.Range(2, n, 3), graph.Range(n, 1, -2), graph.Range(f32(0), real, f32(1))
    check(graph.build(*ranges), backend, *([floats(n)] for n in [0, 1, 3, 6]))


@pytest.mark.parametrize(
    ("start", "end", "step"),
    [(2, 5, 1), (-3, INT64_MAX, 2), (1, -1, 1), (0, -2, 1), (-1, INT64_MIN, -1), (4, 0, -3)],
)
def test_slice_of_a_dynamic_axis(start, end, step, backend):
    graph = Graph()
    model = graph.build(graph.Slice(graph.input("n"), [start], [end], [0], [step]))
    check(model, backend, *([floats(n)] for n in range(1, 8)))


def test_slice_with_a_dynamic_bound_of_either_sign(backend):
    graph = Graph()
    start = graph.Sub(graph.Shape(graph.input("n")), 3)
    model = graph.build(graph.Slice(floats(4), start, [INT64_MAX]))
    check(model, backend, *([floats(n)] for n in range(9)))


def test_last_position_has_a_static_size(backend):
    graph = Graph()
    x = graph.input("n", 3)
    model = graph.build(graph.Slice(x, [-1], [INT64_MAX]))
    compiled = check(model, backend, [floats(1, 3)], [floats(4, 3)])
    assert get_output_shapes(compiled) == [[1, 3]]
    with pytest.raises(ngdialect.Error, match="needs a size of at least 1, not 0"):
        compiled(floats(0, 3))


def test_position_table_checks_the_length(backend):
    graph = Graph()
    x = graph.input("length", 3)
    positions = graph.Slice(floats(8, 3), [0], graph.size(x, 0))
    model = graph.build(graph.Add(positions, x))
    compiled = check(model, backend, [floats(1, 3)], [floats(8, 3)])
    with pytest.raises(ngdialect.Error, match="cannot broadcast size 8 to size 9"):
        compiled(floats(9, 3))


def test_dynamic_size_that_turns_out_to_be_one_broadcasts(backend):
    graph = Graph()
    x, y = graph.input(None, 3), graph.input(None, None)
    model = graph.build(graph.Mul(graph.Sub(x, y), x))
    shapes = [((4, 3), (4, 3)), ((1, 3), (4, 1)), ((4, 3), (1, 3)), ((1, 3), (1, 1))]
    compiled = check(model, backend, *([floats(*a), floats(*b, seed=1)] for a, b in shapes))
    with pytest.raises(ngdialect.Error, match="cannot broadcast size 2 to size 4"):
        compiled(floats(2, 3), floats(4, 3))


def test_computed_sizes_that_differ_are_an_error(backend):
    graph = Graph()
    x = graph.input(1, 1, "n")
    halved = graph.MaxPool(x, kernel_shape=[2], strides=[2])
    model = graph.build(graph.Add(x, graph.Resize(halved, None, f32([1, 1, 2]))))
    compiled = check(model, backend, [floats(1, 1, 6)])
    with pytest.raises(ngdialect.Error, match="cannot broadcast size 6 to size 7"):
        compiled(floats(1, 1, 7))


def test_ceil_mode_with_a_dynamic_size(backend):
    graph = Graph()
    pool = graph.MaxPool(graph.input(1, 1, "n"), kernel_shape=[2], strides=[3], ceil_mode=1)
    compiled = compile_model(graph.build(pool), backend)
    for n in range(2, 9):
        x = floats(n)
        expected = [x[start : start + 2].max() for start in range(0, n, 3)]
        np.testing.assert_array_equal(compiled(x[None, None])[0][0, 0], expected)


def test_gather_never_reads_out_of_bounds(backend):
    graph = Graph()
    model = graph.build(graph.Gather(f32([1, 2, 3]), graph.input(2, dtype=np.int64)))
    (result,) = compile_model(model, backend)(np.array([INT64_MAX, INT64_MIN]))
    np.testing.assert_array_equal(result, [3, 1])


def test_squeeze_without_axes_keeps_dynamic_sizes(backend):
    graph = Graph()
    compiled = check(graph.build(graph.Squeeze(graph.input("n", 1))), backend, [floats(3, 1)])
    with pytest.raises(ngdialect.Error, match="Squeeze needs its axes to remove a dynamic size"):
        compiled(floats(1, 1))
