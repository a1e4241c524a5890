"""A timeline's files as the ledger knows them, in the stretches after which a count can resume."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import accumulate, combinations, pairwise

from fishway.core.counts import SourceCount
from fishway.core.digests import digest
from fishway.core.records import Fingerprint
from fishway.core.settings import Settings
from fishway.ingest.segments import Segment
from fishway.video.files import VideoFile


@dataclass(slots=True)
class Place:
    """A source on the timeline's clock. The ledger keeps it packed, for a later run to go on from."""

    first_s: float = math.inf  # its first observation, if it has any
    zero_s: float = 0.0  # its own time 0
    last_s: float = -math.inf  # for the last source of a stretch: the tracker's position after it
    checkpoint: bytes = b""  # and its state


@dataclass(slots=True, eq=False)
class Source:
    count: SourceCount
    fingerprint: Fingerprint
    settings: Settings  # its camera's
    video: VideoFile | None = None  # a MOT sequence has none
    start_s: float | None = None  # from 1970
    advance_s: float = 0.0  # from the time 0 of the source before to its own
    timezone: str = ""  # of the recorder's clock
    apart_from: tuple[str, ...] = ()
    place: Place = field(default_factory=Place)
    is_passing_failure: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Stretch:
    """Whole files that are also whole segments."""

    sources: list[Source]
    segments: int
    basis: str  # a digest of the recipe, and of the timeline's footage up to its end


def cut_stretches(sources: list[Source], segments: list[Segment], recipe: str) -> list[Stretch]:
    stretches: list[Stretch] = []
    first_source = first_segment = 0
    for after, segment in enumerate(segments, 1):
        if (last := segment.parts[-1]).end_s == math.inf:
            own = sources[first_source : last.entry + 1]
            footage = [(source.fingerprint.id, source.count.from_s, round(source.advance_s, 6)) for source in own]
            basis = digest(stretches[-1].basis if stretches else recipe, footage)
            stretches.append(Stretch(own, after - first_segment, basis))
            first_source, first_segment = last.entry + 1, after
    return stretches


def share_out(timelines: list[list[Stretch]], index: int, shards: int) -> list[range]:
    """Which of each timeline's stretches are that shard's. Shards take about equal lengths of footage, in order."""
    lengths_s = [
        [sum(source.video.duration_s for source in stretch.sources if source.video) for stretch in stretches]
        for stretches in timelines
    ]
    shard_s, before_s, shares = (sum(map(sum, lengths_s)) + 1e-6) / shards, 0.0, []
    for own_s in lengths_s:
        ends_s = accumulate(own_s, initial=before_s)
        owners = [(start_s + end_s) / 2 // shard_s for start_s, end_s in pairwise(ends_s)]
        shares.append(range(bisect_left(owners, index), bisect_right(owners, index)))
        before_s += sum(own_s)
    return shares


def with_own_bases(stretches: list[Stretch], first: int) -> list[Stretch]:
    """A count that begins in mid-timeline has not learned what the tracker would have, so it is another count."""
    return [replace(stretch, basis=digest(stretch.basis, first)) for stretch in stretches] if first else stretches


def basis_at_end(stretches: list[Stretch]) -> str:
    """For what became final only because the timeline ends there."""
    return digest(stretches[-1].basis, "end")


def mark_apart(sources: list[Source]) -> None:
    """Files of one run that look like the same footage were compared, so the ledger must keep them all."""
    groups, alike = defaultdict[object, list[Source]](list), defaultdict[Source, set[str]](set)
    for source in sources:
        groups[source.fingerprint.content].append(source)
        groups[source.fingerprint.opening].append(source)
    pairs = [pair for group in groups.values() for pair in combinations(group, 2)]
    going_on: list[tuple[float, Source]] = []
    dated = [
        (each.count.camera, each.start_s, each.video.duration_s, each)
        for each in sources
        if each.start_s and each.video
    ]
    for camera, start_s, duration_s, source in sorted(dated, key=lambda item: item[:2]):
        going_on = [(end_s, other) for end_s, other in going_on if end_s > start_s and other.count.camera == camera]
        pairs += [(other, source) for _, other in going_on]
        going_on.append((start_s + duration_s, source))
    for one, other in pairs:
        alike[one].add(other.fingerprint.id)
        alike[other].add(one.fingerprint.id)
    for source, ids in alike.items():
        source.apart_from = tuple(sorted(ids - {source.fingerprint.id}))
