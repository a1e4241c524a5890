"""COCO: one JSON file for many pictures, with boxes as left, top, width and height in pixels."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from fishway.core.errors import UsageError
from fishway.trainer.datasets.folder import Folder
from fishway.trainer.datasets.marks import Findings, Mark, class_name, read_text
from fishway.trainer.datasets.shapes import Shape, shape_of

OTHER_TASKS = ("captions_", "person_keypoints_", "panoptic_", "stuff_")


class _File(msgspec.Struct):
    """Entries stay as text until each is read, so that a broken one can be found in the file."""

    images: list[msgspec.Raw]
    categories: list[msgspec.Raw]
    annotations: list[msgspec.Raw] = []


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str | int
    supercategory: str | None = None


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]
    iscrowd: bool | None = False
    ignore: bool | None = False


@dataclass(slots=True)
class _Places:
    """Names the line of each entry of a list, which must be asked for in order."""

    path: Path
    content: bytes
    offset: int = 0
    line: int = 1

    def of(self, entry: msgspec.Raw) -> str:
        start = self.content.index(bytes(entry), self.offset)
        self.line += self.content.count(b"\n", self.offset, start)
        self.offset = start + 1
        return f"{self.path}, line {self.line}"


def read_labels(folder: Folder, path: Path, taken: Collection[Path], found: Findings) -> list[Path]:
    """The pictures that the file lists, none if it is not COCO. Those `taken` have their labels already."""
    if path.name.startswith(OTHER_TASKS) or '"images"' not in (text := read_text(path)):
        return []
    content = text.encode()
    try:
        file = msgspec.json.decode(content, type=_File)
    except msgspec.ValidationError as error:
        if '"annotations"' not in text:
            return []
        raise UsageError(f"{path}, line 1: this is not COCO ({error}). Export it again.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        at = re.search(r"\(byte (\d+)\)", str(error))
        line = content.count(b"\n", 0, int(at[1]) if at else len(content.rstrip())) + 1
        raise UsageError(f"{path}, line {line}: {error}. Mend it, or export it again.") from None
    faults = len(found.faults)
    names = _read_categories(file, _Places(path, content), found)
    images = _read_images(file, _Places(path, content), folder, found)
    wanted = {picture: shape_of(picture) for _, picture in images.values() if picture not in taken}
    found.marks.update({picture: [] for picture in wanted})
    places = _Places(path, content)
    for position, entry in enumerate(file.annotations if len(found.faults) == faults else [], 1):
        with found.reading(place := f"{places.of(entry)}, annotation {position}"):
            each = _decoded(entry, _Annotation)
            for key, value, known in (("image_id", each.image_id, images), ("category_id", each.category_id, names)):
                if str(value) not in known:
                    raise ValueError(f"the {key} {value!r} is not listed in the file. Add it, or remove the box.")
            image, picture = images[str(each.image_id)]
            if picture in wanted:
                x, y, width, height = each.bbox
                box = wanted[picture].shares((x, y, x + width, y + height), image.width or 0, image.height or 0)
                found.add(picture, place, names[str(each.category_id)], box, bool(each.iscrowd or each.ignore))
    return [picture for _, picture in images.values()]


def as_coco(pictures: Iterable[tuple[str, Shape, Iterable[Mark]]], numbers: Mapping[str, int]) -> dict[str, Any]:
    """Pictures and classes are numbered from 1, in order."""
    images, annotations = [], list[dict[str, Any]]()
    for image_id, (file_name, shape, marks) in enumerate(pictures, 1):
        images.append({"id": image_id, "file_name": file_name, "width": shape.width, "height": shape.height})
        for name, box, ignored in marks:
            left, top, right, bottom = (edge * side for edge, side in zip(box, shape[:2] * 2, strict=True))
            bbox = [round(value, 3) for value in (left, top, right - left, bottom - top)]
            annotations.append(
                {"id": len(annotations) + 1, "image_id": image_id, "category_id": numbers[name] + 1}
                | {"bbox": bbox, "area": round(bbox[2] * bbox[3], 3), "iscrowd": int(ignored)}
            )
    categories = [{"id": index + 1, "name": name} for name, index in numbers.items()]
    return {"info": {}, "categories": categories, "images": images, "annotations": annotations}


def coco_text(coco: Mapping[str, Any]) -> bytes:
    return json.dumps(coco, indent=1).encode()


def _decoded(entry: msgspec.Raw, kind: Any) -> Any:
    try:
        return msgspec.json.decode(entry, type=kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"{error}. Mend the entry, or remove it.") from None


def _read_categories(file: _File, places: _Places, found: Findings) -> dict[str, str]:
    names, parents = {}, set()
    for entry in file.categories:
        with found.reading(places.of(entry)):
            each = _decoded(entry, _Category)
            if str(each.id) in names:
                raise ValueError(f"two categories have the id {each.id!r}. Give each its own.")
            names[str(each.id)] = class_name(each.name)
            parents.add(each.supercategory)
    # Roboflow lists the project itself as category 0, above the others.
    is_heading = len(names) > 1 and names.get("0") in parents
    found.declare([name for key, name in names.items() if not (is_heading and key == "0")])
    return names


def _read_images(file: _File, places: _Places, folder: Folder, found: Findings) -> dict[str, tuple[_Image, Path]]:
    images = {}
    stem = folder.stem(places.path)
    near = [*folder.folders(places.path), stem, stem.rpartition("_")[2]]  # as in instances_val2017.json
    for position, entry in enumerate(file.images, 1):
        with found.reading(f"{places.of(entry)}, image {position}"):
            each = _decoded(entry, _Image)
            if str(each.id) in images:
                raise ValueError(f"two images have the id {each.id!r}. Give each its own.")
            if not (pictures := folder.meant_by(each.file_name, near)):
                raise ValueError(f"the picture {each.file_name!r} is not under {folder.root}. Put it there.")
            if len(pictures) > 1:
                raise ValueError(f"{each.file_name!r} could be {pictures[0]} or {pictures[1]}. Give its folder too.")
            images[str(each.id)] = each, pictures[0]
    return images
