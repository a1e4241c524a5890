"""A camera's observed footage as windows, in which each moment lies once, with the fish that the ledger has there."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from sqlalchemy import Connection, select

from fishway.core.audit_windows import WINDOW_S, is_kept, keep_probability, window_start
from fishway.core.gaps import Gap
from fishway.results.ledger.audit_schema import kept_windows
from fishway.results.ledger.schema import COUNTED, passages, recordings, spans
from fishway.results.ledger.sites import SiteCamera
from fishway.results.ledger.spans import span_rows
from fishway.results.ledger.tallies import DECIDING_COLUMNS, FIGURES, figures_of

SHORTEST_S = 0.05  # less is rounding at the joint between two files
Period = tuple[float, float]
ALL_TIME: Period = (-math.inf, math.inf)
Kind = tuple[str, str]  # species and direction


@dataclass(slots=True, eq=False)
class Candidate:
    """Its times count from its source's start. `unix_s` is its own start, if that is known."""

    recording_id: str | None
    path: str | None
    start_s: float
    end_s: float
    unix_s: float | None
    keep_probability: float = 1.0
    is_kept: bool = True
    fish: list[Kind] = field(default_factory=list)


def read_frame(connection: Connection, camera: SiteCamera, period: Period) -> list[Candidate]:
    """In order of time. The undated come last, and only if the period is all time."""
    own = spans.c.camera_id == camera.id, spans.c.recording_id.is_(None), spans.c.reason.is_(None)
    watched = connection.execute(select(spans.c.start_s, spans.c.end_s).where(*own).order_by(spans.c.start_s))
    live = [(max(start_s, period[0]), min(end_s, period[1])) for start_s, end_s in watched]
    live = [(start_s, end_s) for start_s, end_s in live if end_s > start_s]
    minutes = _live_windows(live)
    windows = [*minutes.values(), *_recorded_windows(connection, camera.id, period, live)]
    windows.sort(key=lambda window: math.inf if window.unix_s is None else window.unix_s)
    stored = _place_fish(connection, camera.id, period, windows)
    query = select(kept_windows.c.start_s, kept_windows.c.probability).filter_by(camera_id=camera.id)
    kept = {row.start_s: row.probability for row in connection.execute(query)}
    for start_s, window in minutes.items():
        # One that should have been kept and was not is still drawn, so that its loss shows.
        window.is_kept = start_s in kept or is_kept(camera.camera, start_s, stored[start_s])
        window.keep_probability = kept.get(start_s) or keep_probability(stored[start_s])
    return windows


def _live_windows(live: list[Period]) -> dict[int, Candidate]:
    windows: dict[int, Candidate] = {}
    for since_s, until_s in live:
        for minute_s in range(window_start(since_s), math.ceil(until_s), WINDOW_S):
            start_s, end_s = max(since_s, minute_s), min(until_s, minute_s + WINDOW_S)
            windows.setdefault(minute_s, Candidate(None, None, start_s, end_s, start_s)).end_s = end_s
    return windows


def _recorded_windows(connection: Connection, camera: int, period: Period, live: list[Period]) -> Iterator[Candidate]:
    """Time that was watched live, or that an earlier file holds, is left out, as its fish are."""
    columns = recordings.c["id", "path", "start_s", "from_s", "until_s", "gaps", "apart_from"]
    query = select(*columns).filter_by(camera_id=camera).order_by("start_s", "path", "id")
    live_edges_s = [edge_s for span in live for edge_s in span]
    earlier: list[tuple[str, list[str], float, float]] = []
    for file in connection.execute(query):
        zero_s, since_s, until_s, taken = file.start_s, file.from_s, file.until_s, []
        if zero_s is not None:
            since_s, until_s = max(since_s, period[0] - zero_s), min(until_s, period[1] - zero_s)
            first, last = (bisect_right(live_edges_s, zero_s + each) // 2 for each in (since_s, until_s))
            earlier = [each for each in earlier if each[3] > zero_s]
            same = [each[2:] for each in earlier if each[0] not in file.apart_from and file.id not in each[1]]
            taken = [Gap(start_s - zero_s, end_s - zero_s, "taken") for start_s, end_s in live[first : last + 1] + same]
        elif period != ALL_TIME:
            continue
        for span in span_rows(since_s, until_s, [*(Gap(*gap) for gap in file.gaps), *taken]):
            if span["reason"] is None and (length_s := span["end_s"] - span["start_s"]) > SHORTEST_S:
                if zero_s is not None:
                    earlier.append((file.id, file.apart_from, zero_s + span["start_s"], zero_s + span["end_s"]))
                edges_s = np.linspace(span["start_s"], span["end_s"], math.ceil(length_s / WINDOW_S) + 1).tolist()
                for start_s, end_s in pairwise(edges_s):
                    yield Candidate(file.id, file.path, start_s, end_s, None if zero_s is None else zero_s + start_s)


def _place_fish(connection: Connection, camera: int, period: Period, windows: list[Candidate]) -> Counter[int]:
    """Gives how many passages the live counter stored in each minute."""
    by_source = defaultdict[str | None, list[Candidate]](list)
    for window in windows:
        by_source[window.recording_id].append(window)
    dated = [window for window in windows if window.unix_s is not None]
    query = select(*passages.c["recording_id", "offset_s", "unix_s", *DECIDING_COLUMNS])
    if period != ALL_TIME:
        query = query.where(passages.c.unix_s >= period[0], passages.c.unix_s < period[1])
    stored = Counter[int]()
    for row in connection.execute(query.filter_by(camera_id=camera)).mappings():
        offset_s, unix_s = row["offset_s"], row["unix_s"]
        if row["recording_id"] is None and row["standing"] == COUNTED:
            stored[window_start(offset_s)] += 1
        places = []  # each with the time by which the fish lies outside it
        if own := by_source.get(row["recording_id"]):
            window = own[max(bisect_right(own, offset_s, key=lambda each: each.start_s) - 1, 0)]
            places.append((max(window.start_s - offset_s, offset_s - window.end_s, 0), window))
        if dated and unix_s is not None and not (places and places[0][0] == 0):  # another source holds that time
            window = dated[max(bisect_right(dated, unix_s, key=lambda each: each.unix_s or 0) - 1, 0)]
            within_s = unix_s - window.unix_s
            places.append((max(-within_s, within_s - (window.end_s - window.start_s), 0), window))
        if places:
            kinds = [(species, way) for figure, species, way in figures_of(row) if FIGURES[figure] == "corrected"]
            min(places, key=lambda place: place[0])[1].fish += kinds
    return stored
