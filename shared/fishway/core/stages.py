"""The stages of the pipeline. Each maps an ordered stream of requests to one reply a request, in order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from fishway.core.arrays import Floats, Pixels
from fishway.core.choices import Device
from fishway.core.detections import Detections, Frame
from fishway.core.passages import Identity
from fishway.core.tracking import Batch, Opening, Tracked

Request = TypeVar("Request")

LONGEST_SIDE_PX = 8192  # of any picture


def at_hand(requests: Iterable[Request]) -> Iterable[Sequence[Request]]:
    """A list is one batch. A stream is never read ahead, since its next request may wait for this one's reply."""
    return [requests] if isinstance(requests, Sequence) else ([request] for request in requests)


@dataclass(frozen=True, slots=True)
class DetectorInput:
    """What a detector wants of a camera's pictures, and what it says of them."""

    width: int  # the picture is scaled to this size, which keeps its shape as nearly as the model allows
    height: int
    uses_background: bool
    class_names: tuple[str, ...]  # empty for a class-agnostic detector
    model: str  # a digest of its file
    device: Device  # the one really in use


@dataclass(frozen=True, slots=True)
class ServiceStatus:
    name: str
    device: Device | None = None  # the one really in use
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Status:
    """What one process runs."""

    version: str
    services: tuple[ServiceStatus, ...]


class Enhancer(Protocol):
    def enhance(self, pictures: Iterable[Pixels]) -> Iterator[Pixels]:
        """Each picture with its colour and contrast restored, at the same size."""


class Detector(Protocol):
    def describe(self, width: int, height: int) -> DetectorInput:
        """The input wanted from a camera whose pictures have this size."""

    def detect(self, frames: Iterable[Frame]) -> Iterator[Detections]:
        """The fish in each frame, in that frame's pixels."""


class Embedder(Protocol):
    def embed(self, batches: Iterable[Sequence[Pixels]]) -> Iterator[Floats]:
        """(N, D) unit vectors for each batch of N crops of any size."""

    def identify(self, fish: Iterable[Sequence[Pixels]]) -> Iterator[Identity]:
        """For each fish, from one or more of its best views."""

    def species_model(self) -> str:
        """Its file's digest, or nothing if there is none."""


class Tracker(Protocol):
    def track(self, opening: Opening, batches: Iterable[Batch]) -> Iterator[Tracked]:
        """A first reply that says where the timeline stands, then one a batch. Raises Unavailable if cut off."""
