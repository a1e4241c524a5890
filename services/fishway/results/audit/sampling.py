"""How much each window weighs, and the order in which they are drawn.

The draw is priority sampling (Duffield, Lund and Thorup, 2007). It is importance sampling without replacement, in
which the first n windows are a fair sample for every n, so a person may stop early or go on.
"""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Indices = NDArray[np.intp]

# Of the weight: for the fish that were counted, for time near them, and for any time at all.
COUNTED_SHARE, NEARBY_SHARE, TIME_SHARE = 0.35, 0.45, 0.2
NEIGHBOURHOODS = (61, 1441)  # in windows: an hour and a day of unbroken footage


def weigh(lengths_s: Values, windows: Indices, kinds: Indices) -> Values:
    """Each window's weight. None is zero, since a fish may be missed anywhere.

    lengths_s: (N,) in order of time. windows, kinds: (F,) each counted fish's window, and its species and direction.
    """
    from scipy.ndimage import uniform_filter1d

    fish = np.bincount(windows, minlength=len(lengths_s)).astype(float)
    nearby = sum(uniform_filter1d(fish, width).clip(0) for width in NEIGHBOURHOODS) * lengths_s
    # By the square root of its rarity, a rare species is seen without starving the common ones.
    counted = np.bincount(windows, np.bincount(kinds)[kinds] ** -0.5, len(lengths_s))
    return COUNTED_SHARE * _shares(counted) + NEARBY_SHARE * _shares(nearby) + TIME_SHARE * _shares(lengths_s)


def draw(weights: Values, keep_probabilities: Values, is_kept: NDArray[np.bool_], seed: int) -> tuple[Indices, Values]:
    """The kept windows in the order of the draw, and their priorities."""
    kept = np.flatnonzero(is_kept)
    priorities = weights[kept] / keep_probabilities[kept] / (1 - np.random.default_rng(seed).random(len(kept)))
    order = np.argsort(-priorities)
    return kept[order], priorities[order]


def inclusion(weights: Values, keep_probabilities: Values, next_priority: float) -> Values:
    """The chance of being both kept and drawn. `next_priority` is the first window's that was not drawn, or else 0."""
    return np.minimum(keep_probabilities, weights / next_priority) if next_priority else keep_probabilities


def _shares(amounts: NDArray[np.number]) -> Values:
    return np.asarray(amounts / (amounts.sum() or 1), float)
