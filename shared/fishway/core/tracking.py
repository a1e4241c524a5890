"""What a tracker is sent, and what it answers. protos/fishway/v1/tracker.proto explains each field."""

import math
from dataclasses import dataclass

from fishway.core.choices import Preset
from fishway.core.detections import Observation
from fishway.core.gaps import Gap
from fishway.core.geometry import Scene
from fishway.core.passages import Passage, Track
from fishway.core.records import Camera


@dataclass(frozen=True, slots=True)
class Opening:
    timeline: str = ""
    epoch: int = 0
    preset: Preset = Preset.DEFAULT
    least_score: float = 0.0
    checkpoint: bytes = b""
    answered_s: float | None = None
    wants_tracks: bool = False
    camera: Camera | None = None
    ledger: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    scene: Scene | None  # None for one without observations, which leaves the scene as it was
    until_s: float
    observations: tuple[Observation, ...] = ()
    gaps: tuple[Gap, ...] = ()
    settles: bool = False
    wants_checkpoint: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Tracked:
    position_s: float
    safe_s: float
    open_since_s: float = math.inf
    tracks: tuple[Track, ...] = ()
    passages: tuple[Passage, ...] = ()
    checkpoint: bytes = b""
