"""How far to move lines in training: far enough to fill the gaps between the speeds of one label's vessels."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from fishway.core.arrays import Flags, Floats
from fishway.inference.spectra import BINS, BINS_AN_OCTAVE
from fishway.trainer.classifiers.corpus import Corpus, Samples, evenly
from fishway.trainer.classifiers.sound_parts import Parts, levels_of

SHIFT_BINS = 3, 16  # the least and the most; a bin is 1.1%
FURTHEST = BINS_AN_OCTAVE
COMPARED, SAMPLES_EACH = 40, 4  # recordings of a label


def shift_scale(corpus: Corpus, taught: Flags) -> float:
    """In bins: twice the usual gap from a vessel's lines to the nearest of another with its label."""
    gaps, shifts = list[float](), np.arange(-FURTHEST, FURTHEST + 1)
    for label in np.unique(corpus.labels[taught]):
        items = evenly(np.flatnonzero(taught & (corpus.labels == label)), COMPARED)
        spectra = np.fft.rfft([_lines(corpus.samples[item]) for item in items], 2 * BINS)
        fits = np.fft.irfft(spectra[:, None] * spectra.conj())[..., shifts]
        others = corpus.groups[items, None] != corpus.groups[items]
        gaps += list(np.where(others, abs(shifts[fits.argmax(axis=2)]), np.inf).min(axis=1)[others.any(axis=1)])
    return float(np.clip(2 * np.median(gaps or [0]), *SHIFT_BINS))


def _lines(samples: Samples) -> Floats:
    parts = Parts.of(levels_of(evenly(samples, SAMPLES_EACH)))
    return np.asarray(gaussian_filter1d((parts.on_lines * parts.excess_db.clip(0)).mean((0, 1)), 1))
