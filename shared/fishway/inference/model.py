"""One ONNX model with one input, on the device that was asked for."""

import ctypes
import io
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from fishway.core.choices import Device
from fishway.core.digests import file_digest
from fishway.core.errors import UsageError
from fishway.inference.inputs import DETECTOR_KIND, EMBEDDER_KIND, KIND_KEY

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
ELEMENT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
CUDA_BATCH = 8
FATAL_ONLY = 4  # failures arrive as exceptions; the runtime's own log would repeat them on the terminal
_REDIRECTING = threading.Lock()


class Model:
    """A side of `input_shape` or `output_shapes` is None where the model leaves it free."""

    def __init__(self, path: Path, device: Device = Device.CPU) -> None:
        self.path = path
        self._session = _open_session(path, device)
        self.device = Device.CUDA if CUDA in self._session.get_providers() else Device.CPU
        # ONNX Runtime falls back to the CPU without a word.
        if device == Device.CUDA and self.device != Device.CUDA:
            raise UsageError(
                "CUDA was asked for, but ONNX Runtime cannot use it here. It needs an NVIDIA GPU with its driver, "
                "and the libraries in fishway's `gpu` extra. Install those, or use --device cpu."
            )
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or inputs[0].type not in ELEMENT_TYPES:
            raise UsageError(f"{path} does not take one batch of pictures. Export it again with a single image input.")
        self._input_name = inputs[0].name
        self.input_dtype = ELEMENT_TYPES[inputs[0].type]
        self.input_shape = _fixed_sides(inputs[0].shape)
        self.output_shapes = [_fixed_sides(output.shape) for output in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        # The CPU gains nothing from batches. On CUDA each has one size, since ONNX Runtime stalls on a new shape.
        self.batch_size = self.input_shape[0] or (CUDA_BATCH if self.device == Device.CUDA else 1)
        self.takes_pictures = False  # and not `detector_input`, which its graph then works out itself
        self._bound: Callable[[NDArray[Any]], list[NDArray[Any]]] | None = None
        if self.device == Device.CUDA and self.metadata.get(KIND_KEY) in (DETECTOR_KIND, EMBEDDER_KIND):
            self.run_as_on_gpu()

    def run_as_on_gpu(self) -> None:
        """On the CPU this is slower, and serves to test the GPU's path."""
        from fishway.inference.cuda import BoundSessions, gpu_graph

        self.takes_pictures, self.batch_size = self.metadata[KIND_KEY] == DETECTOR_KIND, CUDA_BATCH
        open_session = partial(_session_of, gpu_graph(self.path, self.takes_pictures), self.device)
        self._bound = BoundSessions(open_session, self.device.value)

    @cached_property
    def digest(self) -> str:
        return file_digest(self.path)

    def run(self, batch: NDArray[Any]) -> list[NDArray[Any]]:
        if self._bound:
            return self._bound(batch)
        outputs: list[NDArray[Any]] = self._session.run(None, {self._input_name: batch})
        return outputs

    def run_each(self, inputs: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        """The first output for each input. Inputs of one shape run together, in batches that are filled up."""
        by_shape, outputs = defaultdict(list), dict[int, NDArray[Any]]()
        for index, planes in enumerate(inputs):
            by_shape[planes.shape].append(index)
        for indices in by_shape.values():
            for first in range(0, len(indices), self.batch_size):
                own = indices[first : first + self.batch_size]
                batch = np.stack([inputs[index] for index in own + own[:1] * (self.batch_size - len(own))])
                outputs.update(zip(own, self.run(batch)[0], strict=False))
        return [outputs[index] for index in range(len(inputs))]


def _fixed_sides(shape: list[int | str | None]) -> tuple[int | None, ...]:
    return tuple(side if isinstance(side, int) else None for side in shape)


def _open_session(path: Path, device: Device) -> onnxruntime.InferenceSession:
    if not path.is_file():
        raise UsageError(f"The model {path} does not exist. Give the path of an .onnx file.")
    try:
        return _session_of(path, device)
    except Exception as error:  # the runtime's errors share no base class
        raise UsageError(f"{path} cannot be loaded as an ONNX model. Export it again. ({error})") from error


def _session_of(model: Path | bytes, device: Device) -> onnxruntime.InferenceSession:
    onnxruntime.set_default_logger_severity(FATAL_ONLY)
    onnxruntime.disable_telemetry_events()  # on Windows
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # workers are the unit of parallel work, and sums keep one order
    options.log_severity_level = FATAL_ONLY
    providers = [CUDA, CPU] if device != Device.CPU and may_have_cuda() else [CPU]
    with _quietly():
        return onnxruntime.InferenceSession(model, options, providers=providers)


@cache
def may_have_cuda() -> bool:
    """Whether CUDA is worth trying. Its libraries take seconds to load, so only a machine with a driver pays."""
    if CUDA not in onnxruntime.get_available_providers():
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    with _quietly():
        onnxruntime.preload_dlls()
    return True


@contextmanager
def _quietly() -> Iterator[None]:
    """The runtime prints on standard output, which --json needs. Two threads at once would never give it back."""
    with _REDIRECTING, redirect_stdout(io.StringIO()):
        yield
