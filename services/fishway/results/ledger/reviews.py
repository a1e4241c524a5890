"""People's decisions, as revisions that leave the machine's answer intact."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from fishway.core.passages import Direction
from fishway.results.ledger.likeness import same_fish
from fishway.results.ledger.schema import reviews


def add_review(connection: Connection, passage: str, author: str, direction: Direction | None, species: str) -> None:
    """`direction` is None for something that was no passage."""
    latest = connection.scalar(select(func.max(reviews.c.revision)).where(reviews.c.passage_id == passage)) or 0
    decision = {"direction": direction and direction.value, "species": species, "decided_s": time.time()}
    connection.execute(reviews.insert().values(passage_id=passage, revision=latest + 1, author=author, **decision))


def hand_on_reviews(connection: Connection, dropped: Sequence[Any], added: Sequence[Any]) -> set[str]:
    """Move reviews to the same fish in a new count. Gives the reviewed passages that it lacks, which must be kept."""
    if not dropped:
        return set()
    ids = [row["id"] for row in dropped]
    reviewed = set(connection.scalars(select(reviews.c.passage_id).where(reviews.c.passage_id.in_(ids))))
    for old, new in same_fish(dropped, added, "offset_s") if reviewed else ():
        if old["id"] in reviewed:
            connection.execute(reviews.update().where(reviews.c.passage_id == old["id"]).values(passage_id=new["id"]))
            reviewed.remove(old["id"])
    return reviewed
