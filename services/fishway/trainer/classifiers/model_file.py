"""A sound file or a convolutional species file, as the network that it was exported from."""

import json
from dataclasses import dataclass
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from fishway.core.errors import UsageError
from fishway.inference.inputs import KIND_KEY
from fishway.inference.spectra import LABELS_KEY, SOUND_KIND
from fishway.inference.verdict import SPECIES_KIND
from fishway.trainer.classifiers.medium import Medium
from fishway.trainer.classifiers.network import Classifier
from fishway.trainer.classifiers.sound import Sound
from fishway.trainer.classifiers.weights import HEARD_KEY, KERNELS_KEY, load_weights

REMEDY = "Give a file that `fishway sound train` or `fishway species learn --convolutional` wrote."


@dataclass(frozen=True, slots=True)
class Trained:
    medium: Medium
    network: Classifier
    labels: list[str]
    heard: list[str]  # digests of the files that the kernels learned from


def read_classifier(path: Path) -> Trained:
    if not path.is_file():
        raise UsageError(f"The model {path} does not exist. {REMEDY}")
    try:
        model = onnx.load_from_string(path.read_bytes())
        facts = {each.key: each.value for each in model.metadata_props}
        if KERNELS_KEY not in facts:
            what = "has a DINOv2 backbone, with no deep kernels" if facts.get(KIND_KEY) == SPECIES_KIND else None
            raise UsageError(f"{path} {what or 'is not a convolutional classifier'}. {REMEDY}")
        medium, labels = Sound() if facts[KIND_KEY] == SOUND_KIND else _pictures(model), json.loads(facts[LABELS_KEY])
        network = medium.network(int(facts[KERNELS_KEY]), len(labels)).frozen()
        load_weights(network, model)
        return Trained(medium, network, labels, json.loads(facts.get(HEARD_KEY, "[]")))
    except (DecodeError, KeyError, ValueError, RuntimeError) as error:
        raise UsageError(f"{path} is damaged, or is not a classifier. {REMEDY}") from error


def _pictures(model: onnx.ModelProto) -> Medium:
    from fishway.trainer.classifiers.pictures import Pictures  # timm takes seconds to load, and sound needs none

    _, height, width, _ = (side.dim_value for side in model.graph.input[0].type.tensor_type.shape.dim)
    return Pictures(width, height)
