"""Networks of other kinds than the suite's, with seeded weights."""

from typing import Any

import pretrained
import torch
import transformers
from exporting import Network, Wrapper
from torch import nn


def make_ids(batch: int, length: int) -> Any:
    return torch.randint(10, 3000, (batch, length))


def convolve_twice(channels: int, width: int) -> Any:
    first, second = (nn.Conv2d(count, width, 3, padding=1) for count in (channels, width))
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU())


class UNetLevel(nn.Module):  # type: ignore[misc]
    """A level of `width` channels, around `depth` coarser ones."""

    def __init__(self, channels: int, width: int, depth: int) -> None:
        super().__init__()
        inner = UNetLevel(width, 2 * width, depth - 1) if depth else None
        self.down = convolve_twice(channels, width)
        self.coarse = nn.Sequential(
            nn.MaxPool2d(2),
            inner or convolve_twice(width, 2 * width),
            nn.ConvTranspose2d(2 * width, width, 2, 2),
        )
        self.up = convolve_twice(2 * width, width)

    def forward(self, image: Any) -> Any:
        skip = self.down(image)
        return self.up(torch.cat([skip, self.coarse(skip)], 1))


def unet() -> Network:
    module = nn.Sequential(UNetLevel(3, 32, 2), nn.Conv2d(32, 2, 1))
    return Network(module, {"image": torch.randn(1, 3, 160, 200)})


def wav2vec2(shape: dict[str, int]) -> Network:
    module = transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(**shape))
    return pretrained.keep_first_output(module, {"input_values": torch.randn(1, 16000)})


def t5() -> Network:
    config = transformers.T5Config(num_layers=3, vocab_size=8000)
    inputs = {"input_ids": make_ids(1, 47), "decoder_input_ids": make_ids(1, 13)}
    module = Wrapper(
        transformers.T5ForConditionalGeneration(config),
        inputs,
        lambda inner, **ids: inner(**ids, use_cache=False).logits,
    )
    return Network(module, inputs)


def gru() -> Network:
    module = nn.GRU(input_size=80, hidden_size=192, num_layers=2, bidirectional=True)
    return pretrained.keep_first_output(module, {"input": torch.randn(75, 1, 80)})
