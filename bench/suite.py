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
# The same for a GPU. Each recipe takes the batch size as one more argument.
BATCHED = {name: SEEDED[name] for name in SEEDED if not name.startswith("mlp")} | {"mlp": ("mlp",)}
MINILM_NAME, WHISPER_NAME = "sentence-transformers/all-MiniLM-L6-v2", "openai/whisper-tiny"
NETWORKS = SEEDED | {
    "pretrained-resnet50": ("classifier", "microsoft/resnet-50"),
    "pretrained-minilm": ("encoder", MINILM_NAME),
}

# The rest need --all. One whose name ends in this comes from PyTorch's newer exporter.
DYNAMO = "-dynamo"
PRETRAINED = {name: NETWORKS[name] for name in NETWORKS if name not in SEEDED} | {
    "pretrained-vit": ("classifier", "google/vit-base-patch16-224"),
    "pretrained-bert": ("encoder", "google-bert/bert-base-uncased"),
    "pretrained-distilgpt2": ("language model", "distilbert/distilgpt2"),
    "pretrained-whisper-encoder": ("speech encoder", WHISPER_NAME),
    "pretrained-whisper-decoder": ("speech decoder", WHISPER_NAME),
}
# That exporter stops at a branch on data in torchvision's batched_nms.
DETECTORS = {
    "ssdlite": ("detector", "ssdlite320_mobilenet_v3_large", {}),
    "faster-rcnn": ("detector", "fasterrcnn_resnet50_fpn", {"min_size": 320, "max_size": 640}),
}
# The kernels were not tuned on these.
OTHERS: dict[str, tuple[Any, ...]] = {
    "other-unet": ("unet",),
    "other-wav2vec2": ("wav2vec2", MINILM),
    "other-t5": ("t5",),
    "other-gru": ("gru",),
    "other-minilm-32x23": ("bert", 23, MINILM, 32),
    "other-resnet34-3x171x203": ("torchvision", "resnet34", 3, (171, 203)),
    "other-resnet18-32x64x64": ("torchvision", "resnet18", 32, (64, 64)),
    "other-mnasnet-3x150x190": ("torchvision", "mnasnet1_0", 3, (150, 190)),
    "other-squeezenet": ("torchvision", "squeezenet1_1"),
    "other-convnext": ("torchvision", "convnext_tiny"),
    "other-swin": ("torchvision", "swin_t"),
}
EVERYTHING: dict[str, tuple[Any, ...]] = {
    **SEEDED,
    **PRETRAINED,
    **{name + DYNAMO: recipe for name, recipe in PRETRAINED.items()},
    "published-minilm": ("encoder", "Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    **DETECTORS,
    **OTHERS,
}
