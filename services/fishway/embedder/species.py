"""Naming a fish from its views, with a file that `fishway species learn` wrote."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.core.choices import Device
from fishway.core.errors import UsageError
from fishway.embedder.search_model import SearchModel, pooled
from fishway.inference.inputs import KIND_KEY
from fishway.inference.model import Model
from fishway.inference.verdict import RULE_KEY, SPECIES_KIND, Rule, Verdict
from fishway.inference.viewing import view


class Identification(NamedTuple):
    species: str
    confidence: float
    vector: Floats  # (D,) of unit length


class SpeciesModel(SearchModel):
    """Each method takes one or more views of one fish, of any size, and may be called from several threads."""

    def __init__(self, path: Path, device: Device = Device.CPU) -> None:
        remedy = "Give a file that `fishway species learn` wrote."
        try:
            model = Model(path, device)
        except UsageError as error:
            if not path.is_file():
                raise UsageError(f"The species file {path} does not exist. {remedy}") from None
            if error.__cause__:
                raise UsageError(f"{path} is damaged, or is not a species file. {remedy}") from error
            raise
        if model.metadata.get(KIND_KEY) != SPECIES_KIND:
            raise UsageError(f"{path} is a model of another kind. {remedy}")
        super().__init__(model)
        self.rule = msgspec.json.decode(model.metadata[RULE_KEY], type=Rule)

    def identify(self, views: Sequence[Pixels]) -> Identification:
        vectors, scores, familiarities = map(np.array, zip(*(view(self.model, each) for each in views), strict=True))
        return Identification(*self.rule.decide(scores, familiarities), pooled(vectors))

    def name(self, views: Sequence[Pixels]) -> Verdict:
        species, confidence, _ = self.identify(views)
        return Verdict(species, confidence)
