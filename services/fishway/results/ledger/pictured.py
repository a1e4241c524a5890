"""Passages with their stored pictures, to learn species from and to name again."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select

from fishway.core.passages import NOT_A_FISH, UNKNOWN_SPECIES
from fishway.results.ledger.schema import cameras, looks, passages
from fishway.results.ledger.service import Ledger

READ_AT_ONCE = 200


class Pictured(NamedTuple):
    passage_id: str
    pictures: list[Path]
    label: str | None  # what a person said that it is


def reviewed(ledger: Ledger, site: str | None) -> Iterator[Pictured]:
    for page in _pages(ledger, _conditions(site, passages.c.is_reviewed)):
        yield from (each for each in page if each.label)


def not_named_by(ledger: Ledger, model: str, site: str | None) -> tuple[int, Iterator[list[Pictured]]]:
    """How many there are, and they, a few at a time. So naming can be interrupted, and goes on where it was."""
    has_vector = exists().where(looks.c.passage_id == passages.c.id, looks.c.model == model)  # a recount may drop it
    conditions = _conditions(site, passages.c.model.is_distinct_from(model) | ~has_vector)
    with ledger.database.reading() as connection:
        number = connection.execute(select(func.count()).select_from(passages).where(*conditions)).scalar_one()
    return number, _pages(ledger, conditions)


def _conditions(site: str | None, condition: ColumnElement[bool]) -> list[ColumnElement[bool]]:
    at_site = [passages.c.camera_id.in_(select(cameras.c.id).filter_by(site=site))] if site else []
    return [passages.c.has_picture, condition, *at_site]


def _pages(ledger: Ledger, conditions: list[ColumnElement[bool]]) -> Iterator[list[Pictured]]:
    columns = passages.c["sequence", "id", "is_reviewed", "corrected_direction", "corrected_species"]
    query, after = select(*columns).where(*conditions).order_by(passages.c.sequence).limit(READ_AT_ONCE), 0
    while True:
        with ledger.database.reading() as connection:
            rows = connection.execute(query.where(passages.c.sequence > after)).all()
        if not rows:
            return
        after, page = rows[-1].sequence, []
        for _, key, is_reviewed, direction, species in rows:
            # A rejected passage may well show a fish, such as one that was counted twice.
            is_labelled = is_reviewed and species != UNKNOWN_SPECIES and (direction or species == NOT_A_FISH)
            best, *others = ledger.media.pictures(key)
            page.append(Pictured(key, [best, *filter(Path.exists, others)], species if is_labelled else None))
        yield page
