"""From a species model's outputs to a name, written once for validating a model and for using it."""

from typing import NamedTuple

import msgspec
import numpy as np

from fishway.core.arrays import Floats
from fishway.core.passages import UNKNOWN_SPECIES

SPECIES_KIND = "species"
RULE_KEY = "fishway.species"  # in a model's metadata, as JSON


class Verdict(NamedTuple):
    species: str
    confidence: float  # that the likeliest taught species is right; 0 for a picture unlike all that were taught


class Rule(msgspec.Struct, frozen=True):
    """With the default limits, no fish is `unknown`."""

    labels: list[str]
    sharpness: float  # log odds for each unit of score
    least_confidence: float = 0
    least_familiarity: float = -1

    def decide(self, scores: Floats, familiarities: Floats) -> Verdict:
        """One fish's verdict from its V views. scores: (V, labels). familiarities: (V,)."""
        if familiarities.mean() < self.least_familiarity:
            return Verdict(UNKNOWN_SPECIES, 0.0)
        # Views of one fish err together, so their evidence is averaged and not added.
        pooled = scores.mean(axis=0)
        confidence = float(1 / np.exp(self.sharpness * (pooled - pooled.max())).sum())
        return Verdict(
            self.labels[pooled.argmax()] if confidence >= self.least_confidence else UNKNOWN_SPECIES, confidence
        )
