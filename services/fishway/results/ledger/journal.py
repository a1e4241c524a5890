"""The journal, and the totalisers that are its sums: each fish once, as it was first counted."""

from collections import Counter

from sqlalchemy import Connection, RowMapping, select

from fishway.results.ledger.likeness import same_fish
from fishway.results.ledger.schema import cameras, journal, ledger
from fishway.results.ledger.tallies import Changes, Row, add_to_tally, machine_counts

_COPIED = ("id", "camera_id", "unix_s", "direction", "species", "confidence", "length_px", "stored_s")


def _append(connection: Connection, camera: int, fish: list[Row]) -> None:
    if not fish:
        return
    numbering = ledger.update().values(journalled=ledger.c.journalled + len(fish)).returning(ledger.c.journalled)
    entries: list[Row] = [
        {key: row[key] for key in _COPIED} | {"sequence": number, "is_live": row["recording_id"] is None}
        for number, row in enumerate(fish, connection.execute(numbering).scalar_one() - len(fish) + 1)
    ]
    connection.execute(journal.insert(), entries)
    in_total = connection.scalar(select(cameras.c.in_total).where(cameras.c.id == camera))
    for key, number in Counter((camera, row["is_live"], row["species"], row["direction"]) for row in entries).items():
        add_to_tally(connection, key, totaliser=number, site_totaliser=number if in_total else 0)


def add_unseen(connection: Connection, changes: Changes, is_recount: bool) -> None:
    """A recount adds only what it finds beyond the earlier counts. What they found too many is its camera's surplus."""
    before, after = (list(filter(machine_counts, rows.values())) for rows in (changes.before, changes.after))
    for camera in sorted({row["camera_id"] for row in (*before, *after)}):
        old, new = ([row for row in rows if row["camera_id"] == camera] for rows in (before, after))
        own = cameras.c.id == camera
        surplus = connection.execute(select(cameras.c.surplus).where(own)).scalar_one()
        gain = len(new) - len(old)
        made_up = min(gain, surplus if is_recount else 0)
        if made_up:
            connection.execute(cameras.update().where(own).values(surplus=surplus - made_up))
        known = {row["id"] for row in old} | {row["id"] for _, row in same_fish(old, new, "offset_s")}
        _append(connection, camera, sorted(new, key=lambda row: row["id"] in known)[: gain - made_up])


def read(connection: Connection, after: int, most: int) -> list[RowMapping]:
    query = select(journal, cameras.c.site, cameras.c.name).select_from(journal.join(cameras))
    following = query.where(journal.c.sequence.between(after + 1, after + most))
    return list(connection.execute(following.order_by(journal.c.sequence)).mappings())
