"""A count's totals, as the JSON that programs read and the terminal shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from fishway.core.counts import Count, Failure
from fishway.core.passages import Direction
from fishway.core.records import PassageRecord


def summarise(counts: list[Count], failures: list[Failure]) -> dict[str, Any]:
    by_camera, by_species = defaultdict(list), defaultdict(list)
    for count in counts:
        by_camera[count.camera].append(count)
        for passage in count.fish:
            by_species[passage.species].append(passage)
    failures = failures + [Failure(count.source, count.failure) for count in counts if count.failure]
    return {
        **_watched_totals(counts),
        "not_fish": sum(len(count.passages) - len(count.fish) for count in counts),
        "failed": [{"input": failure.source, "reason": failure.reason} for failure in failures],
        "unobserved": [
            {
                "source": count.source,
                "start_s": round(gap.start_s, 2),
                "end_s": round(gap.end_s, 2),
                "reason": gap.reason,
            }
            for count in counts
            for gap in count.gaps
        ],
        "cameras": {camera: _watched_totals(own) for camera, own in sorted(by_camera.items())},
        "species": {species: _totals(passages) for species, passages in sorted(by_species.items())},
    }


def _totals(passages: Iterable[PassageRecord]) -> dict[str, int]:
    directions = Counter(passage.direction for passage in passages)
    up, down = directions[Direction.UP], directions[Direction.DOWN]
    return {"up": up, "down": down, "net": up - down}


def _watched_totals(counts: list[Count]) -> dict[str, float]:
    observed_s = round(sum(count.observed_s for count in counts), 2)
    return {**_totals(passage for count in counts for passage in count.fish), "observed_s": observed_s}
