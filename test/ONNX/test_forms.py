"""The ng ops that nodes become, where the speed of a back end depends on them."""

import re
import subprocess

import pytest
from support import Graph, f32, floats


@pytest.fixture
def translate(tmp_path):
    def run(model):
        source, target = tmp_path / "model.onnx", tmp_path / "model.mlir"
        source.write_bytes(model.SerializeToString())
        subprocess.run(["ng-translate", source, "-o", target], check=True)
        return target.read_text()

    return run


def get_ops(text):
    """The ops on tensors, without the constants."""
    ops = re.findall(r"= (?:ng|tensor)\.(\w+)", text)
    return " ".join(op for op in ops if op not in ("constant", "dim"))


FORMS = {
    "convolution broadcast add": lambda g, x: g.Conv(x, floats(2, 4, 3, 3), floats(2)),
    "dot": lambda g, x: g.MatMul(x, floats(6, 7)),
    "reshape transpose dot": lambda g, x: g.Gemm(g.Flatten(x), floats(2, 120), transB=1),
    "sum broadcast divide reshape": lambda g, x: g.GlobalAveragePool(x),
    "clamp": lambda g, x: g.Clip(x, f32(0), f32(6)),
    "reshape broadcast multiply": lambda g, x: g.Mul(x, g.input("batch", 4, 1, 1)),
    "broadcast reshape": lambda g, x: g.Resize(x, None, f32([1, 1, 2, 2])),
    "reshape": lambda g, x: g.Reshape(x, g.Concat(g.size(x, 0), [-1], g.size(x, 3), axis=0)),
}


@pytest.mark.parametrize("ops", FORMS)
def test_form(ops, translate):
    graph = Graph()
    text = translate(graph.build(FORMS[ops](graph, graph.input("batch", 4, 5, 6))))
    assert get_ops(text) == ops
    assert "ng.check_size" not in text


def test_weights_are_resources_and_locations_are_names(translate):
    graph = Graph()
    text = translate(graph.build(graph.MatMul(graph.input(2, 10), floats(10, 10))))
    assert "dense_resource<" in text
    assert set(re.findall(r'loc\("(.*?)"\)', text)) == {"input0", "constant0", "matmul0"}
