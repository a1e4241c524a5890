"""Our own models as a GPU runs them best: in half precision, from raw pictures, with one shape to a session."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnxruntime import InferenceSession, OrtValue
from onnxruntime.quantization.onnx_model import ONNXModel
from onnxruntime.transformers.float16 import convert_float_to_float16

from fishway.inference import inputs
from fishway.inference.graph import is_quantised

MOST_SHAPES = 16  # a detector's inputs all have one area, so cameras give few shapes

# `inputs.detector_input` for a batch of (picture, background) pairs. A test holds the two together.
_DETECTOR_INPUT = f"""
    detector_input (uint8[batch, 2, height, width, 3] pairs) => (uint8[batch, 6, height, width] prepared)
    <int64[1] pair_axis = {{1}}, float one = {{1}}, float white = {{255}},
     float darkest = {{{inputs.DARKEST_LEVEL}}}, float root_gain = {{{inputs.ROOT_GAIN}}},
     float unchanged = {{{inputs.UNCHANGED}}}, float greatest_root = {{{inputs.UNCHANGED - 1}}}>
    {{
        levels = Cast <to = 1> (pairs)
        both = Transpose <perm = [0, 1, 4, 2, 3]> (levels)
        first, second = Split <axis = 1> (both)
        picture = Squeeze (first, pair_axis)
        background = Squeeze (second, pair_axis)
        mean = ReduceMean <axes = [1, 2, 3]> (background)
        whole_mean = Round (mean)
        brightness = Max (whole_mean, darkest)

        relative = Div (picture, brightness)
        raised = Add (relative, one)
        share = Div (relative, raised)
        exact_tones = Mul (share, white)
        tones = Round (exact_tones)

        change = Sub (picture, background)
        size = Abs (change)
        relative_size = Div (size, brightness)
        root = Sqrt (relative_size)
        scaled_root = Mul (root, root_gain)
        exact_root = Min (scaled_root, greatest_root)
        whole_root = Round (exact_root)
        sign = Sign (change)
        signed_root = Mul (whole_root, sign)
        roots = Add (signed_root, unchanged)

        stacked = Concat <axis = 1> (tones, roots)
        prepared = Cast <to = 2> (stacked)
    }}
"""


def gpu_graph(path: Path, is_detector: bool) -> bytes:
    """A detector's takes (N, 2, height, width, 3) bytes: each picture, then its background."""
    model = onnx.load(path)
    if not is_quantised(model):
        model = convert_float_to_float16(model, keep_io_types=True)
        ONNXModel(model).topological_sort()  # the conversion leaves its casts at the end
    if is_detector:
        front = onnx.helper.make_model(
            onnx.parser.parse_graph(_DETECTOR_INPUT), ir_version=model.ir_version, opset_imports=model.opset_import
        )
        model = onnx.compose.merge_models(front, model, [("prepared", model.graph.input[0].name)], prefix1="input/")
    return bytes(model.SerializeToString())


class BoundSessions:
    """A session stalls whenever its input's shape changes, so each shape has its own, with buffers on the device."""

    def __init__(self, open_session: Callable[[], InferenceSession], device: str) -> None:
        self._open_session, self._device = open_session, device
        self._lock, self._bound = threading.Lock(), lru_cache(MOST_SHAPES)(self._bind)

    def __call__(self, batch: NDArray[np.uint8]) -> list[NDArray[Any]]:
        with self._lock:
            session, binding, buffer = self._bound(batch.shape)
            buffer.update_inplace(batch)
            session.run_with_iobinding(binding)
            return [np.array(output) for output in binding.copy_outputs_to_cpu()]

    def _bind(self, shape: tuple[int, ...]) -> tuple[InferenceSession, Any, OrtValue]:
        session = self._open_session()
        binding, buffer = session.io_binding(), OrtValue.ortvalue_from_shape_and_type(shape, np.uint8, self._device)
        binding.bind_ortvalue_input(session.get_inputs()[0].name, buffer)
        binding.bind_output(session.get_outputs()[0].name, self._device)
        return session, binding, buffer
