"""What a detector costs a frame: arithmetic, counted from a run of its graph, and time."""

import json
import math
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from fishway.core.detections import Frame
from fishway.core.stages import Detector
from fishway.inference.model import CPU, FATAL_ONLY, Model

LEAST_TIMED_S, MOST_ROUNDS = 1.0, 10


@dataclass(frozen=True, slots=True)
class Cost:
    gflops: float  # of convolutions and matrix products, with two for each multiplication and addition
    fps: float  # one frame at a time, from scaled pixels to final boxes
    cpu_ms: float  # which other programs on the machine hardly change


class WatchedModel(Model):
    """Keeps its last input, which only its detector knows how to make."""

    last_batch: NDArray[Any]

    def run(self, batch: NDArray[Any]) -> list[NDArray[Any]]:
        self.last_batch = batch
        return super().run(batch)


def measure_cost(detector: Detector, model: WatchedModel, frames: Sequence[Frame]) -> Cost:
    """For the commonest size among the frames, as a camera has one size."""
    usual = statistics.mode(frame.pixels.shape for frame in frames)
    frames = [frame for frame in frames if frame.pixels.shape == usual]
    list(detector.detect(frames[:1]))  # the first run at a size is slow
    flops = count_flops(model.path, model.last_batch) / (len(model.last_batch) if model.last_batch.ndim == 4 else 1)
    wall_s, cpu_s = list[float](), list[float]()
    while sum(wall_s) < LEAST_TIMED_S and len(wall_s) < MOST_ROUNDS * len(frames):
        for frame in frames:
            started = time.perf_counter(), time.process_time()
            list(detector.detect([frame]))
            wall_s.append(time.perf_counter() - started[0])
            cpu_s.append(time.process_time() - started[1])
    # A mean for the CPU, whose clock ticks only 64 times a second on Windows.
    return Cost(flops / 1e9, 1 / statistics.median(wall_s), 1000 * statistics.fmean(cpu_s))


def count_flops(model: Path, batch: NDArray[Any]) -> int:
    """From the runtime's profile, since the shapes in a two-stage detector are known only as it runs."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, FATAL_ONLY
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")  # which would hide the weights' shapes
    with tempfile.TemporaryDirectory() as scratch:
        options.enable_profiling, options.profile_file_prefix = True, str(Path(scratch, "profile"))
        session = onnxruntime.InferenceSession(model, options, providers=[CPU])
        session.run(None, {session.get_inputs()[0].name: batch})
        events = json.loads(Path(session.end_profiling()).read_text(encoding="utf-8", errors="replace"))
    return 2 * sum(_products(event["args"]) for event in events if "output_type_shape" in event.get("args", {}))


def _products(node: dict[str, Any]) -> int:
    inputs, outputs = (
        [shape for typed in node[key] for shape in typed.values()] for key in ("input_type_shape", "output_type_shape")
    )
    match node["op_name"]:
        case "Conv" | "ConvInteger" | "QLinearConv":
            kernel = next(shape for shape in inputs[1:] if len(shape) > 2)
            return int(math.prod(outputs[0]) * math.prod(kernel[1:]))
        case "ConvTranspose":
            return int(math.prod(inputs[0]) * math.prod(inputs[1][1:]))
        case "MatMul" | "MatMulInteger" | "QLinearMatMul":
            return int(math.prod(outputs[0]) * inputs[0][-1])
        case "Gemm":
            return int(math.prod(inputs[0]) * outputs[0][-1])
    return 0
