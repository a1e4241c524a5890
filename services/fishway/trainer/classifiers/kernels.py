"""Scoring each deep kernel for the subject against the background, without labels."""

import numpy as np
import torch

from fishway.core.arrays import Floats
from fishway.trainer.classifiers.corpus import Corpus
from fishway.trainer.classifiers.medium import Medium
from fishway.trainer.classifiers.network import Classifier, run

TRIALS, TRIALS_AT_ONCE = 256, 32


def subject_scores(medium: Medium, network: Classifier, corpus: Corpus, seed: int) -> Floats:
    """(kernels,) from 0 to 1: how much a kernel's map changes when the subject is taken out, as a share of that and
    of how much it changes when the subject is put on another background. A kernel that never responds scores 0.
    """
    rng, chances = np.random.default_rng(seed), corpus.chances(np.ones(len(corpus.labels), bool))
    changes = torch.zeros(2, network.deep.out_channels)
    for _ in range(TRIALS // TRIALS_AT_ONCE):
        samples, _ = corpus.draw(rng, chances, TRIALS_AT_ONCE)
        maps = run(network.maps, samples)
        for total, changed in zip(changes, medium.recombined(rng, samples), strict=True):
            total += (run(network.maps, changed) - maps).square().sum((0, 2, 3))
    return (changes[0] / changes.sum(0).clamp(min=1e-12)).numpy()


def best_first(scores: Floats) -> list[int]:
    return [int(kernel) for kernel in np.argsort(-scores, kind="stable")]


def better_half(scores: Floats) -> list[int]:
    """The paper keeps 64 of its 128."""
    return best_first(scores)[: (len(scores) + 1) // 2]
