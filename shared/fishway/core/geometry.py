"""A camera's view, its counting line and the way upstream."""

from dataclasses import dataclass

import numpy as np

from fishway.core.arrays import Floats
from fishway.core.choices import Upstream


@dataclass(frozen=True, slots=True)
class Scene:
    """What a tracker knows of a camera.

    line: X1, Y1, X2, Y2 as shares of the picture. It does not run along the flow.
    view: left, top, right, bottom, as shares, of the part in which fish are seen. Boxes are cut at its edges.
    class_names: what `Detections.classes` index; empty for a class-agnostic detector.
    """

    width: int
    height: int
    upstream: Upstream
    line: tuple[float, float, float, float]
    view: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    class_names: tuple[str, ...] = ()

    @property
    def line_px(self) -> Floats:
        """(2, 2): the line's two ends."""
        return np.asarray(np.reshape(self.line, (2, 2)) * (self.width, self.height), float)

    @property
    def view_px(self) -> Floats:
        """(4,): the view as a box."""
        return np.asarray(np.multiply(self.view, (self.width, self.height) * 2), float)

    def as_shares(self, box_px: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
        left, top, right, bottom = box_px
        return left / self.width, top / self.height, right / self.width, bottom / self.height
