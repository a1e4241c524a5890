"""What the ledger is told and asked. protos/fishway/v1/results.proto explains each field."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol, Self

from fishway.core.digests import digest
from fishway.core.gaps import Gap
from fishway.core.passages import Direction, Identity, Passage, View
from fishway.core.setups import Setup


@dataclass(frozen=True, slots=True, order=True)
class Camera:
    site: str
    name: str

    def __str__(self) -> str:
        return f"{self.site}/{self.name}"


@dataclass(frozen=True, slots=True)
class PassageRecord:
    """`offset_s` and the views' times count from its source's start, which for a live camera is 1970."""

    passage_id: str
    offset_s: float
    unix_s: float | None
    direction: Direction
    species: str
    confidence: float
    length_px: float
    track_id: int
    views: tuple[View, ...] = ()
    awaits_evidence: bool = True
    trail: tuple[View, ...] = ()
    length_share: float | None = None
    species_confidence: float | None = None

    def named(self, identity: Identity | None) -> Self:
        if identity is None or identity.species is None:
            return self
        return replace(self, species=identity.species, species_confidence=identity.confidence)

    @classmethod
    def of(cls, passage: Passage, passage_id: str, zero_s: float, start_s: float | None, scale: float = 1) -> Self:
        """`zero_s` is the source's start on the timeline's clock, and `start_s` is the same from 1970."""
        offset_s = round(max(passage.crossed_s - zero_s, 0), 3)
        return cls(
            passage_id,
            offset_s,
            None if start_s is None else start_s + offset_s,
            passage.direction,
            passage.species,
            passage.confidence,
            passage.length_px * scale,
            passage.track_id,
            tuple(View(view.time_s - zero_s, view.box) for view in passage.views),
            trail=tuple(_rounded(view, zero_s) for view in passage.trail),
            length_share=passage.length_share,
        )


def _rounded(view: View, zero_s: float) -> View:
    """A trail is only drawn, and full precision would triple the ledger."""
    left, top, right, bottom = (round(edge, 3) for edge in view.box)
    return View(round(view.time_s - zero_s, 2), (left, top, right, bottom))


def passage_id(passage: Passage, footage: str, zero_s: float) -> str:
    """From the fish's first detection and the footage that holds it, so counting again gives the same id."""
    box = [round(edge, 1) for edge in passage.first_box]
    # The paper's rule counts one track at each crossing, so the crossing is part of the id.
    times = f"{passage.first_seen_s - zero_s:.3f} {passage.crossed_s - zero_s:.2f}"
    # The letter keeps a spreadsheet from reading an id such as 12e345 as a number.
    return "p" + digest(footage, box, times, size=8)


@dataclass(frozen=True, slots=True)
class Posting:
    camera: Camera
    epoch: int
    from_s: float
    until_s: float
    passages: tuple[PassageRecord, ...] = ()
    gaps: tuple[Gap, ...] = ()
    checkpoint: bytes = b""


@dataclass(frozen=True, slots=True)
class Fingerprint:
    id: str
    content: str
    opening: str
    size_bytes: int
    modified_ns: int


@dataclass(frozen=True, slots=True)
class CountedFile:
    fingerprint: Fingerprint
    camera: Camera
    path: str
    start_s: float | None
    recipe: str
    basis: str
    resume: bytes
    from_s: float
    until_s: float
    gaps: tuple[Gap, ...] = ()
    failure: str | None = None
    passages: tuple[PassageRecord, ...] = ()
    apart_from: tuple[str, ...] = ()
    timezone: str = ""


@dataclass(frozen=True, slots=True)
class Evidence:
    passage_id: str
    picture: bytes = b""
    clip: bytes = b""
    clip_start_s: float = 0.0
    other_pictures: tuple[bytes, ...] = ()
    identity: Identity | None = None


@dataclass(frozen=True, slots=True)
class KeptWindow:
    camera: Camera
    start_s: float
    end_s: float
    probability: float
    clip_start_s: float
    clip: bytes


@dataclass(frozen=True, slots=True)
class Snapshot:
    camera: Camera
    picture: bytes


@dataclass(frozen=True, slots=True)
class Claim:
    ledger: str
    epoch: int
    watermark_s: float
    checkpoint: bytes


@dataclass(frozen=True, slots=True)
class CameraLog:
    watermark_s: float
    passages: tuple[PassageRecord, ...] = ()
    gaps: tuple[Gap, ...] = ()
    setup: Setup | None = None


@dataclass(frozen=True, slots=True)
class Tally:
    species: str
    direction: Direction
    count: int
    is_live: bool
    totaliser: int = 0


@dataclass(frozen=True, slots=True)
class CameraStanding:
    camera: Camera
    watermark_s: float | None
    fault: str | None
    tallies: tuple[Tally, ...]


@dataclass(frozen=True, slots=True)
class Survey:
    ledger: str
    cameras: tuple[CameraStanding, ...]


Entry = Posting | CountedFile | Evidence | KeptWindow | Snapshot
ENTRY_NAMES = {
    Posting: "posting",
    CountedFile: "counted_file",
    Evidence: "evidence",
    KeptWindow: "kept_window",
    Snapshot: "snapshot",
}


class Results(Protocol):
    """Any method may raise Unavailable, and may then be called again with the same arguments."""

    def record(self, entries: Iterable[Entry]) -> None:
        """Store each entry in one transaction. Raises Fenced for a posting that does not follow from a claim."""

    def claim(self, camera: Camera, source: str, recipe: str) -> Claim:
        """Issue a live camera's next epoch, which fences off all earlier ones."""

    def find_counted(self, ids: Iterable[str]) -> Iterator[CountedFile | None]:
        """What is stored under each fingerprint's id."""

    def read_camera(self, camera: Camera, since_s: float, awaiting_evidence: bool = False) -> CameraLog:
        """A live camera's records; or only the earliest of its passages that await evidence."""

    def survey(self, cameras: bool = True) -> Survey:
        """Without the cameras, it is a quick check that the ledger answers."""
