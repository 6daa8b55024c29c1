"""Each op by itself, with static and with dynamic shapes."""

import re
from pathlib import Path

import ngdialect
import numpy as np
import onnx
import pytest
from onnx import TensorProto, numpy_helper
from support import (
    INT64_MAX,
    INT64_MIN,
    Given,
    Graph,
    assert_same,
    booleans,
    compile_model,
    evaluate,
    f32,
    floats,
    integers,
)


class Case:
    """One node. `expected` takes the reference's place where that departs from the standard."""

    def __init__(self, op, *operands, opset=23, expected=None, static=False, **attributes):
        self.op, self.operands, self.attributes = op, operands, attributes
        self.opset, self.expected, self.needs_static_shapes = opset, expected, static
        self.inputs = [operand.value for operand in operands if isinstance(operand, Given)]

    def build(self, dynamic):
        graph = Graph(self.opset)

        def declare(value):
            shape = [f"n{size}" if dynamic and size != 1 else size for size in value.shape]
            return graph.input(*shape, dtype=value.dtype)

        operands = [declare(o.value) if isinstance(o, Given) else o for o in self.operands]
        graph.add(self.op, *operands, **self.attributes)
        return graph.build(*graph.nodes[0].output)


def softmax(x, axes):
    return np.exp(x) / np.exp(x).sum(axes, keepdims=True)


def branch(op):
    graph = Graph()
    return graph.build(graph.add(op, graph.Constant(value_floats=[1.0, -2.0]))).graph


X, Y = Given(floats(2, 3, 5)), Given(floats(3, 1))
POSITIVE = Given(floats(2, 3, 5, low=0.1))
UNIT = Given(floats(7, low=-1, high=1))
MATRIX = Given(floats(4, 5))
IMAGE = Given(floats(2, 4, 7, 6))
WHOLE, DIVISORS = Given(integers(3, 5)), Given(np.array([3, -3, 2, -4, 1]))
FLAGS, OTHER_FLAGS = Given(booleans(3, 5)), Given(booleans(5))
SPECIAL = Given(f32([np.nan, 1, np.inf, -np.inf, -1]))
HALVES = Given(floats(3, 700, low=90, high=110, dtype=np.float16))

ELEMENTWISE = [
    *(
        Case(op, X)
        for op in [
            *("Abs", "Atan", "Ceil", "Cos", "Cosh", "Elu", "Erf", "Exp", "Floor", "Gelu"),
            *("HardSigmoid", "HardSwish", "Identity", "LeakyRelu", "Mish", "Neg", "Reciprocal"),
            *("Relu", "Selu", "Sigmoid", "Sign", "Sin", "Sinh", "Softplus", "Softsign", "Tanh"),
        ]
    ),
    *(Case(op, UNIT) for op in ["Acos", "Asin", "Tan"]),
    *(Case(op, POSITIVE) for op in ["Log", "Sqrt"]),
    *(Case(op, X, Y) for op in ["Add", "Sub", "Mul", "Div", "PRelu"]),
    *(Case(op, X, Y, f32(0.5)) for op in ["Max", "Min", "Sum", "Mean"]),
    *(
        Case(op, WHOLE, DIVISORS)
        for op in [
            *("Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"),
            *("BitwiseAnd", "BitwiseOr", "BitwiseXor", "Mod"),
        ]
    ),
    *(Case(op, FLAGS, OTHER_FLAGS) for op in ["And", "Or", "Xor"]),
    *(Case(op, SPECIAL, Given(SPECIAL.value[::-1].copy())) for op in ["Max", "Min"]),
    Case("Add", Given(f32(2)), Given(floats(0, 3))),
    Case("Less", Given(np.uint8([200, 1])), np.uint8(100)),
    Case("Not", FLAGS),
    Case("Round", Given(f32([-2.5, -0.5, 0.5, 1.5, 2.5, 2.6]))),
    Case("Mod", WHOLE, DIVISORS, fmod=1),
    Case("Mod", X, Y, fmod=1),
    Case("Pow", X, f32(3)),
    Case("Pow", X, np.int64(2)),
    Case("Pow", Given(np.int32([4, 9, 10])), f32(0.5)),
    Case("Gelu", X, approximate="tanh"),
    Case("Swish", X, alpha=1.5, opset=24),
    Case("Softplus", Given(f32([200, -200])), expected=[f32([200, 0])]),
    Case("Clip", X, min=-1.0, opset=10),
    Case("Clip", X, f32(-1), f32(0.5)),
    Case("Clip", X, None, Given(f32(0.5))),
    Case("Clip", WHOLE, -2, 3),
    Case("IsNaN", SPECIAL),
    Case("IsInf", SPECIAL),
    Case("IsInf", SPECIAL, detect_negative=0),
    Case("Where", OTHER_FLAGS, X, Y),
    Case("Cast", X, to=TensorProto.INT32),
    Case("Cast", SPECIAL, to=TensorProto.BOOL),
    Case("CastLike", X, np.float16(0)),
    Case("Dropout", X, f32(0.5), False, outputs=2),
]

SOURCES = [
    Case("Constant", value=numpy_helper.from_array(floats(20, 9))),
    Case("Constant", value_int=INT64_MIN),
    Case("Constant", value_ints=[1, -2]),
    Case("Constant", value_float=1.5),
    Case("Constant", value_floats=[1.5, 2.0]),
    Case("ConstantOfShape", [2, 0]),
    Case("ConstantOfShape", [9, 8], value=numpy_helper.from_array(np.int64([INT64_MAX]))),
    Case("Shape", X),
    Case("Shape", X, start=-2, end=9),
    Case("Size", X),
    Case("Range", 10, 3, -3),
    Case("Range", 3, 1, 1),
    Case("Range", f32(0.5), f32(2), f32(0.4)),
    *(Case("If", c, then_branch=branch("Abs"), else_branch=branch("Neg")) for c in [True, False]),
]

SHAPES = [
    Case("Reshape", X, [0, -1]),
    Case("Reshape", X, [-1, 2, 1]),
    Case("Reshape", Given(floats(0, 3)), [3, 0], allowzero=1),
    *(Case("Flatten", X, axis=axis) for axis in [0, -1, 3]),
    Case("Squeeze", Y, static=True),
    Case("Squeeze", Y, [-1]),
    Case("Squeeze", Y, axes=[1], opset=11),
    Case("Unsqueeze", X, [-1, 1]),
    Case("Transpose", X),
    Case("Transpose", X, perm=[2, 0, 1]),
    Case("Expand", Y, [2, 1, 4]),
    Case("Tile", X, [2, 1, 3]),
    Case("Concat", X, POSITIVE, floats(2, 0, 5), axis=-2),
    Case("Split", X, [1, 4], axis=-1, outputs=2),
    Case("Split", X, split=[2, 1], axis=1, outputs=2, opset=11),
    Case("Split", X, num_outputs=3, axis=2, outputs=3),
    Case("Pad", X, [0, 1, 2, 1, 0, 3], f32(7)),
    Case("Pad", X, pads=[0, 0, 1, 0, 2, 0], value=3.0, opset=10),
    Case("Pad", X, [-1, -2], None, [-1], expected=[X.value[..., 1:-2]]),
    *(Case("Pad", X, [0, 1, 2, 0, 2, 3], mode=mode) for mode in ["edge", "reflect"]),
    *(Case("DepthToSpace", Given(floats(1, 8, 3, 5)), blocksize=2, mode=m) for m in ["DCR", "CRD"]),
    Case("SpaceToDepth", Given(floats(2, 3, 4, 6)), blocksize=2),
]

INDEXING = [
    Case("Slice", X, starts=[1, 0], ends=[9, -1], axes=[2, 1], opset=9),
    Case("Slice", X, [0, -1], [1, INT64_MAX]),
    Case("Slice", X, [INT64_MIN], [INT64_MAX], [-1], [INT64_MAX], expected=[X.value[..., :1]]),
    Case("Slice", X, [INT64_MAX], [INT64_MIN], [2], [INT64_MIN], expected=[X.value[..., 4:]]),
    Case("Slice", X, [-1], [INT64_MIN], [2], [-2]),
    Case("Slice", X, [3], [-9], [2], [-1]),
    Case("Slice", X, [3], [-1], [2], [-1]),
    Case("Slice", X, [-1], [2**31 - 1], [2], [-1]),
    Case("Slice", X, [-9], [-20], [2], [-1], expected=[X.value[..., :1]]),
    Case("Slice", X, [4], [2], [2]),
    Case("Gather", X, Given(np.array([[0, -1], [-5, 3]])), axis=-1),
    Case("Gather", X, -2, axis=1),
    Case("GatherElements", MATRIX, Given(integers(3, 5, low=-4, high=4))),
    Case("GatherND", X, [[1, -1], [0, 1], [-2, 0]]),
    Case("GatherND", X, Given(np.array([[[2]], [[1]]])), batch_dims=1),
    Case("ScatterND", X, [[1, 2], [0, -3]], Given(floats(2, 5)), static=True),
    Case("Trilu", X),
    Case("Trilu", X, Given(np.array(-1)), upper=0),
]

REDUCTIONS = [
    *(
        Case(f"Reduce{kind}", POSITIVE, [-1, 0], keepdims=position % 2)
        for position, kind in enumerate(
            ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]
        )
    ),
    Case("ReduceSum", X, axes=[1], opset=12),
    Case("ReduceMean", X, axes=[1], opset=17),
    Case("ReduceSum", X, []),
    Case("ReduceSum", X, noop_with_empty_axes=1),
    Case("ReduceSum", Given(floats(2, 0)), [1]),
    Case("ReduceMax", FLAGS, [0]),
    Case("ReduceMean", HALVES, [1], keepdims=0, expected=[HALVES.value.mean(1)]),
    Case(
        "ReduceLogSumExp",
        Given(f32([[500, 0], [-np.inf] * 2])),
        [1],
        keepdims=0,
        expected=[f32([500, -np.inf])],
    ),
    Case("GlobalAveragePool", IMAGE),
    Case("GlobalMaxPool", IMAGE),
    Case("ArgMax", WHOLE, axis=-1),
    Case("ArgMin", Given(f32([[1, 0, 0], [2, 2, 3]])), axis=1, keepdims=0, select_last_index=1),
    Case("TopK", X, [2], outputs=2),
    Case("TopK", X, [2], axis=1, largest=0, outputs=2),
    Case("TopK", X, [0], outputs=2),
    Case("CumSum", WHOLE, 1),
    Case("CumSum", X, -2, exclusive=1, reverse=1),
]

PRODUCTS = [
    *(
        Case("MatMul", Given(floats(*lhs)), Given(floats(*rhs, seed=1)))
        for lhs, rhs in [
            ((2, 3, 5), (5, 4)),
            ((2, 1, 3, 5), (6, 5, 4)),
            ((3, 5), (2, 5, 4)),
            ((5,), (2, 5, 4)),
            ((2, 3, 5), (5,)),
            ((5,), (5,)),
        ]
    ),
    Case("Gemm", MATRIX, floats(3, 5), floats(3), transB=1),
    Case("Gemm", MATRIX, floats(4, 3), floats(5, 1), transA=1, alpha=0.5, beta=2.0),
    Case("Gemm", MATRIX, floats(5, 3)),
]

CHANNELS = [floats(4, low=0.5, seed=seed) for seed in range(4)]
NORMALIZATIONS = [
    Case("Softmax", X),
    Case("Softmax", X, axis=1),
    Case("Softmax", X, opset=12, expected=[softmax(X.value, (1, 2))]),
    Case("LogSoftmax", X, axis=0),
    Case("LayerNormalization", X, floats(5), floats(5, seed=1)),
    Case("LayerNormalization", X, floats(3, 5), axis=1, epsilon=0.1),
    Case("RMSNormalization", X, floats(5)),
    Case("BatchNormalization", IMAGE, *CHANNELS, epsilon=0.01),
    Case("InstanceNormalization", IMAGE, *CHANNELS[:2]),
    Case("GroupNormalization", IMAGE, *CHANNELS[:2], num_groups=2),
    # The reference needs as many images as channels.
    Case("LRN", Given(floats(4, 4, 2, 3)), size=3, alpha=0.5),
]

ROW = Given(f32([[[1, 2, 3, 4, 5]]]))
WINDOWS = [
    Case("Conv", IMAGE, floats(3, 4, 3, 2), floats(3), pads=[1, 0, 2, 1], strides=[2, 1]),
    Case("Conv", IMAGE, floats(6, 2, 2, 2), group=2, dilations=[2, 3], auto_pad="SAME_UPPER"),
    Case("Conv", X, floats(2, 3, 2), auto_pad="SAME_LOWER"),
    Case(
        "Conv",
        ROW,
        f32([[[1, 10]]]),
        auto_pad="SAME_UPPER",
        strides=[2],
        static=True,
        expected=[f32([[[21, 43, 5]]])],
    ),
    Case(
        "Conv",
        ROW,
        f32([[[1, 10]]]),
        auto_pad="SAME_LOWER",
        strides=[2],
        static=True,
        expected=[f32([[[10, 32, 54]]])],
    ),
    Case("ConvTranspose", IMAGE, floats(4, 3, 2, 2), floats(3), strides=[2, 2]),
    Case(
        "ConvTranspose",
        IMAGE,
        floats(4, 2, 3, 3),
        strides=[2, 3],
        pads=[1, 0, 1, 2],
        output_padding=[1, 2],
    ),
    Case("ConvTranspose", X, floats(3, 1, 2), group=3, dilations=[2]),
    Case("ConvTranspose", X, floats(3, 2, 3), strides=[2], auto_pad="SAME_UPPER"),
    Case(
        "ConvTranspose",
        ROW,
        f32([[[1, 10]]]),
        output_shape=[5],
        static=True,
        expected=[f32([[[12, 23, 34, 45, 50]]])],
    ),
    Case("MaxPool", IMAGE, kernel_shape=[3, 2], strides=[2, 2], pads=[1, 0, 1, 0]),
    Case("MaxPool", IMAGE, kernel_shape=[2, 2], strides=[2, 2], dilations=[1, 2], ceil_mode=1),
    # A fourth window would start in the padding.
    Case(
        "MaxPool",
        ROW,
        kernel_shape=[2],
        strides=[2],
        pads=[1, 1],
        ceil_mode=1,
        expected=[f32([[[1, 3, 5]]])],
    ),
    Case("AveragePool", IMAGE, kernel_shape=[3, 3], pads=[1, 1, 1, 1]),
    Case("AveragePool", IMAGE, kernel_shape=[3, 3], pads=[1, 1, 1, 1], count_include_pad=1),
    # The last window holds the 5, one element of padding, and two of overhang.
    Case(
        "AveragePool",
        ROW,
        kernel_shape=[4],
        strides=[5],
        pads=[1, 1],
        ceil_mode=1,
        count_include_pad=1,
        expected=[f32([[[1.5, 2.5]]])],
    ),
]

TWICE = f32([1, 1, 2, 2])
RESIZES = [
    Case("Upsample", IMAGE, TWICE, opset=9),
    Case(
        "Upsample",
        ROW,
        scales=[1.0, 1.0, 2.0],
        mode="linear",
        opset=7,
        expected=[f32([[[1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5]]])],
    ),
    Case("Resize", ROW, f32([1, 1, 1.5]), opset=10, expected=[f32([[[1, 1, 2, 3, 3, 4, 5]]])]),
    Case("Resize", ROW, f32([1, 1, 0.6]), opset=10, expected=[f32([[[1, 3, 5]]])]),
    Case("Resize", IMAGE, None, TWICE),
    *(
        Case("Resize", IMAGE, None, None, [14, 4], axes=[2, 3], nearest_mode=rounding)
        for rounding in ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]
    ),
    *(
        Case(
            "Resize",
            IMAGE,
            None,
            None,
            [2, 4, 1, 9],
            mode="linear",
            coordinate_transformation_mode=mode,
        )
        for mode in ["half_pixel", "asymmetric", "align_corners"]
    ),
    Case(
        "Resize",
        ROW,
        None,
        None,
        [1, 1, 1],
        mode="linear",
        expected=[f32([[[1]]])],
        coordinate_transformation_mode="pytorch_half_pixel",
    ),
    Case(
        "Resize",
        ROW,
        f32([]),
        f32([]),
        [1, 1, 2],
        opset=11,
        expected=[f32([[[2, 5]]])],
        coordinate_transformation_mode="tf_half_pixel_for_nn",
    ),
    # Neither scale is the ratio of the sizes.
    Case("Resize", IMAGE, None, f32([1, 1, 0.6, 1.7]), mode="linear"),
    Case("Resize", IMAGE, None, TWICE, mode="cubic"),
]


def recurrent(op, gates, directions, *more, **attributes):
    """A layer of width 4 over 3 inputs."""
    shapes = [(gates * 4, 3), (gates * 4, 4), (gates * 8,)]
    weights = [floats(directions, *shape, low=-1, high=1) for shape in shapes]
    return Case(op, Given(floats(5, 2, 3)), *weights, *more, hidden_size=4, **attributes)


STATE = Given(floats(1, 2, 4))
RECURRENT = [
    recurrent("LSTM", 4, 1, None, STATE, floats(1, 2, 4, seed=1), outputs=2),
    recurrent("GRU", 3, 1, None, STATE, outputs=2),
    recurrent("GRU", 3, 1, linear_before_reset=1),
]

CASES = [
    *(ELEMENTWISE + SOURCES + SHAPES + INDEXING + REDUCTIONS),
    *(PRODUCTS + NORMALIZATIONS + WINDOWS + RESIZES + RECURRENT),
]


@pytest.mark.parametrize(
    ("case", "dynamic"),
    [
        pytest.param(case, dynamic, id=f"{case.op}-{'dynamic' if dynamic else 'static'}")
        for case in CASES
        for dynamic in ([False] if case.needs_static_shapes or not case.inputs else [False, True])
    ],
)
def test_op(case, dynamic, backend):
    model = case.build(dynamic)
    expected = case.expected or evaluate(model, *case.inputs)
    assert_same(compile_model(model, backend)(*case.inputs), expected)


@pytest.mark.parametrize("op", ["LSTM", "GRU"])
def test_second_direction_runs_backward(op, backend):
    # The reference has only the forward direction.
    case = recurrent(op, 4 if op == "LSTM" else 3, 2, direction="bidirectional", outputs=2)
    (x,) = case.inputs

    def run_forward(index, sequence):
        weights = [operand[index : index + 1] for operand in case.operands[1:]]
        layer = Case(op, Given(sequence), *weights, hidden_size=4, outputs=2)
        return evaluate(layer.build(dynamic=False), sequence)

    forward, backward = run_forward(0, x), run_forward(1, x[::-1])
    assert_same(
        compile_model(case.build(dynamic=True), backend)(x),
        [np.hstack([forward[0], backward[0][::-1]]), np.vstack([forward[1], backward[1]])],
    )


def test_batch_first_layout(backend):
    # The reference takes this layout only for a single step.
    case = recurrent("LSTM", 4, 1, None, STATE, outputs=2)
    sequence, hidden = evaluate(case.build(dynamic=False), *case.inputs)
    x, state = (value.swapaxes(0, 1) for value in case.inputs)
    swapped = Case("LSTM", Given(x), *case.operands[1:-1], Given(state), layout=1, outputs=2)
    assert_same(
        compile_model(swapped.build(dynamic=True), backend)(x, state),
        [sequence.transpose(2, 0, 1, 3), hidden.swapaxes(0, 1)],
    )


def test_lstm_continues_from_its_last_states(backend):
    case = recurrent("LSTM", 4, 1)
    graph = Graph()
    x, weights = graph.input(5, 2, 3), case.operands[1:]
    head, tail = graph.Split(x, [2, 3], outputs=2)
    first, hidden, cell = graph.LSTM(head, *weights, hidden_size=4, outputs=3)
    second = graph.LSTM(tail, *weights, np.int32([3, 3]), hidden, cell, hidden_size=4)
    model = graph.build(graph.Concat(first, second, axis=0))
    expected = evaluate(case.build(dynamic=False), *case.inputs)
    assert_same(compile_model(model, backend)(*case.inputs), expected)


TESTED_APART = {"Compress", "Loop", "NonMaxSuppression", "NonZero", "Scan", "Unique"}


def test_every_supported_op_is_tested_and_documented():
    graph = Graph()
    standard = {schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain}
    for op in standard:
        graph.add(op)
    with pytest.raises(ngdialect.Error, match="unsupported ONNX ops") as error:
        compile_model(graph.build())
    supported = standard - set(str(error.value).rpartition(": ")[2].split(", "))
    assert {case.op for case in CASES} | TESTED_APART == supported

    page = (Path(__file__).parents[2] / "docs" / "onnx.md").read_text()
    table = page.partition("## Ops")[2].partition("##")[0]
    assert set(re.findall(r"`(\w+)`", table)) == supported
