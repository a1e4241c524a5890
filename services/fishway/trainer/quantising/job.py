"""The steps from a detector in floats to one in integers."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import ModelProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_static

from fishway.core.arrays import Pixels
from fishway.core.errors import UsageError
from fishway.inference.detector_traits import DetectorTraits
from fishway.inference.graph import is_quantised
from fishway.inference.inputs import DETECTOR_KIND, KIND_KEY, detector_input
from fishway.inference.model import CPU, Model
from fishway.trainer.props import Props
from fishway.trainer.quantising.equalising import equalise
from fishway.trainer.quantising.graphs import Weights, nodes_of
from fishway.trainer.quantising.rounding import round_weights
from fishway.trainer.scenes import compose_scene

BATCHES, BATCH = 16, 4  # each value's range is the mean over batches of its greatest, which ignores rare peaks
STEM_CHANNELS = 8  # the integer kernels are fast only for a multiple of four


def quantise(path: Path, cutouts: list[Pixels]) -> bytes:
    """The new model's file. The ranges of its values are measured on composed scenes."""
    described = Model(path)
    if described.metadata.get(KIND_KEY) != DETECTOR_KIND:
        raise UsageError(f"{path} is not one of fishway's detectors. Give a file from `train detector` or `adapt`.")
    if is_quantised(onnx.load(path)):
        raise UsageError(f"{path} is already in integers. Use it as it is.")
    batches = _scenes(DetectorTraits.read(described.metadata, path), cutouts)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "model.onnx")
        model = _folded(path, work)
        equalise(model, batches)
        onnx.save(model, work)
        logging.disable(logging.WARNING)  # it advises the folding that has been done
        try:
            quantize_static(
                work,
                work,
                _Reader(batches),
                op_types_to_quantize=["Conv", "Add", "Relu"],
                nodes_to_exclude=_after_upsampling(model),
                per_channel=True,
                reduce_range=True,
                activation_type=QuantType.QUInt8,
                extra_options={"CalibMovingAverage": True},
            )
        finally:
            logging.disable(logging.NOTSET)
        quantised = onnx.load(work)
    round_weights(quantised, model, batches)
    _feed_bytes(quantised, model)
    return bytes(quantised.SerializeToString())


class _Reader:
    def __init__(self, batches: Sequence[Pixels]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(({"planes": batch} for batch in self._batches), None)


def _scenes(traits: DetectorTraits, cutouts: list[Pixels]) -> list[Pixels]:
    rng, props = np.random.default_rng(0), Props(cutouts, [])
    scenes = (compose_scene(rng, props, *traits.input_size(1280, 720)) for _ in range(BATCHES * BATCH))
    planes = [
        detector_input(each.picture, each.background if traits.uses_background else each.picture) for each in scenes
    ]
    return np.split(np.stack(planes), BATCHES)


def _folded(path: Path, work: Path) -> ModelProto:
    """With its constants and batch norms folded into the convolutions."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(work)
    onnxruntime.InferenceSession(path, options, providers=[CPU])
    return onnx.load(work)


def _after_upsampling(model: ModelProto) -> list[str]:
    """These stay in floats. They cost little, and 8 bits would blur the peaks that tell close fish apart."""
    names, values = [], set[str]()
    for node in model.graph.node:
        if node.op_type == "Resize" or values.intersection(node.input):
            names.append(node.name)
            values.update(node.output)
    return names


def _feed_bytes(quantised: ModelProto, original: ModelProto) -> None:
    """The input is bytes already, so the first convolution takes it as it is, with empty planes added."""
    middle, spread = (Weights(original)[nodes_of(original, kind)[0].input[1]].item() for kind in ("Sub", "Div"))
    graph, weights = quantised.graph, Weights(quantised)
    writer_of = {node.output[0]: node for node in graph.node}
    planes, kernel, bias = (writer_of[name] for name in nodes_of(quantised, "Conv")[0].input)
    bias_scales, added = weights[kernel.input[1]] / spread, STEM_CHANNELS - weights[kernel.input[0]].shape[1]
    weights[bias.input[0]] = np.round(weights[bias.input[0]] * weights[bias.input[1]] / bias_scales)
    weights[bias.input[1]] = bias_scales
    weights[kernel.input[0]] = np.pad(weights[kernel.input[0]], ((0, 0), (0, added), (0, 0), (0, 0)))
    weights[planes.input[1]], weights[planes.input[2]] = 1 / spread, middle

    before, value = [], planes.input[0]
    while value in writer_of:
        before.append(writer_of[value])
        value = before[-1].input[0]
    for node in before:
        graph.node.remove(node)
    graph.initializer.append(numpy_helper.from_array(np.array([0, 0, 0, 0, 0, added, 0, 0]), "added planes"))
    graph.node.insert(0, helper.make_node("Pad", [value, "added planes"], [planes.input[0]]))
    del graph.value_info[:]
