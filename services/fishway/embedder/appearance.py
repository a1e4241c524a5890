"""The embedder stage: re-ID vectors, and species if it is given a model of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.core.passages import Identity
from fishway.core.stages import at_hand
from fishway.inference.inputs import embedder_input
from fishway.inference.model import Model

if TYPE_CHECKING:
    from fishway.embedder.species import SpeciesModel

SHIPPED_MODEL = Path(__file__).with_name("embedder.onnx")


class AppearanceEmbedder:
    def __init__(self, model: Model, species: "SpeciesModel | None" = None) -> None:
        self._model, self._species = model, species
        self._size = model.output_shapes[0][1] or 0

    def embed(self, batches: Iterable[Sequence[Pixels]]) -> Iterator[Floats]:
        for frames in at_hand(batches):
            vectors = iter(self._model.run_each([planes for crops in frames for planes in embedder_input(crops)]))
            for crops in frames:
                yield np.array(list(islice(vectors, len(crops))), np.float32).reshape(len(crops), self._size)

    def identify(self, fish: Iterable[Sequence[Pixels]]) -> Iterator[Identity]:
        for views in fish:
            if self._species:
                species, confidence, vector = self._species.identify(views)
                yield Identity(self._species.model.digest, vector, species, confidence)
            else:
                total = next(self.embed([views])).sum(axis=0)
                yield Identity(self._model.digest, total / np.linalg.norm(total))

    def species_model(self) -> str:
        return self._species.model.digest if self._species else ""
