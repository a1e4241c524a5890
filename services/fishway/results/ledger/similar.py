"""Passages that look alike."""

import threading
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from sqlalchemy import Connection, select

from fishway.core.arrays import Floats
from fishway.core.nearest import nearest
from fishway.core.passages import Identity
from fishway.results.ledger.database import Database
from fishway.results.ledger.schema import looks

STORED = np.dtype("<f2")
MOST_SEARCHED = 500_000  # the latest; at 384 numbers each they take 0.8 GB
READ_AT_ONCE = 20_000


def store_looks(connection: Connection, identities: Mapping[str, Identity]) -> None:
    forget_looks(connection, list(identities))
    values = [
        {"passage_id": passage, "model": identity.model, "vector": identity.vector.astype(STORED).tobytes()}
        for passage, identity in identities.items()
    ]
    if values:
        connection.execute(looks.insert(), values)


def forget_looks(connection: Connection, passages: list[str]) -> None:
    if passages:
        connection.execute(looks.delete().where(looks.c.passage_id.in_(passages)))


class _Shelf:
    """One model's vectors, with room to grow."""

    def __init__(self) -> None:
        self.sequences, self._vectors = list[int](), np.zeros((0, 0), np.float32)

    @property
    def vectors(self) -> Floats:
        return self._vectors[: len(self.sequences)]

    def add(self, sequences: list[int], vectors: Floats) -> None:
        held = len(self.sequences)
        if held + len(vectors) > len(self._vectors):
            kept = min(held, MOST_SEARCHED)
            grown = np.zeros(((kept + len(vectors)) * 5 // 4, vectors.shape[1]), np.float32)
            if kept:
                grown[:kept] = self.vectors[held - kept :]
            self._vectors, self.sequences, held = grown, self.sequences[held - kept :], kept
        self._vectors[held : held + len(vectors)] = vectors
        self.sequences += sequences


class Similar:
    """Holds the vectors in memory, and reads only the new ones for each search."""

    def __init__(self, database: Database) -> None:
        self._database, self._lock = database, threading.Lock()
        self._shelves, self._read = defaultdict[str, _Shelf](_Shelf), 0

    def nearest(self, passage: str, count: int) -> list[tuple[str, float]]:
        """The most alike first, without the passage itself. It has none until its pictures are cut."""
        with self._database.reading() as connection:
            own = connection.execute(select(looks).filter_by(passage_id=passage)).first()
        found = self.nearest_to(own.model, np.frombuffer(own.vector, STORED), count + 1) if own else []
        return [pair for pair in found if pair[0] != passage][:count]

    def nearest_to(self, model: str, vector: Floats, count: int) -> list[tuple[str, float]]:
        with self._lock, self._database.reading() as connection:
            self._catch_up(connection)
            shelf, reach = self._shelves[model], count
            while shelf.sequences:  # some have since been replaced, or their passages counted anew
                rows, scores = nearest(vector, shelf.vectors, reach := min(2 * reach, READ_AT_ONCE))
                near = dict(zip((shelf.sequences[row] for row in rows), scores.tolist(), strict=True))
                query = select(looks.c.sequence, looks.c.passage_id).where(looks.c.sequence.in_(near))
                ids = dict(connection.execute(query).all())
                if len(ids) >= count or reach >= min(len(shelf.sequences), READ_AT_ONCE):
                    return [(ids[key], score) for key, score in near.items() if key in ids][:count]
        return []

    def _catch_up(self, connection: Connection) -> None:
        query = select(looks.c.sequence, looks.c.model, looks.c.vector).order_by(looks.c.sequence).limit(READ_AT_ONCE)
        while fresh := connection.execute(query.where(looks.c.sequence > self._read)).all():
            for model in {row.model for row in fresh}:
                own = [row for row in fresh if row.model == model]
                vectors = np.frombuffer(b"".join(row.vector for row in own), STORED).reshape(len(own), -1)
                self._shelves[model].add([row.sequence for row in own], vectors)
            self._read = fresh[-1].sequence
