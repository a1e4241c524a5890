"""Naming a fish from its views, with a file that `fishway species learn` wrote."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from fishway.core.arrays import Floats, Pixels
from fishway.core.choices import Device
from fishway.embedder.search_model import SearchModel, pooled
from fishway.inference.own_models import open_own_model
from fishway.inference.verdict import RULE_KEY, SPECIES_KIND, Rule, Verdict
from fishway.inference.viewing import view


class Identification(NamedTuple):
    species: str
    confidence: float
    vector: Floats  # (D,) of unit length


class SpeciesModel(SearchModel):
    """Each method takes one or more views of one fish, of any size, and may be called from several threads."""

    def __init__(self, path: Path, device: Device = Device.CPU) -> None:
        super().__init__(open_own_model(path, SPECIES_KIND, "fishway species learn", device))
        self.rule = msgspec.json.decode(self.model.metadata[RULE_KEY], type=Rule)

    def identify(self, views: Sequence[Pixels]) -> Identification:
        vectors, scores, familiarities = map(np.array, zip(*(view(self.model, each) for each in views), strict=True))
        return Identification(*self.rule.decide(scores, familiarities), pooled(vectors))

    def name(self, views: Sequence[Pixels]) -> Verdict:
        species, confidence, _ = self.identify(views)
        return Verdict(species, confidence)
