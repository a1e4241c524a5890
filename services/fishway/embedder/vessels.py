"""Naming the vessel in a recording, with a file that `fishway sound train` wrote."""

import json
import math
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from fishway.core.arrays import Floats
from fishway.core.choices import Device
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.inference.audio import read_audio
from fishway.inference.own_models import open_own_model
from fishway.inference.spectra import LABELS_KEY, SOUND_KIND, Spectra


class Span(NamedTuple):
    start_s: float
    end_s: float
    label: str  # `unknown` for silence
    confidence: float


class VesselModel:
    def __init__(self, path: Path, device: Device = Device.CPU) -> None:
        self._model = open_own_model(path, SOUND_KIND, "fishway sound train", device)
        self._labels: list[str] = json.loads(self._model.metadata[LABELS_KEY])

    def name(self, recording: Path, every_s: float | None = None) -> list[Span]:
        """One span for the whole recording, or one for each `every_s` of it."""
        spectra, length_s = Spectra(read_audio(recording)), every_s or math.inf
        totals, counts = defaultdict[int, Floats](lambda: np.zeros(len(self._labels))), Counter[int]()
        for times, samples in spectra.samples():
            for time_s, scores in zip(times, self._model.run_each(list(samples[:, None])), strict=True):
                totals[int(time_s // length_s)] += softmax(scores)
                counts[int(time_s // length_s)] += 1
        length_s = min(length_s, spectra.duration_s)
        last = max([round(spectra.duration_s / length_s) - 1, *counts])  # a stub at the end joins the span before it
        return [
            Span(
                index * length_s,
                (index + 1) * length_s if index < last else spectra.duration_s,
                self._labels[totals[index].argmax()] if counts[index] else UNKNOWN_SPECIES,
                float(totals[index].max()) / max(counts[index], 1),
            )
            for index in range(last + 1)
        ]
