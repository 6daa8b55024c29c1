"""Writes a model op by op, beside the values that NumPy gives, and checks that they agree."""

from dataclasses import dataclass

import emulation
import ngdialect as ng
import numpy as np
import subject

DTYPES = {
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "ui8": np.uint8,
    "ui16": np.uint16,
    "ui32": np.uint32,
    "ui64": np.uint64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}
ELEMENTS = list(DTYPES)
FLOATS = [name for name in DTYPES if name.startswith("f")]
NUMBERS = ELEMENTS[1:]
INTEGERS = [name for name in NUMBERS if name not in FLOATS]

# How many roundings an inexact result may be off by. f16 is computed in f32 and rounded once.
ROUNDINGS = {np.float16: 1, np.float32: 8, np.float64: 8}

# An odd count, so that work does not split evenly.
THREADS = 3


def sample(element, shape, low=-4, high=4, seed=0):
    """Random values that differ for each shape and seed. Unsigned ones start at zero or above."""
    generator = np.random.default_rng([seed, *shape])
    if element == "i1":
        return np.asarray(generator.random(shape) < 0.5)
    if element in FLOATS:
        return np.asarray(generator.uniform(low, high, shape), DTYPES[element])
    low = max(low, 0) if element.startswith("u") else low
    return np.asarray(generator.integers(low, high, shape, endpoint=True), DTYPES[element])


def whole_numbers(shape, seed=0):
    """Floats whose sums and products are exact in any order."""
    return np.float32(sample("i8", shape, seed=seed))


def extremes(element):
    """The values of a type at which arithmetic has special cases."""
    if element == "i1":
        return np.array([False, True])
    dtype = DTYPES[element]
    if element in FLOATS:
        top = np.finfo(dtype).max
        return np.array([np.nan, np.inf, -np.inf, top, -top, 0, -0.0, 1, -1, 0.5, 2.5, -3.5], dtype)
    limits = np.iinfo(dtype)
    values = [limits.min, limits.min + 1, limits.max, limits.max - 1, 0, 1, 2, 7, -1, -2, -7]
    return np.array([value for value in values if value >= limits.min], dtype)


def convert(array, element):
    """What `ng.convert` gives."""
    array, dtype = np.asarray(array), DTYPES[element]
    if array.dtype.kind == "f" and element in INTEGERS:
        limits = np.iinfo(dtype)
        finite = np.nan_to_num(array.astype(np.float64))
        values = [min(max(int(value), limits.min), limits.max) for value in finite.flat]
        return np.array(values, dtype).reshape(array.shape)
    return (array.astype(np.float32) if element == "f16" else array).astype(dtype)


def compile_text(text, backend, threads=THREADS, **options):
    options = subject.OPTIONS | options
    if emulation.RUNNER:
        return emulation.Model(text, backend, threads, **options)
    return ng.compile(text.encode(), backend, threads=threads, **options)


def run_twice(model, *inputs):
    """Memory that a model fails to initialize, or inputs it overwrites, show in a second call."""
    copies = [np.array(array) for array in inputs]
    first, second = model(*copies), model(*copies)
    for before, after in zip([*inputs, *first], [*copies, *second], strict=True):
        np.testing.assert_array_equal(after, before, err_msg="changed between calls")
    return first


def assert_close(actual, expected, scale=0, label=""):
    """Allows for rounding, relative to each element plus `scale`, the size of terms that cancel."""
    limits = np.finfo(actual.dtype)
    tolerance = ROUNDINGS[actual.dtype.type] * float(limits.eps)
    assert actual.shape == np.shape(expected), label
    np.testing.assert_allclose(
        actual.astype(np.float64),
        np.asarray(expected).astype(actual.dtype).astype(np.float64),
        rtol=tolerance,
        atol=tolerance * float(scale) + float(limits.tiny),
        err_msg=label,
    )


def get_element(array):
    return next(name for name, dtype in DTYPES.items() if dtype == array.dtype)


def get_type(array, dynamic=False, element=None):
    sizes = "".join("?x" if dynamic else f"{size}x" for size in array.shape)
    return f"tensor<{sizes}{element or get_element(array)}>"


@dataclass
class Value:
    name: str
    type: str
    array: np.ndarray

    def __str__(self):
        return self.name


class Graph:
    """A function whose results are the values of all its ops.

    An op's `syntax` is its MLIR without `ng.` and without types, with `{}` for each operand. An
    operand is an array, which becomes an input, or a Value. A result must be exact unless the op
    has a `scale`; see assert_close.
    """

    def __init__(self, backend, dynamic=False):
        self.backend, self.dynamic = backend, dynamic
        self.inputs, self.lines, self.results = {}, [], []

    def get_type(self, array, element=None):
        return get_type(array, self.dynamic, element)

    def get_value(self, operand):
        if isinstance(operand, Value):
            return operand
        value = Value(f"%x{len(self.inputs)}", self.get_type(operand), operand)
        return self.inputs.setdefault(id(operand), value)

    def constant(self, array):
        """The array as a constant. Its bytes are written out, since decimals have no NaN."""
        value = Value(f"%v{len(self.lines)}", get_type(array), array)
        self.lines.append(
            f'{value} = ng.constant dense<"0x{array.tobytes().hex()}"> : {value.type}'
        )
        return value

    def add(self, syntax, types, operands, expected, scale=None, element=None):
        """Adds an op whose types are written as `types`, and returns its first result."""
        operands = [self.get_value(operand) for operand in operands]
        arrays = [
            np.asarray(array) for array in (expected if type(expected) is list else [expected])
        ]
        results = [
            Value(f"%v{len(self.lines)}_{number}", self.get_type(array, element), array)
            for number, array in enumerate(arrays)
        ]
        types = types.format(
            *(operand.type for operand in operands),
            operands=", ".join(operand.type for operand in operands),
            results=", ".join(result.type for result in results),
        )
        line = f"{', '.join(map(str, results))} = ng.{syntax.format(*operands)} : {types}"
        self.lines.append(line)
        # NumPy has no bf16, so such a value is checked by way of a conversion.
        if element != "bf16":
            self.results += [(result, scale, line) for result in results]
        return results[0]

    def op(self, syntax, operands, expected, **options):
        """Adds an op whose types are written `(operands) -> results`."""
        results = "({results})" if type(expected) is list else "{results}"
        return self.add(syntax, "({operands}) -> " + results, operands, expected, **options)

    def unary(self, syntax, operand, expected, **options):
        """Adds an op whose types are written `operand -> results`."""
        return self.add(syntax, "{operands} -> {results}", [operand], expected, **options)

    def get_text(self):
        arguments = ", ".join(f"{value}: {value.type}" for value in self.inputs.values())
        names = ", ".join(value.name for value, *_ in self.results)
        types = ", ".join(value.type for value, *_ in self.results)
        body = "\n".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\n}}"

    def check(self):
        model = compile_text(self.get_text(), self.backend)
        outputs = run_twice(model, *(value.array for value in self.inputs.values()))
        for actual, (value, scale, line) in zip(outputs, self.results, strict=True):
            if scale is None or actual.dtype.kind != "f":
                np.testing.assert_array_equal(actual, value.array, err_msg=line, strict=True)
            else:
                assert_close(actual, value.array, scale, line)
