"""Exports the benchmark networks as NAME.onnx, each with its inputs in NAME.npz.

Runs in the peers' environment. A network that is already there is left alone.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import detectors
import others
import pretrained
import torch
import torchvision
import transformers
from exporting import Network, export
from suite import DYNAMO, EVERYTHING


def make_tokens(batch: int, length: int) -> dict[str, Any]:
    ids = torch.randint(1000, 30000, (batch, length))
    return {
        "input_ids": ids,
        "attention_mask": torch.ones_like(ids),
        "token_type_ids": torch.zeros_like(ids),
    }


def image_classifier(name: str, batch: int = 1, size: tuple[int, int] = (224, 224)) -> Network:
    module = torchvision.models.get_model(name)
    # With the initial batch-norm statistics, the activations of a deep network vanish.
    torch.optim.swa_utils.update_bn([torch.randn(4, 3, *size)], module)
    return Network(module, {"image": torch.randn(batch, 3, *size)})


def bert(length: int, shape: dict[str, int], batch: int = 1) -> Network:
    module = transformers.BertModel(transformers.BertConfig(**shape), add_pooling_layer=False)
    return pretrained.keep_first_output(module, make_tokens(batch, length))


def lstm(batch: int = 1) -> Network:
    module = torch.nn.LSTM(input_size=256, hidden_size=256, num_layers=2)
    return pretrained.keep_first_output(module, {"input": torch.randn(100, batch, 256)})


def mlp(batch: int) -> Network:
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    module = torch.nn.Sequential(
        linear(784, 256), relu(), linear(256, 128), relu(), linear(128, 10)
    )
    return Network(module, {"input": torch.randn(batch, 784)})


BUILDERS: dict[str, Callable[..., Network]] = {
    "torchvision": image_classifier,
    "bert": bert,
    "lstm": lstm,
    "mlp": mlp,
    "unet": others.unet,
    "wav2vec2": others.wav2vec2,
    "t5": others.t5,
    "gru": others.gru,
    "classifier": pretrained.classifier,
    "encoder": pretrained.encoder,
    "language model": pretrained.language_model,
    "speech encoder": pretrained.speech_encoder,
    "speech decoder": pretrained.speech_decoder,
    "detector": detectors.detector,
}


def build(kind: str, *parameters: Any) -> Network:
    torch.manual_seed(0)
    return BUILDERS[kind](*parameters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", choices=EVERYTHING, help="all of them by default")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    for name in arguments.names or EVERYTHING:
        path = arguments.folder / f"{name}.onnx"
        if not path.exists():
            print(f"exporting {path}", file=sys.stderr)
            export(build(*EVERYTHING[name]), path, dynamo=name.endswith(DYNAMO))


if __name__ == "__main__":
    main()
