"""`fishway species apply`: naming stored passages from their pictures."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from fishway.cli import terminal
from fishway.cli.wiring import cores
from fishway.core.counts import Failure
from fishway.core.errors import InputError
from fishway.core.passages import Identity
from fishway.core.pictures import read_picture
from fishway.core.stages import Embedder
from fishway.results.ledger import naming
from fishway.results.ledger.pictured import Pictured, not_named_by
from fishway.results.ledger.service import Ledger


def apply_model(ledger: Ledger, embedder: Embedder, site: str | None) -> tuple[Counter[str], list[Failure]]:
    """How many it gave each name."""
    names, failures = Counter[str](), list[Failure]()

    def identify(passage: Pictured) -> Identity | None:
        try:
            return next(embedder.identify([list(map(read_picture, passage.pictures))]))
        except InputError as error:
            failures.append(Failure(str(passage.pictures[0]), str(error)))
            return None

    number, pages = not_named_by(ledger, embedder.species_model(), site)
    with ThreadPoolExecutor(cores()) as pool, terminal.progress_bar("Naming", number, names.total):
        for page in pages:
            identities = {}
            for passage, identity in zip(page, pool.map(identify, page), strict=True):
                if identity and identity.species:
                    identities[passage.passage_id] = identity
                    names[identity.species] += 1
            with ledger.database.writing() as connection:
                naming.name(connection, identities)
    return names, failures
