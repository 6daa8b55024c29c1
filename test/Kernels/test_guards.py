"""What Winograd's convolution and pair sums promise: an error under 1e-5 of a row's or pixel's
norm, or else the direct result, and never a NaN where the direct method gives a number."""

import json
import subprocess

import emulation
import numpy as np
import pytest
import subject
from layers import TOLERANCE, Layers, normal
from test_windows import Window

PADDED = Window(pad_below=[1, 1], pad_above=[1, 1])
# The inputs of a product, and of convolutions with large and with small tiles. Channels are axis 1.
SHAPES = {"pair sums": (40, 800), "4x4 tiles": (1, 32, 18, 18), "2x2 tiles": (1, 32, 8, 8)}


@pytest.fixture(params=SHAPES)
def operands(request):
    random, shape = np.random.default_rng(0), SHAPES[request.param]
    taps = (3, 3) if len(shape) == 4 else ()
    return normal(random, *shape), normal(random, 96, shape[1], *taps) / np.float32(50)


def build(x, weights):
    layers = Layers()
    if x.ndim == 2:
        layers.dot(x, np.ascontiguousarray(weights.T))
    else:
        layers.convolve(x, weights, PADDED)
    return layers


def check_promise(layers, cpu):
    fast, direct = layers.run(cpu=cpu), layers.run(cpu=cpu, math="strict")
    exact = layers.results[-1][0].array
    np.testing.assert_array_equal(np.isnan(fast), np.isnan(direct))
    np.testing.assert_array_equal(fast[np.isinf(direct)], direct[np.isinf(direct)])

    def measure(values):
        return np.linalg.norm(np.where(np.isfinite(direct), np.float64(values), 0), axis=1)

    # A row that is redone may add its terms in another order than strict code does.
    allowed = np.maximum(TOLERANCE * measure(exact), 4 * measure(direct - exact))
    assert np.all(measure(fast - exact) <= allowed)


def get_some(x):
    """The index of one channel of a few rows or pixels."""
    return (np.s_[::7], 5) if x.ndim == 2 else (0, 5, np.s_[::7], np.s_[1::5])


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e4, -1e9, 3e38])
def test_sentinels(cpu, operands, value):
    x, weights = operands
    x[get_some(x)] = value
    check_promise(build(x, weights), cpu)


def test_sentinels_that_weights_hide(cpu, operands):
    x, weights = operands
    x[get_some(x)], weights[:, 5] = 1e9, 0
    check_promise(build(x, weights), cpu)


@pytest.mark.parametrize("scale", [0, 1e-25, 1e25])
def test_extreme_scales(cpu, operands, scale):
    x, weights = operands
    check_promise(build(x * np.float32(scale), weights), cpu)


def test_a_large_mean_that_cancels(cpu, operands):
    x, weights = operands
    check_promise(build(x + np.float32(300), weights - weights.mean(1, keepdims=True)), cpu)


def test_selections_are_exact(cpu, operands):
    x, weights = operands
    selection = np.zeros_like(weights)
    centre = (1, 1) if x.ndim == 4 else ()
    selection[(np.arange(96), np.arange(96) % 32, *centre)] = 1
    np.testing.assert_array_equal(build(x, selection).run(cpu=cpu), x[:, np.arange(96) % 32])


def count_redone(layers, folder, math="fast"):
    x = next(iter(layers.inputs.values())).array
    if emulation.RUNNER:
        model = emulation.Model(layers.get_text(), math=math)
        model(x)
        return model.redone_count
    (folder / "model.mlir").write_text(layers.get_text())
    np.save(folder / "x.npy", x)
    command = ["ng-run", "model.mlir", "--input", "x.npy", "--profile", "--json", "--math", math]
    report = json.loads(subprocess.check_output(command, cwd=folder))
    return sum(step["redone"] for step in report["profile"]["steps"])


@pytest.mark.skipif(subject.BACKEND != "cpu", reason="it counts the CPU's tiles")
def test_only_the_spoiled_tiles_are_redone(tmp_path):
    random = np.random.default_rng(0)
    x, filters = normal(random, 1, 32, 16, 16), normal(random, 64, 32, 3, 3)
    # This pixel is in the input of one tile of 4x4 results.
    x[0, 0, 5, 6] = np.nan
    assert count_redone(build(x, filters), tmp_path) == 4 * 4 * 64
    assert count_redone(build(x, filters), tmp_path, math="strict") == 0
