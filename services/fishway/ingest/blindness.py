"""Pictures in which a fish could not be seen: black, smeared and frozen ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from fishway.core.arrays import Pixels

BLACK_LEVEL = 10
BLACK_SHARE = 0.95  # the rest may be a printed clock, or the words NO SIGNAL
SMEAR_LEVELS = 0.2  # the rows of its lowest third differ by less than this
SMEAR_CONTRAST = 5  # and those at its top by so many times more
# An encoder can repeat a live, quiet picture exactly, but its next key frame brings fresh noise: about one level.
# A frozen picture that is encoded again flickers by a tenth of that, and most of its frames are exact repeats.
FROZEN_AFTER_S = 12.0
FLICKER_MEAN_LEVELS, FLICKER_PEAK_LEVELS = 0.25, 12
REPEATED_SHARE = 0.35


def is_black(picture: Pixels) -> bool:
    sampled = cv2.resize(picture, (32, 18), interpolation=cv2.INTER_NEAREST_EXACT)
    return bool(np.count_nonzero(sampled <= BLACK_LEVEL) >= BLACK_SHARE * sampled.size)


def is_smeared(picture: Pixels) -> bool:
    """Whether one row runs on to the bottom, as when a camera or a recorder has decoded part of a frame."""
    low = picture[-(len(picture) // 3) :: 4]
    if (downward := cv2.norm(low[1:], low[:-1], cv2.NORM_L1) / low.size) > SMEAR_LEVELS:
        return False
    # A plain wall is as even across. Bars or pickets are as even at the top, in most columns if a fish is there.
    least = max(downward, SMEAR_LEVELS / 2)
    across = cv2.norm(low[:, 4:], low[:, :-4], cv2.NORM_L1) / low.size
    top = picture[: len(picture) // 5 : 4]
    return across > 2 * SMEAR_CONTRAST * least and bool(
        np.percentile(cv2.absdiff(top[1:], top[:-1]).mean(axis=(0, 2)), 20) > SMEAR_CONTRAST * least
    )


def is_lit(crop: Pixels) -> bool:
    """Whether part of a black picture shows more than the sensor's noise."""
    return bool(np.percentile(crop, 75) > 2 * BLACK_LEVEL)


@dataclass(slots=True, eq=False)
class Stillness:
    """A run of pictures that differ from its first by no more than an encoder's flicker."""

    since_s: float
    first: Pixels
    last: Pixels
    earlier_s: float  # where a freeze began, if this run proves to be one
    steps: int = 0
    repeats: int = 0

    @property
    def is_repeats(self) -> bool:
        return self.repeats > REPEATED_SHARE * self.steps

    def take(self, picture: Pixels) -> bool:
        """Add the picture if it belongs to the run."""
        if cv2.norm(picture, self.first, cv2.NORM_L1) > FLICKER_MEAN_LEVELS * picture.size:
            return False
        if cv2.norm(picture, self.first, cv2.NORM_INF) > FLICKER_PEAK_LEVELS:
            return False
        self.steps += 1
        self.repeats += not cv2.norm(picture, self.last, cv2.NORM_INF)
        self.last = picture
        return True

    def next_earlier_s(self, next_since_s: float) -> float:
        """The first key frames of a freeze redraw the picture, so it may have begun a short run or two before."""
        return max(self.earlier_s if self.is_repeats else self.since_s, next_since_s - 2 * FROZEN_AFTER_S)

    def frozen_since_s(self, until_s: float) -> float | None:
        return self.earlier_s if self.is_repeats and until_s - self.since_s > FROZEN_AFTER_S else None
