"""ONNX Runtime sessions and model inputs."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read when the runtime is imported
