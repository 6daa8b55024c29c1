"""Writes a PyTorch module as ONNX, with either of PyTorch's exporters."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

OPSET, DYNAMO_OPSET = 17, 18

type Inputs = dict[str, Any]


@dataclass
class Network:
    """`module` takes the inputs in order. It may also be an ONNX file that is used as it is."""

    module: Any
    inputs: Inputs
    # By input, and then by axis.
    dynamic_axes: dict[str, dict[int, str]] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=lambda: ["output"])
    # Inputs that are checked, but not timed.
    cases: dict[str, Inputs] = field(default_factory=dict)
    # What the exporter sees, where `inputs` has sizes of 0 or 1, which it would take as fixed.
    example: Inputs | None = None


class Wrapper(torch.nn.Module):  # type: ignore[misc]
    """Calls `function(inner, **inputs)`."""

    def __init__(self, inner: Any, inputs: Inputs, function: Any) -> None:
        super().__init__()
        self.inner, self.names, self.function = inner, list(inputs), function

    def forward(self, *inputs: Any) -> Any:
        return self.function(self.inner, **dict(zip(self.names, inputs, strict=True)))


def export_by_tracing(network: Network, example: Inputs, path: Path) -> None:
    torch.onnx.export(
        network.module.eval(),
        tuple(example.values()),
        path,
        input_names=list(example),
        output_names=network.outputs,
        dynamic_axes=network.dynamic_axes,
        opset_version=OPSET,
        dynamo=False,
    )


def export_by_dynamo(network: Network, example: Inputs, path: Path) -> None:
    shapes = tuple(network.dynamic_axes.get(name) for name in example)
    program = torch.onnx.export(
        network.module.eval(),
        tuple(example.values()),
        input_names=list(example),
        output_names=network.outputs,
        dynamic_shapes=(shapes,) if network.dynamic_axes else None,
        opset_version=DYNAMO_OPSET,
        dynamo=True,
        verbose=False,
    )
    onnx.save(program.model_proto, path)


def export(network: Network, path: Path, dynamo: bool) -> None:
    cases = {f".{name}.npz": inputs for name, inputs in network.cases.items()}
    for suffix, inputs in ({".npz": network.inputs} | cases).items():
        np.savez(path.with_suffix(suffix), **{name: x.numpy() for name, x in inputs.items()})
    # The model's file marks a finished export, so it appears last and all at once.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        unfinished = Path(folder) / path.name
        if isinstance(network.module, Path):
            shutil.copyfile(network.module, unfinished)
        else:
            exporter = export_by_dynamo if dynamo else export_by_tracing
            exporter(network, network.example or network.inputs, unfinished)
        unfinished.rename(path)
