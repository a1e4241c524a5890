"""The split that a folder states: by its subfolders, its data.yaml, its lists of pictures, or its COCO files' names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

from fishway.trainer.datasets.folder import Folder, words_of
from fishway.trainer.datasets.marks import read_text


class Part(StrEnum):
    """In order of precedence, for a picture that is in two."""

    TRAIN = "train"
    VAL = "val"
    TEST = "test"


PART_NAMES = {
    Part.TRAIN: re.compile(r"(.*_)?train(ing)?(_?set|_data)?\d*|训练集"),
    Part.VAL: re.compile(r"(.*_)?val(id|idation)?(_?set|_data)?\d*|验证集"),
    Part.TEST: re.compile(r"(.*_)?test(ing)?(_?set|_data)?\d*|测试集"),
}
LISTS = ("train.txt", "val.txt", "valid.txt", "validation.txt", "test.txt")


def stated_parts(
    folder: Folder, described: Mapping[str, Any], coco_files: Mapping[Path, Sequence[Path]]
) -> dict[Path, Part]:
    """Each picture's from the first of those ways that names it. A way that puts all in one part says nothing."""
    ways = (
        ((part, picture) for part in Part for picture in _described(folder, described.get(part))),
        ((_part_named([path.stem]), picture) for path in folder.named(*LISTS) for picture in _listed(folder, path)),
        ((_part_named([path.stem]), picture) for path, pictures in coco_files.items() for picture in pictures),
        ((_part_named(folder.folders(picture)), picture) for picture in folder.pictures),
    )
    parts: dict[Path, Part] = {}
    for way in ways:
        stated = [(part, picture) for part, picture in way if part]
        own = {picture: part for last in reversed(Part) for part, picture in stated if part == last}
        if len(set(own.values())) > 1 or len(own) < len(folder.pictures):
            parts = own | parts
    return parts


def _part_named(names: Iterable[str]) -> Part | None:
    return next((part for name in names for part in Part if PART_NAMES[part].fullmatch(name.lower())), None)


def _listed(folder: Folder, path: Path) -> Iterator[Path]:
    near = [*folder.folders(path), folder.stem(path)]
    for line in read_text(path).splitlines():
        yield from folder.meant_by(line, near)


def _described(folder: Folder, entries: object) -> Iterator[Path]:
    """Paths in data.yaml are often another machine's, so only their last parts are compared."""
    for entry in entries if isinstance(entries, list) else [entries]:
        if not isinstance(entry, str) or not (words := words_of(entry)):
            continue
        if words[-1].endswith(".txt"):
            for path in folder.named(words[-1])[:1]:
                yield from _listed(folder, path)
            continue
        for tail in (words[first:] for first in range(len(words))):
            if inside := [picture for picture in folder.pictures if folder.folders(picture)[: len(tail)] == tail]:
                yield from inside
                break
