"""Kernels whose neighbours read and write the same tensors, through views or in other types."""

import os

import numpy as np
import pytest
from graph import compile_text
from layers import Layers, assert_lines_close, normal
from test_windows import Window

PADDED = Window(pad_below=[1, 1], pad_above=[1, 1])


def take_channels(layers, x, first, count):
    x = layers.get_value(x)
    offsets, sizes = [0] * x.array.ndim, list(x.array.shape)
    offsets[1], sizes[1] = first, count
    syntax = f"slice {{}} offsets {offsets} sizes {sizes} strides {[1] * len(sizes)}"
    return layers.unary(syntax, x, x.array[:, first : first + count], element="f32")


@pytest.mark.parametrize("size", [5, 16])
def test_a_slice_is_both_a_window_s_input_and_its_residual(cpu, size):
    random = np.random.default_rng(0)
    layers = Layers()
    both = layers.convolve(normal(random, 1, 8, size, size), normal(random, 48, 8, 3, 3), PADDED)
    half = take_channels(layers, both, 24, 24)
    change = layers.convolve(half, normal(random, 24, 24, 3, 3), PADDED)
    layers.elementwise("add", [change, half], np.add)
    layers.check(axis=1, cpu=cpu)


def test_a_product_of_a_slice_updates_the_view_that_it_reads(cpu):
    random = np.random.default_rng(0)
    layers, flat = Layers(), normal(random, 6 * 40)
    table = layers.unary("reshape {} [6, 40]", flat, flat.reshape(6, 40))
    update = layers.dot(take_channels(layers, table, 0, 16), normal(random, 16, 24))
    expected = np.concatenate([table.array[:, :16], update.array], 1)
    layers.exact("replace_slice {}, {} offsets [0, 16] strides [1, 1]", [table, update], expected)
    layers.check(axis=1, cpu=cpu)


def test_a_depthwise_convolution_of_another_type(cpu):
    random = np.random.default_rng(0)
    layers = Layers()
    narrow = layers.convolve(normal(random, 1, 8, 9, 9), normal(random, 32, 8, 1, 1), Window())
    wide = layers.unary("convert {}", narrow, narrow.array, element="f64")
    layers.convolve(wide, normal(random, 32, 1, 3, 3, dtype=np.float64), PADDED, 32)
    layers.check(axis=1, cpu=cpu)


@pytest.mark.parametrize("depth", [28000, 33000])
def test_deep_products_fit_in_scratch_memory_or_go_elsewhere(cpu, depth):
    random = np.random.default_rng(0)
    x, weights = normal(random, 20, depth), normal(random, depth, 10)
    layers = Layers(dynamic_axes=[0])
    layers.dot(x, weights)
    (actual,) = compile_text(layers.get_text(), layers.backend, cpu=cpu)(x)
    assert_lines_close(actual, np.float64(x) @ weights, axis=1)


def add_random_layer(layers, values, random):
    """Adds an op on one of the last values, all of which are images of one size."""
    x = values[-random.integers(1, min(len(values), 3), endpoint=True)]
    channels = x.array.shape[1]
    like = [value for value in values if value.array.shape == x.array.shape]
    other = like[random.integers(len(like))]

    def convolve(size, count, groups=1):
        window = Window(pad_below=[size // 2] * 2, pad_above=[size // 2] * 2)
        filters = normal(random, count, channels // groups, size, size)
        return layers.convolve(x, filters / np.float32(filters[0].size ** 0.5), window, groups)

    match random.integers(10):
        case 0 | 1 | 2:
            return convolve(int(random.choice([1, 1, 3])), random.choice([channels, 16, 24, 80]))
        case 3:
            return convolve(3, channels, channels // random.choice([1, 1, 4]))
        case 4 if channels > 8 and not layers.dynamic_axes:
            return take_channels(layers, x, int(random.integers(2)) * 4, channels - 8)
        case 5 if channels < 100:
            parts = [x, values[random.integers(len(values))]]
            whole = np.concatenate([part.array for part in parts], 1)
            return layers.exact("concat {}, {} axis 1", parts, whole)
        case 6:
            return layers.elementwise("add", [x, other], np.add)
        case 7:
            gate = layers.elementwise("tanh", [other], np.tanh)
            return layers.elementwise("multiply", [x, gate], np.multiply)
        case 8:
            swapped = x.array.swapaxes(2, 3)
            return layers.unary("transpose {} [0, 1, 3, 2]", x, swapped, element="f32")
    return layers.elementwise("tanh", [x], np.tanh)


@pytest.mark.parametrize("seed", range(int(os.environ.get("NG_RANDOM_NETWORKS", 12))))
def test_random_networks(cpu, seed):
    random = np.random.default_rng(seed)
    layers, size = Layers([0] if seed % 3 == 0 else []), random.choice([1, 6, 14])
    values = [layers.get_value(normal(random, 2, 24, size, size))]
    for _ in range(12):
        values.append(add_random_layer(layers, values, random))
    actual, expected = layers.run(cpu=cpu), values[-1].array
    assert np.linalg.norm(actual - expected) <= 1e-5 * np.linalg.norm(expected)
