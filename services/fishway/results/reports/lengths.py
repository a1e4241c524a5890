"""Lengths in centimetres, and their classes."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

UNMEASURED = "unmeasured"  # never seen whole, or by a camera with no scale


def length_cm(length_share: float | None, width_cm: float | None) -> float | None:
    """Rounded here, so that a listed length always lies in its listed class."""
    return None if length_share is None or width_cm is None else round(length_share * width_cm, 1)


class LengthClasses:
    """A fish on an edge is in the longer class. No name is one that a spreadsheet would take for a date."""

    def __init__(self, edges_cm: Sequence[float]) -> None:
        self._edges_cm = edges_cm
        between = (f"{short:g} to under {long:g} cm" for short, long in pairwise(edges_cm))
        self.names = [f"under {edges_cm[0]:g} cm", *between, f"{edges_cm[-1]:g} cm and over", UNMEASURED]

    def of(self, centimetres: float | None) -> str:
        return UNMEASURED if centimetres is None else self.names[bisect_right(self._edges_cm, centimetres)]
