"""Rounding weights one at a time, while the rest make up for each error, as in Frantar and others' GPTQ."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from onnx import ModelProto, NodeProto, helper

from fishway.core.arrays import Floats, Pixels
from fishway.trainer.quantising.graphs import Weights, nodes_of, values_in

LARGEST_WEIGHT = 64  # with larger ones, pairs of products overflow on a CPU without VNNI
DAMPING = 0.01  # of the inputs' mean square, so that those seen little move little
PLACES = 1000  # of each batch's pictures, about


def round_weights(quantised: ModelProto, exact: ModelProto, batches: Sequence[Pixels]) -> None:
    """Replace the weights that were each rounded to the nearest."""
    convolutions, floats, integers = nodes_of(exact, "Conv"), Weights(exact), Weights(quantised)
    moments: list[Floats | float] = [0.0] * len(convolutions)
    for values in values_in(exact, [node.input[0] for node in convolutions], batches):
        moments = [
            total + _moments(node, values[node.input[0]]) for total, node in zip(moments, convolutions, strict=True)
        ]
    writer_of = {node.output[0]: node for node in quantised.graph.node}
    twins = {node.name: node for node in nodes_of(quantised, "Conv")}
    for node, total in zip(convolutions, moments, strict=True):
        if len(node.input) < 3 or twins[node.name].input[1] not in writer_of:
            continue
        kernel, bias = (writer_of[name].input for name in twins[node.name].input[1:])
        steps, shape = integers[kernel[1]][:, None], floats[node.input[1]].shape
        rows = np.column_stack([floats[node.input[1]].reshape(len(steps), -1), floats[node.input[2]]]) / steps
        whole = _rounded(rows, np.asarray(total))
        integers[kernel[0]] = whole[:, :-1].reshape(shape)
        integers[bias[0]] = np.round(whole[:, -1] * steps[:, 0] / integers[bias[1]])


def _moments(node: NodeProto, value: Floats) -> Floats:
    """(groups, K + 1, K + 1): the mean products of the K numbers under a kernel, and of a 1 for its bias."""
    given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    top, left, bottom, right = given["pads"]
    padded = np.pad(value, ((0, 0), (0, 0), (top, bottom), (left, right)))
    windows = sliding_window_view(padded, given["kernel_shape"], axis=(2, 3))
    apart = max(int(np.sqrt(value[:, 0].size / PLACES)), 1)
    windows = windows[:, :, ::apart, ::apart].transpose(1, 4, 5, 0, 2, 3)
    seen = windows.reshape(given["group"], -1, windows[0, 0, 0].size)
    seen = np.concatenate([seen, np.ones_like(seen[:, :1])], axis=1)
    return np.asarray(seen @ seen.mT / seen.shape[2], float)


def _rounded(rows: Floats, moments: Floats) -> Floats:
    """Each row is a kernel and then its bias, which is not rounded and takes what is left."""
    groups, size, _ = moments.shape
    damping = DAMPING * np.trace(moments[:, :-1, :-1], axis1=1, axis2=2) / size + 1e-8
    spread = np.linalg.cholesky(np.linalg.inv(moments + damping[:, None, None] * np.eye(size))).mT
    grouped = rows.reshape(groups, -1, size).astype(float)
    for index in range(size - 1):
        errors = grouped[..., index] - grouped[..., index].round().clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
        grouped[..., index:] -= errors[..., None] * (spread[:, index, index:] / spread[:, index, index, None])[:, None]
    grouped[..., :-1] = grouped[..., :-1].round()
    return grouped.reshape(rows.shape)
