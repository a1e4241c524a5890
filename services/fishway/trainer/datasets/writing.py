"""Writing a dataset in one of the three layouts."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import yaml

from fishway.core.arrays import Pixels
from fishway.core.jpeg import to_jpeg
from fishway.core.safe_files import write_whole
from fishway.trainer.datasets import coco, voc, yolo
from fishway.trainer.datasets.choices import Layout
from fishway.trainer.datasets.folder import BACKGROUND_FOLDER, words_of
from fishway.trainer.datasets.labels import Dataset, Labelled
from fishway.trainer.datasets.marks import Mark, marks_of
from fishway.trainer.datasets.parts import LISTS, Part
from fishway.trainer.datasets.shapes import Shape, pixels_of, shape_of

Enhance = Callable[[Pixels], Pixels]
ENHANCED_MARK = "_enhanced"


@dataclass(frozen=True, slots=True)
class Written:
    part: Part
    path: Path  # of the picture
    shape: Shape
    marks: Sequence[Mark]
    group: str


def write_dataset(dataset: Dataset, folder: Path, layout: Layout, enhance: Enhance | None = None) -> Iterator[Written]:
    """Writes each picture as it is drawn, and the labels at the end. An enhanced copy stays with its original."""
    taken = {name.partition(".")[0] for name in (*yolo.NAME_LISTS, *LISTS)}
    written = []
    for part, pictures in zip(Part, (dataset.training, dataset.validation, dataset.test), strict=True):
        within = "" if layout == Layout.VOC else part
        images = folder / ("JPEGImages" if layout == Layout.VOC else "images") / within
        stems = {picture.path.stem for picture in pictures}
        for picture in pictures:
            stem, marks, shape = picture.path.stem, marks_of(picture, dataset.class_names), shape_of(picture.path)
            has_copy = stem.endswith(ENHANCED_MARK) or stem + ENHANCED_MARK in stems
            for change in [None, enhance] if enhance and not has_copy else [None]:
                name = _free_name(stem + ENHANCED_MARK * bool(change), taken)
                path = _put_pair(picture, images, folder / BACKGROUND_FOLDER / within, name, change)
                written.append(Written(part, path, shape, marks, picture.group))
                yield written[-1]
    numbers = {name: index for index, name in enumerate(dataset.class_names)}
    by_part = {part: own for part in Part if (own := [each for each in written if each.part == part])}
    {Layout.YOLO: _write_yolo, Layout.VOC: _write_voc, Layout.COCO: _write_coco}[layout](folder, by_part, numbers)


def _free_name(stem: str, taken: set[str]) -> str:
    """Labels go by a picture's name without its ending, and Windows does not tell letter cases apart."""
    stem = stem.encode(errors="replace").decode().replace("?", "_").replace("\\", "_").strip() or "picture"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(name for name in names if "".join(words_of(name)) not in taken)
    taken.add("".join(words_of(name)))
    return name


def _put_pair(picture: Labelled, images: Path, backgrounds: Path, name: str, change: Enhance | None) -> Path:
    if picture.background:
        _put(picture.background, backgrounds, name, change)
    return _put(picture.path, images, name, change)


def _put(source: Path, folder: Path, name: str, change: Enhance | None) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / (name + (".jpg" if change else source.suffix))
    if change:
        target.write_bytes(to_jpeg(change(pixels_of(source, shape_of(source)[:2]))))
    else:
        shutil.copyfile(source, target)
    return target


def _write_yolo(folder: Path, by_part: Mapping[Part, Sequence[Written]], numbers: Mapping[str, int]) -> None:
    for part, pictures in by_part.items():
        labels = folder / "labels" / part
        _write_lines(labels / "classes.txt", list(numbers))  # where LabelImg looks for it
        for each in pictures:
            (labels / f"{each.path.stem}.txt").write_bytes(yolo.label_text(each.marks, numbers).encode())
    described = {part.value: f"images/{part}" for part in by_part} | {"nc": len(numbers), "names": list(numbers)}
    write_whole(folder / "data.yaml", yaml.safe_dump(described, allow_unicode=True, sort_keys=False).encode())


def _write_voc(folder: Path, by_part: Mapping[Part, Sequence[Written]], numbers: Mapping[str, int]) -> None:
    _write_lines(folder / "classes.txt", list(numbers))
    (labels := folder / "Annotations").mkdir()
    for part, pictures in by_part.items():
        _write_lines(folder / "ImageSets" / "Main" / f"{part}.txt", [each.path.stem for each in pictures])
        for each in pictures:
            (labels / f"{each.path.stem}.xml").write_bytes(voc.label_xml(each.path, each.shape, each.marks))


def _write_coco(folder: Path, by_part: Mapping[Part, Sequence[Written]], numbers: Mapping[str, int]) -> None:
    for part, pictures in by_part.items():
        content = coco.as_coco([(each.path.name, each.shape, each.marks) for each in pictures], numbers)
        write_whole(folder / "annotations" / f"instances_{part}.json", coco.coco_text(content))


def _write_lines(path: Path, lines: Sequence[str]) -> None:
    write_whole(path, "".join(f"{line}\n" for line in lines).encode())
