"""What a species model or a search backbone takes: two looks at one picture."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from fishway.core.arrays import Flags, Floats, Pixels

LOOKS = 2
ELONGATED = 1.5  # length over depth; a model of such things turns an upright picture level
WANTED_SPREAD, MOST_GAIN = 40, 6  # more gain than this only shows noise
BLACK_LEVEL, CORNER_FRINGE = 24, np.ones((7, 7), np.uint8)


def looks_at(picture: Pixels, width: int, height: int) -> Pixels:
    """(LOOKS, height, width, 3): with the water's colour and haze taken out, and mirrored but otherwise as it is.

    The first shows a faint fish's shape, and the second keeps its colour.
    """
    if width >= ELONGATED * height and picture.shape[0] >= ELONGATED * picture.shape[1]:
        picture = np.asarray(cv2.transpose(picture), np.uint8)
    shrinks = picture.shape[1] > width and picture.shape[0] > height
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    cleared, plain = (cv2.resize(each, (width, height), interpolation=method) for each in (_cleared(picture), picture))
    return np.stack([cleared, plain[:, ::-1]]).astype(np.uint8)


def grid_for(shapes: Sequence[tuple[int, ...]], patches: int) -> tuple[int, int]:
    """The columns and rows of about this many patches, in the usual proportions of pictures with these shapes."""
    aspect = min(float(np.median([max(shape[:2]) / min(shape[:2]) for shape in shapes])), 4)
    rows = round(math.sqrt(patches / aspect))
    return round(patches / rows), rows


def _cleared(picture: Pixels) -> Pixels:
    scene, levels = _scene(picture), picture.astype(np.float32)
    mean = levels[scene].mean(axis=0)
    levels -= mean
    gain = WANTED_SPREAD / max(float(levels[scene].std()), WANTED_SPREAD / MOST_GAIN)
    if not scene.all():
        weights = scene.astype(np.float32)
        around = _blurred(levels * weights[..., None]) / (_blurred(weights)[..., None] + 1e-3)
        levels = np.where(scene[..., None], levels, around)
    return np.asarray((levels * gain + 128).clip(0, 255), np.uint8)


def _scene(picture: Pixels) -> Flags:
    """(height, width): false in the black corners of a rotated crop, which would hold all its contrast."""
    brightness = picture.max(axis=2)
    black = brightness < min(BLACK_LEVEL, 0.3 * float(np.percentile(brightness, 90)))
    _, regions = cv2.connectedComponents(black.astype(np.uint8))
    corners = black & np.isin(regions, regions[[0, 0, -1, -1], [0, -1, 0, -1]])
    scene = np.asarray(cv2.dilate(corners.astype(np.uint8), CORNER_FRINGE) == 0)
    return scene if scene.any() else ~scene


def _blurred(levels: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(levels, (0, 0), levels.shape[1] / 25), np.float32)
