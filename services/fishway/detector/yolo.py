"""A site's own YOLOv5, YOLOv8 or YOLO11 model, exported to ONNX, as the detector."""

import ast
import math
from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from fishway.core.arrays import Floats, Ints, Pixels
from fishway.core.boxes import areas, ious
from fishway.core.detections import Detections, Frame
from fishway.core.errors import UsageError
from fishway.core.stages import DetectorInput
from fishway.inference.model import Model

LEAST_SCORE = 0.2
SAME_FISH_IOU = 0.6
MOST_BOXES = 300
PADDING_GREY = 114  # as in training
USUAL_SIDE, USUAL_STRIDE = 640, 32
REMEDY = "Give a YOLOv5, YOLOv8 or YOLO11 detection model, exported with `yolo export format=onnx` or `export.py`."


class YoloDetector:
    def __init__(self, model: Model, least_score: float = LEAST_SCORE) -> None:
        self._model, self._least_score = model, least_score
        self._class_names = self._read_class_names()
        if (task := model.metadata.get("task", "detect")) not in ("detect", "segment"):
            raise self._refusal(f"is for the task {task!r}, not for detection")
        # Its rows can have the shape of final boxes, with another meaning.
        if "rtdetr" in f"{model.metadata.get('head')} {model.metadata.get('description')}".lower().replace("-", ""):
            raise self._refusal("is an RT-DETR model")
        if len(model.input_shape) != 4 or model.input_shape[1] != 3 or model.input_dtype == np.uint8:
            raise self._refusal("does not take colour pictures as planes of floats")
        batch, _, self._fixed_height, self._fixed_width = model.input_shape
        self._batch = batch or 1
        try:
            self._trained_side = int(np.max(ast.literal_eval(model.metadata.get("imgsz", str(USUAL_SIDE)))))
            self._stride = int(model.metadata.get("stride", USUAL_STRIDE))
            outputs = model.run(self._letterboxed(np.zeros((9, 16, 3), np.uint8))[0])
        except Exception as error:  # the runtime's errors share no base class
            raise self._refusal(f"does not run on a picture ({error})") from error
        self._decode = self._decoder_for([output.shape for output in outputs])

    def describe(self, width: int, height: int) -> DetectorInput:
        return DetectorInput(
            *self._fitted(width, height), False, self._class_names, self._model.digest, self._model.device
        )

    def detect(self, frames: Iterable[Frame]) -> Iterator[Detections]:
        for frame in frames:
            batch, placed = self._letterboxed(frame.pixels)
            found = self._decode(self._model.run(batch)[0][0].astype(np.float32, copy=False))
            found = found.select(_strongest_of_each_fish(found))
            size = np.array(frame.pixels.shape[1::-1] * 2, np.float32)
            boxes = np.clip((found.boxes - np.tile(placed[:2], 2)) * size / np.tile(placed[2:], 2), 0, size)
            yield Detections(boxes, found.scores, found.classes).select(areas(boxes) > 0)

    def _fitted(self, width: int, height: int) -> tuple[int, int]:
        scale = min(
            (self._fixed_width or self._trained_side) / width, (self._fixed_height or self._trained_side) / height
        )
        return max(1, round(width * scale)), max(1, round(height * scale))

    def _letterboxed(self, pixels: Pixels) -> tuple[Floats, Floats]:
        """The model's input, and the left, top, width and height of the picture in it."""
        width, height = self._fitted(pixels.shape[1], pixels.shape[0])
        full_width = self._fixed_width or math.ceil(width / self._stride) * self._stride
        full_height = self._fixed_height or math.ceil(height / self._stride) * self._stride
        left, top = (full_width - width) // 2, (full_height - height) // 2
        # A fixed batch is filled with grey, not with later frames, whose choice may wait for this answer.
        planes = np.full((self._batch, 3, full_height, full_width), PADDING_GREY, np.uint8)
        planes[0, :, top : top + height, left : left + width] = cv2.split(cv2.resize(pixels, (width, height)))
        batch = np.divide(planes, 255, dtype=np.float32).astype(self._model.input_dtype, copy=False)
        return batch, np.array([left, top, width, height], np.float32)

    def _read_class_names(self) -> tuple[str, ...]:
        try:
            names = ast.literal_eval(self._model.metadata["names"])
            by_index = {
                int(key): name for key, name in (names.items() if isinstance(names, dict) else enumerate(names))
            }
            return tuple(str(by_index[index]) for index in range(len(by_index) or 1))
        except (KeyError, SyntaxError, TypeError, ValueError) as error:
            raise self._refusal("has no class names in its metadata") from error

    def _decoder_for(self, shapes: list[tuple[int, ...]]) -> Callable[[Floats], Detections]:
        classes, least = len(self._class_names), self._least_score
        mask_weights = shapes[1][1] if len(shapes) > 1 and len(shapes[1]) == 4 else 0  # after each box; not used
        if len(shapes[0]) == 3:
            _, rows, columns = shapes[0]
            # With one class, YOLOv5's rows are as long as final ones. Only Ultralytics' exporter states the task.
            if "task" in self._model.metadata and columns == 6 + mask_weights:
                return lambda output: _final_rows(output, classes, least)
            if rows == 4 + classes + mask_weights:
                return lambda output: _best_classes(output[:4].T, output[4 : 4 + classes].T, least)
            if columns == 5 + classes + mask_weights:
                return lambda output: _rows_with_objectness(output, classes, least)
        raise self._refusal(f"gives an output of shape {shapes[0]}, which is not boxes of its {classes} classes")

    def _refusal(self, cause: str) -> UsageError:
        return UsageError(f"{self._model.path} {cause}. {REMEDY}")


def _final_rows(rows: Floats, classes: int, least_score: float) -> Detections:
    """Rows of left, top, right, bottom, score, class, from an export that suppresses overlaps itself."""
    rows = rows[(rows[:, 4] >= least_score) & (rows[:, 5] < classes)]
    return Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(np.int64))


def _rows_with_objectness(rows: Floats, classes: int, least_score: float) -> Detections:
    """The original YOLOv5's rows: centre, size, the chance of an object, and of each class if there is one."""
    rows = rows[rows[:, 4] >= least_score]
    return _best_classes(rows[:, :4], rows[:, 4:5] * rows[:, 5 : 5 + classes], least_score)


def _best_classes(centres_and_sizes: Floats, class_scores: Floats, least_score: float) -> Detections:
    scores = class_scores.max(axis=1)
    likely = scores >= least_score
    centres, halves = centres_and_sizes[likely, :2], centres_and_sizes[likely, 2:] / 2
    return Detections(np.hstack([centres - halves, centres + halves]), scores[likely], class_scores[likely].argmax(1))


def _strongest_of_each_fish(found: Detections) -> Ints:
    """Greedy suppression that ignores classes, so that a fish boxed as two species is one fish."""
    waiting = np.argsort(-found.scores, kind="stable")
    kept: list[int] = []
    while len(waiting) and len(kept) < MOST_BOXES:
        best, waiting = waiting[0], waiting[1:]
        kept.append(best)
        waiting = waiting[ious(found.boxes[best, None], found.boxes[waiting])[0] <= SAME_FISH_IOU]
    return np.array(kept, np.int64)
