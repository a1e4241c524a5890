"""Cutting a timeline into pieces of work. The cuts depend on the footage alone, never on the number of workers."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise

from fishway.ingest.sieve import Sieve
from fishway.ingest.timelines import Timeline
from fishway.video.files import VideoFile

SHORTEST_SEGMENT_S = 55.0  # short files are gathered up to this, since each segment learns its background anew
PART_S = 120.0  # long files are cut into parts of about this; each cut decodes some frames twice
LEAD_IN_S, LEAD_IN_PICTURES = 120.0, 8


@dataclass(frozen=True, slots=True)
class Part:
    """A stretch of one file. The last one has no end, since a declared duration can be short."""

    entry: int  # its index in the timeline
    video: VideoFile
    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return max(min(self.end_s, self.video.duration_s) - self.start_s, 0)


@dataclass(frozen=True, slots=True)
class Segment:
    parts: tuple[Part, ...]
    lead_in: tuple[tuple[VideoFile, float], ...]  # moments of the footage before it, to warm the background on
    size: tuple[int, int]  # of the timeline's first file, in whose pixels all its boxes are given
    sieve: Sieve | None = None  # its camera's, in place of the observer's

    @property
    def length_s(self) -> float:
        return sum(part.length_s for part in self.parts)


def cut_segments(timeline: Timeline, sieve: Sieve | None = None) -> list[Segment]:
    parts = []
    for index, entry in enumerate(timeline.entries):
        video = entry.recording.video
        pieces = max(round(entry.length_s / PART_S), 1) if video.steady_clock else 1
        cuts = [entry.skip_s + entry.length_s * piece / pieces for piece in range(pieces)]
        parts += [Part(index, video, start_s, end_s) for start_s, end_s in pairwise([*cuts, math.inf])]
    starts_s = [0.0, *accumulate(part.length_s for part in parts)]

    def moment(footage_s: float) -> tuple[VideoFile, float]:
        index = bisect_right(starts_s, footage_s) - 1
        return parts[index].video, parts[index].start_s + footage_s - starts_s[index]

    segments, first = [], 0
    for after in range(1, len(parts) + 1):
        if starts_s[after] - starts_s[first] >= SHORTEST_SEGMENT_S or after == len(parts):
            step_s = min(LEAD_IN_S, starts_s[first]) / LEAD_IN_PICTURES
            lead_in = [moment(starts_s[first] - (back + 0.5) * step_s) for back in range(LEAD_IN_PICTURES) if first]
            size = parts[0].video.width, parts[0].video.height
            segments.append(Segment(tuple(parts[first:after]), tuple(lead_in), size, sieve))
            first = after
    return segments
