"""`fishway search`: the pictures of a folder, or the passages of the ledger, that are most like a given picture."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import Config, Data, DeviceFlag
from fishway.cli.species import Backbone, Csv, Images, check_table, finish, give_table, reading_pictures
from fishway.core.choices import Device, Service
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.cli.wiring import Wiring
    from fishway.inference.viewing import Reading
    from fishway.results.ledger.service import Ledger

Matches = Iterator[tuple[Path, list[tuple[Path, float]]]]


def search(
    images: Images,
    folder: Annotated[
        Path | None, typer.Option("--in", metavar="FOLDER", help="Search this folder's pictures, and not the ledger.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="How many matches to give for each picture.")] = 5,
    csv: Csv = None,
    backbone: Backbone = None,
    species: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The model that named the ledger's fish.")
    ] = None,
    config: Config = None,
    data: Data = None,
    device: DeviceFlag = None,
) -> None:
    """Find the pictures or the passages most like these pictures."""
    from fishway.cli.report import existing_ledger
    from fishway.cli.wiring import Wiring
    from fishway.core.pictures import find_pictures
    from fishway.core.settings import Settings

    with reading_pictures("Searching") as reading:
        queries = find_pictures(images, reading.failures)
        check_table(csv, queries)
        if folder:
            found = list(_in_folder(queries, folder, top, reading, csv, backbone, device))
        else:
            with existing_ledger(config, data) as ledger:
                wiring = Wiring(Settings.load({"species": species, "device": device}, config))
                found = list(_in_ledger(queries, ledger, top, reading, wiring))
    rows = [
        (str(query), rank, str(match), round(score, 4))
        for query, matches in found
        for rank, (match, score) in enumerate(matches, 1)
    ]
    give_table(csv, ("query", "rank", "match", "score"), rows)
    finish(reading)


def _in_folder(
    queries: list[Path],
    folder: Path,
    top: int,
    reading: "Reading",
    csv: Path | None,
    backbone: str | None,
    device: Device | None,
) -> Matches:
    import numpy as np

    from fishway.core.nearest import nearest
    from fishway.core.pictures import pictures_under
    from fishway.embedder.folder_vectors import vectors_of
    from fishway.embedder.search_model import search_backbone
    from fishway.inference.dinov2 import DEFAULT_BACKBONE

    if not folder.is_dir():
        raise UsageError(f"--in {folder} is not a folder. Give the one that holds the pictures to search.")
    if not (stock := list(pictures_under(folder, reading.failures))):
        raise UsageError(f"{folder} holds no pictures. Give a folder with .jpg or .png files under it.")
    check_table(csv, stock)
    searcher = search_backbone(backbone or DEFAULT_BACKBONE, device or Device.AUTO)
    asked = vectors_of(queries, searcher, reading)
    known = vectors_of(stock, searcher, reading) if asked else {}
    paths, vectors = list(known), np.array(list(known.values()))
    for query, vector in asked.items() if known else ():
        yield query, [(paths[row], float(score)) for row, score in zip(*nearest(vector, vectors, top), strict=True)]


def _in_ledger(queries: list[Path], ledger: "Ledger", top: int, reading: "Reading", wiring: "Wiring") -> Matches:
    """A match is a passage's best picture, which is named for its id."""
    from fishway.results.ledger.similar import Similar

    wiring.check(Service.EMBEDDER)
    wiring.species_model()
    similar = Similar(ledger.database)
    for query, identity in reading.each(lambda pixels: next(wiring.embedder.identify([[pixels]])), queries):
        if not (near := similar.nearest_to(identity.model, identity.vector, top)):
            raise UsageError(
                "No passage in the ledger has been seen by that model. Give --species the file that last named them, "
                "or leave it out if none has."
            )
        yield query, [(ledger.media.picture(passage), score) for passage, score in near]
