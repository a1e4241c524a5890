"""How far a value can be trusted, so that time not watched never reads as no fish."""

from enum import IntEnum
from typing import NamedTuple

BEHIND_AFTER_S, STOPPED_AFTER_S = 60, 600
WELL_OBSERVED = 0.95  # of an interval


class Quality(IntEnum):
    """Numbered as in the contract and the Modbus registers. The worst is the greatest."""

    GOOD = 1
    UNCERTAIN = 2
    BAD = 3


class Verdict(NamedTuple):
    quality: Quality
    reason: str = ""


GOOD = Verdict(Quality.GOOD)
BEHIND = Verdict(Quality.UNCERTAIN, "counting is behind")
PARTLY_OBSERVED = Verdict(Quality.UNCERTAIN, "partly observed")
RECORDINGS_ONLY = Verdict(Quality.UNCERTAIN, "recordings only")
NOT_COUNTED = Verdict(Quality.BAD, "not counted yet")
NOT_OBSERVED = Verdict(Quality.BAD, "not observed")
STOPPED = Verdict(Quality.BAD, "counting has stopped")


def of_camera(watermark_s: float | None, fault: str | None, has_recordings: bool, now_s: float) -> Verdict:
    if watermark_s is None:
        return RECORDINGS_ONLY if has_recordings else NOT_COUNTED
    if now_s - watermark_s > STOPPED_AFTER_S:
        return STOPPED
    if fault:
        return Verdict(Quality.BAD, fault)
    return BEHIND if now_s - watermark_s > BEHIND_AFTER_S else GOOD


def of_interval(start_s: float, end_s: float, observed_s: float, now_s: float) -> Verdict:
    """The last minute may still be on its way, and is not missed."""
    if observed_s <= 0:
        return NOT_OBSERVED
    return GOOD if observed_s >= WELL_OBSERVED * (min(end_s, now_s - BEHIND_AFTER_S) - start_s) else PARTLY_OBSERVED


def worst(*verdicts: Verdict) -> Verdict:
    """Of equals, the first."""
    return max(verdicts, key=lambda verdict: verdict.quality)
