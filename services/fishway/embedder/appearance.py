"""The re-ID model: crops in, unit vectors out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.core.stages import at_hand
from fishway.inference.inputs import embedder_input
from fishway.inference.model import Model

SHIPPED_MODEL = Path(__file__).with_name("embedder.onnx")


class AppearanceEmbedder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._size = model.output_shapes[0][1] or 0

    def embed(self, batches: Iterable[Sequence[Pixels]]) -> Iterator[Floats]:
        for frames in at_hand(batches):
            vectors = iter(self._model.run_each([planes for crops in frames for planes in embedder_input(crops)]))
            for crops in frames:
                yield np.array(list(islice(vectors, len(crops))), np.float32).reshape(len(crops), self._size)
