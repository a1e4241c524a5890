"""A classifier as explaining and pruning see it: a trunk, one layer of deep kernels, and a head."""

import copy
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from fishway.trainer.classifiers.corpus import Samples

BATCH_NUMBERS = 2**19  # of input at once; more falls out of the processor's cache


class Classifier(nn.Module):
    """`trunk` ends with the deep kernels' convolution. `pool` turns their maps into the features that `head` takes."""

    def __init__(self, trunk: nn.Sequential, pool: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.trunk, self.rectifier, self.pool, self.head = trunk, nn.ReLU(), pool, head

    @property
    def deep(self) -> nn.Conv2d:
        return [each for each in self.trunk.modules() if isinstance(each, nn.Conv2d)][-1]

    def maps(self, samples: Tensor) -> Tensor:
        """(N, kernels, rows, columns)."""
        maps: Tensor = self.rectifier(self.trunk(samples))
        return maps

    def features(self, samples: Tensor) -> Tensor:
        features: Tensor = self.pool(self.maps(samples))
        return features

    def forward(self, samples: Tensor) -> Tensor:
        logits: Tensor = self.head(self.features(samples))
        return logits

    def frozen(self) -> "Classifier":
        """A copy that learns no more. Batch norms join their convolutions, so ONNX keeps each weight by its name."""
        network = copy.deepcopy(self).cpu().eval()
        for parent in list(network.trunk.modules()):
            for (name, layer), (next_name, norm) in pairwise(list(parent.named_children())):
                if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                    setattr(parent, name, fuse_conv_bn_eval(layer, norm))
                    setattr(parent, next_name, getattr(norm, "act", nn.Identity()))  # timm's hold their activation
        return network.requires_grad_(False)

    def keeping(self, kernels: Sequence[int], head: nn.Module) -> "Classifier":
        """A copy of a frozen network with only these deep kernels, and a head that fits them."""
        network = copy.deepcopy(self)
        for name, weights in list(network.deep.named_parameters()):
            setattr(network.deep, name, nn.Parameter(weights[list(kernels)], requires_grad=False))
        network.deep.out_channels, network.head = len(kernels), head
        return network


def as_input(samples: Samples) -> Tensor:
    return torch.tensor(samples, dtype=torch.float32).contiguous(memory_format=torch.channels_last)


def run(part: Callable[[Tensor], Tensor], samples: Samples) -> Tensor:
    """Part of a frozen network, on any number of samples."""
    size = max(BATCH_NUMBERS // samples[0].size, 1)
    with torch.no_grad():
        return torch.cat([part(as_input(samples[first : first + size])) for first in range(0, len(samples), size)])
