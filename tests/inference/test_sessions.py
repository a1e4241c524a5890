"""Opening sessions, which on a GPU each camera's thread may do."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import onnxruntime

from fishway.embedder.appearance import SHIPPED_MODEL
from fishway.inference.model import Model


def test_sessions_that_open_together_give_standard_output_back(monkeypatch):
    session, before = onnxruntime.InferenceSession(SHIPPED_MODEL, providers=["CPUExecutionProvider"]), sys.stdout
    pauses_s = [0.3, 0.1]  # the first to start is the first to end
    monkeypatch.setattr(sys, "stdout", before)
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: time.sleep(pauses_s.pop()) or session)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(Model, [SHIPPED_MODEL] * 2))

    assert sys.stdout is before
