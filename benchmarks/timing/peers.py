"""What people run instead of `fishway count`. Each is timed inside this process, on one thread, without start-up."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from timing.bench import cpu_seconds


def open_video(path):
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    assert capture.isOpened(), f"OpenCV cannot open {path}."
    return capture


def frames_in(path):
    return int(open_video(path).get(cv2.CAP_PROP_FRAME_COUNT))


def rate(video, step, most):
    """Frames for each CPU second, over the video's first frames. `step(capture, number)` takes one."""
    capture, number = open_video(video), min(most, frames_in(video) - 1)
    step(capture, 0)
    return number / cpu_seconds(lambda: [step(capture, each) for each in range(1, number + 1)])


def play(video, step):
    capture = open_video(video)
    for number in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT))):
        step(capture, number)


def read(capture, _):
    assert capture.read()[0]


def grab(capture, _):
    """Decoding, without the conversion to BGR."""
    assert capture.grab()


@dataclass(frozen=True)
class Yolo:
    name: str
    width: int
    height: int
    every: int = 1

    def step(self, bench):
        """Decoding, letterboxing and the network. Its boxes are not even read, which flatters it."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        model = bench.cached("peers", _export) / f"{self.name}-{self.width}x{self.height}.onnx"
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        padded = np.full((self.height, self.width, 3), 114, np.uint8)

        def step(capture, number):
            grab(capture, number)
            if number % self.every == 0:
                picture = capture.retrieve()[1]
                height = self.width * picture.shape[0] // picture.shape[1]
                padded[:height] = cv2.resize(picture, (self.width, height))
                session.run(None, {"images": cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True)})

        return step


TUNED = Yolo("yolo11n", 320, 192, every=2)


def _export(folder):
    export = [sys.executable, Path(__file__).parents[1] / "peers/environment.py", "export_for_timing.py", folder]
    subprocess.run(export, check=True, stdout=sys.stderr)
