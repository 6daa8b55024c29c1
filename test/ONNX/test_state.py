"""Outputs that a session feeds to the next call, and what a model says about itself."""

import timeit

import ngdialect
import numpy as np
import onnx
import pytest
from support import Graph, assert_same, evaluate, f32, floats


def make_decoder():
    """Attention over a cache of keys, beside a state of fixed size."""
    graph = Graph()
    past, x = graph.input("batch", 2, "past", 4), graph.input("batch", 2, "length", 4)
    total = graph.input("batch", 4)
    present = graph.Concat(past, graph.Tanh(x), axis=2)
    weights = graph.Softmax(graph.MatMul(x, graph.Transpose(present, perm=[0, 1, 3, 2])))
    mixed = graph.MatMul(weights, present)
    next_total = graph.Add(total, graph.ReduceSum(mixed, [1, 2], keepdims=0))
    y = graph.Add(mixed, graph.Slice(floats(40, 4), [0], graph.size(x, 2)))
    return graph.build(present, y, next_total), {past: present, total: next_total}


def compile_decoder(backend):
    model, state = make_decoder()
    return ngdialect.compile(model.SerializeToString(), backend, state=state, poison=True)


def test_signature(backend):
    compiled = compile_decoder(backend)
    assert [(info.name, info.shape) for info in compiled.states + compiled.inputs] == [
        ("input0", ("batch", 2, "past", 4)),
        ("input2", ("batch", 4)),
        ("input1", ("batch", 2, "length", 4)),
    ]
    assert len(compiled.outputs) == 1
    with pytest.raises(ngdialect.Error, match="the model has state"):
        compiled(floats(1, 2, 1, 4))


def test_steps_match_feeding_back_by_hand(backend):
    model, _ = make_decoder()
    session = compile_decoder(backend).start_session()
    for batch in [3, 1]:
        past, total = floats(batch, 2, 0, 4), np.zeros((batch, 4), np.float32)
        for step, length in enumerate([5, *20 * [1], 30, 1]):
            x = floats(batch, 2, length, 4, seed=step)
            past, y, total = evaluate(model, past, x, total)
            assert_same(session(x), [y])
        assert_same(session.get_state().values(), [past, total])
        session.reset()


def test_state_moves_between_sessions(backend):
    compiled, x = compile_decoder(backend), floats(2, 2, 3, 4)
    first, second = compiled.start_session(), compiled.start_session()
    first(x)
    assert second.get_state()["input0"].shape == (1, 2, 0, 4)
    second.set_state(first.get_state())
    assert_same(second(x), first(x))


def test_failed_call_leaves_the_state(backend):
    session = compile_decoder(backend).start_session()
    session(floats(2, 2, 30, 4))
    before = session.get_state()
    for shape, message in [((2, 2, 41, 4), "cannot broadcast"), ((1, 2, 1, 4), "makes batch 1")]:
        with pytest.raises(ngdialect.Error, match=message):
            session(floats(*shape))
    for name, message in [("input0", "state 'input0' must be f32"), ("x", "no state is named 'x'")]:
        with pytest.raises(ngdialect.Error, match=message):
            session.set_state({name: floats(2, 3, 1, 4)})
    assert_same(session.get_state().values(), before.values())


def test_step_does_not_touch_what_is_cached():
    # Copying these 64 MiB would take thousands of times as long as adding a row.
    graph = Graph()
    past = graph.input(4, "past", 64)
    present = graph.Concat(past, graph.Neg(graph.input(4, 1, 64)), axis=1)
    compiled = ngdialect.compile(graph.build(present).SerializeToString(), state={past: present})
    session, row = compiled.start_session(), floats(4, 1, 64)

    def time_step(length):
        session.set_state({past: np.ones((4, length, 64), np.float32)})
        return min(timeit.repeat(lambda: session(row), number=1, repeat=20))

    assert time_step(65536) < 100 * time_step(1)
    assert_same([session.get_state()[past][:, -1:]], [-row])


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"x": "add7.0"}, "there is no input 'x'"),
        ({"input0": "y"}, "there is no output 'y'"),
        ({"input2": "concat1.0"}, "cannot become a"),
        ({"input0": "concat1.0", "input1": "concat1.0"}, "is part of another state"),
    ],
)
def test_bad_state(state, message):
    with pytest.raises(ngdialect.Error, match=message):
        ngdialect.compile(make_decoder()[0].SerializeToString(), state=state)


def test_metadata(backend):
    graph = Graph()
    model = graph.build(graph.Relu(f32(1)))
    model.producer_name, model.model_version = "mill", 7
    onnx.helper.set_model_props(model, {"labels": "rye, épeautre", "note": ""})
    assert ngdialect.compile(model.SerializeToString(), backend).metadata == {
        "graph_name": "test",
        "labels": "rye, épeautre",
        "model_version": "7",
        "note": "",
        "producer_name": "mill",
    }
