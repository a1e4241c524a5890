"""Recordings as a medium: the subject is spectral lines, and the background is the continuum."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from fishway.core.arrays import Flags
from fishway.core.counts import Failure
from fishway.core.digests import file_digest
from fishway.core.errors import InputError, UsageError
from fishway.inference.audio import RECORDINGS, read_audio
from fishway.inference.spectra import BINS, FRAMES, SOUND_KIND, Spectra, decibels, scaled
from fishway.inference.viewing import Reading
from fishway.trainer.classifiers.corpus import Corpus, Samples
from fishway.trainer.classifiers.medium import Fitted, Optics
from fishway.trainer.classifiers.network import Classifier
from fishway.trainer.classifiers.sound_parts import Parts, levels_of, white_noise
from fishway.trainer.classifiers.sound_trunk import sound_trunk
from fishway.trainer.classifiers.sound_variety import Variety
from fishway.trainer.classifiers.weights import write_classifier
from fishway.trainer.species_folder import Example
from fishway.trainer.species_groups import grouped_by_name

KERNELS = 128
OCTAVES = 8  # a deep kernel gives one feature for each
DENSE, DROPOUT = (128, 64), 0.2
MOST_RECORDINGS = 10_000
KEPT_SAMPLES, KEPT_OF_ONE = 60_000, 1000  # 8 kB each
PRACTICE_SAMPLES, FEWEST_PRACTICED = 12_000, 8


class Sound:
    kind = SOUND_KIND
    files = RECORDINGS
    optics = Optics("lines", "continuum", window=(FRAMES, 160), unit_centre=0.5, frames=6, levels=(0.3, 0.8))

    def network(self, kernels: int, labels: int) -> Classifier:
        return Classifier(sound_trunk(kernels), nn.MaxPool2d((1, 2)), self.head(kernels, labels))

    def head(self, kernels: int, labels: int) -> nn.Module:
        layers: list[nn.Module] = [nn.Flatten()]
        for inputs, outputs in zip((kernels * OCTAVES, *DENSE), DENSE, strict=False):
            layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(DROPOUT)]
        return nn.Sequential(*layers, nn.Linear(DENSE[-1], labels))

    def read(self, examples: list[Example], reading: Reading) -> Corpus:
        if len(examples) > MOST_RECORDINGS:
            raise UsageError(f"There are {len(examples):,} recordings. Give no more than {MOST_RECORDINGS:,}.")
        most, read = min(KEPT_SAMPLES // max(len(examples), 1), KEPT_OF_ONE), []
        for done, example in enumerate(grouped_by_name(examples), 1):
            try:
                samples = _spread_samples(example.picture, most)
                read.append((example, file_digest(example.picture), samples))
            except InputError as error:
                reading.failures.append(Failure(str(example.picture), str(error)))
            reading.share_done = done / len(examples)
        return Corpus.of(read, self.files.noun, reading.failures)

    def practice(self, rng: Generator, corpus: Corpus, lenders: Flags) -> Iterator[Samples]:
        variety, count = Variety(rng, corpus, lenders), max(PRACTICE_SAMPLES // len(lenders), FEWEST_PRACTICED)
        for samples in corpus.samples:
            yield variety(rng, samples[rng.integers(len(samples), size=count)])

    def recombined(self, rng: Generator, samples: Samples) -> tuple[Samples, Samples]:
        parts = Parts.of(levels_of(samples))
        bare = np.where(parts.on_lines, white_noise().draw(rng, len(samples))[0], parts.relative)
        moved = np.where(parts.on_lines, parts.relative, np.roll(bare, 1, axis=0))
        return (
            scaled(decibels(bare) + parts.continuum_db)[:, None],
            scaled(decibels(moved) + np.roll(parts.continuum_db, 1, axis=0))[:, None],
        )

    def save(self, fitted: Fitted, corpus: Corpus, metadata: dict[str, str], out: Path) -> None:
        example = torch.zeros(1, 1, FRAMES, BINS)
        write_classifier(fitted.network, self.kind, corpus.names, metadata, example, {0: "samples"}, out)


def _spread_samples(file: Path, most: int) -> Samples:
    """No more than `most`, evenly spread over a recording of any length."""
    kept, seen, stride = list[Samples](), 0, 1
    for _, samples in Spectra(read_audio(file)).samples():
        for sample in samples:
            if seen % stride == 0:
                kept.append(sample.astype(np.float16))
            if len(kept) > most:
                kept, stride = kept[::2], stride * 2
            seen += 1
    if not kept:
        raise InputError("The recording is silent. Check the hydrophone, or remove the file.")
    return np.stack(kept)[:, None]
