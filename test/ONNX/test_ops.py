"""Each op by itself, with static and with dynamic shapes."""

import numpy as np
import pytest
from onnx import TensorProto, numpy_helper
from support import (
    INT64_MAX,
    INT64_MIN,
    Case,
    Given,
    Graph,
    assert_same,
    booleans,
    compile_model,
    evaluate,
    f32,
    floats,
    integers,
    parametrize_cases,
)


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
    Case("Squeeze", Y),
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
    Case("ScatterND", X, [[1, 2], [0, -3]], Given(floats(2, 5))),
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
        expected=[f32([[[21, 43, 5]]])],
    ),
    Case(
        "Conv",
        ROW,
        f32([[[1, 10]]]),
        auto_pad="SAME_LOWER",
        strides=[2],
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

ROW_OF_NINE = floats(2, 9)
ACCUMULATIONS = [
    Case("CumProd", POSITIVE, -1, exclusive=1, opset=26),
    # Rounding each total would stop at 2048.
    Case("CumSum", Given(np.ones(3000, np.float16)), 0, expected=[np.float16(np.arange(1, 3001))]),
    Case("ScatterND", X, [[1, -1], [1, 2]], Given(floats(2, 5)), reduction="mul"),
    Case(
        "ScatterElements",
        X,
        Given(integers(2, 2, 4, low=-3, high=3)),
        floats(2, 2, 4),
        axis=1,
        reduction="add",
    ),
    Case(
        "ScatterElements",
        *(
            Given(f32([[1, 2], [3, 4]])),
            Given(np.array([[2, 1], [-3, INT64_MIN]])),
            f32([[5, 6], [7, 8]]),
        ),
        axis=1,
        expected=[f32([[1, 6], [3, 4]])],
    ),
    Case("TensorScatter", IMAGE, Given(floats(2, 4, 3, 6)), Given(np.array([1, 4])), opset=24),
    Case("Col2Im", Given(floats(2, 8, 9)), [4, 6], [2, 2], strides=[2, 2], pads=[1, 0, 1, 0]),
    Case("Det", Given(floats(2, 3, 5, 5))),
    Case("Det", Given(f32([[0, 0, 1], [0, 0, 2], [1, 2, 3]]))),
]

EINSUMS = [
    Case("Einsum", *(Given(floats(*shape, low=-1, high=1)) for shape in shapes), equation=equation)
    for equation, shapes in {
        "bqhd,bkhd->bhqk": [(2, 3, 4, 5), (2, 6, 4, 5)],
        "ab,bc,cd->da": [(2, 3), (3, 4), (4, 5)],
        "iji->j": [(3, 2, 3)],
        "ii": [(3, 3)],
        "ba,c": [(2, 3), (4,)],
        "...ij, ...j -> i...": [(2, 1, 3, 4), (5, 4)],
        "ij,ij->ij": [(1, 3), (1, 1)],
    }.items()
]


def dft(x, size=None, **attributes):
    transform = np.fft.ifft if attributes.get("inverse") else np.fft.fft
    bins = transform(np.float64(x) @ [1, 1j][: x.shape[-1]], size, axis=1)
    bins = bins[:, : bins.shape[1] // 2 + 1] if attributes.get("onesided") else bins
    return Case(
        "DFT", Given(x), size, expected=[f32(np.stack([bins.real, bins.imag], -1))], **attributes
    )


def signal(length, parts):
    """Two signals, with an energy that does not depend on their length."""
    return floats(2, length, parts) / np.float32(np.sqrt(length))


# One product, two and three stages, a prime that is a radix, and one that is too large for that.
SIGNALS = [
    *(dft(signal(length, 1), onesided=1) for length in [1, 15, 400]),
    *(dft(signal(length, 2)) for length in [8192, 134, 1031]),
    dft(signal(100, 2), 70, inverse=1),
    dft(signal(50, 1), 90),
]

GRID = Given(floats(2, 3, 5, 2, low=-1.6, high=1.6))
SAMPLINGS = [
    *(
        Case("GridSample", IMAGE, GRID, mode=mode, padding_mode=padding, align_corners=corners)
        for mode, padding, corners in [
            ("linear", "zeros", 0),
            ("linear", "border", 1),
            ("nearest", "reflection", 0),
            ("cubic", "reflection", 1),
        ]
    ),
    *(
        Case(
            "RoiAlign",
            *(
                IMAGE,
                Given(f32([[0, 0, 12, 13], [3, 1, 5, 9], [-5, 8, 4, 19]])),
                Given(np.array([1, 0, 1])),
            ),
            **{"output_height": 2, "output_width": 3, "spatial_scale": 0.5, **attributes},
        )
        for attributes in [{}, {"sampling_ratio": 2}, {"mode": "max"}]
    ),
    Case(
        "DeformConv",
        *(
            IMAGE,
            floats(6, 2, 2, 3),
            Given(floats(2, 24, 6, 4)),
            floats(6),
            Given(floats(2, 12, 6, 4)),
        ),
        **{"group": 2, "offset_group": 2},
    ),
    Case("AffineGrid", Given(floats(2, 2, 3)), [2, 1, 3, 4]),
]

TINY_AND_HUGE = Given(f32([1e-30, -1e-6, 0.5, 30, -1e30, np.inf]))
OTHERS = [
    *(Case(op, TINY_AND_HUGE) for op in ["Asinh", "Acosh", "Atanh"]),
    Case(
        "BitShift", Given(np.uint8([255, 255, 255])), Given(np.uint8([1, 8, 200])), direction="LEFT"
    ),
    Case("Celu", X, alpha=2.0),
    Case("Hardmax", X, opset=11, expected=[f32(X.value.max((1, 2), keepdims=True) == X.value)]),
    Case(
        "OneHot",
        Given(np.array([[0, -1], [9, 2]])),
        3,
        f32([2, 5]),
        axis=1,
        expected=[f32([[[5, 2], [2, 2], [2, 5]], [[2, 2], [2, 2], [2, 5]]])],
    ),
    Case("LpNormalization", Given(f32([[3, -4], [0, 0]])), expected=[f32([[0.6, -0.8], [0, 0]])]),
    Case(
        "GlobalLpPool",
        IMAGE,
        p=3,
        expected=[np.cbrt((abs(IMAGE.value) ** 3).sum((2, 3), keepdims=True))],
    ),
    Case("LayerNormalization", X, floats(2, 1, 5), outputs=3),
    Case(
        "MaxPool",
        Given(f32([[[-3, -1, -1, -2]], [[5, 4, 6, 6]]])),
        **{"kernel_shape": [2], "strides": [2], "pads": [1, 1], "outputs": 2},
        expected=[f32([[[-3, -1, -2]], [[5, 6, 6]]]), np.array([[[0, 1, 3]], [[4, 6, 7]]])],
    ),
    Case(
        "MaxPool",
        Given(-ROW.value),
        kernel_shape=[2],
        strides=[2],
        auto_pad="SAME_LOWER",
        expected=[f32([[[-1, -2, -4]]])],
    ),
    *(
        Case("Pad", X, Given(np.array([0, 1, 7, 0, 2, 3])), mode=mode, static=True)
        for mode in ["constant", "edge", "reflect", "wrap"]
    ),
    Case(
        "Pad",
        Given(ROW_OF_NINE),
        Given(np.array([0, -11, 0, 4])),
        f32(7),
        static=True,
        expected=[np.full((2, 2), 7, np.float32)],
    ),
    Case(
        "Resize", IMAGE, None, f32([1, 1, 0.3, 0.5]), mode="cubic", antialias=1, exclude_outside=1
    ),
    Case("Resize", IMAGE, None, None, [3, 2], axes=[2, 3], mode="linear", antialias=1),
    Case("Resize", IMAGE, None, None, [9, 9], axes=[2, 3], keep_aspect_ratio_policy="not_larger"),
    Case(
        "Resize",
        Given(np.uint8([[0, 255]])),
        None,
        None,
        [1, 4],
        mode="linear",
        expected=[np.uint8([[0, 64, 191, 255]])],
    ),
    # The sums are too large for f32.
    Case(
        "MatMulInteger",
        *(
            Given(integers(3, 700, low=250, high=256, dtype=np.uint8)),
            integers(700, 5, low=120, high=128, dtype=np.int8),
        ),
        *(np.uint8(0), np.int8(-128)),
    ),
    Case("LRN", Given(floats(2, 0, 3)), size=3, static=True, expected=[floats(2, 0, 3)]),
    Case(
        "ConvTranspose", ROW, floats(1, 1, 2), pads=[3, 3], static=True, expected=[floats(1, 1, 0)]
    ),
    # Ties round to even, and the ends saturate.
    Case("QuantizeLinear", Given(f32([-300, -1, 1, 3, 5, 300])), f32(2), np.int8(0)),
    Case("DequantizeLinear", Given(integers(2, 5, dtype=np.int8)), floats(2, 3), block_size=2),
    Case(
        "Attention",
        *(Given(floats(2, heads, 5, 8, seed=n)) for n, heads in enumerate([4, 2, 2])),
        is_causal=1,
    ),
    Case(
        "RotaryEmbedding",
        Given(floats(2, 3, 5, 8)),
        floats(9, 4),
        floats(9, 4, seed=1),
        Given(integers(2, 5, low=0)),
    ),
    Case(
        "SoftmaxCrossEntropyLoss",
        MATRIX,
        Given(np.array([0, 4, -1, 2])),
        floats(5, low=1),
        ignore_index=-1,
    ),
    recurrent("RNN", 1, 1, None, STATE, outputs=2),
    recurrent("LSTM", 4, 1, None, STATE, STATE, floats(1, 12), outputs=2),
]

CASES = [
    *(ACCUMULATIONS + EINSUMS + SIGNALS + SAMPLINGS + OTHERS),
    *(ELEMENTWISE + SOURCES + SHAPES + INDEXING + REDUCTIONS),
    *(PRODUCTS + NORMALIZATIONS + WINDOWS + RESIZES + RECURRENT),
]


@parametrize_cases(CASES)
def test_op(case, dynamic, backend):
    case.check(backend, dynamic)


GATE_COUNTS = {"LSTM": 4, "GRU": 3, "RNN": 1}


@pytest.mark.parametrize("op", GATE_COUNTS)
def test_second_direction_runs_backward(op, backend):
    # The reference has only the forward direction.
    case = recurrent(op, GATE_COUNTS[op], 2, direction="bidirectional", outputs=2)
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


@pytest.mark.parametrize("op", GATE_COUNTS)
def test_each_sequence_has_its_own_length(op, backend):
    def build(*lengths):
        case = recurrent(op, GATE_COUNTS[op], 2, *lengths, direction="bidirectional", outputs=2)
        return compile_model(case.build(dynamic=True), backend)

    x, lengths = floats(5, 2, 3), np.int32([3, 5])
    sequence, hidden = build(Given(lengths))(x, lengths)
    alone = build()
    for entry, length in enumerate(lengths):
        parts = [sequence[:length, :, entry : entry + 1], hidden[:, entry : entry + 1]]
        assert_same(parts, alone(x[:length, entry : entry + 1]))
        assert not sequence[length:, :, entry].any()


def test_lstm_with_other_activations(backend):
    case = recurrent(
        *("LSTM", 4, 1),
        **{"activations": ["HardSigmoid", "LeakyRelu", "Softsign"], "activation_alpha": [0.3, 0.1]},
        **{"clip": 1.5, "input_forget": 1},
    )
    (x,), (weights, hidden_weights, biases) = case.inputs, (o[0] for o in case.operands[1:])
    hidden, cell, expected = np.zeros((2, 4)), 0, []
    for step in x:
        gates = step @ weights.T + hidden @ hidden_weights.T + biases[:16] + biases[16:]
        i, o, _, c = np.split(np.clip(gates, -1.5, 1.5), 4, 1)
        i, o = np.clip([0.3 * i + 0.5, 0.3 * o + 0.5], 0, 1)
        cell = (1 - i) * cell + i * np.maximum(c, 0.1 * c)
        hidden = o * cell / (1 + abs(cell))
        expected.append([hidden])
    assert_same(compile_model(case.build(dynamic=True), backend)(x), [f32(expected)])


@pytest.mark.parametrize(("producer", "last"), [("", 1 + 4 / 1.5), ("pytorch", 5)])
def test_align_corners_with_a_scale_that_leaves_a_fraction(producer, last, backend):
    attributes = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    model = Case("Resize", ROW, None, f32([1, 1, 0.5]), **attributes).build(dynamic=False)
    model.producer_name = producer
    assert_same(compile_model(model, backend)(ROW.value), [f32([[[1, last]]])])
