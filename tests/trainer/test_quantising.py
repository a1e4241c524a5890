import numpy as np
import pytest

from fishway.core.boxes import ious
from fishway.core.detections import Frame
from fishway.detector.heatmap import SHIPPED_INT8_MODEL, SHIPPED_MODEL, HeatmapDetector
from fishway.embedder import appearance
from fishway.inference.model import Model
from fishway.trainer.quantising import job
from footage import two_up_one_down


def test_a_quantised_detector_finds_the_same_fish(fishway, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "BATCHES", 3)
    assert fishway("quantise", SHIPPED_MODEL, "--out", "small.onnx").status == 0

    scene = two_up_one_down()
    frames = [Frame(picture, scene.wall) for _, picture in scene.pictures([1.5, 2, 4.5, 7])]
    small, whole = (
        HeatmapDetector(Model(path), 0.5).detect(frames) for path in (tmp_path / "small.onnx", SHIPPED_MODEL)
    )
    for found, wanted in zip(small, whole, strict=True):
        assert np.diag(ious(found.boxes, wanted.boxes)) == pytest.approx([1], abs=0.1)
        assert found.scores == pytest.approx(wanted.scores, abs=0.06)
    assert (tmp_path / "small.onnx").stat().st_size < SHIPPED_MODEL.stat().st_size / 3


@pytest.mark.parametrize(
    ("model", "cause"), [(SHIPPED_INT8_MODEL, "already in integers"), (appearance.SHIPPED_MODEL, "not one of")]
)
def test_what_cannot_be_quantised_is_refused(fishway, model, cause):
    ran = fishway("quantise", model, "--out", "small.onnx")

    assert (ran.status, cause in ran.err) == (2, True)
