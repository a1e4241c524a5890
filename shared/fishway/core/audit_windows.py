"""Which of a live camera's footage is kept for audits, before its spool forgets it.

Time is cut into whole minutes. Each is kept or not by a draw of its own, which any replica repeats alike. That keeps
7.2 minutes of empty water a day, and at most 4.5 s more for each passage, without the margins.
"""

import math

from fishway.core.digests import digest
from fishway.core.records import Camera

WINDOW_S = 60
MARGIN_S = 3.0  # of footage on each side, to show where a fish near the window's edge came from or went
EMPTY_PROBABILITY = 1 / 200
BUSY_PROBABILITY, PROBABILITY_A_PASSAGE, HIGHEST_PROBABILITY = 0.05, 0.025, 0.25


def window_start(unix_s: float) -> int:
    return math.floor(unix_s / WINDOW_S) * WINDOW_S


def windows_ended(after_s: float, until_s: float) -> range:
    """The starts of the windows that end after one moment and by another. Consecutive calls give each once."""
    return range(window_start(after_s), window_start(until_s), WINDOW_S)


def keep_probability(passages: int) -> float:
    """`passages` is how many the counter stored in the window, of any species and direction."""
    if not passages:
        return EMPTY_PROBABILITY
    return min(BUSY_PROBABILITY + PROBABILITY_A_PASSAGE * passages, HIGHEST_PROBABILITY)


def is_kept(camera: Camera, start_s: float, passages: int) -> bool:
    draw = int(digest("audit", camera.site, camera.name, window_start(start_s), size=6), 16) / 2**48
    return draw < keep_probability(passages)
