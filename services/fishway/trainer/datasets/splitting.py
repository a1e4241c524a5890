"""Splitting pictures 8:2 by their groups, since neighbouring frames are nearly the same picture."""

from collections.abc import Sequence

import numpy as np

from fishway.core.arrays import Floats
from fishway.trainer.datasets.labels import Labelled

VALIDATION_SHARE = 0.2
TRIES = 50
CLASSES_WEIGHT = 0.5  # of all classes together, against 1 for pictures and 1 for boxes


def split(pictures: Sequence[Labelled], seed: int = 0) -> tuple[tuple[Labelled, ...], tuple[Labelled, ...]]:
    """Training and validation, in the order given. A lone group cannot be split, so it leaves validation empty."""
    names, rows = np.unique([picture.group for picture in pictures], return_inverse=True)
    if len(names) < 2:
        return tuple(pictures), ()
    shares, weights = _shares(pictures, rows.tolist(), len(names))
    random, best, least = np.random.default_rng(seed), set[int](), np.inf
    for _ in range(max(1, min(TRIES, 100_000 // len(names)))):  # many small groups balance at the first try
        chosen, missing, error = set[int](), np.full(len(weights), VALIDATION_SHARE), np.inf
        for row in random.permutation(len(names)).tolist():
            after = weights @ (missing - shares[row]) ** 2
            if after < error and len(chosen) < len(names) - 1:
                chosen.add(row)
                missing, error = missing - shares[row], after
        # Each side needs boxes, to learn from and to score.
        error += 10 * (np.isclose(missing[1], VALIDATION_SHARE) or np.isclose(missing[1], VALIDATION_SHARE - 1))
        if error < least:
            best, least = chosen, error
    sides = [row in best for row in rows.tolist()]
    training, validation = (
        tuple(picture for picture, side in zip(pictures, sides, strict=True) if side == wanted)
        for wanted in (False, True)
    )
    return training, validation


def _shares(pictures: Sequence[Labelled], rows: list[int], groups: int) -> tuple[Floats, Floats]:
    """(groups, K): each one's share of the pictures, of the boxes, and of each class's boxes. And (K,) weights."""
    classes = np.unique(np.concatenate([picture.classes for picture in pictures]))
    counts = np.zeros((groups, 2 + len(classes)))
    for row, picture in zip(rows, pictures, strict=True):
        counts[row, :2] += 1, len(picture.classes)
        np.add.at(counts[row], 2 + np.searchsorted(classes, picture.classes), 1)
    weights = np.array([1, 1] + [CLASSES_WEIGHT / max(len(classes), 1)] * len(classes))
    return counts / np.maximum(counts.sum(0), 1), weights
