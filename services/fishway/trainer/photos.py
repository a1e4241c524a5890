"""A dataset's pictures, decoded when they are drawn and kept only as far as a fixed amount of memory allows."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from fishway.core.arrays import Floats, Pixels
from fishway.core.counts import Failure
from fishway.core.errors import InputError, UsageError
from fishway.core.pictures import read_picture
from fishway.inference.detector_traits import DetectorTraits
from fishway.trainer.datasets.labels import Labelled
from fishway.trainer.samples import Photo
from fishway.video.background import match_exposure, median_scene

CACHE_BYTES = 800_000_000
NEIGHBOURS = 3  # on each side, by name
SAME_VIEW_LEVELS = 14  # the mean difference below which neighbours come from one fixed camera
EMPTY_SHARE = 0.2  # of the draws, at most: an aimed crop has background enough
MOST_WALLS = 200
MOST_REPEATS = 4  # how much oftener a picture of a rare class is drawn


class Photos:
    """A picture that cannot be read joins `failures`, and is not drawn again."""

    def __init__(self, pictures: Sequence[Labelled], traits: DetectorTraits, failures: list[Failure]) -> None:
        self._pictures, self._traits, self._failures = pictures, traits, failures
        self._weights = _weights(pictures)
        self._edges = self._weights.cumsum()
        self._groups = defaultdict[str, list[Path]](list)
        for picture in pictures:
            self._groups[picture.group].append(picture.path)
        kept = CACHE_BYTES // (3 * traits.area * (3 if traits.uses_background else 1))  # of stills, both hold the same
        self._read, self._photo = lru_cache(kept)(self._decode), lru_cache(kept)(self._load)

    def draw(self, rng: Generator) -> Photo:
        while self._edges[-1]:
            index = int(self._edges.searchsorted(rng.random() * self._edges[-1], "right"))
            try:
                return self._photo(index)
            except InputError as error:
                self._failures.append(Failure(str(self._pictures[index].path), str(error)))
                self._weights[index] = 0
                self._edges = self._weights.cumsum()
        raise UsageError(f"No picture can be read. {self._pictures[0].path}: {self._failures[0].reason}")

    def walls(self) -> list[Pixels]:
        """Some of the pictures that hold no fish."""
        empty, walls = [picture.path for picture in self._pictures if not len(picture.boxes)], []
        for path in empty[:: len(empty) // MOST_WALLS + 1]:
            with suppress(InputError):
                walls.append(self._read(path))
        return walls

    def _decode(self, path: Path) -> Pixels:
        picture = read_picture(path)
        size = self._traits.input_size(*picture.shape[1::-1])
        return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)

    def _load(self, index: int) -> Photo:
        labelled = self._pictures[index]
        pixels = self._read(labelled.path)
        background = self._background(labelled, pixels) if self._traits.uses_background else pixels
        size = pixels.shape[1::-1] * 2
        return Photo(pixels, background, labelled.boxes * size, labelled.classes, labelled.ignored * size)

    def _background(self, labelled: Labelled, pixels: Pixels) -> Pixels:
        """The one given, or what the neighbours agree on. The photo itself, where they show another view."""
        if labelled.background:
            try:
                given = cv2.resize(self._read(labelled.background), pixels.shape[1::-1])
            except InputError as error:
                raise InputError(f"Its background, {labelled.background}: {error}") from None
            return match_exposure(pixels, np.asarray(given, np.uint8))
        group, near = self._groups[labelled.group], []
        place = group.index(labelled.path)
        for path in group[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1]:
            with suppress(InputError):  # it is reported when it is drawn itself
                near.append(self._read(path))
        scene = match_exposure(pixels, median_scene([other for other in near if other.shape == pixels.shape]))
        return scene if cv2.absdiff(scene, pixels).mean() < SAME_VIEW_LEVELS else pixels


def _weights(pictures: Sequence[Labelled]) -> Floats:
    """(N,) how often each is drawn."""
    counts = np.bincount(np.concatenate([picture.classes for picture in pictures]))
    repeats = np.sqrt(counts.max() / counts.clip(1)).clip(max=MOST_REPEATS)
    weights = np.array([repeats[picture.classes].max(initial=0) for picture in pictures])
    if empty := np.count_nonzero(weights == 0):
        weights[weights == 0] = min(EMPTY_SHARE / (1 - EMPTY_SHARE) * weights.sum() / empty, 1)
    return weights
