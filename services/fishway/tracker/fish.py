"""All that is kept of a fish's past, in a size that does not grow however long it stays."""

import math
from dataclasses import dataclass, field
from typing import Final

from fishway.core.passages import CLIP_REACH_S
from fishway.tracker.conditions import Visibility
from fishway.tracker.flow import Flow
from fishway.tracker.sightings import Box, Sighting, extent, is_cut, middle
from fishway.tracker.species_vote import add_vote

_END_SIGHTINGS: Final = 20
_SURE: Final = 15.0  # log odds
_BEST_VIEWS: Final = 3
_VIEWS_APART_S: Final = 0.3
_TRAIL_STEP_S: Final = 0.09
_TURN: Final = 0.04  # of the view: a smaller retreat is jitter


@dataclass(slots=True, eq=False)
class Fish:
    track_id: int
    evidence: float  # the log odds that it is a fish and not clutter, but for how it began and ended
    was_there_at_start: bool  # of the footage, or after a hole in it
    opening: list[Sighting] = field(default_factory=list)  # its first few sightings
    closing: list[Sighting] = field(default_factory=list)  # its last few
    last_up: tuple[float, float] | None = None  # its last crossing that way: the time, and the place across the flow
    last_down: tuple[float, float] | None = None
    votes: dict[int, float] = field(default_factory=dict)
    heading: float = 0.0  # 1 upstream, -1 downstream, 0 before it has moved
    furthest: tuple[float, float] = (0.0, 0.0)  # that the two ends of its box have come on that heading
    turns: int = 0
    visibility: Visibility = field(default_factory=Visibility)
    whole_views: int = 0
    whole_length_sum: float = 0.0
    longest_view: float = 0.0
    best_views: list[tuple[float, float, Box]] = field(default_factory=list)  # merit, time and box; the best first
    recent: list[tuple[float, Box]] = field(default_factory=list)  # its last seconds, thinned
    trails: dict[int, list[tuple[float, Box]]] = field(default_factory=dict)  # around last_up at 1, and last_down at -1

    @property
    def length(self) -> float:
        """Only a lower bound, if the view never held the whole fish."""
        return self.whole_length_sum / self.whole_views if self.whole_views else self.longest_view

    def weigh(self, evidence: float) -> None:
        """A fish that rests scores low for minutes. That neither undoes a sure fish nor sinks one beyond recall."""
        self.evidence = max(self.evidence + evidence, _SURE if self.evidence >= _SURE else -_SURE)

    def absorb(self, sightings: list[Sighting], flow: Flow, interval_s: float) -> None:
        if self.closing:
            before = self.closing[-1]
        else:
            before, self.furthest = sightings[0], (sightings[0].along[0], sightings[0].along[1])
        for sighting in sightings:
            self._note_crossing(before, sighting, flow)
            self._note_trail(sighting)
            self._note_turn(sighting.along[0], sighting.along[1])
            add_vote(self.votes, before, sighting, interval_s)
            self.visibility.add(before, sighting, interval_s)
            before = sighting
        for three in zip(sightings, sightings[1:], sightings[2:], strict=False):
            self.visibility.add_lurch(*three)
        self._note_size(sightings)
        self._note_views(sightings)
        self.opening = (self.opening + sightings)[:_END_SIGHTINGS]
        self.closing = (self.closing + sightings)[-_END_SIGHTINGS:]

    def _note_crossing(self, before: Sighting, after: Sighting, flow: Flow) -> None:
        start_across, end_across = middle(before.across), middle(after.across)
        start, end = flow.offset(middle(before.along), start_across), flow.offset(middle(after.along), end_across)
        if start != end and start * end <= 0:
            share = start / (start - end)
            time_s = before.time_s + share * (after.time_s - before.time_s)
            crossing = (time_s, start_across + share * (end_across - start_across))
            if end > start:
                self.last_up = crossing
            else:
                self.last_down = crossing
            self.trails[1 if end > start else -1] = [
                point for point in self.recent if point[0] >= time_s - CLIP_REACH_S
            ]

    def _note_trail(self, sighting: Sighting) -> None:
        if self.recent and sighting.time_s - self.recent[-1][0] < _TRAIL_STEP_S:
            return
        self.recent.append(point := (sighting.time_s, sighting.box_px))
        del self.recent[: -round(CLIP_REACH_S / _TRAIL_STEP_S)]
        for heading, trail in self.trails.items():
            crossing = self.last_up if heading > 0 else self.last_down
            if crossing and sighting.time_s <= crossing[0] + CLIP_REACH_S:
                trail.append(point)

    def _note_turn(self, low: float, high: float) -> None:
        # Both ends must retreat, since a partial box moves one.
        moved_low, moved_high = low - self.furthest[0], high - self.furthest[1]
        heading = math.copysign(1.0, moved_low + moved_high)
        if heading != self.heading and min(moved_low * heading, moved_high * heading) > _TURN:
            self.turns += 1 if self.heading else 0
            self.heading, self.furthest = heading, (low, high)
        elif self.heading > 0:
            self.furthest = (max(low, self.furthest[0]), max(high, self.furthest[1]))
        elif self.heading < 0:
            self.furthest = (min(low, self.furthest[0]), min(high, self.furthest[1]))

    def _note_views(self, sightings: list[Sighting]) -> None:
        views = [*self.best_views, *((_merit(sighting), sighting.time_s, sighting.box_px) for sighting in sightings)]
        self.best_views = []
        while views and len(self.best_views) < _BEST_VIEWS:
            self.best_views.append(best := max(views))
            views = [view for view in views if abs(view[1] - best[1]) >= _VIEWS_APART_S]

    def _note_size(self, sightings: list[Sighting]) -> None:
        whole_lengths: list[float] = []
        for sighting in sightings:
            lengthwise = sighting.along if extent(sighting.along) >= extent(sighting.across) else sighting.across
            self.longest_view = max(self.longest_view, extent(lengthwise))
            if not (is_cut(sighting.along) or is_cut(lengthwise)):
                whole_lengths.append(extent(lengthwise))
        if whole_lengths:
            # The median, since some boxes cover only part of the fish.
            self.whole_length_sum += sorted(whole_lengths)[len(whole_lengths) // 2] * len(whole_lengths)
            self.whole_views += len(whole_lengths)


def _merit(sighting: Sighting) -> float:
    """A view is good if it is sure, large, whole and clear of other fish."""
    whole = 0.3 if is_cut(sighting.along) or is_cut(sighting.across) else 1.0
    return (
        sighting.score * math.sqrt(extent(sighting.along) * extent(sighting.across)) * whole * (1.1 - sighting.covered)
    )
