"""`fishway search`: the pictures of a folder that are most like a given one."""

from pathlib import Path
from typing import Annotated

import typer

from fishway.cli.options import DeviceFlag
from fishway.cli.species import Backbone, Csv, Images, check_table, finish, give_table, reading_pictures
from fishway.core.choices import Device
from fishway.core.errors import UsageError


def search(
    images: Images,
    folder: Annotated[Path, typer.Option("--in", metavar="FOLDER", help="Search the pictures under this folder.")],
    top: Annotated[int, typer.Option(metavar="K", min=1, help="How many matches to give for each picture.")] = 5,
    csv: Csv = None,
    backbone: Backbone = None,
    device: DeviceFlag = None,
) -> None:
    """Find the pictures most like these."""
    import numpy as np

    from fishway.core.pictures import find_pictures, pictures_under
    from fishway.embedder.folder_vectors import vectors_of
    from fishway.embedder.nearest import nearest
    from fishway.embedder.search_model import search_backbone
    from fishway.inference.dinov2 import DEFAULT_BACKBONE

    if not folder.is_dir():
        raise UsageError(f"--in {folder} is not a folder. Give the one that holds the pictures to search.")
    with reading_pictures("Searching") as reading:
        queries, stock = find_pictures(images, reading.failures), list(pictures_under(folder, reading.failures))
        if not stock:
            raise UsageError(f"{folder} holds no pictures. Give a folder with .jpg or .png files under it.")
        check_table(csv, [*queries, *stock])
        searcher = search_backbone(backbone or DEFAULT_BACKBONE, device or Device.AUTO)
        asked = vectors_of(queries, searcher, reading)
        known = vectors_of(stock, searcher, reading) if asked else {}
    matches, vectors = list(known), np.array(list(known.values()))
    rows = [
        (str(query), rank, str(matches[row]), round(float(score), 4))
        for query, vector in asked.items()
        if matches
        for rank, (row, score) in enumerate(zip(*nearest(vector, vectors, top), strict=True), 1)
    ]
    give_table(csv, ("query", "rank", "match", "score"), rows)
    finish(reading)
