"""Looking at a kernel through its gradients: guided backpropagation, and optimisation of the input."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from scipy.signal import correlate
from torch import Tensor, nn

from fishway.core.arrays import Floats
from fishway.trainer.classifiers.corpus import Samples
from fishway.trainer.classifiers.medium import Optics
from fishway.trainer.classifiers.network import Classifier, as_input

ASCENT_STEPS = 30
ASCENT_RATE, START_SPREAD = 0.03, 0.02  # shares of the input's range
ASCENT_DECAY = 0.03  # of each step; it lets the parts that do not matter fade


def guided(network: Classifier, samples: Samples, units: Callable[[Tensor], Tensor]) -> Floats:
    """The gradient of the chosen units, with only what raises them let back through each ReLU (Springenberg and
    others, 2015). It has the shape of the samples.
    """
    inputs = as_input(samples).requires_grad_()
    with _guiding(network):
        return torch.autograd.grad(units(inputs).sum(), inputs)[0].numpy()


def optimised(network: Classifier, kernels: Sequence[int], channels: int, optics: Optics, seed: int) -> Floats:
    """(kernels, channels, *window): for each, an input grown from noise to excite the unit in its middle."""
    low, high = optics.levels
    noise = np.random.default_rng(seed).normal(0, START_SPREAD, (len(kernels), channels, *optics.window))
    offsets = as_input(noise).requires_grad_()
    for _ in range(ASCENT_STEPS):
        maps = network.trunk(low + (offsets + 0.5) * (high - low))  # before the ReLU, which might give no gradient
        units = maps[range(len(kernels)), list(kernels), maps.shape[2] // 2, maps.shape[3] // 2]
        (slopes,) = torch.autograd.grad(units.sum(), offsets)
        with torch.no_grad():
            steps = slopes / slopes.square().mean((1, 2, 3), keepdim=True).sqrt().clamp(min=1e-20)
            offsets.mul_(1 - ASCENT_DECAY).add_(ASCENT_RATE * steps).clamp_(-0.5, 0.5)
    return np.asarray(low + (offsets.detach().numpy() + 0.5) * (high - low))


def aligned_means(guides: Floats, inputs: Floats, reach: tuple[int, int]) -> tuple[Floats, Floats]:
    """The means of (N, channels, height, width) windows, each moved by up to `reach` to fit the guides before it.

    Pooling lets a pattern wander under its unit, so a plain mean would blur it.
    """
    guide_total, input_total = guides[0].astype(np.float64), inputs[0].astype(np.float64)
    for guide, window in zip(guides[1:], inputs[1:], strict=True):
        fits = correlate(_padded(guide, reach, "constant"), guide_total, "valid", "fft")[0]
        top, left = np.unravel_index(fits.argmax(), fits.shape) if guide.any() and guide_total.any() else reach
        part = np.s_[:, top : top + guide.shape[1], left : left + guide.shape[2]]
        guide_total += _padded(guide, reach, "constant")[part]
        input_total += _padded(window, reach, "edge")[part]
    return guide_total / len(guides), input_total / len(guides)


def window_of(planes: Floats, corner: Sequence[int], size: tuple[int, int], outside: str) -> Floats:
    """Part of (channels, height, width), which may reach past its edges."""
    top, left = np.add(corner, size)
    return _padded(planes, size, outside)[:, top : top + size[0], left : left + size[1]]


def _padded(planes: Floats, margins: tuple[int, int], mode: str) -> Floats:
    return np.asarray(np.pad(planes, [(0, 0), *((margin, margin) for margin in margins)], mode))  # type: ignore[call-overload]


@contextmanager
def _guiding(network: nn.Module) -> Iterator[None]:
    def guide(_: nn.Module, __: object, output: Tensor) -> None:
        output.register_hook(torch.relu)  # type: ignore[no-untyped-call]

    with ExitStack() as hooks:
        for module in network.modules():
            if isinstance(module, nn.ReLU):
                hooks.enter_context(module.register_forward_hook(guide))
        yield
