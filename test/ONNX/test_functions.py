"""A model's own functions, and sequences."""

import ngdialect
import numpy as np
import onnx.parser
import pytest
from support import Graph, assert_same, check, compile_model, f32, floats

HEADER = """
    <ir_version: 10, opset_import: ["" : 18, "local" : 1]>
    main (float[n, 3] x) => (float[n, 3] y) { %s }
"""


def parse(body, *functions, opset=18):
    prefix = f'<domain: "local", opset_import: ["" : {opset}, "local" : 1]>'
    return onnx.parser.parse_model(HEADER % body + "".join(prefix + text for text in functions))


def test_calls_bind_attributes_and_omitted_inputs(backend):
    model = parse(
        """
        t = local.Limit <slope = 0.5> (x)
        one = Constant <value_float = 1.0> ()
        u = local.Limit (x, one)
        y = Add (t, u)
        """,
        """Limit <slope: float = 0.25> (x, high) => (y) {
            t = local.Leak <rate: float = @slope> (x)
            y = Clip (t, "", high)
        }""",
        "Leak <rate> (x) => (y) { y = LeakyRelu <alpha: float = @rate> (x) }",
    )
    x = floats(4, 3)
    expected = np.maximum(x, x / 2) + np.minimum(np.maximum(x, x / 4), 1)
    assert_same(compile_model(model, backend)(x), [expected])


def test_function_has_its_own_opset(backend):
    function = "Total (x) => (y) { t = ReduceSum <axes = [1]> (x)  y = Add (x, t) }"
    x = floats(4, 3)
    compiled = compile_model(parse("y = local.Total (x)", function, opset=11), backend)
    assert_same(compiled(x), [x + x.sum(1, keepdims=True)])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("F (x) => (y) { y = local.F (x) }", "functions are recursive"),
        ("F (x) => (y) { t = local.G (x)  y = StringSplit (t) }", "ops: StringSplit, local.G$"),
        ("F (x) => (z) { z = Softmax <axis = 5> (x) }", "node 'y/z': Softmax: axis 5"),
        ("F (a) => (y) { y = Relu (x) }", "'x' is no input"),
        ("F () => (y) { y = Constant <value_int = 1> () }", "has only 0 inputs"),
    ],
)
def test_bad_function(function, message):
    with pytest.raises(ngdialect.Error, match=message):
        compile_model(parse("y = local.F (x)", function))


def test_error_in_a_definition_names_the_models_node():
    graph = Graph()
    x = graph.input(1, 2, 3, 4)
    with pytest.raises(ngdialect.Error, match="node 'attention0': Attention: "):
        compile_model(graph.build(graph.Attention(x, floats(1, 2, 3, 5), x)))


def test_sequences(backend):
    graph = Graph()
    x = graph.input("n", 5)
    parts = graph.SplitToSequence(x, 2, axis=1)
    columns = graph.SequenceErase(graph.SplitToSequence(x, axis=1, keepdims=0), 1)
    grown = graph.SequenceInsert(graph.SequenceInsert(graph.SequenceEmpty(), x), graph.Neg(x), 0)
    model = graph.build(
        graph.SequenceAt(parts, -1),
        graph.SequenceLength(parts),
        graph.ConcatFromSequence(columns, axis=0, new_axis=1),
        graph.ConcatFromSequence(grown, axis=-1),
        graph.SequenceAt(graph.SequenceConstruct(x, graph.Abs(x)), 1),
    )
    check(model, backend, [floats(3, 5)])


def test_optional_tensor(backend):
    graph = Graph()
    model = graph.build(graph.OptionalGetElement(graph.Optional(graph.input(1))))
    assert_same(compile_model(model, backend)(f32([2])), [f32([2])])


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda g, sequence: sequence, "an output must be a tensor"),
        (lambda g, sequence: g.Relu(sequence), "input 0 must be a tensor"),
        (lambda g, sequence: g.HannWindow(sequence), "input 0 must be a tensor"),
        (lambda g, sequence: g.SequenceAt(sequence, 1), "position 1 is out of range"),
        (lambda g, sequence: g.SequenceLength("input0"), "input 0 must be a sequence"),
    ],
)
def test_bad_use_of_a_sequence(use, message):
    graph = Graph()
    with pytest.raises(ngdialect.Error, match=message):
        compile_model(graph.build(use(graph, graph.SequenceConstruct(graph.input(3)))))
