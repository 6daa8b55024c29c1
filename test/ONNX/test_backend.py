"""ngdialect.onnx_backend, beyond what ONNX's node tests ask of it."""

import ngdialect
import numpy as np
import pytest
from ngdialect import onnx_backend
from onnx import helper
from support import Graph, assert_same, floats

X = floats(2, 3)


def make_sum():
    graph = Graph()
    x, axes = graph.input("n", 3), graph.input(1, dtype=np.int64)
    return graph.build(graph.ReduceSum(x, graph.Neg(axes), keepdims=0))


def test_only_inputs_that_choose_axes_are_structural():
    assert onnx_backend.find_structural_inputs(make_sum()) == ["input1"]
    graph = Graph()
    x, shape = graph.input(6), graph.input(2, dtype=np.int64)
    model = graph.build(graph.Unsqueeze(graph.Reshape(x, shape), graph.Shape(shape)))
    assert onnx_backend.find_structural_inputs(model) == []


def test_axes_may_change_between_runs(backend):
    prepared = onnx_backend.prepare(make_sum(), backend=backend)
    for axis in [1, 2, 1]:
        outputs = prepared.run({"input0": X, "input1": [axis]})
        assert_same([outputs["reducesum1.0"]], [X.sum(-axis)])


def test_run_node_and_run_model():
    node = helper.make_node("Clip", ["x", "", "high"], ["y"])
    assert_same(onnx_backend.run_node(node, [X, np.float32(0)]), [np.minimum(X, 0)])
    assert_same(onnx_backend.run_model(make_sum(), [X, np.array([1])]), [X.sum(1)])


def test_errors():
    assert onnx_backend.supports_device("CPU") and not onnx_backend.is_compatible(
        make_sum(), "CUDA"
    )
    with pytest.raises(ngdialect.Error, match="the device 'CUDA' is not supported"):
        onnx_backend.prepare(make_sum(), "CUDA")
    with pytest.raises(ngdialect.Error, match="takes 2 inputs, not 1"):
        onnx_backend.run_model(make_sum(), X)
    with pytest.raises(ngdialect.Error, match="input 'input1' is missing"):
        onnx_backend.run_model(make_sum(), {"input0": X})
