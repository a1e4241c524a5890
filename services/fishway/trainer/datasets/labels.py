"""A dataset in memory, whichever layout it came from."""

from dataclasses import dataclass
from pathlib import Path

from fishway.core.arrays import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Labelled:
    """One picture's N boxes.

    boxes: (N, 4) left, top, right, bottom, as shares of the picture when it is the right way up.
    classes: (N,) indices into the dataset's class names.
    """

    path: Path
    boxes: Floats
    classes: Ints
    group: str  # the recording or scene; a group is never split
    background: Path | None = None  # the empty scene behind it, if it came from a video


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    class_names: tuple[str, ...]
    training: tuple[Labelled, ...]
    validation: tuple[Labelled, ...]  # empty if the folder states no split
