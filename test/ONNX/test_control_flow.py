"""If, Loop and Scan, with shapes that stay and shapes that vary."""

import ngdialect
import numpy as np
import pytest
from support import Graph, assert_same, check, compile_model, f32, floats


class Body(Graph):
    """A graph within a node, whose names all start with `prefix`."""

    def __init__(self, prefix="body"):
        super().__init__(prefix=f"{prefix}/")

    def arguments(self, count):
        return [self.input() for _ in range(count)]

    def finish(self, *outputs):
        graph = self.build(*map(self.Identity, outputs)).graph
        for argument in graph.input:
            argument.ClearField("type")
        return graph


def branches(on_true, on_false):
    def make(name, build):
        body = Body(name)
        return body.finish(build(body))

    return {"then_branch": make("then", on_true), "else_branch": make("else", on_false)}


def test_branches_with_one_shape(backend):
    graph = Graph()
    condition, x = graph.input(dtype=bool), graph.input("n", 3)
    y = graph.If(condition, **branches(lambda g: g.Exp(x), lambda g: g.Add(x, floats(3))))
    inputs = [[np.array(c), floats(n, 3)] for c in (True, False) for n in (0, 4)]
    assert check(graph.build(y), backend, *inputs).outputs[0].shape == ("n", 3)


@pytest.mark.parametrize(
    "sides",
    [
        (lambda g, x: g.Concat(x, x, axis=0), lambda g, x: g.ReduceSum(x, [0])),
        (lambda g, x: x, lambda g, x: g.operand(floats(7, 3))),
        (lambda g, x: g.operand(floats(2, 3)), lambda g, x: g.operand(floats(2, 3, seed=1))),
    ],
    ids=["computed", "passed-on", "constant"],
)
def test_branches_with_their_own_shapes(sides, backend):
    graph = Graph()
    condition, x = graph.input(1, dtype=bool), graph.input("n", 3)
    y = graph.If(condition, **branches(lambda g: sides[0](g, x), lambda g: sides[1](g, x)))
    model = graph.build(y, graph.Softmax(y, axis=0), graph.Shape(y))
    check(model, backend, *([np.array([c]), floats(n, 3)] for n in (1, 50) for c in (True, False)))


def test_branch_guards_what_would_fail(backend):
    graph = Graph()
    x = graph.input("n")
    is_empty = graph.Equal(graph.Size(x), 0)
    y = graph.If(is_empty, **branches(lambda g: x, lambda g: g.Slice(x, [-1], [9999])))
    check(graph.build(graph.Concat(y, x, axis=0)), backend, [floats(0)], [floats(3)])


def test_branches_must_agree_in_rank():
    graph = Graph()
    x = graph.input(2)
    y = graph.If(graph.input(dtype=bool), **branches(lambda g: x, lambda g: g.Unsqueeze(x, [0])))
    with pytest.raises(ngdialect.Error, match="'if0': If: the branches must agree in rank"):
        compile_model(graph.build(y))


def test_squeeze_of_a_dynamic_axis(backend):
    graph = Graph()
    x = graph.input("n", 3)
    is_one = graph.Equal(graph.size(x, 0), 1)
    y = graph.If(is_one, **branches(lambda g: g.Squeeze(x, [0]), lambda g: x))
    compiled = check(graph.build(y), backend, [floats(1, 3)])
    with pytest.raises(ngdialect.Error, match="node 'if4': the branches differ in rank"):
        compiled(floats(2, 3))


def test_loop_with_a_count(backend):
    graph, body = Graph(), Body()
    count, x = graph.input(dtype=np.int64), graph.input("n", 2)
    number, condition, total = body.arguments(3)
    total = body.Add(total, body.Mul(x, body.CastLike(number, x)))
    loop = graph.Loop(count, None, x, body=body.finish(condition, total, total), outputs=2)
    compiled = compile_model(graph.build(*loop), backend)
    assert [output.shape for output in compiled.outputs] == [("n", 2), (None, "n", 2)]
    for count, n in [(3, 2), (0, 3), (-1, 1), (70, 5), (2, 0)]:
        x = floats(n, 2)
        totals = x * (1 + np.cumsum(np.arange(count, dtype=np.float32)))[:, None, None]
        assert_same(compiled(np.int64(count), x), [totals[-1] if count > 0 else x, totals])


def test_loop_with_a_condition(backend):
    graph, body = Graph(), Body()
    _, _, x = body.arguments(3)
    half = body.Mul(x, f32(0.5))
    step = body.finish(body.Greater(half, f32(1)), half, body.Floor(x))
    start = graph.input()
    loop = graph.Loop([20], graph.Greater(start, f32(1)), start, body=step, outputs=2)
    compiled = compile_model(graph.build(*loop), backend)
    for start, count in [(0.5, 0), (9, 4), (2**30, 20)]:
        values = f32(start * 0.5 ** np.arange(count + 1))
        assert_same(compiled(f32(start)), [values[-1], np.floor(values[:-1])])


def test_loop_whose_states_change_shape(backend):
    graph, body = Graph(), Body()
    count, x = graph.input(dtype=np.int64), graph.input(2, 1)
    _, condition, older, newer, rows = body.arguments(5)
    joined = body.Concat(older, body.Neg(newer), axis=1)
    more_rows = body.Concat(rows, body.Slice(body.Transpose(joined), [1], [4]), axis=0)
    step = body.finish(condition, newer, joined, more_rows)
    loop = graph.Loop(count, True, x, x, floats(0, 2), body=step, outputs=3)
    compiled = compile_model(graph.build(*loop), backend)
    for count in [0, 1, 12, 3]:
        older, newer, rows = floats(2, 1), floats(2, 1), floats(0, 2)
        for _ in range(count):
            older, newer = newer, np.hstack([older, -newer])
            rows = np.vstack([rows, newer.T[1:4]])
        assert_same(compiled(np.int64(count), floats(2, 1)), [older, newer, rows])


def test_state_that_is_read_after_it_grows(backend):
    graph, body = Graph(), Body()
    _, condition, state = body.arguments(3)
    longer = body.Concat(state, body.ReduceSum(state), axis=0)
    step = body.finish(condition, longer, body.ReduceMax(body.Neg(state), keepdims=0))
    model = graph.build(*graph.Loop(20, True, graph.input(1), body=step, outputs=2))
    expected = [f32([1, *2 ** np.arange(20)]), f32(20 * [-1])]
    assert_same(compile_model(model, backend)(f32([1])), expected)


def test_nested_loops_with_a_triangular_range(backend):
    graph, outer, inner = Graph(), Body("outer"), Body("inner")
    row, outer_condition, found = outer.arguments(3)
    column, inner_condition = inner.arguments(2)
    products = outer.Loop(row, None, body=inner.finish(inner_condition, inner.Mul(row, column)))
    step = outer.finish(outer_condition, outer.Concat(found, products, axis=0))
    model = graph.build(graph.Loop(graph.input(dtype=np.int64), None, [-1], body=step))
    expected = [-1, *(row * column for row in range(6) for column in range(row))]
    assert_same(compile_model(model, backend)(np.int64(6)), [expected])


def test_scan_output_must_keep_its_shape(backend):
    graph, body = Graph(), Body()
    lengths = graph.input("n", 1, dtype=np.int64)
    step = body.finish(body.ConstantOfShape(*body.arguments(1)))
    compiled = compile_model(
        graph.build(graph.Scan(lengths, body=step, num_scan_inputs=1)), backend
    )
    assert_same(compiled(np.full((3, 1), 2)), [np.zeros((3, 2), np.float32)])
    with pytest.raises(ngdialect.Error, match="must keep its shape, but a size of 2 became 3"):
        compiled(np.array([[2], [3]]))


def running_sum():
    body = Body()
    total = body.Add(*body.arguments(2))
    return body.finish(total, total)


def test_scan_with_axes_and_directions(backend):
    graph = Graph()
    scan = graph.Scan(
        *(graph.input(2, 3), graph.input(2, "n", 3)),
        body=running_sum(),
        num_scan_inputs=1,
        scan_input_axes=[-2],
        scan_input_directions=[1],
        scan_output_axes=[-1],
        scan_output_directions=[1],
        outputs=2,
    )
    compiled = compile_model(graph.build(*scan), backend)
    for n in [4, 0]:
        start, x = floats(2, 3), floats(2, n, 3)
        sums = start[:, None] + x[:, ::-1].cumsum(1)[:, ::-1]
        assert_same(compiled(start, x), [start + x.sum(1), sums.transpose(0, 2, 1)])


def test_scan_of_a_batch_in_opset_8(backend):
    graph = Graph(8)
    operands = None, graph.input(2, 3), graph.input(2, 4, 3)
    model = graph.build(*graph.Scan(*operands, body=running_sum(), num_scan_inputs=1, outputs=2))
    start, x = floats(2, 3), floats(2, 4, 3)
    sums = start[:, None] + x.cumsum(1)
    assert_same(compile_model(model, backend)(start, x), [sums[:, -1], sums])


def test_names_of_a_body_end_with_it():
    graph = Graph()
    graph.If(True, **branches(lambda g: g.Relu(f32(1)), lambda g: g.Relu(f32(2))))
    with pytest.raises(ngdialect.Error, match=r"'then/relu0\.0' is no input"):
        compile_model(graph.build("then/relu0.0"))


def test_error_in_a_body_names_the_inner_node():
    graph, body = Graph(), Body()
    _, condition, x = body.arguments(3)
    step = body.finish(condition, body.Softmax(x, axis=4))
    with pytest.raises(ngdialect.Error, match="node 'body/softmax0': Softmax: axis 4"):
        compile_model(graph.build(graph.Loop(2, None, graph.input(3), body=step)))
