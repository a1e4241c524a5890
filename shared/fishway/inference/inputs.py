"""What our own models take, written once for the trainer and the services."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from fishway.core.arrays import Pixels

KIND_KEY = "fishway.kind"  # in a model's metadata
DETECTOR_KIND, EMBEDDER_KIND = "detector", "embedder"
DETECTOR_STRIDE = 8  # pixels a cell of the heat map
DETECTOR_SIDE_STEP = 32  # each side of the input is a multiple of this
CROP_WIDTH, CROP_HEIGHT = 96, 48
DARKEST_LEVEL = 16  # amplifying a darker scene further only shows its noise
UNCHANGED, ROOT_GAIN = 128, 100  # a difference of nothing, and what one as large as the brightness adds to it


def detector_input(picture: Pixels, background: Pixels) -> Pixels:
    """(6, height, width): the picture, and the signed square root of its difference from the background.

    Both are taken relative to the background's brightness, so that dusk looks like noon.
    """
    tones, roots = _tables(max(round(sum(cv2.mean(background)) / 3), DARKEST_LEVEL))
    brighter = cv2.LUT(cv2.subtract(picture, background), roots)
    darker = cv2.LUT(cv2.subtract(background, picture), roots)
    planes = np.empty((6, *picture.shape[:2]), np.uint8)
    cv2.split(cv2.LUT(picture, tones), list(planes[:3]))
    cv2.split(cv2.addWeighted(brighter, 1, darker, -1, UNCHANGED), list(planes[3:]))
    return planes


def embedder_input(crops: Sequence[Pixels]) -> Pixels:
    """(N, 3, CROP_HEIGHT, CROP_WIDTH), each crop relative to its own brightness."""
    batch = np.empty((len(crops), 3, CROP_HEIGHT, CROP_WIDTH), np.uint8)
    for planes, crop in zip(batch, crops, strict=True):
        upright = crop.shape[0] > crop.shape[1]
        level = cv2.resize(cv2.transpose(crop) if upright else crop, (CROP_WIDTH, CROP_HEIGHT))
        tones, _ = _tables(max(round(sum(cv2.mean(level)) / 3), DARKEST_LEVEL))
        cv2.split(cv2.LUT(level, tones), list(planes))
    return batch


@cache
def _tables(brightness: int) -> tuple[Pixels, Pixels]:
    levels = np.arange(256) / brightness
    tones = 255 * levels / (levels + 1)
    roots = np.minimum(ROOT_GAIN * np.sqrt(levels), UNCHANGED - 1)
    return tones.round().astype(np.uint8), roots.round().astype(np.uint8)
