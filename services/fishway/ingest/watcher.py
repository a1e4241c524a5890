"""Deciding, from pictures and earlier detections alone, when to look and when to ask the detector."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.core.detections import Detections
from fishway.ingest.blindness import is_black
from fishway.ingest.gate import Gate
from fishway.ingest.looks import Look
from fishway.ingest.pace import Pace
from fishway.video.background import RunningBackground, match_exposure, median_scene

CLOSE_INTERVAL_S = 0.06  # 15 looks a second at 30 fps, for a fish that is new or fast
CALM_INTERVAL_S = 0.09  # 10 looks a second at 30 fps
# The detector is asked at least this often, whatever the gate thinks: with a slow, lone fish, with weed, with nothing.
STEADY_CHECK_S, HARMLESS_CHECK_S, STILL_CHECK_S = 0.19, 0.39, 2.0
HIDING_SHARE = 0.03  # of the picture; a passing fish cannot stay within less harmless change than this
LONGEST_REPEAT_S = 0.35
SEED_S, SEED_PICTURES = 16.0, 15
SEED_BYTES = 50_000_000  # the opening waits in memory
LEARN_INTERVAL_S = 0.45


@dataclass(slots=True, eq=False)
class Glance:
    look: Look
    change: Floats | None = None
    after_fish: bool = False  # if so, and the detector was not asked, nothing is known of this look


class Watcher:
    """Keeps one segment's background and gate."""

    def __init__(self, ignored: Pixels, every_frame: bool, background: Pixels | None = None) -> None:
        """Without a background from the footage just before, it learns one from the segment's opening."""
        self._every_frame = every_frame
        self._gate, self._pace = Gate(ignored), Pace(*ignored.shape)
        self._is_seeded = background is not None
        self._background = RunningBackground(
            np.zeros((*ignored.shape, 3), np.uint8) if background is None else background
        )
        self._background_cells = self._checked_cells = self._gate.cells(self._background.scene)
        self._background_is_black = is_black(self._background.scene)
        self._looked_s = self._learned_s = self._checked_s = -math.inf

    @property
    def background(self) -> Pixels:
        return self._background.scene

    def glances(self, looks: Iterator[Look], lead_in: list[Pixels], pace: Callable[[float], None]) -> Iterator[Glance]:
        """The looks that are worth taking. `pace` is told how soon the next one is wanted."""
        ahead = deque[Look]()
        while look := (ahead.popleft() if ahead else next(looks, None)):
            if not self._is_seeded or (self._background_is_black and not look.blind and not ahead):
                pace(0 if self._every_frame else CLOSE_INTERVAL_S)
                ahead.extend(_opening(look, looks, SEED_BYTES // look.picture.nbytes))
                self._seed([] if self._is_seeded else lead_in, [look, *ahead])
                self._is_seeded = True
            hurried = self._pace.is_hurried(look.clock_s)
            interval_s = 0 if self._every_frame else CLOSE_INTERVAL_S if hurried else CALM_INTERVAL_S
            if not ahead or look.clock_s - self._looked_s >= interval_s:
                self._looked_s = look.clock_s
                pace(interval_s)
                yield Glance(look)

    def is_worth_detecting(self, glance: Glance) -> bool:
        look = glance.look
        if look.blind and not self._background_is_black:
            return False
        glance.after_fish = self._pace.has_boxes(look.clock_s)
        if self._every_frame:
            return True
        cells, waited_s = self._gate.cells(look.picture), look.clock_s - self._checked_s
        if not self._pace.is_busy(look.clock_s):
            change = glance.change = self._gate.change(cells, self._background_cells)
            has_fish = self._pace.has_fish(look.clock_s)
            is_due = waited_s >= (STEADY_CHECK_S if has_fish else _check_s(change, has_fixture=glance.after_fish))
            if not (is_due or self._gate.is_new(change, self._pace.fish_boxes, has_fish)):
                return False
        # Recorders fill a high rate with repeated frames, in which a swimming fish would seem to stop and start.
        if glance.after_fish and waited_s < LONGEST_REPEAT_S and self._gate.is_repeat(cells, self._checked_cells):
            return False
        self._checked_s, self._checked_cells = look.clock_s, cells
        return True

    def background_for(self, picture: Pixels) -> Pixels:
        return match_exposure(picture, self._background.scene)

    def learn(self, glance: Glance, detections: Detections | None) -> None:
        look = glance.look
        if detections is not None:
            free = self._pace.note(detections, look.clock_s)
            if glance.change is not None:
                self._gate.note_harmless(glance.change, free.boxes, look.clock_s)
        elapsed_s = look.clock_s - self._learned_s
        if elapsed_s >= LEARN_INTERVAL_S and (self._background_is_black or not look.blind):
            shielded = np.concatenate([self._pace.boxes, self._pace.boxes_before])
            self._background.learn(look.picture, shielded, min(elapsed_s, 2 * LEARN_INTERVAL_S))
            self._refresh(look.clock_s)

    def _seed(self, lead_in: list[Pixels], opening: list[Look]) -> None:
        """Start from the footage before and after, since a fish may be in view in the first frame."""
        before = [picture for picture in lead_in if not is_black(picture)]
        after = [look.picture for look in opening if not look.blind] or [look.picture for look in opening[:1]]
        chosen = np.linspace(0, len(after) - 1, min(SEED_PICTURES - len(before), len(after))).astype(int)
        self._background = RunningBackground(median_scene([*before, *(after[index] for index in chosen)]))
        self._refresh(opening[0].clock_s)

    def _refresh(self, clock_s: float) -> None:
        self._background_cells = self._gate.cells(self._background.scene)
        self._background_is_black, self._learned_s = is_black(self._background.scene), clock_s


def _check_s(change: Floats, has_fixture: bool) -> float:
    could_hide_a_fish = np.count_nonzero(change > 1) > HIDING_SHARE * change.size
    return HARMLESS_CHECK_S if has_fixture or could_hide_a_fish else STILL_CHECK_S


def _opening(first: Look, looks: Iterator[Look], most: int) -> Iterator[Look]:
    for look in islice(looks, most):
        yield look
        if look.clock_s - first.clock_s >= SEED_S:
            return
