"""DINOv2 as an ONNX graph for pictures of one size."""

import math
from collections.abc import Mapping

import cv2
import numpy as np
from onnx import TensorProto

from fishway.core.arrays import Floats
from fishway.inference.graph import Graph
from fishway.inference.looks import LOOKS

IMAGENET_MEAN, IMAGENET_SPREAD = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])
HEAD_WIDTH = 64
PATCHES_AT_DEPTH = 5 / 6  # the last layers trade a patch's own detail for the gist of the picture


class Backbone:
    """Three values of `graph`, for a backbone D wide and a grid of P patches.

    vector: (D,) of unit length, what the picture shows. patches: (LOOKS, P, D), each of unit length.
    attention: (LOOKS, P), the share of the backbone's attention on each patch, which is mostly on the subject.
    """

    def __init__(self, weights: Mapping[str, Floats], columns: int, rows: int) -> None:
        self._weights = weights
        self.width, _, patch_side, _ = weights["embeddings.patch_embeddings.projection.weight"].shape
        self.graph = add = Graph((LOOKS, rows * patch_side, columns * patch_side, 3))
        depth = sum(name.endswith("mlp.fc2.weight") for name in weights)
        tokens, layers = self._embedded(columns, rows), []
        for index in range(depth):
            tokens, attention = self._layer(tokens, f"encoder.layer.{index}", is_last=index == depth - 1)
            layers.append(tokens)
        summaries = add.unit(self._normalised(tokens, "layernorm"))
        self.vector = add.unit(add("ReduceSum", summaries, [0, 1], keepdims=0))
        patch_range = [1], [1 + columns * rows], [1]
        self.patches = add.unit(add("Slice", layers[min(round(depth * PATCHES_AT_DEPTH), depth - 1) - 1], *patch_range))
        on_patches = add("Slice", add("ReduceSum", attention, [1, 2], keepdims=0), *patch_range)
        self.attention = add("Div", on_patches, add("ReduceSum", on_patches, [1]))

    def _embedded(self, columns: int, rows: int) -> str:
        add, projection = self.graph, "embeddings.patch_embeddings.projection"
        kernel, bias = self._weights[f"{projection}.weight"], self._weights[f"{projection}.bias"]
        levels = add("Div", add("Sub", add("Cast", add.INPUT, to=TensorProto.FLOAT), IMAGENET_MEAN), IMAGENET_SPREAD)
        cells = add("Conv", add("Transpose", levels, perm=[0, 3, 1, 2]), kernel, bias, strides=kernel.shape[2:])
        patches = add("Transpose", add("Reshape", cells, [LOOKS, self.width, -1]), perm=[0, 2, 1])
        places = self._weights["embeddings.position_embeddings"][0]
        side = math.isqrt(len(places) - 1)
        planes = places[1:].T.reshape(-1, side, side)
        resized = np.array([cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_CUBIC) for plane in planes])
        summary = (self._weights["embeddings.cls_token"] + places[0]).repeat(LOOKS, axis=0)
        return add("Concat", summary, add("Add", patches, resized.reshape(self.width, -1).T), axis=1)

    def _layer(self, tokens: str, name: str, is_last: bool) -> tuple[str, str]:
        """The tokens after it, and its attention. The last layer works out the first token alone."""
        add = self.graph
        every = asking = self._normalised(tokens, f"{name}.norm1")
        if is_last:
            tokens, asking = (add("Slice", each, [0], [1], [1]) for each in (tokens, every))

        def by_head(source: str, part: str, order: list[int], scale: float = 1) -> str:
            projected = self._linear(source, f"{name}.attention.attention.{part}", scale)
            return add("Transpose", add("Reshape", projected, [0, 0, -1, HEAD_WIDTH]), perm=order)

        queries = by_head(asking, "query", [0, 2, 1, 3], HEAD_WIDTH**-0.5)
        attention = add("Softmax", add("MatMul", queries, by_head(every, "key", [0, 2, 3, 1])))
        heads = add("Transpose", add("MatMul", attention, by_head(every, "value", [0, 2, 1, 3])), perm=[0, 2, 1, 3])
        mixed = self._linear(add("Reshape", heads, [0, 0, -1]), f"{name}.attention.output.dense")
        tokens = add("Add", tokens, add("Mul", mixed, self._weights[f"{name}.layer_scale1.lambda1"]))
        hidden = add("Gelu", self._linear(self._normalised(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
        change = add("Mul", self._linear(hidden, f"{name}.mlp.fc2"), self._weights[f"{name}.layer_scale2.lambda1"])
        return add("Add", tokens, change), attention

    def _linear(self, tokens: str, name: str, scale: float = 1) -> str:
        product = self.graph("MatMul", tokens, self._weights[f"{name}.weight"].T * scale)
        return self.graph("Add", product, self._weights[f"{name}.bias"] * scale)

    def _normalised(self, tokens: str, name: str) -> str:
        scale, shift = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.graph("LayerNormalization", tokens, scale, shift, epsilon=1e-6)
