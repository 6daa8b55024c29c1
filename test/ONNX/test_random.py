"""Random ops, by their statistics. A model's first call always draws the same numbers."""

import ngdialect
import numpy as np
import pytest
from support import Graph, assert_same, compile_model, f32

COUNT = 20_000
# Five standard errors of a mean of COUNT numbers whose deviation is 1.
TOLERANCE = 5 / np.sqrt(COUNT)


def test_distributions(backend):
    graph = Graph()
    x = graph.input("n")
    model = graph.build(
        graph.RandomUniform(shape=[COUNT], low=2.0, high=3.0),
        graph.RandomUniformLike(x, low=2.0, high=3.0),
        graph.RandomNormal(shape=[COUNT], mean=4.0, scale=0.5),
        graph.RandomNormalLike(x, mean=4.0, scale=0.5),
        graph.Bernoulli(x),
        graph.Multinomial(np.log(f32([[1, 3, 4]])), sample_size=COUNT),
    )
    draws = compile_model(model, backend)(np.full(COUNT, 0.25, np.float32))
    moments = [(2.5, 12**-0.5)] * 2 + [(4, 0.5)] * 2 + [(0.25, 0.1875**0.5)]
    np.testing.assert_allclose([(d.mean(), d.std()) for d in draws[:5]], moments, atol=TOLERANCE)
    np.testing.assert_allclose(
        np.bincount(draws[5][0]) / COUNT, [1 / 8, 3 / 8, 1 / 2], atol=TOLERANCE
    )


def test_equal_nodes_and_calls_draw_anew(backend):
    graph = Graph()
    model = graph.build(*(graph.RandomUniform(shape=[8]) for _ in range(2)))
    compiled = compile_model(model, backend)
    first, second = compiled(), compiled()
    assert len(np.unique([first, second])) == 32
    assert_same(first, compile_model(model, "interpreter")())


def test_dropout_follows_its_training_input(backend):
    graph = Graph()
    x, training = graph.input(COUNT), graph.input(dtype=bool)
    compiled = compile_model(
        graph.build(*graph.Dropout(x, f32(0.75), training, outputs=2)), backend
    )
    ones = np.ones(COUNT, np.float32)
    assert_same(compiled(ones, np.array(False)), [ones, ones > 0])
    y, mask = compiled(ones, np.array(True))
    assert_same([y], [f32(mask * 4)])
    assert abs(mask.mean() - 0.25) < TOLERANCE


def test_drawing_in_a_loop_is_refused():
    body, graph = Graph(), Graph()
    body.input(dtype=np.int64)
    body_graph = body.build(body.input(dtype=bool), body.RandomUniform(shape=[1])).graph
    with pytest.raises(ngdialect.Error, match="cannot be drawn in a loop"):
        compile_model(graph.build(graph.Loop(3, True, body=body_graph)))
