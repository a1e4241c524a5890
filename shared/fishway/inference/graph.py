"""Writing an ONNX graph one operation at a time, which needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

OPSET, IR_VERSION = 20, 9
HALVED_FROM = 10_000  # numbers; half precision halves the file, and the runtime widens them once, on loading


def is_quantised(model: ModelProto) -> bool:
    return any(node.op_type == "DequantizeLinear" for node in model.graph.node)


class Graph:
    """Values are known by their names. `INPUT` names the one input, which is of bytes."""

    INPUT = "looks"

    def __init__(self, input_shape: tuple[int, ...]) -> None:
        self._input = helper.make_tensor_value_info(self.INPUT, TensorProto.UINT8, input_shape)
        self._nodes, self._constants = list[NodeProto](), list[TensorProto]()

    def __call__(self, operation: str, *inputs: ArrayLike, **attributes: Any) -> str:
        """Add an operation on named values and on numbers, and name its result."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{operation}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, names, [result], **attributes))
        return result

    def unit(self, vectors: str) -> str:
        return self("Div", vectors, self("Max", self("ReduceL2", vectors, [-1]), 1e-12))

    def serialised(self, outputs: Mapping[str, str], metadata: Mapping[str, str]) -> bytes:
        """The model's file. `outputs` maps the name of each to its value."""
        nodes = [*self._nodes, *(helper.make_node("Identity", [value], [name]) for name, value in outputs.items())]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(nodes, "fishway", [self._input], results, self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
        helper.set_model_props(model, dict(metadata))
        return bytes(model.SerializeToString())

    def _constant(self, numbers: ArrayLike) -> str:
        array, name = np.asarray(numbers), f"constant{len(self._constants)}"
        halved = array.size >= HALVED_FROM
        stored = np.int64 if array.dtype.kind == "i" else np.float16 if halved else np.float32
        self._constants.append(numpy_helper.from_array(array.astype(stored), name))
        return self("Cast", name, to=TensorProto.FLOAT) if halved else name
