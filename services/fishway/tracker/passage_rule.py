"""Whether a finished track is a passage: a fish, first on one side of the line and last on the other."""

import math
from typing import Final

from fishway.core.geometry import Scene
from fishway.core.passages import UNKNOWN_SPECIES, Direction, Passage, View
from fishway.tracker.body import BodyModel
from fishway.tracker.conditions import Conditions
from fishway.tracker.ends import End, EndModel
from fishway.tracker.fish import Fish
from fishway.tracker.flow import Flow
from fishway.tracker.places import Places, Rest
from fishway.tracker.settings import WindowSettings
from fishway.tracker.sightings import Sighting, extent, is_cut, middle
from fishway.tracker.species_vote import elect

_STILL_S: Final = 0.6  # the least time over which stillness is judged
_ASTRIDE_LENGTHS: Final = 0.2


class PassageRule:
    def __init__(
        self,
        scene: Scene,
        flow: Flow,
        model: BodyModel,
        conditions: Conditions,
        places: Places,
        settings: WindowSettings,
    ) -> None:
        self._scene = scene
        self._flow = flow
        self._model = model
        self._ends = EndModel(flow, model, conditions, settings)
        self._conditions = conditions
        self._places = places
        self._settings = settings

    def judge(self, fish: Fish, was_there_at_end: bool) -> Passage | None:
        """Also notes where the fish lay down, if it did. Nothing is guessed of time that was not watched."""
        settings, first, last = self._settings, fish.opening[0], fish.closing[-1]
        is_still = _is_still(fish.closing, settings)
        origin = self._ends.explain(self._model.after(fish.opening[::-1]), first, not fish.was_there_at_start)
        end = self._ends.explain(self._model.after(fish.closing), last, not (was_there_at_end or is_still))
        odds = fish.evidence + math.log(origin.likelihood) + math.log(end.likelihood) + settings.passage_odds
        is_fish = 0.5 + 0.5 * math.tanh(odds / 2)
        if odds < 0:
            return None

        has_swum = abs(end.along - origin.along) >= self._travel_needed(fish, origin, end)
        started_upstream = origin.upstream
        if has_swum and origin.at_edge < 0.5 and (rest := self._places.wake(first, end.along, settings.longest_rest_s)):
            started_upstream = rest.upstream
        up, down = self._conditions.weigh_routes(started_upstream, end.upstream, settings.habit_weight)
        self._conditions.learn_route(origin.upstream, end.upstream, origin.by_edge * end.by_edge)
        if not has_swum:
            return None

        confidence = max(up, down) * is_fish
        is_resting = is_still and end.at_edge < 0.5
        is_undecided = is_resting and not was_there_at_end and abs(end.lengths_past_line) < _ASTRIDE_LENGTHS
        has_crossed = confidence >= settings.least_confidence and not is_undecided
        if is_resting:
            self._places.add_rest(Rest(last, float(up > down) if has_crossed else started_upstream))
        return self._passage(fish, Direction.UP if up > down else Direction.DOWN, confidence) if has_crossed else None

    def _travel_needed(self, fish: Fish, origin: End, end: End) -> float:
        """Weed flaps over the line but goes nowhere. A fish that came or went by an edge has less to prove."""
        settings = self._settings
        first, last = fish.opening[0], fish.closing[-1]
        at_edge = max(_reached_edge(origin, first), _reached_edge(end, last))
        if fish.turns >= 2 or self._places.is_restless(first) or self._places.is_restless(last):
            return settings.restless_travel * (1 - at_edge / 2)
        needed = settings.least_travel
        if not (is_cut(first.along) or is_cut(last.along)):  # the middle of a cut box cannot go a length
            needed = max(needed, min(fish.length, settings.restless_travel))
        return needed * (1 - max(at_edge, origin.by_edge * end.by_edge))

    def _passage(self, fish: Fish, direction: Direction, confidence: float) -> Passage | None:
        first, last = fish.opening[0], fish.closing[-1]
        crossing = fish.last_up if direction is Direction.UP else fish.last_down
        ends_upstream = self._flow.offset(middle(last.along), middle(last.across)) > 0
        if crossing is None:  # it crossed unseen, so the nearest sighting stands in
            nearest = first if ends_upstream == (direction is Direction.UP) else last
            crossing = (nearest.time_s, middle(nearest.across))
        if not self._flow.line_covers(crossing[1]):
            return None
        species = UNKNOWN_SPECIES
        if fish.votes and self._scene.class_names:
            species = self._scene.class_names[elect(fish.votes, self._conditions.species_shares)]
        length_px = fish.length * self._flow.unit_px
        views = tuple(View(time_s, self._scene.as_shares(box)) for _, time_s, box in fish.best_views)
        points = fish.trails.get(1 if direction is Direction.UP else -1, fish.recent)
        trail = tuple(View(time_s, self._scene.as_shares(box)) for time_s, box in points)
        shown = views, trail, length_px / self._scene.width if fish.whole_views else None
        return Passage(
            fish.track_id, crossing[0], direction, species, confidence, length_px, first.time_s, first.box_px, *shown
        )


def _reached_edge(end: End, sighting: Sighting) -> float:
    return end.by_edge if is_cut(sighting.along) else min(end.by_edge, end.at_edge)


def _is_still(sightings: list[Sighting], settings: WindowSettings) -> bool:
    """Whether the latest sightings show a body at rest. One that fills the view may be moving for all they show."""
    last = sightings[-1]
    if last.along[2] and last.along[3]:
        return False
    for earlier in reversed(sightings):
        seconds = last.time_s - earlier.time_s
        if seconds >= _STILL_S:
            moved = max(abs(last.along[0] - earlier.along[0]), abs(last.along[1] - earlier.along[1]))
            return moved < settings.rest_speed * seconds + 0.05 * extent(last.along)
    return False
