"""A torchvision Faster R-CNN gives the same boxes through fishway as it does in torch."""

import warnings

import numpy as np
import onnx
import pytest

from fishway.cli.wiring import Wiring
from fishway.core.boxes import ious
from fishway.core.detections import Frame
from fishway.core.errors import UsageError
from fishway.core.settings import Settings
from fishway.detector.imported import SAME_FISH_IOU

PICTURE = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8).repeat(12, 0).repeat(12, 1)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A tiny one with random weights, exported as the docs show, and what it finds in PICTURE."""
    import torch
    from torchvision.models.detection import faster_rcnn, rpn

    torch.manual_seed(0)
    backbone = torch.nn.Conv2d(3, 8, 16, 16)
    network = faster_rcnn.FasterRCNN(
        backbone,
        min_size=96,
        max_size=160,
        rpn_anchor_generator=rpn.AnchorGenerator(((24, 48),), ((0.5, 1),)),
        rpn_post_nms_top_n_test=20,
        box_head=faster_rcnn.TwoMLPHead(8 * 7 * 7, 16),
        box_predictor=faster_rcnn.FastRCNNPredictor(16, 3),
    ).eval()
    network.roi_heads.box_roi_pool.featmap_names = ["0"]
    network.roi_heads.box_predictor.cls_score.weight.data *= 30
    path = tmp_path_factory.mktemp("rcnn") / "rcnn.onnx"
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        [found] = network([torch.from_numpy(PICTURE).permute(2, 0, 1) / 255])
        axes = {"image": [1, 2]}
        torch.onnx.export(
            network, ([torch.rand(3, 90, 160)],), path, input_names=["image"], dynamic_axes=axes, dynamo=False
        )
    return path, {key: value.numpy() for key, value in found.items()}


def detector_with(exported, folder, metadata):
    model = onnx.load(exported[0])
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, folder / "named.onnx")
    return Wiring(Settings.load({"detector": folder / "named.onnx", "device": "cpu"})).own_detector()


@pytest.mark.parametrize("names", [["__background__", "eel", "carp"], ["eel", "carp"], None])
def test_boxes_scores_and_classes_are_torchs(exported, tmp_path, names):
    detector, theirs = detector_with(exported, tmp_path, {"names": str(names)} if names else {}), exported[1]

    [found] = detector.detect([Frame(PICTURE)])

    same = ious(found.boxes, theirs["boxes"]).argmax(1)
    assert len(found) > 2
    assert found.boxes == pytest.approx(theirs["boxes"][same], abs=0.05)
    assert found.scores == pytest.approx(theirs["scores"][same], abs=1e-3)
    assert (ious(theirs["boxes"][theirs["scores"] > 0.21], found.boxes).max(1) > SAME_FISH_IOU).all()
    assert detector.describe(96, 72).class_names == (("eel", "carp") if names else ())
    assert np.array_equal(found.classes, theirs["labels"][same] - 1 if names else None)


def test_too_few_names_are_refused(exported, tmp_path):
    detector = detector_with(exported, tmp_path, {"names": "['__background__', 'eel']"})

    with pytest.raises(UsageError, match="labels beyond the 1 names"):
        list(detector.detect([Frame(PICTURE)]))
