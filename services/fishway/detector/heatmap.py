"""Our own detector: a heat map of where fish are, and a box from each warm cell."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fishway.core.arrays import Floats
from fishway.core.boxes import areas, intersections, ious
from fishway.core.choices import Device
from fishway.core.detections import NO_DETECTIONS, Detections, Frame
from fishway.core.stages import DetectorInput, at_hand
from fishway.inference.detector_traits import BOX_PLANES, DetectorTraits
from fishway.inference.inputs import DETECTOR_SIDE_STEP, DETECTOR_STRIDE, detector_input
from fishway.inference.model import Model, may_have_cuda

SHIPPED_MODEL = Path(__file__).with_name("detector.onnx")
SHIPPED_INT8_MODEL = SHIPPED_MODEL.with_stem("detector-int8")
LEAST_SCORE = 0.2
SAME_FISH_IOU = 0.5
PART_OF_A_FISH = 0.85  # the share of a weaker box that lies in a stronger one
MOST_FISH = 200


def shipped_model(device: Device) -> Model:
    """A CPU is faster with integers, and a GPU with floats."""
    if device == Device.CUDA or (device == Device.AUTO and may_have_cuda()):
        model = Model(SHIPPED_MODEL, device)
        if model.device == Device.CUDA:
            return model
    return Model(SHIPPED_INT8_MODEL)


class HeatmapDetector:
    def __init__(self, model: Model, least_score: float = LEAST_SCORE) -> None:
        """An evaluation lowers `least_score`, to follow precision all the way down."""
        self._model, self._least_score = model, least_score
        self._traits = DetectorTraits.read(model.metadata, model.path)

    def describe(self, width: int, height: int) -> DetectorInput:
        traits, model = self._traits, self._model
        size = traits.input_size(width, height)
        return DetectorInput(*size, traits.uses_background, traits.class_names, model.digest, model.device)

    def detect(self, frames: Iterable[Frame]) -> Iterator[Detections]:
        for batch in at_hand(frames):
            posed = [_Posed(frame, self._traits) for frame in batch]
            inputs = [
                np.stack(each.pair) if self._model.takes_pictures else detector_input(*each.pair) for each in posed
            ]
            for each, cells in zip(posed, self._model.run_each(inputs), strict=True):
                yield each.read(cells, self._least_score)


class _Posed:
    """A frame as the model knows fish best: at its size, with the flow level and the brighter side on the left.

    No network is quite symmetric, and this way a turned or mirrored view gives the same boxes.
    """

    def __init__(self, frame: Frame, traits: DetectorTraits) -> None:
        if not traits.uses_background:  # it learned from the site's own stills, the way up that they were
            frame = Frame(frame.pixels)
        pictures: list[Any] = [frame.pixels, frame.pixels if frame.background is None else frame.background]
        self._transposed, self._scale = frame.flows_vertically, None
        height, width = frame.pixels.shape[:2]
        if width % DETECTOR_SIDE_STEP or height % DETECTOR_SIDE_STEP or width * height > 2 * traits.area:
            size = traits.input_size(width, height)
            pictures = [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in pictures]
            self._scale = np.tile(np.divide((width, height), size, dtype=np.float32), 2)
        if self._transposed:
            pictures = [cv2.transpose(picture) for picture in pictures]
        left, right = np.hsplit(pictures[1], 2)
        self._mirrored = cv2.mean(left)[1] < cv2.mean(right)[1]
        self.pair: list[Any] = [cv2.flip(picture, 1) if self._mirrored else picture for picture in pictures]

    def read(self, cells: Floats, least_score: float) -> Detections:
        if self._mirrored:
            cells = np.ascontiguousarray(cells[[0, 3, 2, 1, *range(4, len(cells))], :, ::-1])
        found = decode_cells(cells, least_score)
        if self._transposed:
            found = replace(found, boxes=found.boxes[:, [1, 0, 3, 2]])
        return found if self._scale is None else replace(found, boxes=found.boxes * self._scale)


def decode_cells(cells: Floats, least_score: float = LEAST_SCORE) -> Detections:
    """From (5 + classes, rows, columns): a logit, the distances to the left, top, right and bottom, class logits."""
    logits = cells[0]
    rows, columns = np.nonzero(logits > math.log(least_score / (1 - least_score)))
    if not len(rows):
        return NO_DETECTIONS
    scores = 1 / (1 + np.exp(-logits[rows, columns]))
    middles = (np.stack([columns, rows, columns, rows], 1) + 0.5) * DETECTOR_STRIDE
    boxes = middles + cells[1:BOX_PLANES, rows, columns].T * (-1, -1, 1, 1)
    boxes = boxes.clip(0, np.array(logits.shape[::-1] * 2) * DETECTOR_STRIDE)

    peaks = np.flatnonzero((logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8)))[rows, columns])
    peaks = peaks[np.argsort(-scores[peaks], kind="stable")][:MOST_FISH]
    overlaps = ious(boxes[peaks], boxes)
    # Every cell that agrees with a peak has a say in its box, which steadies it from frame to frame.
    votes = (overlaps > SAME_FISH_IOU) * (scores * overlaps) ** 2
    voted = votes @ boxes / (votes.sum(1, keepdims=True) + 1e-12)
    sizes = areas(voted)
    # A small fish in front of a large one is not a part of it.
    is_part = (intersections(voted, voted) > PART_OF_A_FISH * sizes) & (sizes > 0.15 * sizes[:, None])
    scores, classes = scores[peaks], None
    if len(cells) > BOX_PLANES:
        shares = votes @ _softmax(cells[BOX_PLANES:, rows, columns].T) / (votes.sum(1, keepdims=True) + 1e-12)
        # Only the root, since a fish of doubtful species is still a fish.
        scores, classes = scores * np.sqrt(shares.max(1), dtype=np.float32), shares.argmax(1)
        is_part &= classes == classes[:, None]
    repeats, kept = (ious(voted, voted) > SAME_FISH_IOU) | is_part, sizes > 1
    for index in range(len(peaks)):
        if kept[index]:
            kept[index + 1 :] &= ~repeats[index, index + 1 :]
    return Detections(voted.astype(np.float32), scores, classes).select(kept)


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))
