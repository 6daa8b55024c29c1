"""What a model's file can hold, and what is said about one that cannot be read."""

import ngdialect
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from support import Graph, assert_same, compile_model, f32, floats, integers

WEIGHTS = floats(100)


def make_weighted_model():
    graph = Graph()
    return graph.build(graph.Add(graph.input(100), WEIGHTS))


def get_error(model):
    """The one line that reading `model` fails with."""
    with pytest.raises(ngdialect.Error) as error:
        is_proto = isinstance(model, onnx.ModelProto)
        ngdialect.compile(model.SerializeToString() if is_proto else model, "interpreter")
    (line,) = str(error.value).splitlines()
    return line


def test_signature():
    graph = Graph()
    model = graph.build(graph.Add(graph.input("batch", None, -1, 3), floats(3)))
    model.graph.input.append(helper.make_tensor_value_info("constant0", TensorProto.FLOAT, [3]))
    compiled = compile_model(model)
    assert compiled.inputs == [("input0", np.float32, ("batch", None, None, 3))]
    assert [output.name for output in compiled.outputs] == ["add0.0"]


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize(
    "dtype", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
)
def test_stored_tensor(dtype, raw):
    value = integers(3, 100, dtype=dtype)
    element_type = helper.np_dtype_to_tensor_dtype(value.dtype)
    tensor = helper.make_tensor("", element_type, value.shape, value, raw=raw)
    graph = Graph()
    assert_same(compile_model(graph.build(graph.Constant(value=tensor)))(), [value])


def save_with_external_data(folder, **entries):
    model = make_weighted_model()
    tensor = model.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))
    folder.mkdir(exist_ok=True)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    return folder / "model.onnx"


@pytest.mark.parametrize("offset", [0, 3])
def test_external_data_is_read_and_watched(offset, tmp_path, backend):
    path = save_with_external_data(tmp_path, location="weights", offset=offset, length=400)
    for weights, tail in [(WEIGHTS, b""), (-WEIGHTS, b"more")]:
        (tmp_path / "weights").write_bytes(bytes(offset) + weights.tobytes() + tail)
        assert_same(ngdialect.compile(path, backend)(np.zeros_like(weights)), [weights])


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"location": "../outside"}, "within the model's folder"),
        ({"location": "link"}, "within the model's folder"),
        ({"location": "{folder}/weights"}, "must be a relative path"),
        ({"location": "absent"}, "cannot find the external data 'absent'"),
        ({}, "cannot find the external data ''"),
        ({"location": "weights", "offset": "401"}, "the offset '401' does not lie within"),
        ({"location": "weights", "offset": "-1"}, "the offset '-1' does not lie within"),
        ({"location": "weights", "offset": "4", "length": "400"}, "the length '400' does not lie"),
        ({"location": "weights", "offset": "4"}, "needs 400 bytes of data, but has 396"),
    ],
)
def test_bad_external_data(entries, message, tmp_path):
    folder = tmp_path / "model"
    path = save_with_external_data(
        folder, **{key: value.format(folder=folder) for key, value in entries.items()}
    )
    WEIGHTS.tofile(folder / "weights")
    WEIGHTS.tofile(tmp_path / "outside")
    (folder / "link").symlink_to(tmp_path / "outside")
    assert message in get_error(path)


def test_external_data_needs_a_path(tmp_path, monkeypatch):
    path = save_with_external_data(tmp_path, location="weights")
    WEIGHTS.tofile(tmp_path / "weights")
    monkeypatch.chdir(tmp_path)
    assert "needs a model that is read from a file" in get_error(path.read_bytes())


def test_truncated_file(tmp_path):
    data, path = make_weighted_model().SerializeToString(), tmp_path / "model.onnx"
    for length in range(1, len(data)):
        path.write_bytes(data[:length])
        message = get_error(path)
        assert message.startswith(str(path)) and "truncated" in message


def test_deep_nesting(tmp_path):
    def field(tag, payload):
        # Every length is written in three bytes.
        size = len(payload)
        return bytes([tag, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + payload

    graph = b""
    for _ in range(5000):
        graph = field(0x0A, field(0x2A, field(0x32, graph)))  # node, attribute, graph
    (tmp_path / "model.onnx").write_bytes(field(0x3A, graph))
    assert "not an ONNX model" in get_error(tmp_path / "model.onnx")


def test_all_unsupported_ops_are_listed_once():
    inner, graph = Graph(), Graph()
    branch = inner.build(inner.StringSplit("input0")).graph
    x = graph.ImageDecoder(graph.ImageDecoder(graph.input(3)))
    x = graph.Relu(x, domain="com.example")
    model = graph.build(graph.If(x, then_branch=branch, else_branch=branch))
    assert get_error(model).endswith(
        "unsupported ONNX ops: ImageDecoder, StringSplit, com.example.Relu"
    )


@pytest.mark.parametrize("opset", [6, 1000])
def test_unsupported_opset(opset):
    graph = Graph(opset)
    model = graph.build(graph.Add(graph.input(3), floats(3)))
    assert f"opset {opset} is not supported" in get_error(model)


@pytest.mark.parametrize(
    ("shape", "element_type", "message"),
    [
        ([101], TensorProto.FLOAT, "needs 404 bytes of data, but has 400"),
        ([-10, -10], TensorProto.FLOAT, "a size cannot be -10"),
        ([2**62 + 25, 4], TensorProto.FLOAT, "too many elements"),
        ([100], TensorProto.STRING, "the element type STRING is not supported"),
        ([100], 999, "999 is not an element type"),
    ],
)
def test_bad_initializer(shape, element_type, message):
    model = make_weighted_model()
    model.graph.initializer[0].dims[:] = shape
    model.graph.initializer[0].data_type = element_type
    error = get_error(model)
    assert "'constant0'" in error and message in error


BAD_NODES = {
    "'later' is no input, initializer or output": lambda g, x: g.Relu("later"),
    "'relu0.0' is no input, initializer or output": lambda g, x: g.Relu("relu0.0"),
    "input size 1 not in range": lambda g, x: g.Add(x),
    "Unrecognized attribute: slope": lambda g, x: g.Relu(x, slope=1),
    "Mismatched attribute type": lambda g, x: g.Softmax(x, axis=1.0),
    "opset 23 does not have this op": lambda g, x: g.Swish(x),
    "cannot broadcast size 4 to size 5": lambda g, x: g.Add(x, floats(4)),
    "must share one element type": lambda g, x: g.Add(x, 1),
    "axis 3 is out of range for rank 3": lambda g, x: g.Softmax(x, axis=3),
    "axis -1 is given twice": lambda g, x: g.ReduceSum(x, [2, -1]),
    "cannot reshape 30 elements": lambda g, x: g.Reshape(x, [4, -1]),
    "only one size can be -1": lambda g, x: g.Reshape(x, [-1, -1]),
    "the shape must have a static length": lambda g, x: g.Reshape(x, g.input("n", dtype=np.int64)),
    "axes must be known before the model runs": lambda g, x: g.Unsqueeze(
        x, g.input(1, dtype=np.int64)
    ),
    "index 5 is out of range": lambda g, x: g.Gather(x, 5, axis=2),
    "a step cannot be 0": lambda g, x: g.Slice(x, [0], [1], [0], [0]),
    "the parts have 4 elements in all": lambda g, x: g.Split(x, [2, 2], axis=2, outputs=2)[0],
    "has 3 channels, but the filters take 4": lambda g, x: g.Conv(x, floats(2, 4, 1)),
    "strides must have length 1": lambda g, x: g.MaxPool(x, kernel_shape=[2], strides=[1, 1]),
    "an entry of strides cannot be 0": lambda g, x: g.MaxPool(x, kernel_shape=[2], strides=[0]),
    "'square' is not a mode": lambda g, x: g.Resize(x, None, f32([1, 1, 2]), mode="square"),
    "'ab' does not fit rank 3": lambda g, x: g.Einsum(x, equation="ab->a"),
    "label 'z' must occur once": lambda g, x: g.Einsum(x, equation="abc->z"),
    "a matrix of 3 by 5 is not square": lambda g, x: g.Det(x),
    "must have size 1 or 2": lambda g, x: g.DFT(x),
    "the grid's shape must have length 3": lambda g, x: g.GridSample(x, floats(2, 1)),
    "'sub' is not a reduction": lambda g, x: g.ScatterND(x, [[0]], x, reduction="sub"),
    "cannot index 3 axes": lambda g, x: g.ScatterND(x, [[0, 0, 0, 0]], x),
    "'Cube' is not an activation": lambda g, x: g.RNN(
        x, floats(1, 1, 5), floats(1, 1, 1), activations=["Cube"]
    ),
}


@pytest.mark.parametrize("message", BAD_NODES)
def test_bad_node(message):
    graph = Graph()
    error = get_error(graph.build(BAD_NODES[message](graph, graph.input(2, 3, 5))))
    node = graph.nodes[-1]
    assert f"node '{node.name}': {node.op_type}: " in error and message in error


def test_unsupported_output_matters_only_if_used():
    graph = Graph()
    x = graph.input(1, 1, 2)
    y, mean = graph.SkipLayerNormalization(x, x, f32([1, 1]), domain="com.microsoft", outputs=2)
    assert_same(compile_model(graph.build(y))(f32([[[1, 2]]])), [f32([[[-1, 1]]])])
    assert "optional output that is not supported" in get_error(graph.build(mean))
