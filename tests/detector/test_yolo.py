"""Against real exports, and the boxes that their makers' own code finds with them."""

import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fishway.core.boxes import areas, ious
from fishway.core.detections import Frame
from fishway.core.errors import UsageError
from fishway.detector.imported import LEAST_SCORE, SAME_FISH_IOU
from fishway.detector.yolo import YoloDetector
from fishway.inference.model import Model

PEERS = Path(__file__).parents[2] / "benchmarks" / "peers" / "environment.py"
CLASSES_OF_EXPORT = {
    "yolo11": 3,
    "yolo11-dynamic": 3,
    "yolo11-nms": 2,
    "yolov8-batch": 2,
    "yolov8-half": 1,
    "yolov8-segment": 3,
    "yolov5u": 3,
    "yolov5": 3,
    "yolov5-one-class-half": 1,
    "yolov5-segment-dynamic": 2,
}


@pytest.fixture(scope="session")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    command = [sys.executable, PEERS, "record_exports.py", folder, str(LEAST_SCORE), str(SAME_FISH_IOU)]
    subprocess.run(command, check=True)
    return folder


@pytest.fixture(scope="session")
def pictures(exports):
    return [cv2.imread(str(path))[..., ::-1] for path in sorted(exports.glob("picture-*.png"))]


@pytest.fixture(scope="session")
def detectors(exports):
    return {name: YoloDetector(Model(exports / f"{name}.onnx")) for name in CLASSES_OF_EXPORT}


@pytest.mark.parametrize(("name", "classes"), CLASSES_OF_EXPORT.items())
def test_an_export_gives_the_boxes_that_its_makers_code_gives(exports, detectors, pictures, name, classes):
    recorded = [np.reshape(rows, (-1, 6)) for rows in json.loads((exports / "boxes.json").read_text())[name]]
    recorded = [rows[areas(rows[:, :4]) > 0] for rows in recorded]  # the peers keep boxes that lie in the padding

    assert sum(map(len, recorded)) >= 10
    assert detectors[name].describe(640, 360).class_names == ("sockeye", "brown trout", "异齿裂腹鱼")[:classes]
    found, matched = list(detectors[name].detect(map(Frame, pictures))), 0
    for ours, theirs, picture in zip(found, recorded, pictures, strict=True):
        # YOLOv5 undoes the letterbox without its rounding, which is up to one of the model's 160 pixels.
        tolerance = [max(picture.shape) / 160] * 4 + [1e-3, 0]
        differences = np.column_stack([ours.boxes, ours.scores, ours.classes]) - theirs[:, None]
        matched += (np.abs(differences) <= tolerance).all(axis=2).any(axis=1).sum()
    # Of two overlapping boxes with one score, which half precision makes common, either may be kept.
    assert matched >= 0.97 * max(sum(map(len, found)), sum(map(len, recorded)))


@pytest.mark.parametrize(
    ("name", "camera", "wanted"),
    [
        ("yolo11", (1280, 720), (160, 90)),
        ("yolo11", (720, 1280), (54, 96)),
        ("yolo11-dynamic", (720, 1280), (90, 160)),
        ("yolov5-segment-dynamic", (3840, 2160), (640, 360)),
    ],
)
def test_the_size_asked_for_fits_the_model_and_keeps_the_pictures_shape(detectors, name, camera, wanted):
    described = detectors[name].describe(*camera)

    assert (described.width, described.height) == wanted
    assert not described.uses_background


def test_no_two_boxes_are_one_fish_whatever_their_species(detectors, pictures):
    [found] = detectors["yolo11-dynamic"].detect([Frame(cv2.resize(pictures[0], (160, 160)))])
    inner = found.select((found.boxes > 0).all(axis=1) & (found.boxes < 160).all(axis=1))

    assert len(set(inner.classes)) > 1
    assert np.triu(ious(inner.boxes, inner.boxes), 1).max() <= SAME_FISH_IOU


def test_a_model_with_a_fixed_batch_answers_before_it_reads_the_next_frame(detectors, pictures):
    frames = map(Frame, pictures)

    next(detectors["yolov8-batch"].detect(frames))

    assert len(list(frames)) == len(pictures) - 1


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.sampled_from(["yolo11", "yolo11-dynamic", "yolo11-nms"]), st.integers(1, 700), st.integers(1, 700))
def test_boxes_lie_in_a_frame_of_any_size(detectors, pictures, name, width, height):
    wanted = detectors[name].describe(width, height)

    [found] = detectors[name].detect([Frame(cv2.resize(pictures[0], (width, height)))])

    assert ((found.boxes >= 0) & (found.boxes <= [width, height] * 2)).all()
    assert ((found.scores >= LEAST_SCORE) & (found.scores <= 1)).all()
    assert detectors[name].describe(wanted.width, wanted.height) == wanted


@pytest.mark.parametrize("task", ["pose", "classify"])
def test_a_model_for_another_task_is_refused(exports, task):
    with pytest.raises(UsageError, match=f"task '{task}'.*yolo export"):
        YoloDetector(Model(exports / f"{task}.onnx"))


@pytest.mark.parametrize(
    ("name", "metadata", "message"),
    [
        ("yolov5", {}, "no class names"),
        ("yolov5", {"names": "sockeye"}, "no class names"),
        ("yolov5", {"names": "['sockeye']"}, "not boxes of its 1 classes"),
        ("classify", {"names": "['sockeye']"}, "not boxes"),
        ("yolo11-nms", {"names": "['a', 'b']", "task": "detect", "head": "RTDETRDecoder"}, "RT-DETR"),
    ],
)
def test_a_model_that_cannot_be_understood_is_refused(exports, tmp_path, name, metadata, message):
    model = onnx.load(exports / f"{name}.onnx")
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, tmp_path / "foreign.onnx")

    with pytest.raises(UsageError, match=message):
        YoloDetector(Model(tmp_path / "foreign.onnx"))
