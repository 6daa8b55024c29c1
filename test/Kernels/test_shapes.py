"""The generated kernels at seeded odd shapes, which reach their edges, blocks and dynamic paths."""

import numpy as np
import pytest
from graph import compile_text
from layers import Layers, assert_lines_close, normal
from test_layers import softmax
from test_windows import Window


def relu(x):
    return np.maximum(x, 0)


def add_epilogue(layers, value, random):
    """Adds a residual, and something that reads the sum twice."""
    residual = normal(random, *value.array.shape)
    total = layers.elementwise("add", [value, residual], np.add)
    return layers.elementwise("add", [layers.elementwise("relu", [total], relu), total], np.add)


@pytest.mark.parametrize("seed", range(12))
def test_products(cpu, seed):
    random = np.random.default_rng(seed)
    rows = random.choice([1, 2, 7, 16, 33, 130, 257])
    depth, columns = random.choice([5, 64, 97, 385, 1100]), random.choice([8, 23, 65, 130, 200])
    layers = Layers(dynamic_axes=[0] if seed % 3 == 0 else [])
    x = normal(random, rows, depth)
    if seed % 2:
        x = layers.elementwise("multiply", [x, normal(random, rows, depth)], np.multiply)
    add_epilogue(layers, layers.dot(x, normal(random, depth, columns)), random)
    layers.check(axis=1, cpu=cpu)


@pytest.mark.parametrize("depth", [40, 900])
def test_one_product_serves_any_number_of_rows(cpu, depth):
    random = np.random.default_rng(0)
    x, weights = normal(random, 240, depth), normal(random, depth, 150)
    layers = Layers(dynamic_axes=[0])
    layers.dot(x, weights)
    model = compile_text(layers.get_text(), layers.backend, cpu=cpu, poison=True)
    for count in [*range(36), 105, 113, 130, 240]:
        assert_lines_close(model(x[:count])[0], np.float64(x[:count]) @ weights, axis=1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("dynamic_axes", [[], [0]])
def test_batches_of_changing_weights(cpu, dtype, dynamic_axes):
    random = np.random.default_rng(0)
    x, weights = normal(random, 3, 29, 70, dtype=dtype), normal(random, 3, 70, 37, dtype=dtype)
    layers = Layers(dynamic_axes)
    layers.exact("dot {}, {} batch 1", [x, weights], np.float64(x) @ weights)
    layers.check(axis=2, cpu=cpu, cpu_kernels="generated")


def draw_window(random, sizes):
    def draw(*choices):
        return [int(random.choice(choices)) for _ in sizes]

    return Window(draw(1, 1, 2), draw(1, 1, 2), None, draw(0, 1, 2), draw(0, 1, 3))


def draw_dynamic_axes(seed, rank):
    return [[], [0], [], [0, *range(2, rank)]][seed % 4]


@pytest.mark.parametrize("seed", range(12))
def test_convolutions(cpu, seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 2, 3, 5], 1 + seed % 3)
    groups, channels = random.choice([1, 1, 3]), random.choice([1, 3, 20, 40])
    x = normal(random, 2, groups * channels, *random.integers(9, 14, len(sizes)))
    filters = normal(random, groups * random.choice([9, 16, 70]), channels, *sizes)
    layers = Layers(draw_dynamic_axes(seed, x.ndim))
    add_epilogue(layers, layers.convolve(x, filters, draw_window(random, sizes), groups), random)
    layers.check(axis=1, cpu=cpu)


@pytest.mark.parametrize("dynamic_axes", [[], [0], [2]])
@pytest.mark.parametrize(
    ("shape", "filters", "window"),
    [
        ((130, 9, 7), (20, 3, 3), Window([1, 2], [6, 8], None, [6, 8], [6, 8])),
        ((20, 9, 21), (3, 5, 7), Window([2, 1], [1, 2], None, [1, 6], [2, 3])),
        ((20, 40), (1, 7), Window(pad_below=[3], pad_above=[3])),
        ((20, 5, 9, 12), (24, 3, 3, 3), Window([2, 1, 1], None, None, [1, 1, 0], [1, 1, 2])),
        ((20, 12, 15), (5, 4, 6), Window(None, None, [2, 3], [2, 5], [3, 6])),
    ],
    ids=["mostly-padding", "three-channels", "one-channel", "volume", "transposed"],
)
def test_convolutions_that_are_taken_apart(cpu, dynamic_axes, shape, filters, window):
    random = np.random.default_rng(0)
    x, weights = normal(random, 2, *shape), normal(random, filters[0], shape[0], *filters[1:])
    layers = Layers(dynamic_axes)
    layers.convolve(x, weights, window)
    # One channel has no norm but itself, which may cancel.
    layers.check(axis=-1, cpu=cpu)


@pytest.mark.parametrize("seed", range(8))
def test_winograd(cpu, seed):
    random = np.random.default_rng(seed)
    channels, below, above = random.choice([16, 35, 80]), *random.integers(0, 3, (2, 2)).tolist()
    x = normal(random, random.choice([1, 3]), channels, *random.choice([7, 8, 18, 29], 2))
    filters = normal(random, random.choice([16, 50, 100]), channels, 3, 3)
    layers = Layers(draw_dynamic_axes(seed, x.ndim))
    value = layers.convolve(x, filters, Window(pad_below=below, pad_above=above))
    add_epilogue(layers, value, random)
    layers.check(axis=1, cpu=cpu)


@pytest.mark.parametrize("seed", range(12))
def test_depthwise_convolutions(cpu, seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 3, 5], 1 if seed % 6 == 5 else 2)
    channels, group_size = random.choice([24, 32, 104]), [1, 1, 2, 8, 4][seed % 5]
    x = normal(random, 2, [channels, 20, 3][seed % 3], *random.choice([9, 31, 140], len(sizes)))
    layers = Layers(draw_dynamic_axes(seed, x.ndim))
    if x.shape[1] != channels:
        taps = [1 if x.shape[1] == 20 else 3] * len(sizes)
        x = layers.convolve(x, normal(random, channels, x.shape[1], *taps), Window())
        x = layers.elementwise("relu", [x], relu)
    filters, window = normal(random, channels, group_size, *sizes), draw_window(random, sizes)
    add_epilogue(layers, layers.convolve(x, filters, window, channels // group_size), random)
    layers.check(axis=1, cpu=cpu)


@pytest.mark.parametrize("seed", range(8))
def test_attention(cpu, seed):
    random = np.random.default_rng(seed)
    queries, keys = random.choice([1, 13, 140]), [9, 33, 600, 1100][seed % 4]
    depth, width = random.choice([8, 40, 64], 2)
    shapes = [(queries, depth), (keys, depth), (keys, width)]
    query, key, value = (normal(random, 2, 3, *shape) for shape in shapes)
    # Whole blocks of keys are hidden from some queries, the first among them.
    mask = random.random((2, 3, queries, keys)) < 0.7
    mask[:, 0, :, : keys - 2], mask[..., -1] = False, True
    scores = np.where(mask, np.float64(query) @ key.swapaxes(2, 3) / 4, -np.inf)
    if seed % 3:
        mask = np.float32(np.where(mask, 0, -np.inf))
    layers = Layers([0, 2] if seed >= 4 else [])
    syntax = "attention {}, {}, {} mask {} scale 0.25"
    layers.exact(syntax, [query, key, value, mask], softmax(scores, 3) @ value)
    layers.check(axis=3, cpu=cpu)


@pytest.mark.parametrize("dynamic_axes", [[], [0, 2]])
@pytest.mark.parametrize("is_nested", [False, True])
def test_densely_connected_layers(cpu, dynamic_axes, is_nested):
    random = np.random.default_rng(0)
    layers = Layers(dynamic_axes)
    parts = [whole := layers.get_value(normal(random, 2, 20, 5, 6))]
    for size in [1, 1, 3, 1]:
        filters = normal(random, 9, whole.array.shape[1], size, size)
        window = Window(pad_below=[size // 2] * 2, pad_above=[size // 2] * 2)
        part = layers.convolve(layers.elementwise("relu", [whole], relu), filters, window)
        parts = [whole, part] if is_nested else [*parts, part]
        syntax = "concat " + ", ".join(["{}"] * len(parts)) + " axis 1"
        whole = layers.exact(syntax, parts, np.concatenate([part.array for part in parts], 1))
    layers.check(axis=1, cpu=cpu)


def test_results_do_not_depend_on_threads(cpu):
    random = np.random.default_rng(0)
    layers = Layers()
    window = Window(pad_below=[1, 1], pad_above=[1, 1])
    x = layers.convolve(normal(random, 1, 32, 30, 30), normal(random, 128, 32, 3, 3), window)
    layers.convolve(x, normal(random, 160, 128, 1, 1), Window())
    np.testing.assert_array_equal(layers.run(1, cpu=cpu), layers.run(7, cpu=cpu))
