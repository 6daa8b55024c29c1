"""The benchmark networks by name, each with the kind and the arguments that networks.py builds."""

from typing import Any

MINILM = {
    "hidden_size": 384,
    "num_hidden_layers": 6,
    "num_attention_heads": 12,
    "intermediate_size": 1536,
}

# The geometric mean is taken over these.
SEEDED: dict[str, tuple[Any, ...]] = {
    "resnet18": ("torchvision", "resnet18"),
    "resnet50": ("torchvision", "resnet50"),
    "mobilenet-v2": ("torchvision", "mobilenet_v2"),
    "efficientnet-b0": ("torchvision", "efficientnet_b0"),
    "minilm-16": ("bert", 16, MINILM),
    "minilm-256": ("bert", 256, MINILM),
    "bert-base": ("bert", 128, {}),
    "lstm": ("lstm",),
    "mlp-1": ("mlp", 1),
    "mlp-64": ("mlp", 64),
}
NETWORKS = SEEDED | {
    "pretrained-resnet50": ("pretrained classifier", "microsoft/resnet-50"),
    "pretrained-minilm": ("pretrained encoder", "sentence-transformers/all-MiniLM-L6-v2"),
}
