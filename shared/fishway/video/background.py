"""The empty scene behind the fish."""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from fishway.core.arrays import Floats, Ints, Pixels

LEARN_S = 8.0  # the time constant where nothing is detected
LEARN_UNDER_FISH_S = 600.0
LEARN_AFTER_CHANGE_S = 1.0  # where most of the picture has changed, as when the lights switch
CHANGED_SHARE = 0.12  # of the brightness, in the median pixel
GHOST_SHARE = 0.5  # of the difference's outlines; a pure ghost gives 1 and a pure fish -1
BOX_MARGIN = 0.15  # of a box's size, for the fins and the shadow outside it


def exposure_gain(picture: Pixels | Floats, background: Pixels | Floats) -> Floats:
    """(3,) what each of the background's colours is multiplied by to match the picture. A median ignores the fish."""
    ratios = ((_sample(picture) + 4) / (_sample(background) + 4)).reshape(-1, 3)
    gain: Floats = np.partition(ratios, len(ratios) // 2, axis=0)[len(ratios) // 2]
    return gain


def match_exposure(picture: Pixels, background: Pixels) -> Pixels:
    return np.asarray(cv2.transform(background, np.diag(exposure_gain(picture, background))), np.uint8)


def median_scene(pictures: Sequence[Pixels]) -> Pixels:
    """What most of the pictures agree on, once they share one exposure."""
    typical = sorted(pictures, key=lambda picture: cv2.mean(picture)[1])[len(pictures) // 2]
    ranked = [match_exposure(typical, picture) for picture in pictures]
    # An exchange sort of whole pictures is many times faster than numpy's median along a short axis.
    for sweep in range(len(ranked)):
        for index in range(sweep % 2, len(ranked) - 1, 2):
            first, second = ranked[index : index + 2]
            ranked[index : index + 2] = np.minimum(first, second), np.maximum(first, second)
    return ranked[len(ranked) // 2]


class RunningBackground:
    """Follows the light and the silt, but hardly learns where a fish is."""

    def __init__(self, seed: Pixels) -> None:
        self._mean: Floats = seed.astype(np.float32)
        self.scene = seed

    def learn(self, picture: Pixels, fish_boxes: Floats, elapsed_s: float) -> None:
        mean = cv2.transform(self._mean, np.diag(exposure_gain(picture, self._mean)))
        sampled = _sample(picture)
        change = np.median(np.abs(sampled - _sample(np.asarray(mean, np.float32)))) / (sampled.mean() + 8)
        time_constant_s = LEARN_AFTER_CHANGE_S if change > CHANGED_SHARE else LEARN_S
        regions = [around(box) for box in fish_boxes]
        held = []
        for region in regions:
            # A ghost that is taken for a fish would otherwise shield itself for minutes.
            under_s = LEARN_AFTER_CHANGE_S if _is_ghost(picture[region], self.scene[region]) else LEARN_UNDER_FISH_S
            held.append(_towards(mean[region], picture[region], elapsed_s / under_s))
        self._mean = _towards(mean, picture, elapsed_s / time_constant_s)
        for region, values in zip(regions, held, strict=True):
            self._mean[region] = values
        self.scene = np.asarray(cv2.convertScaleAbs(self._mean), np.uint8)


def _is_ghost(picture: Pixels, background: Pixels) -> bool:
    """Whether the outlines that differ are the background's, so that the fish was there and has gone."""
    seen, learned = (
        cv2.resize(part, (24, 12), interpolation=cv2.INTER_AREA).astype(np.float32) for part in (picture, background)
    )

    def outlines(part: Floats) -> float:
        return float(np.square(np.diff(part, axis=0)).sum() + np.square(np.diff(part, axis=1)).sum())

    learned *= seen.mean() / (learned.mean() + 1)
    return outlines(learned) - outlines(seen) > GHOST_SHARE * outlines(seen - learned)


def _sample(picture: Pixels | Floats) -> Floats:
    height, width = picture.shape[:2]
    return np.asarray(picture.take(_spread(height, 16), 0).take(_spread(width, 24), 1), np.float32)


@cache
def _spread(length: int, number: int) -> Ints:
    """Evenly, and alike from both ends, so that a mirrored view gives the same samples."""
    half = (2 * np.arange(number // 2) + 1) * length // (2 * number)
    return np.concatenate([half, length - 1 - half[::-1]])


def _towards(mean: cv2.typing.MatLike, picture: Pixels, time_constants: float) -> Floats:
    return np.asarray(cv2.accumulateWeighted(picture, mean.copy(), -math.expm1(-time_constants)), np.float32)


def around(box: Floats) -> tuple[slice, slice]:
    """The rows and columns that the fish in a box may touch."""
    margin = (box[2:] - box[:2]) * BOX_MARGIN + 2
    left, top = np.maximum(box[:2] - margin, 0).astype(int)
    right, bottom = (box[2:] + margin).astype(int)
    return slice(top, bottom + 1), slice(left, right + 1)
