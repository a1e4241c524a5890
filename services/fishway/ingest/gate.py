"""Sparing the detector the footage in which nothing new moves."""

import math

import cv2
import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.video.background import around, exposure_gain

CELL_PX = 4  # averaging over a cell quarters the noise, and the smallest fish still fills most of one
LEAST_CHANGE = 0.02  # of the scene's brightness
LEAST_LEVELS = 2.5
NOISE_FACTOR = 7.0  # times the median cell's change
SPECK_CELLS, SPECK_CHANGE = 10, 1.5  # so few cells that change so little are compression noise
REPEAT_FLICKER = 1.8  # what an encoder adds to a repeated frame, in units of the least change
HARMLESS_FACTOR = 1.2
SWAY, SWAY_FACTOR = np.ones((3, 3), np.uint8), 1.25  # weed is next seen a cell further on, or a little darker
HARMLESS_FADE_S = 10.0


class Gate:
    """Compares with the background and not with the frame before, so a slow fish shows as well as a fast one."""

    def __init__(self, ignored: Pixels) -> None:
        """`ignored` is (height, width), nonzero where the picture is masked."""
        self._size = (max(ignored.shape[1] // CELL_PX, 1), max(ignored.shape[0] // CELL_PX, 1))
        self._watched = (cv2.resize(ignored, self._size, interpolation=cv2.INTER_NEAREST) == 0).astype(np.float32)
        self._harmless = np.zeros_like(self._watched)
        self._learned_s = -math.inf

    def cells(self, picture: Pixels) -> Floats:
        return np.asarray(cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA), np.float32)

    def change(self, cells: Floats, background_cells: Floats) -> Floats:
        """(rows, columns): each cell's difference from the background, in units of the least that matters."""
        expected = cv2.transform(background_cells, np.diag(exposure_gain(cells, background_cells)))
        red, green, blue = cv2.split(cv2.absdiff(cells, np.minimum(expected, 255)))
        levels = np.asarray((red + green + blue) / 3, np.float32) * self._watched
        sampled = levels[::3].ravel()  # whole rows, so that a mirrored view gives the same
        noise = float(np.partition(sampled, len(sampled) // 2)[len(sampled) // 2])
        least = max(LEAST_CHANGE * cv2.mean(expected)[1], LEAST_LEVELS)
        # A fish that fills the picture must not pass for noise.
        return np.asarray(levels / min(max(NOISE_FACTOR * noise, least), 3 * least))

    def is_new(self, change: Floats, fish_boxes: Floats, has_fish: bool) -> bool:
        """Whether anything has changed that is neither a known fish nor known to be harmless.

        A fish in view may dart into the weed, so only without one is the weed given room to sway.
        """
        harmless = self._harmless if has_fish else cv2.dilate(self._harmless, SWAY) * SWAY_FACTOR
        change = _beside(change, fish_boxes)
        new = change[change > np.maximum(harmless, 1)]
        return len(new) > SPECK_CELLS or bool((new > SPECK_CHANGE).any())

    def is_repeat(self, cells: Floats, earlier_cells: Floats) -> bool:
        return bool(self.change(cells, earlier_cells).max() < REPEAT_FLICKER)

    def note_harmless(self, change: Floats, fish_boxes: Floats, time_s: float) -> None:
        """What changed where the detector saw no fish is weed, a printed clock or a flicker."""
        self._harmless *= math.exp((self._learned_s - time_s) / HARMLESS_FADE_S)
        np.maximum(self._harmless, _beside(change, fish_boxes) * HARMLESS_FACTOR, out=self._harmless)
        self._learned_s = time_s


def _beside(change: Floats, fish_boxes: Floats) -> Floats:
    change = change.copy()
    for box in fish_boxes / CELL_PX:
        change[around(box)] = 0
    return change
