"""YOLO's layout: a text file a picture, with a row `class x y width height` a box."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from fishway.core.errors import UsageError
from fishway.trainer.datasets.folder import Folder
from fishway.trainer.datasets.labels import AGNOSTIC_CLASS
from fishway.trainer.datasets.marks import MOST_CLASSES, Box, Findings, Mark, class_name, number, read_text

NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "_darknet.labels", "predefined_classes.txt", "labels.txt")
MOST_SHARE = 1.5  # tools let a box reach over the edge, but above this the numbers are pixels


def read_description(folder: Folder) -> tuple[Path | None, dict[str, Any]]:
    """data.yaml, whatever its name, and what it says."""
    for path in sorted(folder.ending(".yaml", ".yml"), key=lambda path: (len(path.parts), path.stem != "data")):
        try:
            described = yaml.load(read_text(path), yaml.BaseLoader)  # all is text, even a class named `no`
        except (yaml.YAMLError, RecursionError, ValueError) as error:
            line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
            raise UsageError(f"{path}{line}: this is not valid YAML. Mend it, or remove the file.") from None
        if isinstance(described, dict) and "names" in described:
            return path, described
    return None, {}


def declared_names(folder: Folder, source: Path | None, described: Mapping[str, Any]) -> list[str]:
    if source is None:
        return next(map(_listed_names, folder.named(*NAME_LISTS)), [])
    try:
        names = described["names"]
        by_index = {int(key): name for key, name in (names.items() if isinstance(names, dict) else enumerate(names))}
        if isinstance(names, str) or any(isinstance(name, list | dict) for name in by_index.values()):
            raise TypeError
        return [class_name(by_index[index]) for index in range(len(by_index))]
    except (KeyError, TypeError, ValueError):
        raise UsageError(f"{source}: `names` must list the classes from number 0 on, like [trout, eel].") from None


def read_labels(folder: Folder, files: Mapping[Path, Path], names: list[str], is_pose: bool, found: Findings) -> None:
    # LabelImg numbers each folder's classes anew, and lists them beside the labels.
    beside = {path.parent: _listed_names(path) for path in folder.named("classes.txt") if path.parent != folder.root}
    beside = {place: own for place, own in beside.items() if own != names[: len(own)]}
    if differing := sorted(beside.keys() & {path.parent for path in files.values()}):
        found.notes.append(f"{differing[0]} has a list of classes of its own, which was followed for the labels there.")
    unnamed = set[int]()
    for picture, path in files.items():
        found.marks[picture], own = [], beside.get(path.parent) or names
        found.declare(own)
        with found.reading(path):
            for line, row in enumerate(read_text(path).splitlines(), 1):
                with found.reading(place := f"{path}, line {line}"):
                    if cells := row.partition("#")[0].split():
                        index, *values = map(number, cells)
                        box = _box(values[:4] if is_pose else values)
                        found.add(picture, place, _name(index, own), box)
                        unnamed.update([] if own else [int(index)])
    if unnamed == {0}:
        for picture in files:
            found.marks[picture] = [mark._replace(name=AGNOSTIC_CLASS) for mark in found.marks[picture]]
    elif unnamed:
        found.declare([str(index) for index in range(max(unnamed) + 1)])
        found.notes.append("The classes have only numbers. Name them in classes.txt, one a line.")


def label_text(marks: Iterable[Mark], numbers: Mapping[str, int]) -> str:
    return "".join(
        f"{numbers[name]} {(left + right) / 2:.6f} {(top + bottom) / 2:.6f} {right - left:.6f} {bottom - top:.6f}\n"
        for name, (left, top, right, bottom), ignored in marks
        if not ignored
    )


def _listed_names(path: Path) -> list[str]:
    try:
        return [class_name(line) for line in read_text(path).splitlines() if line.strip()]
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _name(index: float, names: list[str]) -> str:
    if not index.is_integer() or not 0 <= index < MOST_CLASSES:
        raise ValueError(f"{index:g} is not the number of a class. Start the row with a whole number from 0.")
    if names and index >= len(names):
        raise ValueError(f"class {index:g} has no name, as the list ends at {len(names) - 1}. Add it, or mend the row.")
    return names[int(index)] if names else str(int(index))


def _box(values: list[float]) -> Box:
    is_outline = len(values) >= 6 and len(values) % 2 == 0
    if not is_outline and len(values) not in (4, 5):  # a fifth is a model's score, or a track
        raise ValueError(f"a row needs five numbers, `class x y width height`, and this has {len(values) + 1}.")
    if not all(abs(value) <= MOST_SHARE for value in (values if is_outline else values[:4])):
        raise ValueError("the numbers must be shares of the picture, from 0 to 1. Divide pixels by its size.")
    if is_outline:
        return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    x, y, width, height = values[:4]
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2
