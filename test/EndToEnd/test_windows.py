"""Convolutions and pools. Gradients are checked as the transposes of their forward ops."""

from dataclasses import dataclass

import numpy as np
import pytest
from graph import NUMBERS, convert, get_element, sample, whole_numbers


@dataclass
class Window:
    """Lists as in `#ng.window`."""

    strides: list[int] | None = None
    dilations: list[int] | None = None
    data_dilations: list[int] | None = None
    pad_below: list[int] | None = None
    pad_above: list[int] | None = None

    def __str__(self):
        return "<" + ", ".join(f"{key} = {row}" for key, row in vars(self).items() if row) + ">"

    def locate(self, shape, sizes):
        """For each position and tap, the flat index of the element there, or -1 for padding."""
        rank = len(shape)
        flat, is_real = np.zeros((1,) * 2 * rank, int), True
        for axis, (size, extent) in enumerate(zip(shape, sizes, strict=True)):
            lists = zip(vars(self).values(), [1, 1, 1, 0, 0], strict=True)
            stride, dilation, spacing, below, above = (row[axis] if row else d for row, d in lists)
            room = (size - 1) * spacing + below + above - (extent - 1) * dilation
            places = np.add.outer(np.arange(0, room + 1, stride), np.arange(extent) * dilation)
            others = [other for other in range(2 * rank) if other % rank != axis]
            index, hole = np.divmod(np.expand_dims(places - below, others), spacing)
            is_real = is_real & (hole == 0) & (index >= 0) & (index < size)
            flat = flat * size + index
        return np.where(is_real, flat, -1).reshape(*flat.shape[:rank], -1)


def take(x, places, padding=0):
    """Looks `places` up in the last axes of `x`, as many as the window has."""
    flat = np.float64(x).reshape(*x.shape[: x.ndim - places.ndim + 1], -1)
    return np.where(places < 0, padding, flat[..., places])


def scatter(shape, places, values):
    """The transpose of `take` over all axes."""
    is_real = places >= 0
    return np.bincount(places[is_real], values[is_real], np.prod(shape)).reshape(shape)


def convolve(x, filters, window, groups=1):
    places = window.locate(x.shape[2:], filters.shape[2:])
    patches = take(x, places).reshape(len(x), groups, filters.shape[1], -1, places.shape[-1])
    weights = np.float64(filters).reshape(groups, -1, filters.shape[1], places.shape[-1])
    sums = np.einsum("ngcpt,gkct->ngkp", patches, weights, optimize=True)
    return sums.reshape(len(x), len(filters), *places.shape[:-1])


def transpose_map(function, shape, delta):
    """The gradient of a linear function of a tensor of `shape`."""
    basis = np.eye(np.prod(shape)).reshape(-1, *shape)
    return np.reshape([np.vdot(function(unit), delta) for unit in basis], shape)


def add_sums(graph, syntax, operands, exact):
    dtype = operands[0].dtype
    expected = (exact if dtype.kind == "f" else np.int64(exact)).astype(dtype)
    graph.op(syntax, operands, expected, scale=np.abs(exact).max())


CONVOLUTIONS = {
    "1d": ((2, 3, 37), (5, 3, 4), Window(strides=[3], pad_above=[2]), 1),
    "padded": ((2, 19, 13, 11), (21, 19, 3, 3), Window(pad_below=[1, 1], pad_above=[1, 1]), 1),
    "pointwise": ((1, 35, 9, 7), (17, 35, 1, 1), Window(strides=[2, 2]), 1),
    "dilated": ((1, 2, 12, 9), (3, 2, 3, 2), Window(strides=[1, 2], dilations=[2, 3]), 1),
    "holes": ((1, 2, 4, 5), (3, 2, 3, 3), Window(data_dilations=[2, 3], pad_below=[2, 0]), 1),
    "cropped": ((1, 2, 8, 9), (2, 2, 2, 2), Window(pad_below=[-2, 4], pad_above=[3, -3]), 1),
    "grouped": ((2, 6, 7, 7), (9, 2, 3, 3), Window(strides=[2, 1]), 3),
    "depthwise": ((1, 19, 9, 9), (19, 1, 3, 3), Window(pad_below=[1, 1], pad_above=[1, 1]), 19),
    "3d": ((1, 2, 4, 5, 6), (3, 2, 2, 3, 2), Window(strides=[1, 1, 2]), 1),
    "4d": ((1, 2, 3, 3, 4, 3), (2, 2, 2, 1, 2, 2), Window(), 1),
}


@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_convolution(any_graph, name):
    shape, filters_shape, window, groups = CONVOLUTIONS[name]
    x, filters = sample("f32", shape), sample("f32", filters_shape)
    exact = convolve(x, filters, window, groups)
    syntax = f"convolution {{}}, {{}} {window} groups {groups}"
    add_sums(any_graph, syntax, [x, filters], exact)
    add_sums(any_graph, syntax, [x, any_graph.constant(filters)], exact)
    last = np.moveaxis(x, 1, -1)
    add_sums(any_graph, syntax + " channels_last", [last, filters], np.moveaxis(exact, 1, -1))
    any_graph.check()


@pytest.mark.parametrize("name", ["1d", "dilated", "holes", "cropped", "grouped"])
def test_convolution_gradients(graph, name):
    shape, filters_shape, window, groups = CONVOLUTIONS[name]
    x, filters = sample("f32", shape), sample("f32", filters_shape)
    delta = sample("f32", convolve(x, filters, window, groups).shape)
    exact = transpose_map(lambda unit: convolve(unit, filters, window, groups), shape, delta)
    syntax = f"convolution_backprop_data {{}}, {{}} {list(shape)} {window} groups {groups}"
    add_sums(graph, syntax, [filters, delta], exact)
    if groups == 1:
        exact = transpose_map(lambda unit: convolve(x, unit, window), filters_shape, delta)
        syntax = f"convolution_backprop_filters {{}}, {{}} {list(filters_shape)} {window}"
        add_sums(graph, syntax, [x, delta], exact)
    graph.check()


def add_pools(graph, x, sizes, window):
    places = window.locate(x.shape, sizes)
    element = get_element(x)
    lowest = (np.finfo if x.dtype.kind == "f" else np.iinfo)(x.dtype).min
    maxima = np.fmax.reduce(take(x, places, lowest), -1, initial=lowest)
    graph.unary(f"max_pool {{}} {sizes} {window}", x, convert(maxima, element))
    sums = take(x, places).sum(-1)
    for syntax, divisor in {
        f"sum_pool {{}} {sizes} {window}": 1,
        f"avg_pool {{}} {sizes} {window}": (places >= 0).sum(-1),
        f"avg_pool {{}} {sizes} {window} include_padding": places.shape[-1],
    }.items():
        exact = sums / divisor
        graph.unary(syntax, x, convert(exact, element), scale=abs(exact[np.isfinite(exact)]).max())


POOLS = {
    "plain": ((2, 19, 8, 9), [1, 1, 2, 3], Window(strides=[1, 1, 2, 2])),
    "padded": (
        (1, 3, 7, 23),
        [1, 1, 3, 3],
        Window(strides=[1, 1, 2, 1], pad_below=[0, 0, 1, 2], pad_above=[0, 0, 2, 0]),
    ),
    "global": ((2, 35, 7, 7), [1, 1, 7, 7], Window()),
    "channels_last": ((1, 6, 5, 19), [1, 2, 2, 1], Window(pad_above=[0, 1, 1, 0])),
    "dilated": ((9, 11), [2, 3], Window(dilations=[3, 2], pad_below=[1, 1])),
}


@pytest.mark.parametrize("name", POOLS)
def test_pools(any_graph, name):
    shape, sizes, window = POOLS[name]
    add_pools(any_graph, sample("f32", shape), sizes, window)
    any_graph.check()


def test_pools_of_special_values(graph):
    x = sample("f32", (1, 2, 6, 21))
    x[0, 0, :2], x[0, 0, 2:4], x[0, 1, 1, ::3], x[0, 1, 4, ::5] = np.nan, -np.inf, np.nan, np.inf
    add_pools(graph, x, [1, 1, 2, 2], Window(strides=[1, 1, 2, 1]))
    graph.check()


@pytest.mark.parametrize("element", NUMBERS)
def test_element_types(graph, element):
    shape, sizes, window = POOLS["padded"]
    x, filters = sample(element, shape), sample(element, (2, 3, 2, 2), -30, 30)
    add_pools(graph, x, sizes, window)
    add_sums(graph, "convolution {}, {} <>", [x, filters], convolve(x, filters, Window()))
    graph.check()


def test_empty_batch(any_graph):
    x, filters = sample("f32", (0, 2, 5)), sample("f32", (3, 2, 2))
    any_graph.op("convolution {}, {} <>", [x, filters], sample("f32", (0, 3, 4)))
    any_graph.unary("max_pool {} [1, 1, 2] <>", x, x[..., :4])
    any_graph.check()


@pytest.mark.parametrize("name", ["plain", "padded", "dilated"])
def test_pool_gradients(graph, name):
    shape, sizes, window = POOLS[name]
    places = window.locate(shape, sizes)
    # Whole numbers, so that windows have several maxima.
    x, delta = whole_numbers(shape), sample("f32", places.shape[:-1])
    winners = np.take_along_axis(places, take(x, places, -np.inf).argmax(-1)[..., None], -1)
    exact = scatter(shape, winners, delta[..., None])
    add_sums(graph, f"max_pool_backprop {{}}, {{}} {sizes} {window}", [x, delta], exact)
    for flag, count in [("", (places >= 0).sum(-1)), ("include_padding", places.shape[-1])]:
        shares = np.broadcast_to((np.float64(delta) / count)[..., None], places.shape)
        syntax = f"avg_pool_backprop {{}} input_shape {list(shape)} {sizes} {window} {flag}"
        graph.unary(syntax, delta, np.float32(scatter(shape, places, shares)), scale=1)
    graph.check()


def test_quantized_ops(graph):
    x, filters = sample("ui8", (1, 3, 6, 5), 0, 255), sample("i8", (4, 3, 2, 2), -127, 127)
    bias, summand = sample("i32", (4,), -999, 999), sample("i8", (1, 4, 5, 4), -99, 99)
    scale, summand_scale = np.float32([2**-8]), np.float32([0.5, 1, 2, 0.25])
    sums = convolve(x, filters, Window())
    expected = convert(np.rint(sums * scale), "i8")
    graph.op("quantized_convolution {}, {}, {} <>", [x, filters, scale], expected)
    real = (sums + bias[:, None, None]) * scale + summand * summand_scale[:, None, None]
    graph.op(
        "quantized_convolution {}, {}, {} bias {} summand {}, {} <> relu",
        [x, filters, scale, bias, summand, summand_scale],
        convert(np.rint(np.maximum(real, 0)), "ui8"),
    )
    means = take(x, Window().locate(x.shape, [1, 1, 2, 2])).mean(-1)
    graph.unary("quantized_avg_pool {} [1, 1, 2, 2] <>", x, np.uint8(np.rint(means)))
    graph.check()
