"""What each deep kernel responds to, and what speaks for each label."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from fishway.core.arrays import Floats
from fishway.trainer.classifiers.corpus import Corpus, Samples, evenly
from fishway.trainer.classifiers.gradients import aligned_means, guided, optimised, window_of
from fishway.trainer.classifiers.medium import Optics
from fishway.trainer.classifiers.network import Classifier, run

STRONGEST = 8
SAMPLES_AN_ITEM = 24
ITEMS_A_LABEL = 4
KERNELS_AT_ONCE = 16


@dataclass(frozen=True, slots=True)
class Sighting:
    """One item as a kernel sees it. The windows are aligned and averaged over its strongest samples."""

    item: int
    response: float
    sample: Samples  # the strongest, (channels, height, width)
    corner: tuple[int, int]  # of the window in that sample
    guide: Floats
    window: Floats


@dataclass(frozen=True, slots=True)
class KernelView:
    kernel: int
    sightings: list[Sighting]  # strongest first; none if it never responds
    means: tuple[Floats, Floats] | None  # of the sightings' guides and windows, aligned
    optimum: Floats


@dataclass(frozen=True, slots=True)
class LabelView:
    item: int
    confidence: float  # in the item's own label
    sample: Samples
    guide: Floats


def kernel_views(
    network: Classifier, optics: Optics, corpus: Corpus, kernels: list[int], seed: int
) -> Iterator[KernelView]:
    corpus = corpus.thinned(SAMPLES_AN_ITEM)
    peaks = [run(lambda batch: network.maps(batch).amax((2, 3)), each).numpy() for each in corpus.samples]
    responses = np.array([each.mean(axis=0) for each in peaks])
    shape, cells = corpus.samples[0].shape[1:], run(network.maps, corpus.samples[0][:1]).shape[2:]
    strides = np.array(shape[1:]) // cells
    reach = (int(strides[0]) // 2 * (cells[0] > 1), int(strides[1]) // 2)

    def sighting(kernel: int, item: int) -> Sighting:
        samples = corpus.samples[item][np.argsort(-peaks[item][:, kernel])[: optics.frames]].astype(np.float32)
        places = list[int]()

        def strongest_units(batch: Tensor) -> Tensor:
            units, where = network.maps(batch)[:, kernel].flatten(1).max(1)
            places.extend(where.tolist())
            return units

        guides = guided(network, samples, strongest_units)
        centres = (np.stack(np.unravel_index(places, cells), axis=1) + optics.unit_centre) * strides
        corners = (centres - np.array(optics.window) / 2).astype(int).tolist()
        cut_guides, cut_samples = (
            np.array(
                [window_of(each, corner, optics.window, outside) for each, corner in zip(planes, corners, strict=True)]
            )
            for planes, outside in ((guides, "constant"), (samples, "edge"))
        )
        means = aligned_means(cut_guides, cut_samples, reach)
        return Sighting(item, float(responses[item, kernel]), samples[0], tuple(corners[0]), *means)

    for first in range(0, len(kernels), KERNELS_AT_ONCE):
        some = kernels[first : first + KERNELS_AT_ONCE]
        for kernel, optimum in zip(some, optimised(network, some, shape[0], optics, seed), strict=True):
            items = [item for item in np.argsort(-responses[:, kernel])[:STRONGEST] if responses[item, kernel] > 0]
            seen = [sighting(kernel, int(item)) for item in items]
            guides = np.array([each.guide / (np.linalg.norm(each.guide) or 1) for each in seen])  # an equal say each
            windows = np.array([each.window for each in seen])
            yield KernelView(kernel, seen, aligned_means(guides, windows, reach) if seen else None, optimum)


def label_views(network: Classifier, corpus: Corpus, label: str, output: int) -> list[LabelView]:
    """Guided backpropagation from the label's output, for a few of its items."""
    views = []
    for item in evenly(np.flatnonzero(corpus.labels == corpus.names.index(label)), ITEMS_A_LABEL):
        samples = evenly(corpus.samples[item], SAMPLES_AN_ITEM)
        chances = run(network, samples).softmax(1)[:, output]
        sample = samples[int(chances.argmax())]
        guide = guided(network, sample[None], lambda batch: network(batch)[:, output])[0]
        views.append(LabelView(item, float(chances.mean()), sample, guide))
    return views
