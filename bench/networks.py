"""Exports the benchmark networks as NAME.onnx, each with its inputs in NAME.npz.

Runs in the peers' environment. A network that is already there is left alone.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
import transformers
from suite import NETWORKS

OPSET = 17


@dataclass
class Network:
    module: Any
    inputs: dict[str, Any]
    dynamic_axes: dict[int, str] = field(default_factory=dict)


class FirstOutput(torch.nn.Module):  # type: ignore[misc]
    """Passes the inputs by name, and keeps only the main result."""

    def __init__(self, inner: Any, names: list[str]) -> None:
        super().__init__()
        self.inner, self.names = inner, names

    def forward(self, *inputs: Any) -> Any:
        return self.inner(**dict(zip(self.names, inputs, strict=True)))[0]


def keep_first_output(module: Any, inputs: dict[str, Any]) -> Network:
    return Network(FirstOutput(module, list(inputs)), inputs)


def make_images(batch: int = 1) -> Any:
    return torch.randn(batch, 3, 224, 224)


def make_tokens(length: int) -> dict[str, Any]:
    ids = torch.randint(1000, 30000, (1, length))
    return {
        "input_ids": ids,
        "attention_mask": torch.ones_like(ids),
        "token_type_ids": torch.zeros_like(ids),
    }


def image_classifier(name: str) -> Network:
    module = torchvision.models.get_model(name)
    # With the initial batch-norm statistics, the activations of a deep network vanish.
    torch.optim.swa_utils.update_bn([make_images(4)], module)
    return Network(module, {"image": make_images()})


def bert(length: int, shape: dict[str, int]) -> Network:
    module = transformers.BertModel(transformers.BertConfig(**shape), add_pooling_layer=False)
    return keep_first_output(module, make_tokens(length))


def lstm() -> Network:
    module = torch.nn.LSTM(input_size=256, hidden_size=256, num_layers=2)
    return keep_first_output(module, {"input": torch.randn(100, 1, 256)})


def mlp(batch: int) -> Network:
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    module = torch.nn.Sequential(
        linear(784, 256), relu(), linear(256, 128), relu(), linear(128, 10)
    )
    return Network(module, {"input": torch.randn(batch, 784)})


def pretrained_classifier(name: str) -> Network:
    module = transformers.AutoModelForImageClassification.from_pretrained(name)
    return keep_first_output(module, {"pixel_values": make_images()})


def pretrained_encoder(name: str) -> Network:
    module = transformers.AutoModel.from_pretrained(name)
    network = keep_first_output(module, make_tokens(64))
    network.dynamic_axes = {0: "batch", 1: "length"}
    return network


BUILDERS: dict[str, Callable[..., Network]] = {
    "torchvision": image_classifier,
    "bert": bert,
    "lstm": lstm,
    "mlp": mlp,
    "pretrained classifier": pretrained_classifier,
    "pretrained encoder": pretrained_encoder,
}


def export(network: Network, path: Path) -> None:
    arrays = {name: tensor.numpy() for name, tensor in network.inputs.items()}
    np.savez(path.with_suffix(".npz"), **arrays)
    # The model's file marks a finished export, so it appears last and all at once.
    unfinished = path.with_suffix(".unfinished")
    torch.onnx.export(
        network.module.eval(),
        tuple(network.inputs.values()),
        unfinished,
        input_names=list(network.inputs),
        output_names=["output"],
        dynamic_axes=dict.fromkeys(network.inputs, network.dynamic_axes),
        opset_version=OPSET,
        dynamo=False,
    )
    unfinished.rename(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", choices=NETWORKS, help="all of them by default")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    for name in arguments.names or NETWORKS:
        path = arguments.folder / f"{name}.onnx"
        if not path.exists():
            print(f"exporting {path}", file=sys.stderr)
            torch.manual_seed(0)
            kind, *parameters = NETWORKS[name]
            export(BUILDERS[kind](*parameters), path)


if __name__ == "__main__":
    main()
