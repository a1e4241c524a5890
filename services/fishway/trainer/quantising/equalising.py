"""A value's channels share one 8-bit scale, so the faint ones are raised, and the weights that read them lowered."""

from collections.abc import Sequence

import numpy as np
from onnx import ModelProto

from fishway.core.arrays import Pixels
from fishway.trainer.quantising.graphs import Weights, nodes_of, values_in

FAINTEST_SHARE = 0.05  # a channel that is nearly dead is raised no further
PASS_A_SCALE_ON = ("Relu", "Add", "Resize")


def equalise(model: ModelProto, batches: Sequence[Pixels]) -> None:
    """The model's outputs stay as they were."""
    weights, convolutions = Weights(model), nodes_of(model, "Conv")
    read = [node.input[0] for node in convolutions]
    peaks = [
        {name: np.abs(value).max((2, 3)).mean(0) for name, value in values.items()}
        for values in values_in(model, read, batches)
    ]
    for family in _families(model):
        readers = [node for node in convolutions if node.input[0] in family]
        own = np.mean([batch[node.input[0]] for batch in peaks for node in readers], axis=0)
        widths = [weights[reader.input[1]].shape[1] for reader in readers]
        if not own.max() or not set(widths) <= {1, len(own)}:  # dead, or read in groups
            continue
        # A depthwise kernel has a scale for each channel, and takes all of the change. Any other shares it.
        shares = np.maximum(own / own.max(), FAINTEST_SHARE) ** (1 if max(widths) == 1 else 0.5)
        for writer in (node for node in convolutions if node.output[0] in family):
            for name in writer.input[1:]:
                weights[name] = (weights[name].T / shares).T
        for reader, width in zip(readers, widths, strict=True):
            weights[reader.input[1]] *= shares.reshape((-1, 1, 1, 1) if width == 1 else (-1, 1, 1))


def _families(model: ModelProto) -> list[set[str]]:
    """The sets of values that must be scaled together, and that only convolutions write and read."""
    family_of = {node.output[0]: {node.output[0]} for node in model.graph.node} | {"planes": {"planes"}}
    for node in nodes_of(model, *PASS_A_SCALE_ON):
        joined = {node.output[0]}.union(
            *(family_of.get(name, {name}) for name in node.input[: 1 + (node.op_type == "Add")])
        )
        family_of |= dict.fromkeys(joined, joined)
    others = [node for node in model.graph.node if node.op_type not in ("Conv", *PASS_A_SCALE_ON)]
    fixed = {name for node in others for name in (*node.input, *node.output)}
    fixed |= {each.name for each in (*model.graph.input, *model.graph.output)} | {
        each.name for each in model.graph.initializer
    }
    return [family for name, family in family_of.items() if name == min(family) and not family & fixed]
