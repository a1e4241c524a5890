"""Reading a folder of boxed pictures, whichever tool labelled it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fishway.core.arrays import Floats, Ints
from fishway.core.errors import UsageError
from fishway.trainer.datasets import coco, voc, yolo
from fishway.trainer.datasets.folder import LABEL_FOLDERS, Folder
from fishway.trainer.datasets.groups import read_groups
from fishway.trainer.datasets.labels import AGNOSTIC_CLASS, Dataset, Labelled
from fishway.trainer.datasets.marks import Findings, Mark
from fishway.trainer.datasets.parts import LISTS, Part, stated_parts
from fishway.trainer.species_folder import GROUP_TABLES

FAULTS_SHOWN = 10
LAYOUTS = "YOLO (a .txt a picture), Pascal VOC (an .xml a picture) or COCO (.json)"


def read_dataset(folder: Path) -> Dataset:
    """Raises UsageError, which names each broken label by its file and line."""
    if folder.suffix.lower() in (".yaml", ".yml") and folder.is_file():
        folder = folder.parent
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder. Give one that holds pictures and their labels, as {LAYOUTS}.")
    files = Folder(folder)
    if not files.pictures:
        raise UsageError(f"{folder} holds no pictures. Give the folder that holds both the pictures and their labels.")
    found = Findings()
    parts, pictures = _read_labels(files, found)
    if found.faults:
        more = [f"... and {len(found.faults) - FAULTS_SHOWN} more."] if found.faults[FAULTS_SHOWN:] else []
        raise UsageError("\n".join(found.faults[:FAULTS_SHOWN] + more))
    if not found.marks:
        raise UsageError(f"No picture under {folder} has labels. Give them as {LAYOUTS}, named like their pictures.")
    _note(found, "Pictures with no label file are taken to show nothing", [p for p in pictures if p not in found.marks])
    _note(found, "Boxes with no width or height were passed over", found.flat_boxes)
    found.declare(sorted({mark.name for marks in found.marks.values() for mark in marks}))
    numbers = {name: index for index, name in enumerate(found.class_names or [AGNOSTIC_CLASS])}
    groups, backgrounds = read_groups(files, pictures, found.notes), files.paired(files.backgrounds)
    by_part: dict[Part, list[Labelled]] = {part: [] for part in Part}
    for path in pictures:
        marks = dict.fromkeys(found.marks.get(path, []))  # a row that is there twice is one fish
        plain, ignored = (_columns([mark for mark in marks if mark.ignored == kind], numbers) for kind in (False, True))
        by_part[parts.get(path, Part.TRAIN)].append(
            Labelled(path, *plain, groups[path], backgrounds.get(path), *ignored)
        )
    training, validation, test = [*filter(None, map(tuple, by_part.values())), (), ()][:3]
    if files.named(*GROUP_TABLES):
        both = sorted({each.group for each in training} & {each.group for each in validation})
        _note(found, "Groups that are in both training and validation make a score look better than it is", both)
    return Dataset(tuple(numbers), training, validation, test, tuple(found.notes))


def _read_labels(files: Folder, found: Findings) -> tuple[dict[Path, Part], list[Path]]:
    """The stated parts, and the dataset's pictures. Of two label files for a picture, LabelImg too shows the XML."""
    source, described = yolo.read_description(files)
    names = yolo.declared_names(files, source, described)
    xml, text = files.paired(files.ending(".xml")), files.paired(files.ending(".txt"))
    found.declare(names if xml or not text else [])
    for picture, path in xml.items():
        voc.read_labels(picture, path, found)
    only_text = {picture: path for picture, path in text.items() if picture not in xml}
    yolo.read_labels(files, only_text, names, "kpt_shape" in described, found)
    coco_files = {path: coco.read_labels(files, path, set(found.marks), found) for path in files.ending(".json")}
    in_coco = {picture for pictures in coco_files.values() for picture in pictures}
    twice = sorted((xml.keys() & text.keys()) | (in_coco & (xml.keys() | text.keys())))
    _note(found, "Pictures labelled in two layouts were read as VOC, or else as YOLO", twice)
    known = {*xml.values(), *text.values(), *files.named(*yolo.NAME_LISTS, *LISTS)}
    strays = [path for path in files.ending(".txt", ".xml") if LABEL_FOLDERS.intersection(files.folders(path))]
    _note(found, "Label files with no picture were passed over", [path for path in strays if path not in known])
    # A COCO file lists its empty pictures too, so any other is no part of the dataset.
    pictures = files.pictures if xml or text else [path for path in files.pictures if path in in_coco]
    _note(found, "Pictures that no COCO file lists were left out", sorted(set(files.pictures).difference(pictures)))
    return stated_parts(files, described, coco_files), pictures


def _note(found: Findings, what: str, places: Sequence[object]) -> None:
    if places:
        found.notes.append(f"{what}: {len(places)}, such as {places[0]}.")


def _columns(marks: Sequence[Mark], numbers: dict[str, int]) -> tuple[Floats, Ints]:
    boxes = np.array([mark.box for mark in marks], np.float64).reshape(-1, 4)
    return boxes, np.array([numbers[mark.name] for mark in marks], np.int64)
