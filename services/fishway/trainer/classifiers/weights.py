"""A frozen classifier's weights, to and from its ONNX file."""

import json
from collections.abc import Mapping
from pathlib import Path

import onnx
from torch import Tensor, nn

from fishway.inference.spectra import LABELS_KEY
from fishway.trainer.classifiers.network import Classifier
from fishway.trainer.exported_weights import stored_tensors
from fishway.trainer.loop import Job, export

KERNELS_KEY = "fishway.kernels"  # in the metadata: how many deep kernels there are
HEARD_KEY = "fishway.heard"  # in the metadata: the digests of the files that the kernels learned from, as JSON


def write_classifier(
    network: Classifier,
    kind: str,
    labels: list[str],
    metadata: Mapping[str, str],
    example: Tensor,
    free_axes: dict[int, str],
    out: Path,
) -> None:
    facts = {**metadata, LABELS_KEY: json.dumps(labels), KERNELS_KEY: str(network.deep.out_channels)}
    export(Job(kind, network, lambda _: (example,), nn.Identity(), free_axes, facts), network, example, out)


def load_weights(network: Classifier, model: onnx.ModelProto) -> None:
    stored = stored_tensors(model.graph)
    for name, weights in network.state_dict().items():
        if weights.is_floating_point():
            weights.copy_(stored[name].view_as(weights))
