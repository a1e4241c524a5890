"""Where a camera is looked at, and which detections count: in the region, outside the masks, and sure enough."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.core.boxes import areas
from fishway.core.detections import Detections, Observation
from fishway.core.errors import UsageError
from fishway.core.setting_types import FourShares, Polygon
from fishway.core.settings import Settings
from fishway.video.scaling import WHOLE_PICTURE

MASKED_SHARE = 0.7  # of a box, for it to be dropped
GRID = 512  # cells a side of the region


@dataclass(frozen=True)
class Sieve:
    region: FourShares = WHOLE_PICTURE
    masks: tuple[Polygon, ...] = ()
    least_score: float = 0.0
    flows_vertically: bool = field(default=False, compare=False)  # the detector is told, and turns the picture

    @classmethod
    def of(cls, settings: Settings) -> Self:
        sieve = cls(settings.region, settings.masks, settings.least_score, bool(settings.upstream.vector[1]))
        if settings.masks and sieve.masked(64, 64).all():
            raise UsageError(
                "The masks cover all that is looked at. A mask is a part to ignore; --region is the part to keep."
            )
        return sieve

    def masked(self, width: int, height: int) -> Pixels:
        """(height, width) over the region: 1 where it is masked, else 0."""
        corner, extent = np.array(self.region[:2]), np.subtract(self.region[2:], self.region[:2])
        masked = np.zeros((height, width), np.uint8)
        for mask in self.masks:
            cv2.fillPoly(
                masked, [((np.array(mask) - corner) / extent * (width, height)).round().astype(np.int32)], (1,)
            )
        return masked

    def unmasked(self, found: Detections, region_px: Floats) -> Detections:
        """`region_px` is the region as a box, in the detections' pixels."""
        if not self.masks:
            return found
        corner, extent = np.tile(region_px[:2], 2), np.tile(region_px[2:] - region_px[:2], 2)
        cells = ((found.boxes - corner) / extent * GRID).round().clip(0, GRID)
        (left, top, right, bottom), sums = cells.astype(int).T, self._masked_sums
        hidden = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return found.select(hidden < MASKED_SHARE * areas(cells))

    def confident(self, found: Detections) -> Detections:
        return found.select(found.scores >= self.least_score) if self.least_score else found

    def sift(self, observations: Iterable[Observation], region_px: Floats) -> Iterator[Observation]:
        """For detections that were made elsewhere, on the whole picture."""
        if self == Sieve():
            return iter(observations)

        def sifted(found: Detections) -> Detections:
            cut = replace(found, boxes=found.boxes.clip(np.tile(region_px[:2], 2), np.tile(region_px[2:], 2)))
            return self.confident(self.unmasked(cut.select(areas(cut.boxes) > 0), region_px))

        return (replace(seen, detections=sifted(seen.detections)) if seen.detections else seen for seen in observations)

    @cached_property
    def _masked_sums(self) -> Floats:
        return np.asarray(cv2.integral(self.masked(GRID, GRID)), float)
