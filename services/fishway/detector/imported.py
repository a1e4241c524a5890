"""What the detectors of other makers share: how a picture goes in, and how their boxes are thinned."""

import ast
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fishway.core.arrays import Floats, Ints, Pixels
from fishway.core.boxes import areas, ious
from fishway.core.detections import Detections, Frame
from fishway.core.errors import UsageError
from fishway.core.stages import DetectorInput
from fishway.inference.model import Model

LEAST_SCORE = 0.2
SAME_FISH_IOU = 0.6
MOST_BOXES = 300
PADDING_GREY = 114  # as in YOLO's training


class ImportedDetector(ABC):
    REMEDY: str
    USUAL_SIDE: int  # the longest, for a model that takes any size and states none
    USUAL_STRIDE: int
    ENLARGES: bool  # whether a smaller picture is scaled up to that side
    _class_names: tuple[str, ...]

    def __init__(self, model: Model, least_score: float = LEAST_SCORE) -> None:
        self._model, self._least_score = model, least_score
        self._check_kind()
        if len(model.input_shape) not in (3, 4) or model.input_shape[-3] != 3 or model.input_dtype == np.uint8:
            raise self._refusal("does not take colour pictures as planes of floats")
        *batch, _, self._fixed_height, self._fixed_width = model.input_shape
        self._batch = [side or 1 for side in batch]
        try:
            self._trained_side = int(np.max(ast.literal_eval(model.metadata.get("imgsz", str(self.USUAL_SIDE)))))
            self._stride = int(model.metadata.get("stride", self.USUAL_STRIDE))
            outputs = model.run(self._letterboxed(np.zeros((180, 320, 3), np.uint8))[0])
        except Exception as error:  # the runtime's errors share no base class
            raise self._refusal(f"does not run on a picture ({error})") from error
        self._learn_layout(outputs)

    def describe(self, width: int, height: int) -> DetectorInput:
        return DetectorInput(
            *self._fitted(width, height), False, self._class_names, self._model.digest, self._model.device
        )

    def detect(self, frames: Iterable[Frame]) -> Iterator[Detections]:
        for frame in frames:
            batch, placed = self._letterboxed(frame.pixels)
            found = self._decoded(self._model.run(batch))
            found = found.select(_strongest_of_each_fish(found))
            size = np.array(frame.pixels.shape[1::-1] * 2, np.float32)
            boxes = np.clip((found.boxes - np.tile(placed[:2], 2)) * size / np.tile(placed[2:], 2), 0, size)
            yield Detections(boxes, found.scores, found.classes).select(areas(boxes) > 0)

    @abstractmethod
    def _check_kind(self) -> None:
        """Reads the class names, and refuses a model whose metadata shows that it will not do."""

    @abstractmethod
    def _learn_layout(self, outputs: list[NDArray[Any]]) -> None:
        """From the outputs for a black picture."""

    @abstractmethod
    def _decoded(self, outputs: list[NDArray[Any]]) -> Detections:
        """In the pixels of the model's input."""

    def _fitted(self, width: int, height: int) -> tuple[int, int]:
        side = self._trained_side if self.ENLARGES else min(self._trained_side, max(width, height))
        scale = min((self._fixed_width or side) / width, (self._fixed_height or side) / height)
        return max(1, round(width * scale)), max(1, round(height * scale))

    def _letterboxed(self, pixels: Pixels) -> tuple[Floats, Floats]:
        """The model's input, and the left, top, width and height of the picture in it."""
        width, height = self._fitted(pixels.shape[1], pixels.shape[0])
        full_width = self._fixed_width or math.ceil(width / self._stride) * self._stride
        full_height = self._fixed_height or math.ceil(height / self._stride) * self._stride
        left, top = (full_width - width) // 2, (full_height - height) // 2
        # A fixed batch is filled with grey, not with later frames, whose choice may wait for this answer.
        planes = np.full((*self._batch, 3, full_height, full_width), PADDING_GREY, np.uint8)
        first = planes[0] if self._batch else planes
        first[:, top : top + height, left : left + width] = cv2.split(cv2.resize(pixels, (width, height)))
        batch = np.divide(planes, 255, dtype=np.float32).astype(self._model.input_dtype, copy=False)
        return batch, np.array([left, top, width, height], np.float32)

    def _stated_names(self) -> tuple[str, ...]:
        try:
            names = ast.literal_eval(self._model.metadata["names"])
            by_index = {
                int(key): name for key, name in (names.items() if isinstance(names, dict) else enumerate(names))
            }
            return tuple(str(by_index[index]) for index in range(len(by_index) or 1))
        except (KeyError, SyntaxError, TypeError, ValueError) as error:
            raise self._refusal("has no class names in its metadata") from error

    def _refusal(self, cause: str) -> UsageError:
        return UsageError(f"{self._model.path} {cause}. {self.REMEDY}")


def _strongest_of_each_fish(found: Detections) -> Ints:
    """Greedy suppression that ignores classes, so that a fish boxed as two species is one fish."""
    waiting = np.argsort(-found.scores, kind="stable")
    kept: list[int] = []
    while len(waiting) and len(kept) < MOST_BOXES:
        best, waiting = waiting[0], waiting[1:]
        kept.append(best)
        waiting = waiting[ious(found.boxes[best, None], found.boxes[waiting])[0] <= SAME_FISH_IOU]
    return np.array(kept, np.int64)
