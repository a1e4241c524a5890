"""A site's own YOLOv5, YOLOv8 or YOLO11 model, exported to ONNX, as the detector."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fishway.core.arrays import Floats
from fishway.core.detections import Detections
from fishway.detector.imported import ImportedDetector


class YoloDetector(ImportedDetector):
    REMEDY = "Give a YOLOv5, YOLOv8 or YOLO11 detection model, exported with `yolo export format=onnx` or `export.py`."
    USUAL_SIDE, USUAL_STRIDE, ENLARGES = 640, 32, True

    def _check_kind(self) -> None:
        metadata = self._model.metadata
        self._class_names = self._stated_names()
        if (task := metadata.get("task", "detect")) not in ("detect", "segment"):
            raise self._refusal(f"is for the task {task!r}, not for detection")
        # Its rows can have the shape of final boxes, with another meaning.
        if "rtdetr" in f"{metadata.get('head')} {metadata.get('description')}".lower().replace("-", ""):
            raise self._refusal("is an RT-DETR model")

    def _learn_layout(self, outputs: list[NDArray[Any]]) -> None:
        self._decode = self._decoder_for([output.shape for output in outputs])

    def _decoded(self, outputs: list[NDArray[Any]]) -> Detections:
        return self._decode(outputs[0][0].astype(np.float32, copy=False))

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
