"""What a sound model takes: samples of 8 frames by 512 bins, from 8 to 2,048 Hz at 64 bins an octave.

On that axis a set of harmonics keeps its spacing at any shaft speed, so one kernel finds it (Xu and others).
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, sparse

from fishway.core.arrays import Floats
from fishway.core.errors import InputError
from fishway.inference.audio import RATE

SOUND_KIND = "sound"
LABELS_KEY = "fishway.labels"  # in a model's metadata, as JSON
FRAMES, BINS, BINS_AN_OCTAVE = 8, 512, 64
FREQUENCIES = 8 * 2 ** (np.arange(BINS) / BINS_AN_OCTAVE)
WINDOW, HOP = 2 * RATE, RATE // 2
TRANSFORM = 2 * WINDOW  # padded, since the low bins are narrower than the window resolves
RANGE_DB = 100  # from 0 to 1 in a sample
SILENT_SHARE = 1e-6  # of a DC offset: the resampler's own ripple
FRAMES_AT_ONCE = 16


class Spectra:
    """The samples of one recording, from its blocks of (channels, samples). `duration_s` grows as they are read."""

    def __init__(self, blocks: Iterable[Floats]) -> None:
        self._blocks = blocks
        self.duration_s = 0.0

    def samples(self) -> Iterator[tuple[Floats, Floats]]:
        """Batches of middle times (N,) and samples (N, FRAMES, BINS), a hop apart. Silence is left out."""
        times, levels, enough = np.empty(0), np.empty((0, BINS), np.float32), False
        for new_times, new_powers in self.frames():
            times = np.concatenate([times[1 - FRAMES :], new_times])
            levels = np.concatenate([levels[1 - FRAMES :], decibels(new_powers).astype(np.float32)])
            if len(times) >= FRAMES:
                enough = True
                runs = sliding_window_view(levels, FRAMES, axis=0).transpose(0, 2, 1)
                yield sliding_window_view(times, FRAMES)[:, FRAMES // 2], scaled(runs)
        if len(times) and not enough:
            yield times[None, len(times) // 2], scaled(levels[None, np.arange(FRAMES) % len(times)])

    def frames(self) -> Iterator[tuple[Floats, Floats]]:
        """Batches of middle times (N,) and powers (N, BINS)."""
        for times, windows in self._windows():
            offsets = windows.mean(axis=2, keepdims=True)
            waves = windows - offsets
            sounding = (waves.std(axis=2) > SILENT_SHARE * abs(offsets[..., 0])).any(axis=0)
            spectra = fft.rfft(waves[:, sounding] * _taper(waves.shape[2]), TRANSFORM)[..., : _bands().shape[1]]
            # Powers are added, since the waves of two hydrophones may cancel.
            yield times[sounding], (_bands() @ (spectra.real**2 + spectra.imag**2).sum(axis=0).T).T

    def _windows(self) -> Iterator[tuple[Floats, Floats]]:
        """Batches of middle times (N,) and waves (channels, N, samples)."""
        rest: Floats = np.empty((1, 0))
        hops = 0
        for block in self._blocks:
            self.duration_s += block.shape[1] / RATE
            rest = np.hstack([rest, block]) if rest.size else block
            while rest.shape[1] >= WINDOW:
                windows = sliding_window_view(rest, WINDOW, axis=1)[:, ::HOP][:, :FRAMES_AT_ONCE]
                count = windows.shape[1]
                yield ((hops + np.arange(count)) * HOP + WINDOW / 2) / RATE, windows
                rest, hops = rest[:, count * HOP :], hops + count
        if rest.shape[1] < HOP:
            raise InputError(f"It lasts under {HOP / RATE} s, which is too short to name. Give a longer recording.")
        if not hops:
            yield np.array([self.duration_s / 2]), rest[:, None]


def decibels(powers: Floats) -> Floats:
    return np.asarray(10 * np.log10(np.maximum(powers, np.finfo(powers.dtype).tiny)))


def scaled(levels_db: Floats) -> Floats:
    """(N, FRAMES, BINS) from 0 to 1. Each sample's median goes to the middle, so the gain does not matter."""
    middles = np.median(levels_db.mean(axis=1), axis=1)[:, None, None]
    return np.asarray(((levels_db - middles) / RANGE_DB + 0.5).clip(0, 1), np.float32)


@cache
def _taper(length: int) -> Floats:
    return np.hanning(length)


@cache
def _bands() -> Any:
    """(BINS, lines of the transform): triangles, which interpolate the low bins and average the high ones."""
    step_hz = RATE / TRANSFORM
    widths = np.maximum(FREQUENCIES * (2 ** (1 / BINS_AN_OCTAVE) - 1), step_hz)
    rows, columns, weights = [], [], []
    for row, (centre, width) in enumerate(zip(FREQUENCIES, widths, strict=True)):
        lines = np.arange(np.ceil((centre - width) / step_hz), (centre + width) / step_hz).astype(int)
        triangle = 1 - abs(lines * step_hz - centre) / width
        rows.append(np.full_like(lines, row))
        columns.append(lines)
        weights.append(triangle / triangle.sum())
    return sparse.csr_array((np.concatenate(weights), (np.concatenate(rows), np.concatenate(columns))))
