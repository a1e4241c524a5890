"""The detector's and the embedder's networks. Each takes the bytes that `fishway.inference.inputs` makes."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from fishway.core.errors import UsageError
from fishway.inference.detector_traits import BOX_PLANES, DetectorTraits
from fishway.inference.inputs import DETECTOR_STRIDE
from fishway.trainer.blocks import Rcem, convolution, grouped_tower, separable

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
NECK_CHANNELS = 64
VECTOR_SIZE = 64
CLASS_GAIN = 3  # class logits start from nothing, even in a trained model, so they learn faster


class DetectorNetwork(nn.Module):
    """(N, 6, H, W) bytes to (N, 5 + classes, H/8, W/8): a fish's logit, pixels to each edge of its box, class logits.

    The names of the layers are how weights are read back from an exported model.
    """

    def __init__(self, pretrained: bool, traits: DetectorTraits) -> None:
        super().__init__()
        self.traits, backbone = traits, _backbone(6, pretrained)
        if not traits.uses_background:  # timm shares ImageNet's colour filters with planes that a still leaves blank
            backbone.conv_stem.weight.data *= torch.tensor([2.0, 2, 2, 0, 0, 0])[:, None, None]
        stride_8 = nn.Sequential(backbone.conv_stem, backbone.bn1, *backbone.blocks[:2])
        self.stages = nn.ModuleList([stride_8, backbone.blocks[2], backbone.blocks[3]])
        self.laterals = nn.ModuleList(convolution(channels, NECK_CHANNELS, 1) for channels in (64, 96, 128))
        self.merge_16 = separable(NECK_CHANNELS)
        self.merge_8 = nn.Sequential(separable(NECK_CHANNELS), separable(NECK_CHANNELS))
        self.contexts = nn.ModuleList(Rcem(NECK_CHANNELS) for _ in range(2 if traits.rcem else 0))
        self.tower = grouped_tower(NECK_CHANNELS) if traits.grouped_head else nn.Identity()
        self.head = nn.Conv2d(NECK_CHANNELS, BOX_PLANES + len(traits.class_names), 1)
        nn.init.normal_(self.head.weight, std=0.01)
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 1, 0.3, 1, 0.3] + [0] * len(traits.class_names)))

    def forward(self, planes: Tensor) -> Tensor:
        return self.cells(self.features(planes))

    def features(self, planes: Tensor) -> list[Tensor]:
        """The backbone's, at strides 8, 16 and 32."""
        features = [_normalise(planes)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]

    def cells(self, features: list[Tensor]) -> Tensor:
        levels = [lateral(each) for lateral, each in zip(self.laterals, features, strict=True)]
        for finer, context in enumerate(self.contexts):
            levels[finer + 1] = levels[finer + 1] + context(levels[finer])
        merged = self.merge_16(levels[1] + functional.interpolate(levels[2], scale_factor=2))
        merged = self.tower(self.merge_8(levels[0] + functional.interpolate(merged, scale_factor=2)))
        with torch.autocast(merged.device.type, enabled=False):  # 8 bits of precision would blur the edges
            cells = self.head(merged.float())
        edges = cells[:, 1:BOX_PLANES].clamp(max=5).exp() * DETECTOR_STRIDE
        classes = [cells[:, BOX_PLANES:] * CLASS_GAIN] if self.traits.class_names else []
        return torch.cat([cells[:, :1], edges, *classes], 1)


class EmbedderNetwork(nn.Module):
    """(N, 3, H, W) bytes to (N, VECTOR_SIZE) unit vectors."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        backbone = _backbone(3, pretrained)
        self.features = nn.Sequential(backbone.conv_stem, backbone.bn1, *backbone.blocks[:3], convolution(96, 256, 1))
        self.head = nn.Sequential(nn.Linear(256, VECTOR_SIZE, bias=False), nn.BatchNorm1d(VECTOR_SIZE))

    def forward(self, planes: Tensor) -> Tensor:
        return functional.normalize(self.head(self.features(_normalise(planes)).mean((2, 3))).float())


class _FullPrecisionConvolution(nn.Conv2d):
    """On a CPU, wide or strided depthwise kernels train up to 40 times slower in bfloat16."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


def _backbone(channels: int, pretrained: bool) -> Any:
    try:
        backbone = timm.create_model(BACKBONE, pretrained=pretrained, in_chans=channels)
    except Exception as error:  # the hub's errors share no base class
        raise UsageError(
            f"The backbone {BACKBONE} cannot be fetched from Hugging Face. Connect to it once. ({error})"
        ) from error
    for module in backbone.modules():
        if isinstance(module, nn.Conv2d) and module.groups > 1 and module.kernel_size[0] * module.stride[0] > 3:
            module.__class__ = _FullPrecisionConvolution
    return backbone


def _normalise(planes: Tensor) -> Tensor:
    return (planes.float() - 128) / 32
