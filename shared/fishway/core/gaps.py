"""Time that was not observed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Gap:
    """Time that was recorded, or should have been, in which fish could not be seen."""

    start_s: float
    end_s: float
    reason: str


def merge_gaps(gaps: list[Gap], end_s: float) -> list[Gap]:
    """In order, with no time in two of them, and neighbours with one reason joined."""
    merged: list[Gap] = []
    for gap in sorted(gaps, key=lambda gap: gap.start_s):
        start_s, until_s = max(gap.start_s, merged[-1].end_s if merged else 0), min(gap.end_s, end_s)
        if until_s > start_s:
            if merged and merged[-1].reason == gap.reason and start_s - merged[-1].end_s < 0.05:
                start_s = merged.pop().start_s
            merged.append(Gap(start_s, until_s, gap.reason))
    return merged
