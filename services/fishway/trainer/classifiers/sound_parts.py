"""Taking a spectrum apart into lines and continuum. Levels are in decibels, and samples are (N, FRAMES, BINS)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.ndimage import maximum_filter1d, median_filter

from fishway.core.arrays import Flags, Floats
from fishway.inference.audio import RATE
from fishway.inference.spectra import BINS, FRAMES, FREQUENCIES, RANGE_DB, Spectra, decibels

WIDE_BINS, NARROW_BINS = 65, 25
WIDE_SHARE = np.interp(FREQUENCIES, [40, 80], [1, 0]).astype(np.float32)  # the window spreads a low line over many bins
LINE_SPREADS = 2.5  # how far a line stands above the continuum, in spreads of noise
FAINTEST_LINE_DB = 3
NOISE_S = 120


def levels_of(samples: Floats) -> Floats:
    return (samples[:, 0].astype(np.float32) - 0.5) * RANGE_DB


def powers(levels_db: Floats) -> Floats:
    return np.asarray(np.exp(levels_db * np.float32(np.log(10) / 10)))


@dataclass(frozen=True, slots=True)
class Parts:
    continuum_db: Floats  # (N, 1, BINS)
    relative: Floats  # (N, FRAMES, BINS): power over the continuum's
    excess_db: Floats  # (N, 1, BINS): the same, averaged over the frames

    @classmethod
    def of(cls, levels_db: Floats) -> "Parts":
        power = powers(levels_db)
        mean_db = decibels(power.mean(axis=1, keepdims=True))
        continuum = WIDE_SHARE * _running_median(mean_db, WIDE_BINS)
        continuum += (1 - WIDE_SHARE) * _running_median(mean_db, NARROW_BINS)
        return cls(continuum, power / powers(continuum), mean_db - continuum)

    @property
    def on_lines(self) -> Flags:
        """(N, 1, BINS), with the bins on each side."""
        return np.asarray(maximum_filter1d(self.excess_db > white_noise().line_threshold_db, 3, axis=2))


@dataclass(frozen=True, slots=True)
class Noise:
    """Frames of white noise, whose grain differs from bin to bin."""

    power: Floats  # (T, BINS) with a mean of 1
    coherence: Floats  # (T, BINS) with another noise, from -1 to 1: powers do not simply add
    line_threshold_db: Floats  # (BINS,)

    def draw(self, rng: Generator, count: int) -> tuple[Floats, Floats]:
        rows = rng.integers(len(self.power) - FRAMES, size=(count, 1)) + np.arange(FRAMES)
        return self.power[rows], self.coherence[rows]


@cache
def white_noise() -> Noise:
    first, second = np.random.default_rng(0).standard_normal((2, 1, NOISE_S * RATE))
    one, other, both = (
        np.concatenate([power for _, power in Spectra([wave]).frames()]) for wave in (first, second, first + second)
    )
    coherence, power = (both - one - other) / (2 * np.sqrt(one * other)), one / one.mean()
    spreads = decibels(power[: len(power) // FRAMES * FRAMES].reshape(-1, FRAMES, BINS).mean(axis=1)).std(axis=0)
    threshold = np.maximum(LINE_SPREADS * median_filter(spreads, WIDE_BINS), FAINTEST_LINE_DB)
    return Noise(power.astype(np.float32), coherence.astype(np.float32), threshold)


def _running_median(levels_db: Floats, width: int) -> Floats:
    """Along the last axis. SciPy is ten times faster on one long row."""
    padded = np.pad(levels_db, [(0, 0), (0, 0), (width // 2, width // 2)], "reflect")
    return np.asarray(median_filter(padded.ravel(), width).reshape(padded.shape)[..., width // 2 : -(width // 2)])
