"""Builds small ONNX models, and checks what they compute."""

from dataclasses import dataclass

import ngdialect
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1


def floats(*shape, low=-2.0, high=2.0, dtype=np.float32, seed=0):
    return np.random.default_rng([seed, *shape]).uniform(low, high, shape).astype(dtype)


def integers(*shape, low=-9, high=9, dtype=np.int64, seed=0):
    return np.random.default_rng([seed, *shape]).integers(low, high, shape).astype(dtype)


def booleans(*shape, seed=0):
    return floats(*shape, seed=seed) > 0


def f32(values):
    return np.array(values, np.float32)


class Graph:
    """A model in the making. `graph.Add(x, y, attribute=...)` adds a node and names its output.

    An operand is a name, None if it is omitted, or else the value of a new initializer.
    """

    def __init__(self, opset=23, prefix=""):
        self.opset, self.prefix = opset, prefix
        self.nodes, self.inputs, self.initializers = [], [], []

    def input(self, *dimensions, dtype=np.float32):
        name = f"{self.prefix}input{len(self.inputs)}"
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.inputs.append(helper.make_tensor_value_info(name, element_type, dimensions))
        return name

    def operand(self, value):
        if value is None or isinstance(value, str):
            return value or ""
        array = np.asarray(value, np.int64 if isinstance(value, list) else None)
        name = f"{self.prefix}constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(array, name))
        return name

    def add(self, op, *operands, outputs=1, **attributes):
        name = f"{self.prefix}{op.lower()}{len(self.nodes)}"
        results = [f"{name}.{position}" for position in range(outputs)]
        inputs = [self.operand(operand) for operand in operands]
        self.nodes.append(helper.make_node(op, inputs, results, name, **attributes))
        return results[0] if outputs == 1 else results

    def __getattr__(self, op):
        return lambda *operands, **attributes: self.add(op, *operands, **attributes)

    def size(self, tensor, axis):
        """A dimension as a tensor of one element, the way PyTorch writes it."""
        return self.Unsqueeze(self.Gather(self.Shape(tensor), axis), [0])

    def build(self, *outputs):
        results = [onnx.ValueInfoProto(name=name) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", self.inputs, results, self.initializers)
        opsets = {node.domain: 1 for node in self.nodes} | {"": self.opset}
        return helper.make_model(
            graph, opset_imports=[helper.make_opsetid(*o) for o in opsets.items()]
        )


@dataclass
class Given:
    """An operand that is an input of the model."""

    value: np.ndarray


def compile_model(model, backend="interpreter"):
    return ngdialect.compile(model.SerializeToString(), backend, poison=True)


def evaluate(model, *inputs):
    """What ONNX's reference implementation computes."""
    feeds = {info.name: value for info, value in zip(model.graph.input, inputs, strict=True)}
    with np.errstate(all="ignore"):
        return ReferenceEvaluator(model).run(None, feeds)


def assert_same(actual, expected):
    for result, wanted in zip(actual, map(np.asarray, expected), strict=True):
        if wanted.dtype.kind == "f":
            tolerance = 2e-3 if wanted.dtype == np.float16 else 1e-5
            np.testing.assert_allclose(result, wanted, tolerance, tolerance, strict=True)
        else:
            np.testing.assert_array_equal(result, wanted, strict=True)


def check(model, backend, *input_lists):
    """Compiles once, compares with the reference for each list of inputs, and returns the model."""
    compiled = compile_model(model, backend)
    for inputs in input_lists:
        assert_same(compiled(*inputs), evaluate(model, *inputs))
    return compiled


class Case:
    """One node. `expected` takes the reference's place where that lacks the op or departs from the
    standard, and has None for an output that is left out."""

    def __init__(self, op, *operands, opset=23, expected=None, static=False, **attributes):
        self.op, self.operands, self.attributes = op, operands, attributes
        self.opset, self.expected, self.needs_static_shapes = opset, expected, static
        self.inputs = [operand.value for operand in operands if isinstance(operand, Given)]

    def build(self, dynamic, largest_dynamic_size=INT64_MAX):
        graph = Graph(self.opset)

        def declare(value):
            shape = [
                f"n{size}" if dynamic and size != 1 and size <= largest_dynamic_size else size
                for size in value.shape
            ]
            return graph.input(*shape, dtype=value.dtype)

        operands = [declare(o.value) if isinstance(o, Given) else o for o in self.operands]
        graph.add(self.op, *operands, **self.attributes)
        outputs = graph.nodes[0].output
        for position, value in enumerate(self.expected or []):
            if value is None:
                outputs[position] = ""
        return graph.build(*filter(None, outputs))

    def check(self, backend, dynamic, **options):
        model = self.build(dynamic, **options)
        expected = self.expected or evaluate(model, *self.inputs)
        actual = compile_model(model, backend)(*self.inputs)
        assert_same(actual, [value for value in expected if value is not None])


def parametrize_cases(cases):
    """Gives a test each `case`, with static and if possible `dynamic` shapes."""
    parameters = [
        pytest.param(case, dynamic, id=f"{case.op}-{'dynamic' if dynamic else 'static'}")
        for case in cases
        for dynamic in ([False] if case.needs_static_shapes or not case.inputs else [False, True])
    ]
    return pytest.mark.parametrize(("case", "dynamic"), parameters)
