"""Normalizations and recurrent layers."""

import numpy as np
import pytest
from graph import FLOATS, convert, sample

EPSILON = 1e-3


def softmax(x, axes):
    powers = np.exp(np.float64(x) - x.max(axes, keepdims=True))
    return powers / powers.sum(axes, keepdims=True)


def normalize(x, axes):
    x = np.float64(x)
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + EPSILON)


def run_lstm(xs, hidden, cell, input_weights, hidden_weights, bias):
    sequence = []
    for x in np.float64(xs):
        gates = x @ input_weights + np.float64(hidden) @ hidden_weights + bias
        i, f, _, o = np.split(1 / (1 + np.exp(-gates)), 4, 1)
        cell = f * cell + i * np.tanh(np.split(gates, 4, 1)[2])
        hidden = o * np.tanh(cell)
        sequence.append(hidden)
    return np.reshape(sequence, (len(xs), *hidden.shape)), hidden, cell


@pytest.mark.parametrize("element", FLOATS)
def test_softmax(any_graph, element):
    x = sample(element, (5, 3, 67))
    for axes in [[2], [1], [0, 2], []]:
        expected = convert(softmax(x, tuple(axes) or None), element)
        any_graph.op(f"softmax {{}} axes {axes}", [x], expected, scale=0)
    # Large logits, a partly masked row and a fully masked one.
    logits = sample(element, (3, 19)) + convert([[1000], [0], [-np.inf]], element)
    logits[1, ::2] = -np.inf
    any_graph.op("softmax {} axes [1]", [logits], convert(softmax(logits, 1), element), scale=0)
    any_graph.check()


@pytest.mark.parametrize("element", FLOATS)
def test_softmax_cross_entropy(any_graph, element):
    # Most of these probabilities are too small for an f32.
    logits, labels = sample(element, (5, 3, 19), -100, 100), sample(element, (5, 3, 19), 0, 1)
    for axes in [(2,), (0, 2)]:
        expected = convert(-(labels * np.log(softmax(logits, axes))).sum(axes), element)
        syntax = f"softmax_cross_entropy {{}}, {{}} axes {list(axes)}"
        any_graph.op(syntax, [logits, labels], expected, scale=1)
    any_graph.check()


@pytest.mark.parametrize("element", FLOATS)
def test_attention(any_graph, element):
    def swap_heads(x):
        return np.ascontiguousarray(x.swapaxes(1, 2))

    shapes = [(2, 3, 5, 7), (2, 3, 19, 7), (2, 3, 19, 4), (2, 3, 5, 19)]
    query, key, value, mask = (sample(element, shape, -1, 1) for shape in shapes)
    mask[:, :, 1] = mask[..., ::3] = -np.inf
    scores = np.float64(query) @ key.swapaxes(2, 3) / 2

    expected = convert(softmax(scores, 3) @ value, element)
    any_graph.op("attention {}, {}, {} scale 0.5", [query, key, value], expected, scale=1)
    syntax = "attention {}, {}, {} mask {} scale 0.5"
    expected = convert(softmax(scores + mask, 3) @ value, element)
    any_graph.op(syntax, [query, key, value, mask], expected, scale=1)
    operands = [*map(swap_heads, [query, key, value]), mask]
    expected = swap_heads(np.nan_to_num(expected))
    any_graph.op(syntax + " heads_inner zero_nan", operands, expected, scale=1)
    any_graph.check()


@pytest.mark.parametrize("element", FLOATS)
def test_rms_norm(any_graph, element):
    x = sample(element, (7, 3, 67))
    for axis in [1, 2]:
        scale = sample(element, x.shape[axis:], -1, 1)
        energy = (np.float64(x) ** 2).mean(tuple(range(axis, 3)), keepdims=True)
        expected = convert(x / np.sqrt(energy + EPSILON) * scale, element)
        syntax = f"rms_norm {{}}, {{}} axis {axis} epsilon {EPSILON}"
        any_graph.op(syntax, [x, scale], expected, scale=1)
    any_graph.check()


@pytest.mark.parametrize("element", FLOATS)
def test_layer_norm(any_graph, element):
    x = sample(element, (7, 3, 67))
    for axis in [1, 2]:
        scale, bias = (sample(element, x.shape[axis:], -1, 1, seed) for seed in range(2))
        expected = convert(normalize(x, tuple(range(axis, 3))) * scale + bias, element)
        syntax = f"layer_norm {{}}, {{}}, {{}} axis {axis} epsilon {EPSILON}"
        any_graph.op(syntax, [x, scale, bias], expected, scale=1)
    any_graph.check()


def test_variance_survives_a_large_mean(graph):
    # Whole numbers and a length that is a power of two make the mean exact.
    x, ones = np.float32(sample("i32", (3, 64), 10000, 10008)), np.ones(64, np.float32)
    syntax = f"layer_norm {{}}, {{}}, {{}} axis 1 epsilon {EPSILON}"
    graph.op(syntax, [x, ones, ones], np.float32(normalize(x, 1) + 1), scale=1)
    graph.check()


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_batch_norm(any_graph, element):
    def add(name, operands, results, scale):
        syntax = f"{name} {', '.join(['{}'] * len(operands))} epsilon {EPSILON}"
        any_graph.op(syntax, operands, [convert(y, element) for y in results], scale=scale)

    x, delta = (sample(element, (3, 5, 19), seed=seed) for seed in range(2))
    gamma, beta = (sample(element, (5,), 0.5, 2, seed) for seed in range(2))
    axes, count = (0, 2), 3 * 19
    mean, variance = (convert(f(np.float64(x), axes), element) for f in [np.mean, np.var])
    unit = normalize(x, axes)
    y = unit * gamma[:, None] + beta[:, None]
    add("batch_norm_training", [x, gamma, beta], [y, mean, variance], 1)
    add("batch_norm_inference", [x, gamma, beta, mean, variance], [y], 1)

    d_beta, d_gamma = np.float64(delta).sum(axes), (delta * unit).sum(axes)
    factor = gamma / np.sqrt(np.float64(variance) + EPSILON)
    d_x = factor[:, None] * (delta - (d_beta[:, None] + unit * d_gamma[:, None]) / count)
    operands = [x, gamma, beta, mean, variance, delta]
    add("batch_norm_training_backprop", operands, [d_x, d_gamma, d_beta], np.abs(d_gamma).max())
    any_graph.check()


@pytest.mark.parametrize("size", [3, 4])
def test_lrn(any_graph, size):
    x = sample("f32", (2, 7, 3, 5))
    squares = np.pad(np.float64(x) ** 2, [(0, 0), ((size - 1) // 2, size // 2), (0, 0), (0, 0)])
    energy = sum(squares[:, start : start + 7] for start in range(size))
    expected = np.float32(x / (2 + 0.5 / size * energy) ** 0.75)
    any_graph.op(f"lrn {{}} size {size} alpha 0.5 beta 0.75 bias 2.0", [x], expected, scale=0)
    any_graph.check()


@pytest.mark.parametrize("steps", [0, 1, 6])
def test_lstm(any_graph, steps):
    shapes = [(steps, 3, 7), (3, 5), (3, 5), (7, 20), (5, 20), (20,)]
    operands = [sample("f32", shape, -1, 1, seed) for seed, shape in enumerate(shapes)]
    syntax = "lstm {}, {}, {}, {}, {}, {}"
    any_graph.op(syntax, operands, [np.float32(y) for y in run_lstm(*operands)], scale=1)
    sequence, *state = (np.float32(y) for y in run_lstm(operands[0][::-1], *operands[1:]))
    any_graph.op(syntax + " reverse", operands, [sequence[::-1], *state], scale=1)
    any_graph.check()


def test_lstm_of_two_layers(any_graph):
    def sample_layer(inputs, width):
        shapes = [(3, width), (3, width), (inputs, 4 * width), (width, 4 * width), (4 * width,)]
        return [sample("f32", shape, -1, 1, seed) for seed, shape in enumerate(shapes)]

    xs, lower, upper = sample("f32", (6, 3, 7), -1, 1), sample_layer(7, 5), sample_layer(5, 4)
    between, *lower_state = run_lstm(xs, *lower)
    sequence, *upper_state = run_lstm(between, *upper)
    expected = [np.float32(y) for y in [sequence, *lower_state, *upper_state]]
    any_graph.op("lstm " + ", ".join(["{}"] * 11), [xs, *lower, *upper], expected, scale=1)
    any_graph.check()
