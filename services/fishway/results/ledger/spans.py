"""A stretch of time as the spans in which it was observed, and those in which it was not."""

from collections.abc import Iterable
from typing import Any

from fishway.core.gaps import Gap, merge_gaps


def span_rows(start_s: float, end_s: float, gaps: Iterable[Gap], **owner: object) -> list[dict[str, Any]]:
    spans: list[tuple[float, float, str | None]] = []
    for gap in merge_gaps(list(gaps), end_s):
        if gap.end_s > start_s:
            spans += [(start_s, gap.start_s, None), (max(gap.start_s, start_s), gap.end_s, gap.reason)]
            start_s = gap.end_s
    spans.append((start_s, end_s, None))
    return [{"start_s": since, "end_s": until, "reason": why, **owner} for since, until, why in spans if until > since]
