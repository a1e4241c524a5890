"""What is seen in one picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fishway.core.arrays import Flags, Floats, Ints, Pixels


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """A detector's input. `background` is the empty scene at the same size and exposure, if the detector uses one."""

    pixels: Pixels
    background: Pixels | None = None
    flows_vertically: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Detections:
    """The N fish in one picture. Row i of each array is the same fish.

    boxes: (N, 4) left, top, right, bottom in pixels, y pointing down, clipped to the picture.
    scores: (N,) from 0 to 1.
    classes: (N,) indices into the class names, or None from a class-agnostic detector.
    vectors: (N, D) unit appearance vectors, all zero for a box that was not embedded; None if none was.
    """

    boxes: Floats
    scores: Floats
    classes: Ints | None = None
    vectors: Floats | None = None

    def __post_init__(self) -> None:
        if self.boxes.shape != (len(self.scores), 4):
            raise ValueError(f"{len(self.scores)} scores need boxes of shape (N, 4), not {self.boxes.shape}")

    def __len__(self) -> int:
        return len(self.scores)

    def select(self, rows: Ints | Flags | slice) -> Self:
        return type(self)(
            self.boxes[rows],
            self.scores[rows],
            None if self.classes is None else self.classes[rows],
            None if self.vectors is None else self.vectors[rows],
        )


NO_DETECTIONS = Detections(np.zeros((0, 4), np.float32), np.zeros(0, np.float32))


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """One look at the picture, `time_s` seconds into a timeline, with boxes in the source's pixels."""

    time_s: float
    detections: Detections = NO_DETECTIONS
