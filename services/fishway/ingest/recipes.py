"""The settings and models that made a count, as the ledger keeps them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

from fishway.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Models:
    """Digests of their files."""

    detector: str
    species: str  # empty if there is none


def counting_recipe(settings: Settings, models: Models) -> str:
    """All that decides which fish passed, besides the footage."""
    parts = {key: getattr(settings, key) for key in ("upstream", "region", "masks", "preset", "least_score")}
    parts |= {"line": settings.counting_line, "enhance": settings.enhancement}
    return json.dumps(parts | {"detector": models.detector, "fishway": _version()})


def whole_recipe(settings: Settings, models: Models) -> str:
    """With what only describes the fish, and can change without decoding again."""
    described = {"species": models.species, "width_cm": settings.width_cm}
    return json.dumps(json.loads(counting_recipe(settings, models)) | described)


def species_model_of(recipe: str) -> str:
    return str(json.loads(recipe).get("species", ""))


def upstream_of(recipe: str) -> str | None:
    return json.loads(recipe).get("upstream") or None


@cache
def _version() -> str:
    return version("fishway")
