"""The parts that necks and heads are built from, two of them from the paper on tunnel seepage."""

import torch
from torch import Tensor, nn
from torch.nn import functional

GROUP_CHANNELS = 16
CONTEXT_KERNELS = (1, 3, 5, 7)


def convolution(inputs: int, outputs: int, side: int, groups: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, side, padding=side // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def separable(channels: int) -> nn.Module:
    return nn.Sequential(convolution(channels, channels, 3, channels), convolution(channels, channels, 1))


def grouped_tower(channels: int) -> nn.Module:
    """The paper's lighter head: scores and boxes share two grouped convolutions, and have none of their own."""
    return nn.Sequential(*(convolution(channels, channels, 3, channels // GROUP_CHANNELS) for _ in range(2)))


class Rcem(nn.Module):
    """The reconfigurable contextual-information expansion module: (N, C, H, W) to (N, C, H/2, W/2)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        group = channels // 2 // len(CONTEXT_KERNELS)
        self.branches = nn.ModuleList(convolution(group, group, side) for side in CONTEXT_KERNELS)
        self.fusion = convolution(channels, channels, 1)
        self.attention = nn.Conv2d(channels, channels, 1)
        halving = nn.Conv2d(channels, 4 * channels, 3, 2, 1, groups=channels // GROUP_CHANNELS, bias=False)
        norm = nn.BatchNorm2d(4 * channels)
        nn.init.zeros_(norm.weight)  # so that adding the block to a trained neck changes nothing at first
        self.halving = nn.Sequential(halving, norm)

    def forward(self, features: Tensor) -> Tensor:
        passed, branched = features.chunk(2, 1)
        groups = branched.chunk(len(self.branches), 1)
        mixed = [branch(group) for branch, group in zip(self.branches, groups, strict=True)]
        fused = self.fusion(torch.cat([passed, *mixed], 1))
        # Each new cell has four candidates a channel, weighted by the attention on the four cells that it covers.
        attention = self.attention(functional.avg_pool2d(fused, 3, 1, 1))
        weights = torch.stack([attention[:, :, row::2, column::2] for row in (0, 1) for column in (0, 1)]).softmax(0)
        return (weights * torch.stack(self.halving(fused).chunk(4, 1))).sum(0)
