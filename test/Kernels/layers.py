"""Writes models whose weights are constants, beside their values in float64."""

import numpy as np
import subject
from graph import Graph, compile_text, run_twice
from test_windows import convolve

# What docs/kernels.md promises for one op, as a share of a row's or pixel's norm.
TOLERANCE = 1e-5


def normal(random, *shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def assert_lines_close(actual, expected, axis):
    assert actual.shape == expected.shape
    errors, norms = (np.linalg.norm(x, axis=axis) for x in (actual - expected, expected))
    assert np.all(errors <= TOLERANCE * norms), np.max(errors / norms)


class Layers(Graph):
    """A graph with one result. The `dynamic_axes` of all inputs and values are left open."""

    def __init__(self, dynamic_axes=()):
        super().__init__(subject.BACKEND)
        self.dynamic_axes = dynamic_axes

    def get_type(self, array, element=None):
        sizes = super().get_type(array, element).removeprefix("tensor<").split("x")
        for axis in self.dynamic_axes:
            sizes[axis] = "?"
        return "tensor<" + "x".join(sizes)

    def exact(self, syntax, operands, expected):
        """Adds an op, whose value keeps all the digits of `expected`."""
        first = self.get_value(operands[0])
        return self.op(syntax, operands, expected, element=first.type[-4:-1])

    def dot(self, x, weights):
        expected = np.float64(self.get_value(x).array) @ weights
        return self.exact("dot {}, {}", [x, self.constant(weights)], expected)

    def convolve(self, x, filters, window, groups=1):
        expected = convolve(self.get_value(x).array, filters, window, groups)
        syntax = f"convolution {{}}, {{}} {window} groups {groups}"
        return self.exact(syntax, [x, self.constant(filters)], expected)

    def elementwise(self, name, operands, function):
        operands = [self.get_value(operand) for operand in operands]
        expected = function(*(np.float64(operand.array) for operand in operands))
        syntax = f"{name} " + ", ".join(["{}"] * len(operands))
        return self.add(syntax, "{results}", operands, expected, element=operands[0].type[-4:-1])

    def get_text(self):
        self.results = self.results[-1:]
        return super().get_text()

    def run(self, threads=3, **options):
        model = compile_text(self.get_text(), self.backend, threads, poison=True, **options)
        return run_twice(model, *(value.array for value in self.inputs.values()))[0]

    def check(self, axis, **options):
        assert_lines_close(self.run(**options), self.results[-1][0].array, axis)
