"""Drawing an audit. It keeps the ledger's counts as they are, since reviews made later may follow from the sample."""

import secrets
import time
from collections import Counter
from dataclasses import asdict
from datetime import date, timedelta

import numpy as np

from fishway.core.errors import UsageError
from fishway.results.audit import sampling
from fishway.results.audit.frame import ALL_TIME, Candidate, Kind, Period, read_frame
from fishway.results.audit.intervals import Stratum
from fishway.results.audit.scope import check_days, choose_cameras, choose_sites, only_site
from fishway.results.audit.store import LARGEST_SIZE, Audit, Part, as_rows, check_size, observed_s, read_audit
from fishway.results.ledger.audit_schema import audit_windows, audits
from fishway.results.ledger.database import allow_long_reading
from fishway.results.ledger.service import Ledger

USUAL_SIZE = 200


def draw_audit(
    ledger: Ledger,
    site: str | None,
    author: str,
    size: int = USUAL_SIZE,
    camera: str | None = None,
    first_day: date | None = None,
    last_day: date | None = None,
    seed: int | None = None,
) -> Audit:
    """`site` may be None if there is only one. With either day, undated footage is left out."""
    check_size(size)
    check_days(first_day, last_day)
    with ledger.database.reading() as connection:
        chosen = only_site(choose_sites(connection, site, camera))
    period = (
        chosen.calendar.start_of(first_day) if first_day else ALL_TIME[0],
        chosen.calendar.start_of(last_day + timedelta(1)) if last_day else ALL_TIME[1],
    )
    groups: list[tuple[int, list[Candidate], float]] = []
    for each in choose_cameras(chosen, camera):
        with ledger.database.reading() as connection:
            allow_long_reading(connection)
            frame = read_frame(connection, each, period)
            for is_dated in (True, False):
                if own := [window for window in frame if (window.unix_s is not None) == is_dated]:
                    groups.append((each.id, own, observed_s(connection, each.id, _extent(own))))
    windows = [(key, window) for key, own, _ in groups for window in own]
    if not any(window.is_kept for _, window in windows):
        raise UsageError(f"{chosen.name} has no footage to audit in that time. Count some, or give other dates.")

    seed = secrets.randbits(62) if seed is None else seed
    weights = _weigh([window for _, window in windows])
    chances = np.array([window.keep_probability for _, window in windows])
    order, priorities = sampling.draw(weights, chances, np.array([window.is_kept for _, window in windows]), seed)
    parts = [asdict(_part(*group)) for group in groups]
    rows = []
    for number, index in enumerate(order[: LARGEST_SIZE + 1].tolist(), 1):
        key, window = windows[index]
        names = "recording_id", "path", "start_s", "end_s", "unix_s", "keep_probability"
        drawn = {"weight": weights[index], "priority": priorities[number - 1]}
        rows.append(
            {"number": number, "camera_id": key, "counted": as_rows(Counter(window.fish))}
            | {name: getattr(window, name) for name in names}
            | {name: float(value) for name, value in drawn.items()}
        )
    with ledger.database.writing() as connection:
        facts = {"site": chosen.name, "author": author, "drawn_s": time.time(), "seed": seed, "parts": parts}
        adding = audits.insert().values(size=min(size, len(rows)), **facts).returning(audits.c.id)
        audit_id = connection.execute(adding).scalar_one()
        connection.execute(audit_windows.insert().values(audit_id=audit_id), rows)
        return read_audit(connection, audit_id)


def _weigh(windows: list[Candidate]) -> sampling.Values:
    kinds: dict[Kind, int] = {}
    fish = [(index, kinds.setdefault(kind, len(kinds))) for index, each in enumerate(windows) for kind in each.fish]
    lengths_s = np.array([window.end_s - window.start_s for window in windows])
    return sampling.weigh(lengths_s, *np.array(fish, np.intp).reshape(-1, 2).T)


def _extent(windows: list[Candidate]) -> Period | None:
    dated = [(each.unix_s, each.unix_s + each.end_s - each.start_s) for each in windows if each.unix_s is not None]
    return (dated[0][0], max(end_s for _, end_s in dated)) if dated else None


def _part(camera: int, windows: list[Candidate], seconds: float) -> Part:
    lengths_s = ([each.end_s - each.start_s for each in windows if bool(each.fish) == has] for has in (False, True))
    empty, busy = (Stratum(len(own), sum(own)) for own in lengths_s)
    counted = as_rows(Counter(kind for window in windows for kind in window.fish))
    return Part(camera, _extent(windows), seconds, empty, busy, counted)
