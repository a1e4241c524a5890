"""How often the fish in view need looking at, judged from earlier detections alone."""

import math

import numpy as np

from fishway.core.boxes import areas, ious
from fishway.core.detections import NO_DETECTIONS, Detections
from fishway.ingest.gate import CELL_PX

HOLD_S = 1.0  # a fish may still be there this long after its last detection
HURRY_S = 0.5
FAST_IOU, STEADY_IOU = 0.45, 0.65  # of a box with the one before
NEAR_IOU = 0.05
LIKELY_SCORE = 0.3  # a weaker box neither holds the gate open nor shields the background
SURE_SCORE = 0.45  # a weaker one does not raise the pace
# A fixture is a small, doubtful thing that keeps to one place, such as a tuft of weed or a bolt.
FIXTURE_SCORE, FIXTURE_SHARE = 0.6, 0.02  # the most of each; the share is of the picture
FIXTURE_S, FIXTURE_FADE_S = 2.0, 10.0


class Pace:
    def __init__(self, height: int, width: int) -> None:
        self.boxes = self.boxes_before = self.fish_boxes = NO_DETECTIONS.boxes  # the first two include fixtures
        self._haunted_s = np.zeros((height // CELL_PX + 1, width // CELL_PX + 1), np.float32)
        self._largest_fixture = FIXTURE_SHARE * height * width
        self._noted_s = self._boxed_s = self._fish_s = self._busy_s = self._hurried_s = -math.inf

    def is_hurried(self, clock_s: float) -> bool:
        """A fish is new or fast."""
        return clock_s - self._hurried_s < HURRY_S

    def is_busy(self, clock_s: float) -> bool:
        """Or it is quick, or beside another."""
        return clock_s - self._busy_s <= HURRY_S

    def has_fish(self, clock_s: float) -> bool:
        return clock_s - self._fish_s <= HOLD_S

    def has_boxes(self, clock_s: float) -> bool:
        return clock_s - self._boxed_s <= HOLD_S

    def note(self, found: Detections, clock_s: float) -> Detections:
        """Gives those that are not fixtures."""
        free = self._without_fixtures(found, clock_s)
        boxes, fish = found.boxes[found.scores >= LIKELY_SCORE], free.select(free.scores >= LIKELY_SCORE)
        if len(boxes):
            self._boxed_s = clock_s
        if fish:
            self._fish_s = clock_s
            sure = fish.boxes[fish.scores >= SURE_SCORE]
            followed = ious(sure, self.boxes).max(1, initial=0)
            if (followed < FAST_IOU).any():
                self._hurried_s = self._busy_s = clock_s
            elif (followed < STEADY_IOU).any() or np.count_nonzero(ious(sure, sure) > NEAR_IOU) > len(sure):
                self._busy_s = clock_s
        self.boxes_before, self.boxes, self.fish_boxes = self.boxes, boxes, fish.boxes
        return free

    def _without_fixtures(self, found: Detections, clock_s: float) -> Detections:
        elapsed_s, self._noted_s = clock_s - self._noted_s, clock_s
        self._haunted_s *= math.exp(-elapsed_s / FIXTURE_FADE_S)
        is_free = (found.scores >= FIXTURE_SCORE) | (areas(found.boxes) > self._largest_fixture)
        for index in np.flatnonzero(~is_free):
            left, top, right, bottom = (found.boxes[index] // CELL_PX).astype(int)
            place = self._haunted_s[max(top - 1, 0) : bottom + 2, max(left - 1, 0) : right + 2]
            is_free[index] = place.max(initial=0) < FIXTURE_S
            place += min(elapsed_s, HURRY_S)
        return found.select(is_free)
