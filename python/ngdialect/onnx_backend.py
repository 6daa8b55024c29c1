"""ONNX's standard back-end API. This module needs the `onnx` package.

    outputs = ngdialect.onnx_backend.prepare(model).run(inputs)

Keyword arguments go to `ngdialect.compile`.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper
from onnx.backend import base

from . import Error, Model, compile

__all__ = [
    "Backend",
    "PreparedModel",
    "find_structural_inputs",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]

type _Inputs = Mapping[str, ArrayLike] | Sequence[ArrayLike] | NDArray[Any]

_REDUCTIONS = ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]

# For each op that has one, the operand that lists axes.
_AXIS_OPERANDS = {
    **{f"Reduce{kind}": 1 for kind in _REDUCTIONS},
    "CumProd": 1,
    "CumSum": 1,
    "DFT": 2,
    "Pad": 3,
    "Slice": 3,
    "Squeeze": 1,
    "Unsqueeze": 1,
}

# How many compiled forms of one model are kept.
_CACHE_SIZE = 8


def _walk(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _walk(attribute.g)


def _get_input_names(model: onnx.ModelProto) -> list[str]:
    initializers = {tensor.name for tensor in model.graph.initializer}
    return [info.name for info in model.graph.input if info.name not in initializers]


def find_structural_inputs(model: onnx.ModelProto) -> list[str]:
    """The inputs whose values choose axes, and so must be known when the model is compiled."""
    nodes = list(_walk(model.graph))
    producers = {output: node for node in nodes for output in node.output}
    pending = [
        name
        for node in nodes
        if (position := _AXIS_OPERANDS.get(node.op_type))
        for name in node.input[position : position + 1]
    ]
    needed = set[str]()
    while pending:
        name = pending.pop()
        if name and name not in needed:
            needed.add(name)
            if name in producers and producers[name].op_type not in ("Shape", "Size"):
                pending += producers[name].input
    # A list that is declared empty has nothing to choose.
    empty = {
        info.name
        for info in model.graph.input
        for size in info.type.tensor_type.shape.dim
        if size.HasField("dim_value") and size.dim_value == 0
    }
    return [name for name in _get_input_names(model) if name in needed - empty]


class PreparedModel(base.BackendRep):
    """A compiled model. One with structural inputs is compiled for each set of their values."""

    def __init__(self, model: onnx.ModelProto, **options: Any) -> None:
        self._input_names = _get_input_names(model)
        self._structural_names = find_structural_inputs(model)
        self._outputs = base.namedtupledict("Outputs", [info.name for info in model.graph.output])
        self._output_dtypes = [
            helper.tensor_dtype_to_np_dtype(code) if code == onnx.TensorProto.BFLOAT16 else None
            for code in (info.type.tensor_type.elem_type for info in model.graph.output)
        ]
        data = model.SerializeToString()

        @functools.lru_cache(_CACHE_SIZE)
        def compile_for(*values: tuple[np.dtype[Any], tuple[int, ...], bytes]) -> Model:
            constants = {
                name: np.frombuffer(content, dtype).reshape(shape)
                for name, (dtype, shape, content) in zip(
                    self._structural_names, values, strict=True
                )
            }
            return compile(data + _serialize_initializers(constants), **options)

        self._compile_for = compile_for
        if not self._structural_names:
            compile_for()

    def run(self, inputs: _Inputs, **kwargs: Any) -> tuple[Any, ...]:
        """Takes the inputs by name or in order. The outputs can be indexed in both ways too."""
        if kwargs:
            raise Error(f"unknown options: {', '.join(kwargs)}")
        feeds = self._name_inputs(inputs)
        structural = [feeds.pop(name) for name in self._structural_names]
        model = self._compile_for(*((v.dtype, v.shape, v.tobytes()) for v in structural))
        outputs = zip(model(**feeds), self._output_dtypes, strict=True)
        return self._outputs(*(array.view(dtype) if dtype else array for array, dtype in outputs))

    def _name_inputs(self, inputs: _Inputs) -> dict[str, NDArray[Any]]:
        if not isinstance(inputs, Mapping):
            values = [inputs] if isinstance(inputs, np.ndarray) else inputs
            if len(values) != len(self._input_names):
                raise Error(f"the model takes {len(self._input_names)} inputs, not {len(values)}")
            inputs = dict(zip(self._input_names, values, strict=True))
        if missing := [name for name in self._input_names if name not in inputs]:
            raise Error(f"input '{missing[0]}' is missing")
        return {name: np.asarray(value) for name, value in inputs.items()}


def _serialize_initializers(values: Mapping[str, NDArray[Any]]) -> bytes:
    """Protobuf merges messages that are joined, so these bytes add initializers to a model's."""
    addition = onnx.ModelProto()
    addition.graph.initializer.extend(
        onnx.numpy_helper.from_array(value, name) for name, value in values.items()
    )
    return bytes(addition.SerializeToString())


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        """Whether the device is supported. What a model needs beyond that, `prepare` reports."""
        return cls.supports_device(device)

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> PreparedModel:
        if not cls.supports_device(device):
            raise Error(f"the device '{device}' is not supported, only CPU")
        # ONNX's test runner passes its own tolerances along.
        options = {key: value for key, value in kwargs.items() if key not in ("atol", "rtol")}
        return PreparedModel(model, **options)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node on a list of its inputs. `opset_version` defaults to the newest."""
        opset = kwargs.pop("opset_version", onnx.defs.onnx_opset_version())
        feeds = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
        graph = helper.make_graph(
            [node],
            node.op_type,
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape
                )
                for name, value in feeds.items()
            ],
            [onnx.ValueInfoProto(name=name) for name in node.output if name],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid(node.domain, opset)])
        return cls.prepare(model, device, **kwargs).run(feeds)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
