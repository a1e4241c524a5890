"""Labelled recordings or pictures, as the samples that a network takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from fishway.core.arrays import Flags, Floats, Ints
from fishway.core.counts import Failure
from fishway.core.errors import UsageError
from fishway.trainer.species_folder import Example
from fishway.trainer.species_groups import dealt

Samples = NDArray[Any]  # (N, channels, height, width)
FOLDS = 5


@dataclass(frozen=True, slots=True, eq=False)
class Corpus:
    """N items. An item is a recording with its spectra, or a picture with its looks."""

    examples: list[Example]
    digests: list[str]
    samples: list[Samples]
    labels: Ints  # (N,) indices of `names`
    groups: Ints  # (N,): the same for one vessel or one fish
    names: list[str]

    @classmethod
    def of(cls, items: Sequence[tuple[Example, str, Samples]], noun: str, failures: list[Failure]) -> "Corpus":
        """From each item's example, digest and samples."""
        names, labels = np.unique([example.label for example, _, _ in items], return_inverse=True)
        if not items:
            unread = "".join(f" {failure.source}: {failure.reason}" for failure in failures[:1])
            raise UsageError(f"No {noun} could be read. Give each label a folder of its own.{unread}")
        examples, digests, samples = map(list, zip(*items, strict=True))
        _, groups = np.unique([example.group or digest for example, digest, _ in items], return_inverse=True)
        return cls(examples, digests, samples, labels, groups, names.tolist())

    def check_teachable(self) -> None:
        if len(self.names) < 2:
            raise UsageError(
                f"Training needs two labels or more, but all that could be read is of {self.names[0]}. "
                "Give each label a folder of its own."
            )

    def folds(self) -> Ints:
        return dealt(self.labels, self.groups, FOLDS)

    def held_out(self) -> Flags:
        """About a fifth of the groups, but never the last of a label."""
        held = self.folds() == 0
        untaught = ~np.isin(self.labels, self.labels[~held])
        return np.asarray(held & ~np.isin(self.groups, self.groups[untaught]))

    def chances(self, taught: Flags) -> Floats:
        """(N,): labels are drawn equally often, and so are a label's groups."""
        weights = taught / np.bincount(self.groups)[self.groups]
        weights /= np.bincount(self.labels, weights).clip(1e-9)[self.labels]
        return np.asarray(weights / weights.sum())

    def draw(self, rng: Generator, chances: Floats, count: int) -> tuple[Samples, Ints]:
        """Samples, and the item of each."""
        items = rng.choice(len(chances), count, p=chances)
        return np.stack([self.samples[item][rng.integers(len(self.samples[item]))] for item in items]), items

    def thinned(self, most: int) -> "Corpus":
        return replace(self, samples=[evenly(each, most) for each in self.samples])


def evenly(samples: Samples, most: int) -> Samples:
    return samples if len(samples) <= most else samples[np.linspace(0, len(samples) - 1, most).round().astype(int)]
