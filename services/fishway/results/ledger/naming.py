"""Species from a model, for passages that are in the ledger already."""

import time
from collections.abc import Mapping

from sqlalchemy import Connection, select

from fishway.core.passages import Identity
from fishway.results.ledger import journal
from fishway.results.ledger.corrections import Naming, correct
from fishway.results.ledger.schema import COUNTED, IS_NAMING, NAMING, passages
from fishway.results.ledger.similar import store_looks
from fishway.results.ledger.tallies import Changes, Row, retally

NAMED_WITHIN_S = 120.0


def name(connection: Connection, identities: Mapping[str, Identity | None]) -> None:
    """A passage that was waiting for it takes the species as its first answer. For any other it is a correction."""
    own = connection.execute(select(passages).where(passages.c.id.in_(identities))).mappings().all()
    for row in own:
        if row["standing"] == NAMING:
            _count(connection, row, identities[row["id"]])
    known = {row["id"]: identity for row in own if (identity := identities[row["id"]])}
    store_looks(connection, known)
    if named := [Naming(key, each.model, each.species, each.confidence) for key, each in known.items() if each.species]:
        correct(connection, named)


def count_overdue(connection: Connection, camera: int) -> None:
    """A fish never stays out of the totals for want of a name."""
    query = select(passages).where(IS_NAMING, passages.c.camera_id == camera)
    for row in connection.execute(query).mappings().all():
        if row["stored_s"] < time.time() - NAMED_WITHIN_S:
            _count(connection, row, None)


def _count(connection: Connection, row: Row, identity: Identity | None) -> None:
    answer: dict[str, object] = {"standing": COUNTED}
    if identity and identity.species:
        answer |= {"species": identity.species, "species_confidence": identity.confidence}
    connection.execute(passages.update().filter_by(id=row["id"]).values(answer))
    changes = Changes()
    changes.note([row], [{**row, **answer}])
    retally(connection, changes.before.values(), changes.after.values())
    journal.add_unseen(connection, changes, is_recount=False)
