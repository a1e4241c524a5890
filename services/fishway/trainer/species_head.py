"""Ridge regression from features to species, and its answers for fish that it has not seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve

from fishway.core.arrays import Flags, Floats, Ints
from fishway.trainer.species_groups import dealt

RIDGE = 0.05  # against a weight of 1 for each fish
BALANCE = 0.5  # 0 believes the shares of the species taught, and 1 takes all as equally likely
FOLDS = 10


class Answers(NamedTuple):
    """What a species model gives for N pictures."""

    scores: Floats  # (N, labels): near 1 for the right label, and near 0 for the others
    familiarities: Floats  # (N,): the cosine with the nearest picture taught


@dataclass(frozen=True, eq=False)
class Lessons:
    """N pictures. features: (N, F). vectors: (N, D). labels: (N,) indices of `names`. groups: (N,)."""

    features: Floats
    vectors: Floats
    labels: Ints
    groups: Ints
    names: list[str]

    @cached_property
    def fish(self) -> Ints:
        """(N,) from 0. A group that has two species holds two fish."""
        return np.unique(self.groups * len(self.names) + self.labels, return_inverse=True)[1]

    @cached_property
    def _likeness(self) -> Floats:
        return self.features @ self.features.T

    def fit(self, taught: Flags) -> tuple[Floats, Floats]:
        """The weights (F, labels) and the biases (labels,) that these pictures teach."""
        labels, fish = self.labels[taught], self.fish[taught]
        shares = 1 / np.bincount(fish)[fish]
        fish_counts = np.bincount(labels, shares)
        weights = shares * (fish_counts[fish_counts > 0].mean() / fish_counts[labels]) ** BALANCE
        # Solved among the pictures, which are fewer than the features. The border leaves the biases unpenalised.
        system = np.pad(self._likeness[np.ix_(taught, taught)] + np.diag(RIDGE / weights), (0, 1), constant_values=1)
        system[-1, -1] = 0
        targets = np.pad(np.eye(len(self.names))[labels], [(0, 1), (0, 0)])
        solution = solve(system, targets, assume_a="sym").astype(np.float32)
        return self.features[taught].T @ solution[:-1], solution[-1]

    def answer(self, taught: Flags, asked: Flags) -> Answers:
        weights, biases = self.fit(taught)
        return Answers(self.features[asked] @ weights + biases, (self.vectors[asked] @ self.vectors[taught].T).max(1))

    def folds(self, count: int = FOLDS, seed: int = 0) -> Ints:
        return dealt(self.labels, self.groups, count, seed)

    def held_out(self, folds: Ints) -> tuple[Flags, Answers]:
        """Each picture's answer from the other folds, and whether it has one: those folds must hold its species."""
        tested = np.zeros(len(folds), bool)
        answers = Answers(np.zeros((len(folds), len(self.names))), np.zeros(len(folds)))
        for fold in np.unique(folds):
            taught = folds != fold
            asked = ~taught & np.isin(self.labels, self.labels[taught])
            if asked.any() and len(np.unique(self.labels[taught])) > 1:
                answers.scores[asked], answers.familiarities[asked] = self.answer(taught, asked)
                tested |= asked
        return tested, answers

    def only(self, kept: Flags) -> "Lessons":
        present, labels = np.unique(self.labels[kept], return_inverse=True)
        names = [self.names[label] for label in present]
        return Lessons(self.features[kept], self.vectors[kept], labels, self.groups[kept], names)
