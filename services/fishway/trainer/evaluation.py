"""Scoring a detector on boxed pictures, by COCO's rules. Nothing here needs torch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from fishway.core.arrays import Floats
from fishway.core.detections import Detections, Frame
from fishway.core.errors import UsageError
from fishway.core.sheets import folded
from fishway.core.stages import Detector
from fishway.trainer.datasets.coco import as_coco
from fishway.trainer.datasets.labels import AGNOSTIC_CLASS, Labelled
from fishway.trainer.datasets.marks import marks_of
from fishway.trainer.datasets.shapes import Shape, pixels_of, shape_of

SCORING_LEAST_SCORE = 0.001  # a detector cut off higher loses the tail of its curve
SIZES = ("small", "medium", "large")  # under 32 x 32, up to 96 x 96, and above, in the picture's own pixels
SIZE_LIMITS = ((0, 1e10), (0, 32**2), (32**2, 96**2), (96**2, 1e10))


@dataclass(frozen=True, slots=True)
class Figures:
    """From 0 to 1, each a mean over the classes that have boxes. Precision and recall are where F1 is best."""

    boxes: int
    precision: float
    recall: float
    ap50: float
    map: float  # over overlaps from 0.5 to 0.95


@dataclass(frozen=True, slots=True)
class Scores(Figures):
    """A class or a size with no boxes has no entry."""

    by_class: Mapping[str, Figures]
    by_size: Mapping[str, Figures]
    one_class: bool  # whether the dataset's classes were taken as one
    unmatched_classes: tuple[str, ...]  # the detector's, which the dataset lacks; their boxes were not scored


def evaluate(
    detector: Detector, pictures: Iterable[Labelled], class_names: Sequence[str], one_class: bool = False
) -> Scores:
    """Give a detector whose least score is SCORING_LEAST_SCORE. With no boxes at all, every figure is 0."""
    own_names = detector.describe(640, 360).class_names
    matches = None if one_class else _matching_classes(own_names, class_names)
    merged = matches is None and len(class_names) != 1
    names, renamed = ([AGNOSTIC_CLASS], [AGNOSTIC_CLASS] * len(class_names)) if merged else (class_names, class_names)
    truth, found = [], list[dict[str, Any]]()
    for image_id, picture in enumerate(pictures, 1):
        shape = shape_of(picture.path)
        frame = frame_for(detector, picture, shape)
        [detections] = detector.detect([frame])
        truth.append((picture.path.name, shape, marks_of(picture, renamed)))
        found += _results(image_id, detections, np.divide(shape[:2], frame.pixels.shape[1::-1]), matches)
    coco = as_coco(truth, {name: index for index, name in enumerate(names)})
    curves, counts = _curves(coco, found), _counts(coco)
    whole = _figures(curves[..., 0], counts[:, 0])
    return Scores(
        *(whole.boxes, whole.precision, whole.recall, whole.ap50, whole.map),
        {name: _figures(curves[:, :, [k], 0], counts[[k], 0]) for k, name in enumerate(names) if counts[k, 0]},
        {name: _figures(curves[..., a], counts[:, a]) for a, name in enumerate(SIZES, 1) if counts[:, a].any()},
        merged,
        () if matches is None else tuple(name for name, k in zip(own_names, matches, strict=True) if k is None),
    )


def frame_for(detector: Detector, picture: Labelled, shape: Shape) -> Frame:
    """At the size that the detector asks of a camera."""
    wanted = detector.describe(shape.width, shape.height)
    size = wanted.width, wanted.height
    background = pixels_of(picture.background, size) if picture.background and wanted.uses_background else None
    return Frame(pixels_of(picture.path, size), background)


def _matching_classes(own: Sequence[str], wanted: Sequence[str]) -> list[int | None] | None:
    """The dataset's index for each of the detector's classes, or None if one side does not tell classes apart."""
    exact, loose = ({key(name): index for index, name in enumerate(wanted)} for key in (str, folded))
    matches = [exact.get(name, loose.get(folded(name))) for name in own]
    if any(match is not None for match in matches):
        return matches
    if len(own) <= 1 or len(wanted) == 1:
        return None
    if len(own) >= len(wanted) and list(wanted) == [str(index) for index in range(len(wanted))]:
        return [index if index < len(wanted) else None for index in range(len(own))]
    raise UsageError(
        f"The detector's classes ({', '.join(own[:8])}) share no name with the dataset's ({', '.join(wanted[:8])}). "
        "Name the dataset's classes as the detector does, or score the boxes alone with --one-class."
    )


def _results(
    image_id: int, detections: Detections, scale: Floats, matches: Sequence[int | None] | None
) -> Iterable[dict[str, Any]]:
    classes = [0] * len(detections) if detections.classes is None else detections.classes.tolist()
    boxes = (detections.boxes * np.tile(scale, 2)).tolist()
    for (left, top, right, bottom), score, own in zip(boxes, detections.scores.tolist(), classes, strict=True):
        if (index := 0 if matches is None else matches[own]) is not None:
            bbox = [left, top, right - left, bottom - top]
            yield {"image_id": image_id, "category_id": index + 1, "bbox": bbox, "score": score}


def _curves(coco: dict[str, Any], found: list[dict[str, Any]]) -> Floats:
    """Precision, by (overlap, recall, class, size)."""
    if not found or not coco["annotations"]:
        return np.zeros((10, 101, len(coco["categories"]), len(SIZE_LIMITS)))
    truth = COCO(coco)
    scoring = COCOeval_faster(truth, truth.loadRes(found), "bbox")
    scoring.params.maxDets = [max(100, *np.bincount([each["image_id"] for each in coco["annotations"]]).tolist())]
    scoring.evaluate()
    scoring.accumulate()
    return np.asarray(scoring.eval["precision"])[..., 0]


def _counts(coco: Mapping[str, Any]) -> Floats:
    """True boxes, by (class, size)."""
    counts = np.zeros((len(coco["categories"]), len(SIZE_LIMITS)))
    for each in coco["annotations"]:
        if not each["iscrowd"]:
            counts[each["category_id"] - 1] += [least <= each["area"] <= most for least, most in SIZE_LIMITS]
    return counts


def _figures(curves: Floats, counts: Floats) -> Figures:
    """From (overlap, recall, class) and (class,)."""
    if not counts.any():
        return Figures(0, 0, 0, 0, 0)
    curves, counts = curves[:, :, counts > 0], counts[counts > 0]
    recalls = np.ceil(np.linspace(0, 1, curves.shape[1])[:, None] * counts - 1e-6) / counts  # in whole boxes
    best = (curves[0] * recalls / (curves[0] + recalls + 1e-12)).argmax(0), np.arange(len(counts))
    means = (curves[0][best], recalls[best], curves[0], curves)
    return Figures(int(counts.sum()), *(abs(float(each.mean())) for each in means))
