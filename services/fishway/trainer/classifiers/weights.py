"""A frozen classifier's weights, to and from its ONNX file."""

import json
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from fishway.inference.spectra import LABELS_KEY
from fishway.trainer.classifiers.network import Classifier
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
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in model.graph.initializer}
    for node in model.graph.node:  # the exporter stores equal tensors once
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    for name, weights in network.state_dict().items():
        if weights.is_floating_point():
            weights.copy_(stored[name].view_as(weights))
