"""Training a classifier or its head in the one loop, and validating it on groups that it has not seen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import softmax
from torch import Tensor, nn
from torch.nn import functional

from fishway.core.arrays import Flags, Ints
from fishway.trainer.classifiers.corpus import Corpus, Samples
from fishway.trainer.classifiers.medium import Fitted, Medium, Report, Validation, reported, within
from fishway.trainer.classifiers.network import Classifier, run
from fishway.trainer.loop import Budget, Job, train

HEAD_STEPS, HEAD_BATCH = 600, 128
PEAK_RATE = 3e-3
SMOOTHING = 0.05


def fit(
    network: nn.Module, draw: Callable[[Generator], tuple[Tensor, ...]], steps: int, seed: int, report: Report
) -> nn.Module:
    loss = partial(functional.cross_entropy, label_smoothing=SMOOTHING)
    job = Job("classifier", network, draw, loss, {}, peak_rate=PEAK_RATE)
    with TemporaryDirectory() as folder:
        return train(job, Path(folder, "part.onnx"), Budget(steps=steps), seed, lambda share, _: report(share))


@dataclass(frozen=True, slots=True)
class Features:
    """What the frozen kernels make of M samples. Each is worked out once, so a head trains in seconds."""

    values: Tensor  # (M, kernels, rows, columns)
    items: Ints  # (M,)

    @classmethod
    def of(cls, network: Classifier, samples: Iterable[Samples]) -> "Features":
        values = [run(network.features, each) for each in samples]
        return cls(torch.cat(values), np.repeat(np.arange(len(values)), [len(each) for each in values]))

    def keeping(self, kernels: list[int]) -> "Features":
        return Features(self.values[:, kernels], self.items)


@dataclass(frozen=True, slots=True)
class HeadSchool:
    """Trains heads on some of a frozen network's deep kernels."""

    medium: Medium
    network: Classifier
    corpus: Corpus
    folds: Ints  # (N,); -1 for the items that may not be held out
    practice: Features
    plain: Features
    seed: int

    @classmethod
    def of(
        cls, medium: Medium, network: Classifier, corpus: Corpus, heard: Flags, seed: int, report: Report
    ) -> "HeadSchool":
        """Items that the kernels have `heard` would flatter any head, so their groups are never held out."""
        heard = np.isin(corpus.groups, corpus.groups[heard])
        practice = medium.practice(np.random.default_rng(seed), corpus, heard if heard.any() else ~heard)
        features = Features.of(network, reported(practice, len(heard), report)), Features.of(network, corpus.samples)
        return cls(medium, network, corpus, np.where(heard, -1, corpus.folds()), *features, seed)

    def validate(self, kernels: list[int], report: Report) -> Validation:
        labels, plain, folds = self.corpus.labels, self.plain.keeping(kernels), set(self.folds) - {-1}
        tested, logits = np.zeros(len(plain.items), bool), np.zeros((len(plain.items), len(self.corpus.names)))
        for done, fold in enumerate(sorted(folds)):
            taught = self.folds != fold
            asked = (~taught & np.isin(labels, labels[taught]))[plain.items]
            if asked.any() and len(set(labels[taught])) > 1:
                head = self._head(kernels, taught, within(report, done / len(folds), (done + 1) / len(folds)))
                logits[asked] = head(plain.values[asked]).numpy()
                tested |= asked
        return Validation(plain.items[tested], logits[tested], labels[plain.items[tested]], self.folds)

    def graduate(self, kernels: list[int], report: Report) -> Fitted:
        """A validated network of these kernels, whose head has then learned from every item."""
        validation = self.validate(kernels, within(report, 0, 0.7))
        head = self._head(kernels, np.ones(len(self.folds), bool), within(report, 0.7, 1))
        values, counts = self.plain.keeping(kernels).values.flatten(1).numpy(), np.bincount(self.plain.items)
        means = np.add.reduceat(values, counts.cumsum() - counts) / counts[:, None].astype(np.float32)
        return Fitted(self.network.keeping(kernels, head), validation, means)

    def _head(self, kernels: list[int], taught: Flags, report: Report) -> nn.Module:
        practice = self.practice.keeping(kernels)
        chances = (self.corpus.chances(taught) / np.bincount(practice.items))[practice.items].cumsum()
        labels = torch.from_numpy(self.corpus.labels[practice.items]).long()

        def draw(rng: Generator) -> tuple[Tensor, ...]:
            rows = chances.searchsorted(rng.random(HEAD_BATCH) * chances[-1])
            return practice.values[rows], labels[rows]

        torch.manual_seed(self.seed)
        head = fit(self.medium.head(len(kernels), len(self.corpus.names)), draw, HEAD_STEPS, self.seed, report)
        return head.requires_grad_(False)


@dataclass(frozen=True, slots=True)
class Accuracy:
    """The shares are None if nothing could be held out."""

    held_out: int
    accuracy: float | None  # of recordings or pictures
    sample_accuracy: float | None


def accuracy_of(validation: Validation) -> Accuracy:
    if not len(validation.items):
        return Accuracy(0, None, None)
    _, firsts = np.unique(validation.items, return_index=True)
    answers = np.add.reduceat(softmax(validation.logits, axis=1), firsts).argmax(axis=1)
    samples_right = validation.logits.argmax(axis=1) == validation.truths
    return Accuracy(len(firsts), float(np.mean(answers == validation.truths[firsts])), float(samples_right.mean()))
