"""The default tracker: fragments are joined with a few seconds of hindsight, and whole tracks are counted."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Final

import numpy as np

from fishway.core.detections import NO_DETECTIONS, Observation
from fishway.core.geometry import Scene
from fishway.core.passages import Passage, Settled, Track
from fishway.tracker.body import BodyModel
from fishway.tracker.conditions import Conditions
from fishway.tracker.ends import EndModel
from fishway.tracker.evidence import fish_evidence
from fishway.tracker.fish import Fish
from fishway.tracker.flow import Flow
from fishway.tracker.fragments import Fragment, extend_fragments, start_fragment
from fishway.tracker.joining import Joiner, Piece, after
from fishway.tracker.passage_rule import PassageRule
from fishway.tracker.places import Places
from fishway.tracker.settings import WindowSettings
from fishway.tracker.sightings import Sighting, read_sightings

_NOTHING: Final = Settled()
_SETTLE_EVERY_S: Final = 1.0
_HOLE_S: Final = 1.5  # gated time comes once a second, so a longer silence was not watched
_LONGEST_STEP_S: Final = 0.5  # that a fragment takes without hindsight


class WindowTracker:
    def __init__(self, use_appearance: bool = True, settings: WindowSettings | None = None) -> None:
        settings = settings or WindowSettings()
        self._settings = settings if use_appearance else replace(settings, look_weight=0.0)

    def track(self, scene: Scene, observations: Iterable[Observation]) -> Iterator[Settled]:
        window = Window(scene, self._settings, WindowState())
        yield from map(window.step, observations)
        yield window.finish()


@dataclass(slots=True, eq=False)
class WindowState:
    """All that a timeline's future depends on: a bounded tree of numbers and arrays."""

    time_s: float = -math.inf
    unwatched_s: float = 0.0
    watching_since_s: float = -math.inf
    next_settling_s: float = -math.inf
    pieces_made: int = 0
    tracks_made: int = 0
    pieces: dict[int, Piece] = field(default_factory=dict)
    conditions: Conditions = field(default_factory=Conditions)
    places: Places = field(default_factory=Places)


class Window:
    """Steps a state through one timeline's observations."""

    def __init__(self, scene: Scene, settings: WindowSettings, state: WindowState) -> None:
        self._state = state
        self._settings = settings
        self._flow = flow = Flow(scene)
        self._model = model = BodyModel(settings, flow.half_across, state.conditions)
        self._joiner = Joiner(model, EndModel(flow, model, state.conditions, settings), state.conditions, settings)
        self._rule = PassageRule(scene, flow, model, state.conditions, state.places, settings)
        self._open: list[Fragment] = [piece.fragment for piece in state.pieces.values() if piece.fragment.is_open]

    @property
    def open_since_s(self) -> float:
        starts = (
            piece.fish.opening[0].time_s if piece.fish else piece.start_s for piece in self._state.pieces.values()
        )
        return min(starts, default=math.inf)

    def step(self, observation: Observation) -> Settled:
        state = self._state
        time_s = observation.time_s
        elapsed_s = time_s - state.time_s
        if elapsed_s <= 0:  # a repeated frame says nothing new
            return _NOTHING
        state.time_s = time_s
        if elapsed_s > _LONGEST_STEP_S:
            self._interrupt(elapsed_s)
        is_empty = observation.detections is NO_DETECTIONS or not len(observation.detections)
        if is_empty and not state.pieces:
            return _NOTHING

        if self._open or not is_empty:
            self._follow(observation, elapsed_s, is_empty)
        if time_s < state.next_settling_s:
            return _NOTHING
        state.next_settling_s = (math.floor(time_s / _SETTLE_EVERY_S) + 1) * _SETTLE_EVERY_S
        return self._settle(time_s)

    def finish(self) -> Settled:
        self._interrupt(math.inf)
        return self._settle(math.inf)

    def _interrupt(self, elapsed_s: float) -> None:
        state = self._state
        if elapsed_s > _HOLE_S:
            for piece in state.pieces.values():
                piece.was_there_at_end |= piece.fragment.is_open
            state.watching_since_s = state.time_s
            if elapsed_s < math.inf:
                state.unwatched_s += elapsed_s - state.conditions.interval_s
        for fragment in self._open:
            fragment.is_open = False
        self._open = []

    def _follow(self, observation: Observation, elapsed_s: float, is_empty: bool) -> None:
        state, settings, time_s = self._state, self._settings, observation.time_s
        sightings: list[Sighting] = []
        if not is_empty:
            jitter, watched_s = state.conditions.jitter, time_s - state.unwatched_s
            sightings = read_sightings(observation.detections, time_s, watched_s, self._flow, jitter, settings)
        if self._open:
            state.conditions.learn_interval(elapsed_s)
            sightings = extend_fragments(self._open, sightings, time_s, self._model, settings)
            self._open = [fragment for fragment in self._open if fragment.is_open]
        for sighting in sightings:
            self._open.append(start_fragment(sighting, self._model))
            state.pieces_made += 1
            state.pieces[state.pieces_made] = Piece(
                self._open[-1], time_s, time_s - state.watching_since_s < settings.fragment_gap_s
            )

    def _settle(self, now_s: float) -> Settled:
        settings, pieces = self._settings, self._state.pieces
        self._joiner.describe(pieces, now_s)
        tracks = [
            self._hand_over(piece, piece.fish)
            for piece in pieces.values()
            if piece.fish is not None and piece.fragment.sightings
        ]
        due = [
            number
            for number, piece in pieces.items()
            if piece.fish is None and now_s - piece.start_s >= settings.hindsight_s
        ]
        if due:
            predecessors = self._joiner.predecessors(pieces)
            for number in due:
                piece = pieces[number]
                piece.fish = self._decide(number, predecessors.get(number))
                if piece.fish is not None:
                    tracks.append(self._hand_over(piece, piece.fish))
        passages = self._retire(now_s - settings.longest_gap_s - settings.hindsight_s)
        return Settled(tuple(tracks), tuple(passages)) if tracks or passages else _NOTHING

    def _decide(self, number: int, predecessor: int | None) -> Fish | None:
        """The fish that a piece belongs to. The window keeps only each fish's latest piece."""
        state = self._state
        piece = state.pieces[number]
        if predecessor is None:
            state.tracks_made += 1
            return Fish(state.tracks_made, -self._settings.birth_cost, piece.was_there_at_start)
        earlier = self._remove(predecessor)
        if earlier is not piece:
            piece.fragment.sightings = after(piece.fragment.sightings, earlier.fragment)
        if earlier.fish is None:
            state.conditions.learn_clutter(piece.fragment.last)
        else:
            earlier.fish.weigh(min(piece.links[predecessor], self._settings.most_link_evidence))
        return earlier.fish

    def _hand_over(self, piece: Piece, fish: Fish) -> Track:
        conditions = self._state.conditions
        sightings, piece.fragment.sightings = piece.fragment.sightings, []
        fish.weigh(fish_evidence(sightings, conditions, self._settings))
        fish.absorb(sightings, self._flow, conditions.interval_s)
        return Track(
            fish.track_id,
            np.array([sighting.time_s for sighting in sightings]),
            np.array([sighting.box_px for sighting in sightings]),
            np.array([sighting.score for sighting in sightings]),
        )

    def _retire(self, last_seen_by_s: float) -> list[Passage]:
        """Judges the fish that nothing undecided can continue."""
        passages = []
        for number, piece in list(self._state.pieces.items()):
            fish = piece.fish
            if fish is not None and piece.fragment.last.time_s <= last_seen_by_s:
                self._remove(number)
                if (passage := self._rule.judge(fish, piece.was_there_at_end)) is not None:
                    passages.append(passage)
                    self._state.conditions.learn_fish(fish.visibility)
        return passages

    def _remove(self, number: int) -> Piece:
        piece = self._state.pieces.pop(number)
        if piece.end is not None and piece.end.at_edge < 0.5:
            self._state.places.add_flicker(piece.fragment.last)
        return piece
