"""What one of our detectors says of itself, written by the trainer and read by the service."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

import msgspec

from fishway.core.errors import UsageError
from fishway.inference.inputs import DETECTOR_SIDE_STEP

TRAITS_KEY = "fishway.detector"  # in a model's metadata
USUAL_AREA = 320 * 192  # a fish 4% of a 16:9 picture wide is 13 px long, which the model still finds
BOX_PLANES = 5  # of the output: a logit and four edge distances. A logit for each named class follows.


class DetectorTraits(msgspec.Struct, frozen=True):
    class_names: tuple[str, ...] = ()  # empty with one class, which leaves the species to the embedder
    uses_background: bool = True  # a model that learned from stills never saw one
    area: Annotated[int, msgspec.Meta(gt=0, le=2048 * 2048)] = USUAL_AREA  # of its input, in pixels
    rcem: bool = False  # with the next, what further training must build
    grouped_head: bool = False

    @classmethod
    def read(cls, metadata: Mapping[str, str], path: Path) -> Self:
        try:
            return msgspec.json.decode(metadata.get(TRAITS_KEY, "{}"), type=cls)
        except msgspec.DecodeError as error:
            raise UsageError(f"{path} has damaged metadata ({error}). Copy it again, or train it again.") from None

    def metadata(self) -> dict[str, str]:
        return {TRAITS_KEY: msgspec.json.encode(self).decode()}

    def input_size(self, width: int, height: int) -> tuple[int, int]:
        scale = math.sqrt(self.area / (width * height))
        across, down = (max(round(side * scale / DETECTOR_SIDE_STEP), 2) for side in (width, height))
        return across * DETECTOR_SIDE_STEP, down * DETECTOR_SIDE_STEP
