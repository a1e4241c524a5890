"""A detector in 8-bit integers, which a CPU runs faster. It needs no torch."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import ModelProto, NodeProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_static

from fishway.core.arrays import Floats, Pixels
from fishway.core.errors import UsageError
from fishway.inference.detector_traits import DetectorTraits
from fishway.inference.inputs import DETECTOR_KIND, KIND_KEY, detector_input
from fishway.inference.model import CPU, Model
from fishway.trainer.props import Props
from fishway.trainer.scenes import compose_scene

BATCHES, BATCH = 16, 4  # each value's range is the mean over batches of its greatest, which ignores rare peaks
FAINTEST_SHARE = 0.05  # a channel that is nearly dead is raised no further
STEM_CHANNELS = 8  # the integer kernels are fast only for a multiple of four


def quantise(path: Path, cutouts: list[Pixels], seed: int = 0) -> bytes:
    """The new model's file. The ranges of its values are measured on composed scenes."""
    described = Model(path)
    if described.metadata.get(KIND_KEY) != DETECTOR_KIND:
        raise UsageError(f"{path} is not one of fishway's detectors. Give a file from `train detector` or `adapt`.")
    if any(node.op_type == "DequantizeLinear" for node in onnx.load(path).graph.node):
        raise UsageError(f"{path} is already in integers. Use it as it is.")
    batches = _scenes(DetectorTraits.read(described.metadata, path), cutouts, seed)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "model.onnx")
        model = _folded(path, work)
        _equalise(model, batches)
        onnx.save(model, work)
        convolutions = [node for node in model.graph.node if node.op_type == "Conv"]
        logging.disable(logging.WARNING)  # it advises the folding that has been done
        try:
            quantize_static(
                work,
                work,
                _Reader(batches),
                op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
                nodes_to_exclude=[convolutions[-1].name],  # 8 bits would blur the edges
                per_channel=True,
                reduce_range=True,  # with 8-bit weights, sums overflow on a CPU without VNNI
                activation_type=QuantType.QUInt8,
                extra_options={"CalibMovingAverage": True},
            )
        finally:
            logging.disable(logging.NOTSET)
        quantised = onnx.load(work)
    _feed_bytes(quantised, model)
    return bytes(quantised.SerializeToString())


class _Reader:
    def __init__(self, batches: Sequence[Pixels]) -> None:
        self._batches = iter(batches)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(({"planes": batch} for batch in self._batches), None)


def _scenes(traits: DetectorTraits, cutouts: list[Pixels], seed: int) -> list[Pixels]:
    rng, props = np.random.default_rng(seed), Props(cutouts, [])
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


def _equalise(model: ModelProto, batches: Sequence[Pixels]) -> None:
    """A value's channels share one 8-bit scale, so raise the faint ones and lower the weights that read them."""
    weights, readers = {each.name: each for each in model.graph.initializer}, defaultdict[str, list[NodeProto]](list)
    for node in model.graph.node:
        for name in node.input:
            readers[name].append(node)
    writers = {}
    for node in (node for node in model.graph.node if node.op_type == "Conv"):
        after = readers[node.output[0]]
        value = after[0].output[0] if [each.op_type for each in after] == ["Relu"] else node.output[0]
        if {each.op_type for each in readers[value]} == {"Conv"}:
            writers[value] = node

    def multiply(name: str, factors: Floats, axis: int) -> None:
        values = numpy_helper.to_array(weights[name])
        scaled = np.moveaxis(np.moveaxis(values, axis, -1) * factors, -1, axis)
        weights[name].CopyFrom(numpy_helper.from_array(scaled.astype(np.float32), name))

    for (value, writer), peaks in zip(writers.items(), _peaks(model, list(writers), batches), strict=True):
        widths = [weights[reader.input[1]].dims[1] for reader in readers[value]]
        if not peaks.max() or not set(widths) <= {1, len(peaks)}:  # dead, or read in groups
            continue
        # A depthwise kernel has a scale for each channel, and takes all of the change. Any other shares it.
        shares = np.maximum(peaks / peaks.max(), FAINTEST_SHARE) ** (1 if max(widths) == 1 else 0.5)
        for name in writer.input[1:]:
            multiply(name, 1 / shares, 0)
        for reader, width in zip(readers[value], widths, strict=True):
            multiply(reader.input[1], shares, 0 if width == 1 else 1)


def _peaks(model: ModelProto, values: list[str], batches: Sequence[Pixels]) -> list[Floats]:
    """The usual greatest size of each channel of each value."""
    opened = ModelProto.FromString(model.SerializeToString())
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in values)
    session = onnxruntime.InferenceSession(opened.SerializeToString(), providers=[CPU])
    peaks = [[np.abs(each).max((2, 3)).mean(0) for each in session.run(values, {"planes": batch})] for batch in batches]
    return [np.mean(own, axis=0) for own in zip(*peaks, strict=True)]


def _feed_bytes(quantised: ModelProto, original: ModelProto) -> None:
    """The input is bytes already, so the first convolution takes it as it is, with empty planes added."""
    constants = {each.name: numpy_helper.to_array(each) for each in original.graph.initializer}
    middle, spread = (
        constants[next(node for node in original.graph.node if node.op_type == kind).input[1]].item()
        for kind in ("Sub", "Div")
    )
    graph = quantised.graph
    stored, writer_of = {each.name: each for each in graph.initializer}, {node.output[0]: node for node in graph.node}
    stem = next(node for node in graph.node if node.op_type == "Conv")
    planes, kernel, bias = (writer_of[name] for name in stem.input)

    def read(name: str) -> Floats:
        return numpy_helper.to_array(stored[name])

    def write(name: str, values: object) -> None:
        stored[name].CopyFrom(numpy_helper.from_array(np.asarray(values).astype(read(name).dtype), name))

    bias_scales, added = read(kernel.input[1]) / spread, STEM_CHANNELS - read(kernel.input[0]).shape[1]
    write(bias.input[0], np.round(read(bias.input[0]) * read(bias.input[1]) / bias_scales))
    write(bias.input[1], bias_scales)
    write(kernel.input[0], np.pad(read(kernel.input[0]), ((0, 0), (0, added), (0, 0), (0, 0))))
    write(planes.input[1], 1 / spread)
    write(planes.input[2], middle)

    before, value = [], planes.input[0]
    while value in writer_of:
        before.append(writer_of[value])
        value = before[-1].input[0]
    for node in before:
        graph.node.remove(node)
    graph.initializer.append(numpy_helper.from_array(np.array([0, 0, 0, 0, 0, added, 0, 0]), "added planes"))
    graph.node.insert(0, helper.make_node("Pad", [value, "added planes"], [planes.input[0]]))
    del graph.value_info[:]
