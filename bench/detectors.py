"""torchvision's detectors with seeded weights, from an image of any size to its detections."""

from typing import Any

import samples
import torch
import torchvision
from exporting import Network, Wrapper


def to_image(name: str, height: int, width: int) -> Any:
    return torch.from_numpy(samples.get_photograph(name)[:height, :width]).permute(2, 0, 1) / 255


def detect(module: Any, image: Any) -> Any:
    (found,) = module([image])
    return found["boxes"], found["scores"], found["labels"]


@torch.no_grad()  # type: ignore[untyped-decorator]
def detector(name: str, options: dict[str, Any]) -> Network:
    module = torchvision.models.get_model(name, weights_backbone=None, **options)
    image, smaller = to_image("china.jpg", 427, 640), to_image("flower.jpg", 400, 333)
    # Residual branches at full strength make random layers amplify rounding, unlike trained ones.
    for block in module.modules():
        if isinstance(block, torchvision.models.resnet.Bottleneck):
            block.bn3.weight.fill_(0.1)
    # With the initial batch-norm statistics, the activations of a deep network vanish.
    batch = module.eval().transform([image, image.flip(2), smaller])[0].tensors
    torch.optim.swa_utils.update_bn([batch], module.backbone)

    # A threshold just above what a blank image scores leaves that one without detections.
    blank = torch.tensor(module.transform.image_mean)[:, None, None].expand(3, 240, 320).clone()
    head = getattr(module, "roi_heads", module)
    head.score_thresh = 0
    head.score_thresh = 1.02 * float(detect(module.eval(), blank)[1].max())
    inputs = {"image": image.contiguous()}
    return Network(
        Wrapper(module, inputs, detect),
        inputs,
        dynamic_axes={"image": {1: "height", 2: "width"}},
        outputs=["boxes", "scores", "labels"],
        cases={"smaller": {"image": smaller.contiguous()}, "blank": {"image": blank}},
    )
