"""ONNX Runtime's own ops, against their formulas in NumPy."""

import math

import ngdialect
import numpy as np
import pytest
from support import Case, Given, compile_model, f32, floats, integers, parametrize_cases


def fused(op, *operands, expected, **attributes):
    expected = [None if value is None else np.asarray(value) for value in expected]
    expected = [f32(v) if v is not None and v.dtype.kind == "f" else v for v in expected]
    attributes = {"domain": "com.microsoft", "outputs": len(expected), **attributes}
    return Case(op, *operands, expected=expected, opset=14, **attributes)


def gelu(x):
    return x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))


def rms_norm(x, epsilon=1e-12):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * GAMMA


def layer_norm(x):
    return rms_norm(x - x.mean(-1, keepdims=True)) + BETA


# A batch of 2 with 3 steps. The width of 8 is 2 heads of 4.
X, SKIP, OTHER = (floats(2, 3, 8, low=-1, high=1, seed=seed) for seed in range(3))
GAMMA, BETA, BIAS = (floats(8, seed=seed) for seed in range(3))
SUM = X + SKIP + BIAS
WORDS, SEGMENTS = integers(2, 3, low=0, dtype=np.int32), np.int32([[0, 0, 1], [0, 1, 1]])
TABLES = [floats(count, 8) for count in (9, 5, 2)]
EMBEDDED = TABLES[0][WORDS] + TABLES[1][:3] + TABLES[2][SEGMENTS]
FLAGS = np.int32([[1, 1, 1], [1, 1, 0]])

LAYERS = [
    fused("Gelu", Given(X), expected=[gelu(X)]),
    fused("BiasGelu", Given(X), BIAS, expected=[gelu(X + BIAS)]),
    fused(
        "FastGelu",
        Given(X),
        expected=[X / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (X + 0.044715 * X**3)))],
    ),
    fused("QuickGelu", Given(X), expected=[X / (1 + np.exp(-1.702 * X))]),
    fused("FusedMatMul", Given(X), SKIP, transB=1, alpha=0.5, expected=[X @ SKIP.mT / 2]),
    fused(
        "FusedMatMul",
        *(Given(X), SKIP),
        **{"transA": 1, "transBatchA": 1, "transBatchB": 1},
        expected=[X.transpose(1, 2, 0) @ SKIP.swapaxes(0, 1)],
    ),
    fused("SimplifiedLayerNormalization", Given(X), GAMMA, domain="", expected=[rms_norm(X, 1e-5)]),
    fused(
        "LayerNormalization",
        Given(X),
        GAMMA,
        BETA,
        epsilon=0.0,
        domain="",
        expected=[layer_norm(X)],
    ),
    fused(
        "SkipLayerNormalization",
        *(Given(X), Given(SKIP), GAMMA, BETA, BIAS),
        expected=[layer_norm(SUM), None, None, SUM],
    ),
    fused(
        "SkipSimplifiedLayerNormalization",
        *(Given(X), Given(SKIP), GAMMA, BIAS),
        expected=[rms_norm(SUM), None, None, SUM],
    ),
    fused(
        "EmbedLayerNormalization",
        *(Given(WORDS), Given(SEGMENTS), *TABLES, GAMMA, BETA, Given(FLAGS)),
        expected=[layer_norm(EMBEDDED), np.int32([3, 2]), EMBEDDED],
    ),
]


def split_heads(x):
    return x.reshape(*x.shape[:2], -1, 4).swapaxes(1, 2)


def merge_heads(x):
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


def attend(query, key, value, visible=True, bias=0, scale=0.5):
    weights = np.exp(query @ key.mT * scale + bias) * visible
    return merge_heads(weights / weights.sum(-1, keepdims=True) @ value)


def rotate(x, positions, pairs=2, interleaved=False):
    """Turns `[B, H, S, D]` as complex numbers."""
    first = np.arange(pairs) * (2 if interleaved else 1)
    second = first + (1 if interleaved else pairs)
    turned = (x[..., first] + 1j * x[..., second]) * np.exp(1j * ANGLES[positions, :pairs])[:, None]
    result = x.copy()
    result[..., first], result[..., second] = turned.real, turned.imag
    return result


WEIGHTS, BIASES = floats(8, 24, low=-0.5, high=0.5), floats(24, low=-0.5, high=0.5)
Q, K, V = map(split_heads, np.split(X @ WEIGHTS + BIASES, 3, -1))
PAST = floats(2, 2, 2, 2, 4, low=-1, high=1)
PRESENT = np.concatenate([PAST, np.stack([K, V])], 3)
SCORE_BIAS = floats(1, 2, 3, 3)
PLAIN = [split_heads(x) for x in (X, SKIP, OTHER)]
BIASED = [split_heads(x + b) for x, b in zip((X, SKIP, OTHER), np.split(BIASES, 3), strict=True)]
JOINED = [np.concatenate([past, new], 2) for past, new in zip(PAST, PLAIN[1:], strict=True)]
ANGLES = floats(9, 2)
POSITIONS = np.array([[0, 1, 2], [5, 4, 8]])


def attention(*operands, **options):
    return fused("Attention", Given(X), WEIGHTS, BIASES, *operands, num_heads=2, **options)


ATTENTION = [
    attention(scale=0.25, expected=[attend(Q, K, V, scale=0.25)]),
    *(
        attention(Given(mask), expected=[attend(Q, K, V, FLAGS[:, None, None])])
        for mask in [FLAGS, np.int32([3, 2]), np.repeat(FLAGS[:, None], 3, 1)]
    ),
    attention(
        Given(np.int32([3, 2, 1, 0])),
        static=True,
        expected=[attend(Q, K, V, np.array([[0, 1, 1], [1, 1, 0]])[:, None, None])],
    ),
    attention(None, None, Given(SCORE_BIAS), expected=[attend(Q, K, V, bias=SCORE_BIAS)]),
    attention(
        None, PAST, unidirectional=1, expected=[attend(Q, *PRESENT, np.tri(3, 5, 2)), PRESENT]
    ),
    fused(
        "MultiHeadAttention",
        *(Given(X), Given(SKIP), Given(OTHER), BIASES, Given(FLAGS)),
        num_heads=2,
        expected=[attend(*BIASED, FLAGS[:, None, None])],
    ),
    fused(
        "MultiHeadAttention",
        *(Given(X), Given(SKIP), Given(OTHER), None, None, None, *PAST),
        num_heads=2,
        unidirectional=1,
        expected=[attend(PLAIN[0], *JOINED, np.tri(3, 5, 2)), *JOINED],
    ),
    fused("MultiHeadAttention", Given(X), *PAST, num_heads=2, expected=[attend(PLAIN[0], *PAST)]),
    fused(
        "MultiHeadAttention",
        np.stack(PLAIN, 3).swapaxes(1, 2),
        num_heads=2,
        expected=[attend(*PLAIN)],
    ),
    fused(
        "RotaryEmbedding",
        *(Given(X), Given(POSITIONS), np.cos(ANGLES), np.sin(ANGLES)),
        interleaved=1,
        expected=[merge_heads(rotate(PLAIN[0], POSITIONS, interleaved=True))],
    ),
    fused(
        "RotaryEmbedding",
        *(Given(PLAIN[0]), Given(np.array([4])), np.cos(ANGLES[:, :1]), np.sin(ANGLES[:, :1])),
        rotary_embedding_dim=2,
        num_heads=2,
        expected=[rotate(PLAIN[0], np.array([[4, 5, 6]]), pairs=1)],
    ),
]


def group_query_attention(steps, cached, capacity, window=-1):
    """Four heads of 16 share two of keys and values. Sequence b has `cached[b]` steps behind it."""
    query, key, value = (
        floats(2, steps, width, low=-1, high=1, seed=n) for n, width in enumerate([64, 32, 32])
    )
    angles, past = floats(9, 8), floats(2, 2, 2, capacity, 16, low=-1, high=1)
    positions, total = np.add.outer(cached, np.arange(steps)), max(cached) + steps
    for batch, length in enumerate(cached):
        past[:, batch, :, length:] = 0

    def to_heads(x, turns):
        x = x.reshape(2, steps, -1, 16).swapaxes(1, 2)
        turned = (x[..., :8] + 1j * x[..., 8:]) * np.exp(1j * angles[positions])[:, None]
        return np.concatenate([turned.real, turned.imag], -1) if turns else x

    present = np.pad(past, [(0, 0)] * 3 + [(0, max(total - capacity, 0)), (0, 0)])
    for batch, length in enumerate(cached):
        news = [to_heads(key, True)[batch], to_heads(value, False)[batch]]
        present[:, batch, :, length : length + steps] = news
    age = positions[:, None, :, None] - np.arange(present.shape[3])
    visible = (age >= 0) & ((age < window) | (window < 0))
    output = attend(to_heads(query, True), *np.repeat(present, 2, 2), visible, scale=0.25)
    return fused(
        "GroupQueryAttention",
        *map(
            Given, [query, key, value, *past, np.int32(positions[:, -1]), np.array(total, np.int32)]
        ),
        *(np.cos(angles), np.sin(angles)),
        **{"num_heads": 4, "kv_num_heads": 2, "do_rotary": 1, "local_window_size": window},
        expected=[output, *present],
    )


GROUPED = [
    group_query_attention(3, [0, 0], 0),
    group_query_attention(1, [5, 3], 5),
    group_query_attention(1, [5, 3], 7, window=3),
]

BYTES, SIGNED = integers(3, 8, low=0, high=255, dtype=np.uint8), integers(8, 5, dtype=np.int8)
SCALES, ROW = floats(5, low=0.01, high=0.02), floats(5)
STEP = (X.max() - X.min()) / 255


def matmul_n_bits(bits, has_zero_points):
    """Five columns, each in three blocks of 16."""
    x, scales = floats(3, 48, low=-1, high=1), floats(5, 3, low=0.001, high=0.002)
    fields = integers(5, 48, low=0, high=2**bits)
    zeros = (
        integers(5, 4, low=0, high=2**bits) if has_zero_points else np.full((5, 4), 2**bits // 2)
    )

    def pack(values):
        return np.uint8(values if bits == 8 else values[:, ::2] + values[:, 1::2] * 16)

    weights = (fields.reshape(5, 3, 16) - zeros[:, :3, None]) * scales[..., None]
    return fused(
        "MatMulNBits",
        *(
            Given(x),
            pack(fields).reshape(5, 3, -1),
            scales,
            pack(zeros) if has_zero_points else None,
        ),
        *(None, ROW),
        **{"K": 48, "N": 5, "bits": bits, "block_size": 16},
        expected=[x @ weights.reshape(5, 48).T + ROW],
    )


QUANTIZED = [
    fused(
        "QuantizeLinear",
        Given(X),
        f32(0.01),
        np.int8(3),
        expected=[np.int8(np.rint(X / f32(0.01)) + 3)],
    ),
    fused("DequantizeLinear", Given(BYTES), f32(0.5), np.uint8(3), expected=[BYTES * 0.5 - 1.5]),
    fused(
        "MatMulIntegerToFloat",
        *(Given(BYTES), SIGNED, Given(f32([0.5])), SCALES, Given(np.uint8([9])), None, ROW),
        expected=[(BYTES - 9.0) @ SIGNED * 0.5 * SCALES + ROW],
    ),
    fused(
        "DynamicQuantizeMatMul",
        *(Given(X), SIGNED, SCALES, None, ROW),
        expected=[np.rint(X / STEP) @ SIGNED * STEP * SCALES + ROW],
    ),
    *(matmul_n_bits(*form) for form in [(4, False), (4, True), (8, False)]),
]

CASES = LAYERS + ATTENTION + GROUPED + QUANTIZED


@parametrize_cases(CASES)
def test_op(case, dynamic, backend):
    # Such layers are written for one width, which is static.
    case.check(backend, dynamic, largest_dynamic_size=3)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (attention(do_rotary=1, expected=[X]), "Attention: do_rotary is not supported"),
        (attention(None, None, None, np.int32(1), expected=[X]), "input 6 is not supported"),
        (fused("Attention", Given(X), WEIGHTS, expected=[X]), "num_heads cannot be 0"),
    ],
)
def test_what_is_not_understood_is_refused(case, message):
    with pytest.raises(ngdialect.Error, match=message):
        compile_model(case.build(dynamic=False))
