"""A torchvision Faster R-CNN, exported to ONNX, as the detector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fishway.core.detections import Detections
from fishway.detector.imported import ImportedDetector
from fishway.inference.model import Model

BACKGROUND_NAMES = {"background", "bg", ""}


def is_rcnn(model: Model) -> bool:
    """It gives boxes, labels and scores apart."""
    return len(model.output_shapes) >= 3 and all(len(shape) <= 2 for shape in model.output_shapes[:3])


class RcnnDetector(ImportedDetector):
    """The export holds its own scaling and normalising. With no `names` in its metadata, it is class-agnostic."""

    REMEDY = "Give a torchvision Faster R-CNN, exported for one picture as docs/yolo-models.md shows."
    USUAL_SIDE, USUAL_STRIDE, ENLARGES = 1333, 1, False

    def _check_kind(self) -> None:
        names = self._stated_names() if "names" in self._model.metadata else ()
        self._class_names = names[1:] if names and names[0].strip("_ ").lower() in BACKGROUND_NAMES else names

    def _learn_layout(self, outputs: list[NDArray[Any]]) -> None:
        boxes, *others = outputs[:3]
        kinds = [output.dtype.kind for output in others if output.shape == boxes.shape[:1]]
        if boxes.shape[1:] != (4,) or sorted(kinds) != ["f", "i"]:
            raise self._refusal("does not give boxes, labels and scores")
        if len(outputs) > 4:
            raise self._refusal("was exported for several pictures at once, or gives key points")
        self._labels_at, self._scores_at = 1 + kinds.index("i"), 1 + kinds.index("f")

    def _decoded(self, outputs: list[NDArray[Any]]) -> Detections:
        boxes, scores = (outputs[index].astype(np.float32, copy=False) for index in (0, self._scores_at))
        classes = outputs[self._labels_at].astype(np.int64) - 1  # label 0 is the background
        if self._class_names and not ((classes >= 0) & (classes < len(self._class_names))).all():
            raise self._refusal(f"gives labels beyond the {len(self._class_names)} names in its metadata")
        return Detections(boxes, scores, classes if self._class_names else None).select(scores >= self._least_score)
