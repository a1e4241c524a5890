"""A dataset in memory, whichever layout it came from."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fishway.core.arrays import Floats, Ints

AGNOSTIC_CLASS = "fish"


@dataclass(frozen=True, slots=True, eq=False)
class Labelled:
    """One picture's N boxes.

    boxes: (N, 4) left, top, right, bottom, as shares of the picture when it is the right way up.
    classes: (N,) indices into the dataset's class names.
    ignored, ignored_classes: the same for boxes marked `difficult` or `iscrowd`, which are neither hits nor misses.
    """

    path: Path
    boxes: Floats
    classes: Ints
    group: str  # the recording or scene; a group is never split
    background: Path | None = None  # the empty scene behind it, if it came from a video
    ignored: Floats = field(default_factory=lambda: np.zeros((0, 4)))
    ignored_classes: Ints = field(default_factory=lambda: np.zeros(0, np.int64))


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    class_names: tuple[str, ...]
    training: tuple[Labelled, ...]
    validation: tuple[Labelled, ...]  # empty if the folder states no split
    test: tuple[Labelled, ...] = ()  # only beside a validation part; a lone test part serves as that
    notes: tuple[str, ...] = ()  # what was passed over or guessed, for the user

    @property
    def pictures(self) -> tuple[Labelled, ...]:
        return self.training + self.validation + self.test
