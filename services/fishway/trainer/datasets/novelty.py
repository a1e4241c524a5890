"""Telling a frame that shows something new from a near-duplicate, such as a fish that holds its place."""

from collections import deque

import numpy as np

from fishway.core.arrays import Flags, Floats, Pixels
from fishway.trainer.datasets.shapes import resized

CELLS = (80, 48)  # each averages the noise away
REMEMBERED = 60
LEAST_CHANGE = 0.5  # of the fish's own contrast; one that has moved by its whole length gives 1


class Novelty:
    """Compares only where the fish are, so a small fish counts as much as a large one, and weed not at all."""

    def __init__(self) -> None:
        self._kept = deque[tuple[Floats, Floats, Flags]](maxlen=REMEMBERED)

    def is_new(self, picture: Pixels, background: Pixels, boxes: Floats) -> bool:
        """Boxes are shares of the picture. A new frame is remembered."""
        cells = resized(picture, CELLS).astype(np.float32)
        contrast, inside = np.abs(cells - resized(background, CELLS)).sum(2), np.zeros(CELLS[::-1], bool)
        for left, top, right, bottom in (boxes * (CELLS * 2)).astype(int):
            inside[top : bottom + 1, left : right + 1] = True
        for earlier, earlier_contrast, earlier_inside in self._kept:
            either = inside | earlier_inside
            change = np.abs(cells[either] - earlier[either]).sum()
            if change <= LEAST_CHANGE * np.maximum(contrast, earlier_contrast)[either].sum():
                return False
        self._kept.append((cells, contrast, inside))
        return True
