"""Vectors for search: of unit length, and near for pictures of like things."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from fishway.core.arrays import Floats, Pixels
from fishway.core.choices import Device
from fishway.core.digests import digest
from fishway.core.safe_files import write_whole
from fishway.inference.dinov2 import DEFAULT_BACKBONE, locate_weights, read_weights
from fishway.inference.inputs import KIND_KEY
from fishway.inference.model import Model
from fishway.inference.viewing import view

SEARCH_KIND = "search"
GRID = 16, 16  # patches across and down
REVISION = 1  # of the graph and its looks; raising it retires what is cached


class SearchModel:
    """Vectors can be compared only if they are of one `model.digest`."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def vector(self, views: Sequence[Pixels]) -> Floats:
        """(D,) for one or more views of one thing."""
        return pooled(np.array([view(self.model, each)[0] for each in views]))


def pooled(vectors: Floats) -> Floats:
    total = vectors.sum(axis=0)
    return np.asarray(total / np.linalg.norm(total), np.float32)


def cache_folder() -> Path:
    return user_cache_path("fishway", appauthor=False)


def search_backbone(backbone: str = DEFAULT_BACKBONE, device: Device = Device.CPU) -> SearchModel:
    """For when there is no species file. The first call fetches the weights, unless they are in a folder."""
    weights = locate_weights(backbone).resolve()
    status = weights.stat()
    file = cache_folder() / f"{digest(REVISION, GRID, str(weights), status.st_size, status.st_mtime_ns)}.onnx"
    if not file.exists():
        from fishway.inference.backbone import Backbone  # counting never builds a graph, so it need not load onnx

        net = Backbone(read_weights(weights), *GRID)
        write_whole(file, net.graph.serialised({"vector": net.vector}, {KIND_KEY: SEARCH_KIND}))
    return SearchModel(Model(file, device))
