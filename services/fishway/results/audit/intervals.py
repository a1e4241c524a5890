"""A total and its 95% interval, from the sampled windows.

The total is what the person saw, and for the other windows the ledger's count, less the share of it that the sample
shows to be false, plus the fish that the sample shows to be missed. A normal interval would shrink to nothing when the
sample holds no error. So the missed fish get a gamma interval that allows for one error more than was seen (Fay and
Feuer, 1997), and the false share gets an exact binomial one on the effective sample size (Korn and Graubard, 1998).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fishway.results.audit.sampling import Values

TAIL = 0.025


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def minus(self, other: "Interval") -> "Interval":
        """The two errors add in squares, each on its own side."""
        value = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Interval(value, value - below, value + above)

    def whole(self) -> "Interval":
        return Interval(round(self.value), math.floor(round(self.low, 6)), math.ceil(round(self.high, 6)))


class Stratum(NamedTuple):
    """All the windows in which nothing was counted, or all the others."""

    windows: int
    length_s: float


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """stands_for: (n,) how many other windows each one represents. `unseen` is the same for an error yet to be seen."""

    stands_for: Values
    unseen: float
    busy_windows: int

    @classmethod
    def of(cls, chances: Values, lengths_s: Values, fish: Values, all_fish: int, empty: Stratum, busy: Stratum) -> Self:
        """chances, lengths_s, fish: (n,) each sampled window's. The fish are the ledger's, of every kind."""
        stands_for, is_busy = 1 / chances - 1, fish > 0
        if represented := stands_for @ fish:  # so that fish which only change their names keep their number
            stands_for = np.where(is_busy, stands_for * (all_fish - fish.sum()) / represented, stands_for)
        unseen = [
            (whole.length_s - lengths_s[own].sum()) / (lengths_s[own].sum() or whole.length_s / whole.windows)
            for whole, own in ((empty, ~is_busy), (busy, is_busy))
            if own.sum() < whole.windows
        ]
        return cls(stands_for, max([0.0, *unseen]), busy.windows)

    def total(self, seen: Values, counted: Values, all_counted: int) -> Interval:
        """Of one kind of fish. seen, counted: (n,) by the person and in the ledger."""
        rest, known = all_counted - counted.sum(), float(seen.sum())
        false = self._false_share(np.maximum(counted - seen, 0), counted)
        school = max(all_counted / (self.busy_windows or 1), 1)
        if seen[counted == 0].any():
            # The counter can miss all of a window's fish, so allow for a school as large as the average fish swims in.
            school = max(school, float((self.stands_for + 1) @ seen**2 / ((self.stands_for + 1) @ seen)))
        missed = self._missed(np.maximum(seen - counted, 0), school)
        change = missed.minus(Interval(*(rest * share for share in false)))
        return Interval(*(known + max(float(rest + each), 0) for each in change))

    def _missed(self, missed: Values, school: float) -> Interval:
        from scipy.special import gammaincinv

        def quantile(mean: float, variance: float, share: float) -> float:
            return float(gammaincinv(mean**2 / variance, share) * variance / mean) if variance else mean

        mean, variance = float(self.stands_for @ missed), float((self.stands_for * (self.stands_for + 1)) @ missed**2)
        # The one error more is a whole window's fish, or else as weighty as the errors that were seen.
        extra = max(self.unseen * school, variance / mean if mean else 0)
        return Interval(mean, quantile(mean, variance, TAIL), quantile(mean + extra, variance + extra**2, 1 - TAIL))

    def _false_share(self, false: Values, counted: Values) -> Interval:
        from scipy.special import betaincinv

        if not (represented := self.stands_for * counted).any():
            return Interval(0, 0, 1)
        # A window is one trial however many fish it holds, since one weed can make them all.
        trials = represented.sum() ** 2 / (represented @ represented)
        share = min(float(self.stands_for @ false / represented.sum()), 1)
        hits, others = share * trials, (1 - share) * trials
        low = float(betaincinv(hits, others + 1, TAIL)) if hits else 0
        return Interval(share, low, float(betaincinv(hits + 1, others, 1 - TAIL)) if others > 1e-9 else 1)
