"""Reads a MOT sequence folder: detections without pixels."""

import configparser
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fishway.core.arrays import Flags, Floats, Ints
from fishway.core.detections import NO_DETECTIONS, Detections, Observation
from fishway.core.digests import digest
from fishway.core.errors import InputError
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.core.records import Fingerprint

INFO_FILE = "seqinfo.ini"
DETECTIONS_FILE = "det/det.txt"
LABELS_FILE = "labels.txt"
FILES = (INFO_FILE, DETECTIONS_FILE, LABELS_FILE)

_ROW_FORMAT = "frame,id,left,top,width,height,score[,class,...]"
_FRAME, _LEFT, _TOP, _WIDTH, _HEIGHT, _SCORE, _CLASS = 0, 2, 3, 4, 5, 6, 7
_NO_CLASS = -1


@dataclass(frozen=True, slots=True, eq=False)
class Sequence:
    """One MOT sequence. Frame n, from 1, is at (n - 1) / frame_rate seconds."""

    name: str
    width: int
    height: int
    frame_rate: float
    duration_s: float
    frame_count: int
    class_names: tuple[str, ...]  # empty when the detections have no classes
    frames: Ints = field(repr=False)  # (N,) rising: the frame of each row of `detections`
    detections: Detections = field(repr=False)

    @property
    def fingerprint(self) -> Fingerprint:
        """Sequences without a box cannot be told apart but by their names."""
        found, facts = self.detections, (self.width, self.height, self.frame_rate, self.frame_count, self.class_names)
        arrays = [
            each.tobytes() for each in (self.frames, found.boxes, found.scores, found.classes) if each is not None
        ]
        content = digest(facts, *arrays, "" if len(found) else self.name)
        return Fingerprint(content, content, content, 0, 0)

    def observations(self) -> Iterator[Observation]:
        """One observation a frame, the empty frames included."""
        boxes, scores, classes = self.detections.boxes, self.detections.scores, self.detections.classes
        frames, starts, counts = np.unique(self.frames, return_index=True, return_counts=True)
        rows_of = dict(zip(frames.tolist(), map(slice, starts.tolist(), (starts + counts).tolist()), strict=True))
        for frame in range(1, self.frame_count + 1):
            rows = rows_of.get(frame)
            seen = NO_DETECTIONS
            if rows is not None:
                seen = Detections(boxes[rows], scores[rows], None if classes is None else classes[rows])
            yield Observation((frame - 1) / self.frame_rate, seen)


def is_sequence(path: Path) -> bool:
    """Whether a folder is meant as a MOT sequence. One that lacks a file is, so that reading it names the file."""
    return (path / INFO_FILE).is_file() or (path / DETECTIONS_FILE).is_file()


def read_sequence(path: Path) -> Sequence:
    info = _Info(path / INFO_FILE)
    width, height, frame_rate = info.count("imWidth"), info.count("imHeight"), info.number("frameRate")
    table = _Table(path / DETECTIONS_FILE)
    rows = table.rows

    frames = rows[:, _FRAME]
    table.refuse((frames < 1) | (frames % 1 != 0), "the frame is not a whole number from 1; number the frames from 1")
    frame_count = info.count("seqLength") if info.has("seqLength") else int(frames.max(initial=0))
    table.refuse(frames > frame_count, f"the frame is past seqLength={frame_count}; raise seqLength in {INFO_FILE}")
    table.refuse(
        (rows[:, _WIDTH : _HEIGHT + 1] < 0).any(axis=1),
        "the box has a negative size; give left, top, width and height in pixels",
    )
    scores = rows[:, _SCORE]
    if (scores == -1).all():  # MOT's way to say that there are none
        scores = np.ones_like(scores)
    table.refuse((scores < 0) | (scores > 1), "the score is not from 0 to 1; scale the scores to that range")
    class_names, classes = _classes(table, path / LABELS_FILE)

    corners = rows[:, _LEFT : _TOP + 1]
    boxes = np.hstack([corners, corners + rows[:, _WIDTH : _HEIGHT + 1]]).clip(0, [width, height] * 2)
    in_picture = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    if len(rows) and not in_picture.any():
        table.refuse(~in_picture, f"no box has any area in the picture; check imWidth and imHeight in {INFO_FILE}")
    kept = np.flatnonzero(in_picture)
    kept = kept[np.argsort(frames[kept], kind="stable")]
    return Sequence(
        name=info.text("name") or path.resolve().name,
        width=width,
        height=height,
        frame_rate=frame_rate,
        duration_s=frame_count / frame_rate,
        frame_count=frame_count,
        class_names=class_names,
        frames=frames[kept].astype(np.int64),
        detections=Detections(boxes, scores, classes).select(kept),
    )


def _read_text(file: Path, remedy: str) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    except FileNotFoundError:
        raise InputError(f"{file} is missing; {remedy}") from None
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}); make it a file that you may read") from None


class _Info:
    """The [Sequence] section of seqinfo.ini."""

    def __init__(self, file: Path) -> None:
        remedy = "it needs a [Sequence] section with frameRate, imWidth, imHeight and seqLength, as name=value lines"
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            parser.read_string(_read_text(file, remedy))
        except configparser.ParsingError as error:
            line = getattr(error, "lineno", None) or error.errors[0][0]
            raise InputError(f"{file}, line {line}: not a setting inside a section; {remedy}") from None
        sections = {name.lower(): section for name, section in parser.items()}
        if "sequence" not in sections:
            raise InputError(f"{file} has no [Sequence] section; {remedy}")
        self._file, self._section = file, sections["sequence"]

    def text(self, key: str) -> str:
        return self._section.get(key, "")

    def has(self, key: str) -> bool:
        return bool(self.text(key))

    def number(self, key: str) -> float:
        if not self.has(key):
            raise InputError(f"{self._file} has no {key}; add a line {key}=NUMBER under [Sequence]")
        number = _number(self.text(key))
        if not 0 < number < math.inf:
            raise InputError(f"{self._file}: {key} is {self.text(key)!r}; give a number above 0")
        return number

    def count(self, key: str) -> int:
        number = self.number(key)
        if number % 1:
            raise InputError(f"{self._file}: {key} is {self.text(key)!r}; give a whole number")
        return int(number)


class _Table:
    """The rows of det.txt as (N, 8) numbers, up to the class, and the line that each came from."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lines = _read_text(file, f"write a row {_ROW_FORMAT} for each box, or nothing for no fish").split("\n")
        self.rows = self._parse()
        self.refuse(~np.isfinite(self.rows).all(axis=1), f"not a row of numbers; write {_ROW_FORMAT}")

    def _parse(self) -> Floats:
        try:
            with warnings.catch_warnings(action="ignore"):  # numpy warns of an empty file
                return np.loadtxt(self._lines, delimiter=",", comments=None, usecols=range(_CLASS + 1), ndmin=2)
        except ValueError:  # rows without a class, or a fault that has to be placed
            rows = [_row(line) for line in self._lines if line.strip()]
            return np.array(rows, float).reshape(-1, _CLASS + 1)

    def refuse(self, faulty: Flags | np.bool_, cause_and_remedy: str) -> None:
        if faulty.any():
            numbered = [(number, line) for number, line in enumerate(self._lines, 1) if line.strip()]
            number, line = numbered[int(faulty.argmax())]
            raise InputError(f"{self._file}, line {number} ({line.strip()[:80]!r}): {cause_and_remedy}")


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _row(line: str) -> list[float]:
    fields = line.strip().rstrip(",").split(",")[: _CLASS + 1]
    if len(fields) <= _SCORE:
        return [math.nan] * (_CLASS + 1)
    return [*map(_number, fields), _NO_CLASS][: _CLASS + 1]


def _classes(table: _Table, labels_file: Path) -> tuple[tuple[str, ...], Ints | None]:
    """The class names, and each row's index into them."""
    numbers = table.rows[:, _CLASS]
    # Without names the eighth column may be something else: standard MOT files keep a world coordinate there.
    if not labels_file.exists() or (numbers == _NO_CLASS).all():
        return (), None
    names = tuple(line.strip() for line in _read_text(labels_file, "write one class name a line").splitlines())
    names = tuple(filter(None, names))
    table.refuse(
        (numbers != _NO_CLASS) & ((numbers < 1) | (numbers > len(names)) | (numbers % 1 != 0)),
        f"the class is not one of the {len(names)} in {LABELS_FILE}; number classes from 1, or write -1 for none",
    )
    indices = np.where(numbers == _NO_CLASS, len(names), numbers - 1).astype(np.int64)
    return ((*names, UNKNOWN_SPECIES) if (numbers == _NO_CLASS).any() else names), indices
