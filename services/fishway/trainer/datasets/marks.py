"""What the readers of the three layouts share: a box as it was marked, and the checks on it."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fishway.core.errors import UsageError
from fishway.trainer.datasets.labels import Labelled

Box = tuple[float, float, float, float]  # left, top, right, bottom
MOST_MEGABYTES = 1000  # of one file of labels; COCO's own training set has 450
MOST_CLASSES = 10_000


class Mark(NamedTuple):
    name: str
    box: Box  # as shares of the upright picture
    ignored: bool = False


@dataclass(slots=True)
class Findings:
    """What has been read so far. Faults are gathered, so that one run names many."""

    class_names: dict[str, None] = field(default_factory=dict)  # those declared, in order
    marks: dict[Path, list[Mark]] = field(default_factory=dict)  # by picture
    faults: list[str] = field(default_factory=list)
    flat_boxes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def declare(self, names: Sequence[str]) -> None:
        self.class_names.update(dict.fromkeys(names))

    @contextmanager
    def reading(self, place: object) -> Iterator[None]:
        """Notes a ValueError as a fault of that place, which is a file and its line."""
        try:
            yield
        except ValueError as error:
            self.faults.append(f"{place}: {error}")
        except UsageError as error:
            self.faults.append(str(error))

    def add(self, picture: Path, place: object, name: str, box: Box, ignored: bool = False) -> None:
        if not all(map(math.isfinite, box)):
            raise ValueError("the box has a value that is not a finite number. Draw it again.")
        if box[2] < box[0] or box[3] < box[1]:
            raise ValueError("the box has a negative width or height. Draw it again.")
        if box[2] < 0 or box[3] < 0 or box[0] > 1 or box[1] > 1:
            raise ValueError("the box lies outside its picture. Draw it again.")
        left, top, right, bottom = (min(max(edge, 0.0), 1.0) for edge in box)
        if left == right or top == bottom:  # a stray click, which public sets have too
            self.flat_boxes.append(str(place))
        else:
            self.marks[picture].append(Mark(name, (left, top, right, bottom), ignored))


def marks_of(picture: Labelled, class_names: Sequence[str]) -> list[Mark]:
    kinds = (picture.boxes, picture.classes, False), (picture.ignored, picture.ignored_classes, True)
    return [
        Mark(class_names[index], tuple(box), ignored)
        for boxes, classes, ignored in kinds
        for box, index in zip(boxes.tolist(), classes.tolist(), strict=True)
    ]


def class_name(text: object) -> str:
    name = unicodedata.normalize("NFC", " ".join(str(text).split()))
    if not name or not name.isprintable():
        raise ValueError(f"{name!r} is not a name for a class. Give it one of letters or digits.")
    return name


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a number. Write numbers like 0.25, with spaces between.") from None


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_MEGABYTES * 1_000_000:
            raise UsageError(f"{path} holds more than {MOST_MEGABYTES} MB, the limit for labels. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check its path and permissions.") from None


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
