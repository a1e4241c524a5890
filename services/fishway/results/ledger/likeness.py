"""Whether two counts saw the same fish."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Any

SAME_MOMENT_S = 2.0  # names give a file's start to the second
SAME_LENGTH = 0.8  # the shorter over the longer
SAME_LANE = 0.06  # of the picture


def same_fish(
    first: Sequence[Any], second: Sequence[Any], clock: str, may_pair: Callable[[Any, Any], bool] = lambda *_: True
) -> Iterator[tuple[Any, Any]]:
    """Pairs of passages' rows, the nearest on that clock first, with no row in two pairs."""
    ordered = sorted(second, key=lambda row: row[clock])
    times_s, near = [row[clock] for row in ordered], []
    for one in first:
        reach = slice(
            bisect_left(times_s, one[clock] - SAME_MOMENT_S), bisect_right(times_s, one[clock] + SAME_MOMENT_S)
        )
        near += [(one, other) for other in ordered[reach] if may_pair(one, other) and _look_alike(one, other)]
    paired: set[str] = set()
    for one, other in sorted(near, key=lambda pair: abs(pair[0][clock] - pair[1][clock])):
        if paired.isdisjoint((one["id"], other["id"])):
            paired |= {one["id"], other["id"]}
            yield one, other


def _look_alike(one: Any, other: Any) -> bool:
    """By their best views, which are in shares of the picture, and may be at different places along the flow."""
    if not (one["views"] and other["views"]):
        return True
    first, second = (row["views"][0][1:] for row in (one, other))
    lengths = sorted(max(right - left, bottom - top) for left, top, right, bottom in (first, second))
    shifts = (abs(first[axis] + first[axis + 2] - second[axis] - second[axis + 2]) / 2 for axis in (0, 1))
    return bool(lengths[0] >= SAME_LENGTH * lengths[1] and min(shifts) < SAME_LANE)
