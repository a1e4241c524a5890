"""The sound network's seven convolutions."""

import math

import torch
from torch import Tensor, nn

from fishway.inference.spectra import BINS, BINS_AN_OCTAVE, FRAMES

CHANNELS = 8, 8, 16, 32, 48, 64  # before the deep kernels
MARKED_DEPTHS, MARK_HEIGHT = (3, 4), 1.5
GOLDEN_ANGLE = math.pi * (3 - 5**0.5)


def sound_trunk(kernels: int) -> nn.Sequential:
    """Each is three wide, and all but the first are pooled. A deep unit then sees 160 bins, as in the paper."""
    layers, frames, width = list[nn.Module](), FRAMES, BINS
    for depth, (inputs, outputs) in enumerate(zip((1, *CHANNELS), (*CHANNELS, kernels), strict=True)):
        height = 3 if frames > 1 else 1
        convolution = nn.Conv2d(inputs, outputs, (height, 3), padding=(height // 2, 1))
        norm = nn.BatchNorm2d(outputs)
        norm.get_buffer("running_var").zero_()  # the true one is so small that a short run would not forget a 1
        layers += [convolution if depth else _favouring_lines(convolution), norm]
        if depth in MARKED_DEPTHS:
            layers.append(_OctaveMarks(outputs, width))
        if 0 < depth < len(CHANNELS):
            layers.append(nn.MaxPool2d((min(frames, 2), 2)))
            frames, width = max(frames // 2, 1), width // 2
        layers.append(nn.ReLU(inplace=True))
    return nn.Sequential(*layers[:-1])


@torch.no_grad()
def _favouring_lines(convolution: nn.Conv2d) -> nn.Conv2d:
    """It starts steady in time and blind to level, since the continuum would drown the lines for many steps."""
    weights = 2 * convolution.weight.mean(2, keepdim=True) + 0.3 * convolution.weight
    convolution.weight.copy_(weights - weights.mean(3, keepdim=True))
    return convolution


class _OctaveMarks(nn.Module):
    """Adds fixed waves that say where in its octave a unit lies. Pooling alone would confuse 44 Hz with 52 Hz."""

    marks: Tensor

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        numbers, octaves = torch.arange(channels)[:, None, None], torch.arange(width) * BINS / width / BINS_AN_OCTAVE
        waves = torch.sin(2 * math.pi * octaves * (1 + numbers % 2) + GOLDEN_ANGLE * numbers)
        self.register_buffer("marks", MARK_HEIGHT * waves, persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.marks[..., : maps.shape[3]]
