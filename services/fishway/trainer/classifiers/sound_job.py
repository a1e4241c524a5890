"""From labelled recordings to one sound file."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from fishway.core.arrays import Flags
from fishway.trainer.classifiers.corpus import Corpus, Samples
from fishway.trainer.classifiers.fitting import Accuracy, HeadSchool, accuracy_of, fit
from fishway.trainer.classifiers.medium import Report, within
from fishway.trainer.classifiers.network import Classifier, as_input
from fishway.trainer.classifiers.sound import KERNELS, Sound
from fishway.trainer.classifiers.sound_variety import Variety
from fishway.trainer.classifiers.weights import HEARD_KEY

BATCH = 32


def train_sound(corpus: Corpus, out: Path, steps: int, seed: int, report: Report) -> Accuracy:
    """The kernels never hear the held-out recordings, so that `prune` can be validated on them too."""
    corpus.check_teachable()
    medium, taught = Sound(), ~corpus.held_out()
    variety = Variety(np.random.default_rng(seed), corpus, taught)
    network = train_network(corpus, taught, KERNELS, variety, steps, seed, within(report, 0, 0.8))
    school = HeadSchool.of(medium, network, corpus, taught, seed, within(report, 0.8, 0.9))
    fitted = school.graduate(list(range(KERNELS)), within(report, 0.9, 1))
    heard = [digest for digest, is_taught in zip(corpus.digests, taught, strict=True) if is_taught]
    medium.save(fitted, corpus, {HEARD_KEY: json.dumps(heard)}, out)
    return accuracy_of(fitted.validation)


def train_network(
    corpus: Corpus,
    taught: Flags,
    kernels: int,
    vary: Callable[[Generator, Samples], Samples],
    steps: int,
    seed: int,
    report: Report,
) -> Classifier:
    chances = corpus.chances(taught)

    def draw(rng: Generator) -> tuple[Tensor, ...]:
        samples, items = corpus.draw(rng, chances, BATCH)
        return as_input(vary(rng, samples)), torch.from_numpy(corpus.labels[items]).long()

    torch.manual_seed(seed)
    network = fit(Sound().network(kernels, len(corpus.names)), draw, steps, seed, report)
    assert isinstance(network, Classifier)
    return network.frozen()
