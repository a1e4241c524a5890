"""`fishway search`. Its backbone is fetched once, and its cache is kept in WORK."""

import os
import shutil
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from types import SimpleNamespace
from unittest import mock

import cv2
import numpy as np

from fishway.cli.wiring import Wiring
from fishway.core.nearest import nearest
from fishway.core.passages import Identity
from fishway.core.settings import Settings
from fishway.embedder.folder_vectors import vectors_of
from fishway.embedder.search_model import search_backbone
from fishway.inference.dinov2 import DEFAULT_BACKBONE, locate_weights
from fishway.inference.viewing import Reading
from fishway.results.ledger.similar import store_looks
from footage import SHARED
from timing.bench import cpu_seconds
from timing.startup import MODELS, importing_s
from timing.tables import Costs

DOT = np.zeros((8, 8, 3), np.uint8)


def search(bench):
    """a new folder, a folder that was searched before, and the ledger"""
    query, *photos = sorted((SHARED / "data/ship-photos").glob("*/*.jpg"))
    table, weights = Costs("`search`"), str(locate_weights(DEFAULT_BACKBONE))
    imports_s = importing_s(bench, f"{MODELS}, sqlalchemy")
    with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(bench.work / "cache")):
        searcher = search_backbone(weights)
        command = partial(bench.fishway, "search", query, "--backbone", weights, "--in")
        (vector,) = vectors_of([query], searcher, Reading()).values()
        network_s = min(cpu_seconds(lambda: searcher.vector([DOT])) for _ in range(2))
        for number in bench.sizes(4):
            with bench.scratch() as folder:
                for index, photo in enumerate(islice(cycle(photos), number)):
                    shutil.copy(photo, folder / f"{index}.jpg")
                beside = {"imports and the network": imports_s + number * network_s}
                table.add("A new folder", f"{number:,} photos", command(folder), beside)
        for number in bench.sizes(1000):
            folder = searched_before(bench, number, searcher.model, len(vector))
            listing_s = cpu_seconds(lambda folder=folder: [each.stat() for each in os.scandir(folder)])
            table.add(
                "A folder again",
                f"{number:,} photos",
                command(folder),
                {"imports and a listing": imports_s + listing_s},
            )
    for number in bench.sizes(20_000):
        with bench.scratch() as data:
            vectors = add_looks(data, number)
            beside = {
                "imports and a search in memory": imports_s + cpu_seconds(partial(nearest, vectors[0], vectors, 5))
            }
            table.add("The ledger", f"{number:,} passages", bench.fishway("search", query, "--data", data), beside)


def searched_before(bench, number, model, size):
    """The cache is given random vectors, since the network would take hours and is not run on what it holds."""

    def make(folder):
        folder.mkdir()
        for index in range(number):
            cv2.imwrite(str(folder / f"{index}.png"), DOT)

    folder, random = bench.cached(f"pictures-{number}", make), np.random.default_rng(0)
    stand_in = SimpleNamespace(model=model, vector=lambda _: random.standard_normal(size, np.float32))
    vectors_of(list(folder.iterdir()), stand_in, Reading())
    return folder


def add_looks(data, number):
    wiring = Wiring(Settings.load({"data": data, "device": "cpu"}))
    (seen,) = wiring.embedder.identify([[DOT]])
    vectors = np.random.default_rng(0).standard_normal((number, len(seen.vector)), np.float32)
    with closing(wiring.ledger.database) as database, database.writing() as connection:
        for rows in np.array_split(range(number), number // 10_000 + 1):
            store_looks(connection, {f"p{row:016x}": Identity(seen.model, vectors[row]) for row in rows})
    return vectors
