"""Reading and changing an ONNX model's weights, and looking at the values inside it."""

from collections.abc import Iterator, Sequence

import numpy as np
import onnx
import onnxruntime
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, numpy_helper

from fishway.core.arrays import Floats, Pixels
from fishway.inference.model import CPU


class Weights:
    def __init__(self, model: ModelProto) -> None:
        self._stored = {each.name: each for each in model.graph.initializer}

    def __getitem__(self, name: str) -> Floats:
        return numpy_helper.to_array(self._stored[name]).copy()

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self._stored[name].CopyFrom(numpy_helper.from_array(np.asarray(values).astype(self[name].dtype), name))


def nodes_of(model: ModelProto, *kinds: str) -> list[NodeProto]:
    return [node for node in model.graph.node if node.op_type in kinds]


def values_in(model: ModelProto, names: Sequence[str], batches: Sequence[Pixels]) -> Iterator[dict[str, Floats]]:
    opened, names = ModelProto.FromString(model.SerializeToString()), sorted(set(names))
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(opened.SerializeToString(), providers=[CPU])
    return (dict(zip(names, session.run(names, {"planes": batch}), strict=True)) for batch in batches)
