"""Scores against cases that can be worked by hand, and `fishway evaluate detector` on real model files."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from boxed import HEIGHT, ROW, WIDTH, put, voc
from onnx import TensorProto, helper, numpy_helper

from fishway.core.choices import Device
from fishway.core.detections import Detections
from fishway.core.errors import UsageError
from fishway.core.stages import DetectorInput
from fishway.detector.heatmap import SHIPPED_MODEL
from fishway.trainer.datasets.reading import read_dataset
from fishway.trainer.evaluation import evaluate

SMALL, MEDIUM, OTHER, NOTHING = (0, 0, 20, 20), (100, 20, 160, 80), (30, 40, 90, 100), (170, 0, 200, 20)


class Scripted:
    """Finds the same boxes in every picture, which it wants at half size."""

    def __init__(self, *rows, names=()):
        self.rows, self.names = rows, names

    def describe(self, width, height):
        return DetectorInput(width // 2, height // 2, False, self.names, "", Device.CPU)

    def detect(self, frames):
        boxes, scores = np.reshape([row[0] for row in self.rows], (-1, 4)) / 2, np.array([row[1] for row in self.rows])
        return (
            Detections(boxes, scores, np.array([row[2] for row in self.rows]) if self.names else None) for _ in frames
        )


@pytest.fixture
def score(tmp_path):
    labels = voc(("Brown trout", MEDIUM), ("Brown trout", OTHER), ("eel", SMALL))
    dataset = read_dataset(put(tmp_path, {"a.png": None, "a.xml": labels}))
    return lambda *rows, **named: evaluate(Scripted(*rows, **named), dataset.training, dataset.class_names)


def test_a_class_agnostic_detector_is_scored_on_all_boxes(score):
    scores = score((MEDIUM, 0.9), (NOTHING, 0.8), (OTHER, 0.7))

    assert (scores.one_class, scores.boxes) == (True, 3)
    assert (scores.precision, scores.recall) == pytest.approx((2 / 3, 2 / 3))
    assert [scores.ap50, scores.map] == pytest.approx([(34 + 33 * 2 / 3) / 101] * 2)  # COCO's 101 levels of recall
    assert {size: (each.boxes, each.ap50) for size, each in scores.by_size.items()} == {
        "small": (1, 0),
        "medium": (2, pytest.approx(1)),
    }


def test_classes_match_by_name_and_not_by_number(score):
    scores = score((MEDIUM, 0.9, 2), (OTHER, 0.8, 2), (SMALL, 0.7, 0), names=("otter", "eel", "brown_trout"))

    assert {name: each.ap50 for name, each in scores.by_class.items()} == pytest.approx({"Brown trout": 1, "eel": 0})
    assert (scores.ap50, scores.unmatched_classes) == (pytest.approx(0.5), ("otter",))


def test_a_loose_box_counts_for_ap50_but_less_for_map(score):
    trout = score(((100, 20, 160, 63), 0.9, 0), ((30, 40, 90, 83), 0.9, 0), names=("Brown trout",)).by_class[
        "Brown trout"
    ]

    assert (trout.ap50, trout.map) == pytest.approx((1, 0.5))  # an overlap of 0.72 passes five of the ten levels


def test_finding_nothing_scores_nothing(score):
    scores = score()

    assert (scores.boxes, scores.precision, scores.recall, scores.ap50, scores.map) == (3, 0, 0, 0, 0)


def test_classes_with_no_name_in_common_are_refused(score):
    with pytest.raises(UsageError, match=r"share no name.*--one-class"):
        score(names=("carp", "pike"))


@pytest.mark.parametrize("rows", [[(MEDIUM, 0.5)], [(OTHER, 0.9), (MEDIUM, 0.5)]])
def test_a_difficult_box_is_neither_a_miss_nor_a_false_find(tmp_path, rows):
    labels = voc(("eel", MEDIUM), ("eel", OTHER, "<difficult>1</difficult>"))
    dataset = read_dataset(put(tmp_path, {"a.png": None, "a.xml": labels}))

    assert evaluate(Scripted(*rows), dataset.training, dataset.class_names).ap50 == pytest.approx(1)


def test_a_shoal_of_more_than_a_hundred_can_score_in_full(tmp_path):
    [picture] = read_dataset(put(tmp_path, {"a.png": None, "a.txt": ROW})).training
    boxes = np.array([(x, y, x + 10, y + 10) for x in range(0, 150, 10) for y in range(0, 100, 10)])
    shoal = replace(picture, boxes=boxes / ((WIDTH, HEIGHT) * 2), classes=np.zeros(len(boxes), int))

    assert evaluate(Scripted(*((box, 0.9) for box in boxes)), [shoal], ["fish"]).ap50 == pytest.approx(1)


def fixed_rcnn(path, box):
    """Faster R-CNN's outputs, always one eel, after one convolution from 3 to 8 planes with a 5 x 5 kernel."""
    constants = {"kernel": np.zeros((8, 3, 5, 5), "f"), "box": np.array([box], "f"), "one": np.ones(1, "f")}
    nodes = [
        helper.make_node("Conv", ["image", "kernel"], ["planes"], pads=[2] * 4),
        helper.make_node("ReduceMax", ["planes"], ["zero"], keepdims=0),
        helper.make_node("Add", ["box", "zero"], ["boxes"]),
        helper.make_node("Cast", ["one"], ["labels"], to=TensorProto.INT64),
        helper.make_node("Add", ["one", "zero"], ["scores"]),
    ]
    value, real = helper.make_tensor_value_info, TensorProto.FLOAT
    outputs = [value("boxes", real, [1, 4]), value("labels", TensorProto.INT64, [1]), value("scores", real, [1])]
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "fixed", [value("image", real, [1, 3, "height", "width"])], outputs, tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    helper.set_model_props(model, {"names": "['__background__', 'eel']"})
    onnx.save(model, path)
    return path


@pytest.fixture
def eels(tmp_path):
    pictures = {"train/a.png": None, "train/b.png": None, "val/c.png": None}
    return put(
        tmp_path / "eels", pictures | {"train/a.txt": "", "train/b.txt": "", "val/c.txt": ROW, "classes.txt": "eel"}
    )


def test_one_models_figures_stand_at_the_top_of_the_json(fishway, eels, tmp_path):
    ran = fishway("evaluate", "detector", fixed_rcnn(tmp_path / "right.onnx", (20, 20, 100, 60)), eels, "--json")

    figures = ran.summary
    assert (figures["ap50"], figures["by_class"]["eel"]["recall"]) == pytest.approx((1, 1))
    assert (figures["part"], figures["pictures"], "the val part" in ran.err) == ("val", 1, True)
    assert figures["gflops"] == pytest.approx(2 * WIDTH * HEIGHT * 8 * 3 * 5 * 5 / 1e9)


def test_several_models_are_ranked(fishway, eels, tmp_path):
    fixed_rcnn(tmp_path / "[right].onnx", (20, 20, 100, 60))

    ran = fishway("evaluate", "detector", SHIPPED_MODEL, "[right].onnx", eels, "--part", "all")

    assert ran.out.rpartition("FPS")[2].split()[1:6] == ["[right].onnx", "0.333", "1.000", "0.333", "0.333"]
    assert "all 3 pictures" in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["none.onnx", "eels"], "does not exist"), ([SHIPPED_MODEL, "eels", "--part", "train"], "have no boxes")],
)
def test_what_cannot_be_scored_is_refused(fishway, eels, arguments, message):
    ran = fishway("evaluate", "detector", *arguments)

    assert (ran.status, message in ran.err) == (2, True)
