"""A detector's weights, back from its ONNX file, in which batch norms are folded into their convolutions."""

from itertools import pairwise
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from fishway.core.errors import UsageError
from fishway.inference.detector_traits import BOX_PLANES, DetectorTraits
from fishway.inference.graph import is_quantised
from fishway.inference.inputs import DETECTOR_KIND, KIND_KEY
from fishway.inference.model import Model
from fishway.trainer.networks import DetectorNetwork

FILTER_LENGTH = 1.0


def exported_traits(path: Path) -> DetectorTraits:
    metadata = Model(path).metadata
    if metadata.get(KIND_KEY) != DETECTOR_KIND:
        raise UsageError(f"{path} is not one of fishway's own detectors. Give --from one that fishway trained.")
    if is_quantised(onnx.load(path, load_external_data=False)):
        raise UsageError(f"{path} is in integers, which cannot be trained. Give --from the model it was made from.")
    return DetectorTraits.read(metadata, path)


@torch.no_grad()
def load_exported(network: DetectorNetwork, path: Path, planes: Tensor) -> None:
    """Make the network compute what the file does, with batch norms whose statistics are those of `planes`."""
    source, folded, norms = exported_traits(path), _convolutions(path), []
    for (name, layer), (_, norm) in pairwise(network.named_modules()):
        if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            if name not in folded and not name.startswith(("contexts", "tower")):  # only the options may be new
                raise UsageError(f"{path} lacks the layer {name}. Give --from the file as fishway wrote it.")
            if name in folded:
                filters, shift = folded[name]
                # The length of a filter before a batch norm sets only how fast it learns, so all get the same.
                lengths = filters.flatten(1).norm(dim=1).clamp(min=1e-12) / FILTER_LENGTH
                layer.weight.copy_(filters / lengths[:, None, None, None])
                norm.weight.copy_(lengths)
                norm.bias.copy_(shift)
                norms.append(norm)
        elif isinstance(layer, nn.Conv2d) and name in folded and layer is not network.head:
            layer.load_state_dict(dict(zip(("weight", "bias"), folded[name], strict=True)))
    if source.grouped_head == network.traits.grouped_head:
        _load_head(network, source, *folded["head"])
    hooks = [norm.register_forward_pre_hook(_unfold) for norm in norms]
    network.eval()(planes)
    for hook in hooks:
        hook.remove()


def _unfold(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    """From a plain scale and shift, to the same function about the input's own mean and variance."""
    assert norm.running_mean is not None and norm.running_var is not None
    variance, mean = torch.var_mean(inputs[0], (0, 2, 3))
    norm.running_mean.copy_(mean)
    norm.running_var.copy_(variance)
    norm.bias.add_(norm.weight * mean)
    norm.weight.mul_((variance + norm.eps).sqrt())


def _load_head(network: DetectorNetwork, source: DetectorTraits, filters: Tensor, shift: Tensor) -> None:
    """The planes of the boxes, and of each class that keeps its name."""
    assert network.head.bias is not None
    known = {name: row for row, name in enumerate([*range(BOX_PLANES), *source.class_names])}
    for row, name in enumerate([*range(BOX_PLANES), *network.traits.class_names]):
        if name in known:
            network.head.weight[row], network.head.bias[row] = filters[known[name]], shift[known[name]]


def stored_tensors(graph: onnx.GraphProto) -> dict[str, Tensor]:
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    for node in graph.node:  # the exporter stores equal tensors once
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    return stored


def _convolutions(path: Path) -> dict[str, tuple[Tensor, Tensor]]:
    """The filters and the shift of each, by its layer's name."""
    graph = onnx.load(path, load_external_data=False).graph
    values, found, name = stored_tensors(graph), {}, ""
    for node in graph.node:
        stored = [values[each] for each in node.input if each in values]
        if node.op_type == "Conv" and stored:
            name = _layer_name(node.name)
            found[name] = stored[0], stored[1] if len(stored) > 1 else torch.zeros(len(stored[0]))
        elif node.op_type == "BatchNormalization" and name:  # a cast after its convolution kept it from being folded
            scale, shift, mean, variance = stored
            gain = scale / (variance + onnx.helper.get_node_attr_value(node, "epsilon")).sqrt()
            found[name] = found[name][0] * gain[:, None, None, None], shift - mean * gain
    return found


def _layer_name(node: str) -> str:
    """/stages.0/stages.0.2/conv/Conv is stages.0.2.conv."""
    return ".".join(scope for scope, inner in pairwise(node.split("/")[1:]) if not inner.startswith(f"{scope}."))
