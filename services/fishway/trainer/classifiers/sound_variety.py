"""The same vessel on another day: other water, other noise, another range and a slightly different speed."""

import cv2
import numpy as np
from numpy.random import Generator

from fishway.core.arrays import Flags, Floats
from fishway.inference.spectra import BINS, FRAMES, FREQUENCIES, decibels, scaled
from fishway.trainer.classifiers.corpus import Corpus, Samples
from fishway.trainer.classifiers.sound_parts import Parts, levels_of, powers, white_noise
from fishway.trainer.classifiers.sound_speeds import FURTHEST, shift_scale

# The rest keep their own continuum, which so stays a weak clue for the labels that lines do not tell apart.
LENT_SHARE = 0.75
LENT_CONTINUA = 256
RELINED_SHARE = 0.85  # the rest keep what is too faint or too wide to be taken for a line
FAINTEST_DB = 8  # more noise leaves the strongest line about this high
NOISY_SHARE, FRINGED_SHARE, HUMMING_SHARE = 0.7, 0.3, 0.4
COLOUR_DB, TILT_DB, SWELL_DB = 5, 20, 1.5
STRAY_LINES = 3


class Variety:
    def __init__(self, rng: Generator, corpus: Corpus, lenders: Flags) -> None:
        lent, _ = corpus.draw(rng, corpus.chances(lenders), LENT_CONTINUA)
        self._continua_db = Parts.of(levels_of(lent)).continuum_db
        self._shift_bins = shift_scale(corpus, lenders)

    def __call__(self, rng: Generator, samples: Samples) -> Samples:
        count, parts = len(samples), Parts.of(levels_of(samples))
        lent = self._continua_db[rng.integers(LENT_CONTINUA, size=count)]
        continuum = np.where(_sometimes(rng, count, LENT_SHARE), lent, parts.continuum_db)
        relative = np.where(_sometimes(rng, count, RELINED_SHARE), _relined(rng, parts), parts.relative)
        relative = _shifted(rng, _noisier(rng, relative, parts), self._shift_bins) + _stray_lines(rng, count)
        swells = rng.standard_normal((count, FRAMES, 1), np.float32) * _uniform(rng, count, 0, SWELL_DB)
        levels = decibels(relative) + continuum + _colour(rng, count) + _fringes(rng, count) + swells
        return scaled(np.where(_sometimes(rng, count, 0.5), levels[:, ::-1], levels))[:, None]


def _relined(rng: Generator, parts: Parts) -> Floats:
    """Each line stronger or weaker, some lost, and a few of another vessel's: a site's noise decides which are heard.

    Between the lines the grain is new, or the network would know each recording by it.
    """
    count = len(parts.relative)
    stretch = np.exp(0.25 * _curves(rng, count, 48) + 0.35 * _curves(rng, count, 6)).clip(max=2.5)
    lines = parts.relative * powers(parts.excess_db.clip(0) * (stretch - 1))
    kept = parts.on_lines & (_curves(rng, count, 12) < _uniform(rng, count, -0.3, 2))
    borrowed = np.roll(parts.on_lines, 1, axis=0) & (_curves(rng, count, 24) > _uniform(rng, count, 0.6, 2))
    return np.where(kept, lines, np.where(borrowed, np.roll(lines, 1, axis=0), white_noise().draw(rng, count)[0]))


def _noisier(rng: Generator, own: Floats, parts: Parts) -> Floats:
    """Under noise that is louder in some bands than in others."""
    count = len(own)
    room_db = (parts.excess_db.max(axis=2, keepdims=True) - FAINTEST_DB).clip(0)
    added_db = _uniform(rng, count, 0, 1) * (room_db + 6) - 6 + COLOUR_DB * _curves(rng, count, 5)
    added = powers(added_db) * _sometimes(rng, count, NOISY_SHARE)
    noise, coherence = white_noise().draw(rng, count)
    other = noise * added
    return np.asarray((own + other + 2 * np.sqrt(own * other) * coherence) / (1 + added))


def _shifted(rng: Generator, relative: Floats, scale_bins: float) -> Floats:
    shifts = rng.laplace(0, scale_bins, len(relative)).round().clip(-FURTHEST, FURTHEST).astype(int) + FURTHEST
    padded = np.pad(relative, [(0, 0), (0, 0), (FURTHEST, FURTHEST)], "reflect")
    return np.stack([each[:, shift : shift + BINS] for each, shift in zip(padded, shifts, strict=True)])


def _stray_lines(rng: Generator, count: int) -> Floats:
    """Pumps, mains hum and distant ships."""
    centres = FREQUENCIES[rng.integers(BINS, size=(count, STRAY_LINES, 1))]
    shapes = np.exp(-(((FREQUENCIES - centres) / np.maximum(0.45, 0.007 * centres)) ** 2).clip(max=50))
    heights = powers(rng.uniform(-5, 22, (count, STRAY_LINES, 1)))
    return np.asarray((shapes * heights).sum(axis=1, keepdims=True) * _sometimes(rng, count, HUMMING_SHARE), np.float32)


def _colour(rng: Generator, count: int) -> Floats:
    curves = TILT_DB * _curves(rng, count, 1) / 2 + COLOUR_DB * (_curves(rng, count, 5) + _curves(rng, count, 14) / 2)
    return _uniform(rng, count, 0, 1) * curves


def _fringes(rng: Generator, count: int) -> Floats:
    """The surface's echo cancels some frequencies. They are evenly spaced, and drift as the vessel moves."""
    spacing_hz = 2 ** _uniform(rng, count, 4.5, 9) * (1 + _uniform(rng, count, -0.004, 0.004) * _frame_numbers())
    waves = np.cos(2 * np.pi * (FREQUENCIES.astype(np.float32) / spacing_hz + _uniform(rng, count, 0, 1)))
    resolved = np.exp(-((FREQUENCIES.astype(np.float32) / spacing_hz / 60) ** 2))  # the high bins span several
    return np.asarray(waves * resolved * _uniform(rng, count, 0, 6) * _sometimes(rng, count, FRINGED_SHARE))


def _frame_numbers() -> Floats:
    return np.arange(FRAMES, dtype=np.float32)[:, None]


def _curves(rng: Generator, count: int, bends: int) -> Floats:
    """(count, 1, BINS), smooth and of about unit spread."""
    knots = rng.standard_normal((count, bends + 1), np.float32)
    return np.asarray(cv2.resize(knots, (BINS, count), interpolation=cv2.INTER_CUBIC), np.float32)[:, None]


def _uniform(rng: Generator, count: int, low: float, high: float) -> Floats:
    return rng.uniform(low, high, (count, 1, 1)).astype(np.float32)


def _sometimes(rng: Generator, count: int, share: float) -> Flags:
    return rng.random((count, 1, 1)) < share
