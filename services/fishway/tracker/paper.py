"""The paper's counter: DeepSORT's matching, and a count each time a track's centre crosses the line.

It is written from the paper's description, and is the baseline that the default tracker is measured against.
Lifetimes are in seconds. Where the paper gives no figure, the constant is our choice.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from fishway.core.arrays import Floats
from fishway.core.detections import Observation
from fishway.core.geometry import Scene
from fishway.core.passages import UNKNOWN_SPECIES, Direction, Passage, Settled, Track, View
from fishway.tracker import kalman
from fishway.tracker.assignment import best_pairs
from fishway.tracker.flow import Flow
from fishway.tracker.kalman import Axis
from fishway.tracker.sightings import Box, overlap

_MAHALANOBIS_GATE: Final = 9.4877  # 95% of chi-squared with 4 degrees of freedom
_COSINE_GATE: Final = 0.4
_MOTION_WEIGHT: Final = 0.2  # the paper's lambda, with each distance as a share of its gate
_LEAST_IOU: Final = 0.3
_GALLERY_SIZE: Final = 100
_CONFIRMING_HITS: Final = 3
_LONGEST_MISS_S: Final = 2.0

# Standard deviations, in box lengths and seconds.
_JITTER: Final = 0.05
_SPEED: Final = 1.5
_SWERVE: Final = 1.0
_STRETCH: Final = 0.25

_NOTHING: Final = Settled()


class PaperTracker:
    def __init__(self, min_score: float = 0.8) -> None:
        self._min_score = min_score

    def track(self, scene: Scene, observations: Iterable[Observation]) -> Iterator[Settled]:
        cascade = Cascade(scene, self._min_score, CascadeState())
        yield from map(cascade.step, observations)
        yield cascade.finish()


@dataclass(frozen=True, slots=True, eq=False)
class _Seen:
    time_s: float
    box: Box
    score: float
    species: str
    vector: Floats | None

    @property
    def length(self) -> float:
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1], 1.0)


@dataclass(slots=True, eq=False)
class _Target:
    x: Axis
    y: Axis
    first: _Seen
    last: _Seen
    unreported: list[_Seen]
    gallery: list[Floats] = field(default_factory=list)
    centre: tuple[float, float] = (0.0, 0.0)  # of the filtered box, when it was last updated
    track_id: int = 0  # until it is confirmed

    @property
    def box(self) -> Box:
        return (self.x[0], self.y[0], self.x[1], self.y[1])

    def predict(self, seconds: float) -> None:
        swerve, stretch = (_SWERVE * self.last.length) ** 2, (_STRETCH * self.last.length) ** 2
        self.x = kalman.predict(self.x, seconds, swerve, stretch)
        self.y = kalman.predict(self.y, seconds, swerve, stretch)

    def update(self, seen: _Seen) -> None:
        noise = (_JITTER * self.last.length) ** 2
        self.x = kalman.see_both(self.x, seen.box[0], seen.box[2], noise)
        self.y = kalman.see_both(self.y, seen.box[1], seen.box[3], noise)
        self.last, self.centre = seen, _centre(self.box)
        self.unreported.append(seen)
        if seen.vector is not None:
            self.gallery = [*self.gallery, seen.vector][-_GALLERY_SIZE:]


@dataclass(slots=True, eq=False)
class CascadeState:
    targets: list[_Target] = field(default_factory=list)
    time_s: float = 0.0
    tracks_made: int = 0


class Cascade:
    """Steps a state through one timeline's observations."""

    def __init__(self, scene: Scene, min_score: float, state: CascadeState) -> None:
        self._scene = scene
        self._class_names = scene.class_names
        self._flow = Flow(scene)
        self._min_score = min_score
        self._state = state

    @property
    def open_since_s(self) -> float:
        return min((target.last.time_s for target in self._state.targets), default=math.inf)

    def finish(self) -> Settled:
        self._state.targets = []
        return _NOTHING

    def step(self, observation: Observation) -> Settled:
        state = self._state
        before_s, state.time_s = state.time_s, observation.time_s
        if not (state.targets or len(observation.detections)):
            return _NOTHING
        state.targets = [target for target in state.targets if state.time_s - target.last.time_s <= _LONGEST_MISS_S]
        for target in state.targets:
            target.predict(state.time_s - before_s)
        unmatched = self._read(observation)
        matches = self._match(unmatched, before_s)

        tracks, passages = [], []
        for target, seen in matches.items():
            last_seen_s, last_centre = target.last.time_s, target.centre
            target.update(seen)
            if not target.track_id and len(target.unreported) >= _CONFIRMING_HITS:
                state.tracks_made += 1
                target.track_id = state.tracks_made
            if target.track_id:
                tracks.append(_report(target))
                if passage := self._crossing(target, last_seen_s, last_centre):
                    passages.append(passage)
        state.targets = [target for target in state.targets if target.track_id or target in matches]
        state.targets += map(_start, unmatched)
        return Settled(tuple(tracks), tuple(passages)) if tracks else _NOTHING

    def _read(self, observation: Observation) -> list[_Seen]:
        detections = observation.detections
        classes, vectors = detections.classes, detections.vectors
        return [
            _Seen(
                observation.time_s,
                tuple(detections.boxes[row].tolist()),
                score,
                self._class_names[classes[row]] if classes is not None and self._class_names else UNKNOWN_SPECIES,
                vectors[row] if vectors is not None and vectors[row].any() else None,
            )
            for row, score in enumerate(detections.scores.tolist())
            if score >= self._min_score
        ]

    def _match(self, unmatched: list[_Seen], before_s: float) -> dict[_Target, _Seen]:
        """The cascade gives the most lately seen tracks first choice. Overlap then serves those seen last time."""
        matches: dict[_Target, _Seen] = {}
        confirmed = [target for target in self._state.targets if target.track_id]
        for last_seen_s in sorted({target.last.time_s for target in confirmed}, reverse=True):
            level = [target for target in confirmed if target.last.time_s == last_seen_s]
            matches |= _take(level, unmatched, _cascade_gain)
        fresh = [target for target in self._state.targets if target not in matches and target.last.time_s == before_s]
        return matches | _take(fresh, unmatched, _overlap_gain)

    def _crossing(self, target: _Target, before_s: float, before: tuple[float, float]) -> Passage | None:
        seen = target.last
        start, end = self._flow.point(*before), self._flow.point(*target.centre)
        start_offset, end_offset = self._flow.offset(*start), self._flow.offset(*end)
        if (start_offset > 0) == (end_offset > 0):
            return None
        share = start_offset / (start_offset - end_offset)
        if not self._flow.line_covers(start[1] + share * (end[1] - start[1])):
            return None
        crossed_s = before_s + share * (seen.time_s - before_s)
        direction = Direction.UP if end_offset > 0 else Direction.DOWN
        first, views = target.first, (View(seen.time_s, self._scene.as_shares(seen.box)),)
        return Passage(
            target.track_id, crossed_s, direction, seen.species, seen.score, seen.length, first.time_s, first.box, views
        )


def _centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _start(seen: _Seen) -> _Target:
    noise, speed = (_JITTER * seen.length) ** 2, (_SPEED * seen.length) ** 2
    left, top, right, bottom = seen.box
    x, y = kalman.start(left, right, noise, noise, speed), kalman.start(top, bottom, noise, noise, speed)
    return _Target(x, y, seen, seen, [seen], [] if seen.vector is None else [seen.vector], _centre(seen.box))


def _take(
    targets: list[_Target], unmatched: list[_Seen], gain_of: Callable[[_Target, _Seen], float]
) -> dict[_Target, _Seen]:
    """Pairs targets with detections, which leave `unmatched`."""
    candidates = [
        (row, column, gain)
        for row, target in enumerate(targets)
        for column, seen in enumerate(unmatched)
        if (gain := gain_of(target, seen)) > 0
    ]
    matches = {targets[row]: unmatched[column] for row, column in best_pairs(candidates).items()}
    for seen in matches.values():
        unmatched.remove(seen)
    return matches


def _cascade_gain(target: _Target, seen: _Seen) -> float:
    noise = (_JITTER * target.last.length) ** 2
    x_distance, _ = kalman.mahalanobis(target.x, seen.box[0], seen.box[2], noise)
    y_distance, _ = kalman.mahalanobis(target.y, seen.box[1], seen.box[3], noise)
    motion = (x_distance + y_distance) / _MAHALANOBIS_GATE
    if motion >= 1 or seen.vector is None or not target.gallery:
        return 1 - motion
    appearance = (1 - float(np.max(np.array(target.gallery) @ seen.vector))) / _COSINE_GATE
    return 0.0 if appearance >= 1 else 1 - _MOTION_WEIGHT * motion - (1 - _MOTION_WEIGHT) * appearance


def _overlap_gain(target: _Target, seen: _Seen) -> float:
    return overlap(target.box, seen.box) - _LEAST_IOU


def _report(target: _Target) -> Track:
    unreported, target.unreported = target.unreported, []
    return Track(
        target.track_id,
        np.array([seen.time_s for seen in unreported]),
        np.array([seen.box for seen in unreported]),
        np.array([seen.score for seen in unreported]),
    )
