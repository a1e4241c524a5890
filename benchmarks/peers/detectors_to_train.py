"""Three peers for one class, each with its maker's network, loss and ONNX export."""

import shutil
from collections import OrderedDict
from functools import partial
from pathlib import Path
from unittest import mock

import onnx
import torch

SIDE = 320  # the longest, so that a 16:9 picture goes in at 320 x 192, as it does for fishway's detector
NAMES = {0: "fish"}
RCNN_BACKBONE = "mobilenetv3_large_100.ra_in1k"


def centred_rows(boxes, pictures):
    """Rows of picture, class, x, y, width, height, as shares."""
    size = torch.tensor(pictures.shape[:1:-1] * 2)
    owners = torch.cat([torch.full((len(own), 1), float(index)) for index, own in enumerate(boxes)])
    shares = torch.cat(boxes) / size
    return torch.cat([owners, 0 * owners, (shares[:, :2] + shares[:, 2:]) / 2, shares[:, 2:] - shares[:, :2]], 1)


def add_metadata(path, **more):
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {each.key: each.value for each in model.metadata_props} | more)
    onnx.save(model, path)


class YoloV8n:
    learning_rate, batch = 2e-3, 8  # the rate that Ultralytics picks for AdamW and one class

    def __init__(self):
        from ultralytics import YOLO
        from ultralytics.cfg import get_cfg

        self.wrapper = YOLO("yolov8n.yaml")
        self.network = type(self.wrapper.model)("yolov8n.yaml", nc=1, verbose=False)
        self.network.names, self.network.task, self.network.args = NAMES, "detect", get_cfg()

    def loss(self, pictures, boxes):
        rows = centred_rows(boxes, pictures)
        batch = {"img": pictures, "batch_idx": rows[:, 0], "cls": rows[:, 1:2], "bboxes": rows[:, 2:]}
        return self.network.loss(batch)[0].sum() / len(pictures)

    def export(self, path):
        self.network.args, self.network.criterion = self.wrapper.model.args, None
        self.wrapper.model = self.network
        shutil.move(self.wrapper.export(format="onnx", imgsz=SIDE, dynamic=True), path)


class YoloV5s:
    learning_rate, batch = 2e-3, 8

    def __init__(self):
        import yaml
        import yolov5
        from yolov5.models.yolo import DetectionModel
        from yolov5.utils.loss import ComputeLoss

        home = Path(yolov5.__file__).parent
        self.network = DetectionModel(str(home / "models/yolov5s.yaml"), nc=1)
        self.network.names = NAMES
        self.network.hyp = yaml.safe_load((home / "data/hyps/hyp.scratch-low.yaml").read_text(encoding="utf-8"))
        self.network.hyp["obj"] *= SIDE * 192 / 640**2  # its recipe scales this with the picture's area
        for module in self.network.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.momentum = 0.1  # at its own 0.03, the starting statistics outlast so few steps
        self.criterion = ComputeLoss(self.network)

    def loss(self, pictures, boxes):
        return self.criterion(self.network(pictures), centred_rows(boxes, pictures))[0].sum() / len(pictures)

    def export(self, path):
        from yolov5.export import export_onnx

        head, example = self.network.model[-1], torch.zeros(1, 3, SIDE, SIDE)
        head.inplace, head.dynamic, head.export = False, True, True
        self.network.fuse()(example)
        with mock.patch("torch.onnx.export", partial(torch.onnx.export, dynamo=False)):  # the exporter of its day
            export_onnx(self.network, example, path, 12, True, False)
        add_metadata(path, imgsz=str(SIDE))


class _Pyramid(torch.nn.Module):
    out_channels = 128

    def __init__(self):
        import timm
        from torchvision.ops import FeaturePyramidNetwork

        super().__init__()
        self.body = timm.create_model(RCNN_BACKBONE, pretrained=True, features_only=True, out_indices=(2, 3, 4))
        self.pyramid = FeaturePyramidNetwork(self.body.feature_info.channels(), self.out_channels)

    def forward(self, pictures):
        return self.pyramid(OrderedDict((str(level), planes) for level, planes in enumerate(self.body(pictures))))


class FasterRcnn:
    """Like torchvision's MobileNet one, but narrower and with a finer level, for small fish and a short budget."""

    learning_rate, batch = 5e-4, 4

    def __init__(self):
        from torchvision.models.detection import faster_rcnn
        from torchvision.models.detection.rpn import AnchorGenerator
        from torchvision.ops import MultiScaleRoIAlign

        self.network = faster_rcnn.FasterRCNN(
            _Pyramid(),
            min_size=SIDE,
            max_size=SIDE,
            rpn_anchor_generator=AnchorGenerator(((12, 22), (40, 64), (100, 170)), ((0.33, 0.67, 1.5),) * 3),
            rpn_pre_nms_top_n_train=300,
            rpn_post_nms_top_n_train=300,
            rpn_pre_nms_top_n_test=150,
            rpn_post_nms_top_n_test=150,
            box_roi_pool=MultiScaleRoIAlign(["0", "1", "2"], 7, 2, canonical_scale=64),
            box_head=faster_rcnn.TwoMLPHead(_Pyramid.out_channels * 7 * 7, 256),
            box_predictor=faster_rcnn.FastRCNNPredictor(256, 2),
            box_batch_size_per_image=64,
            box_score_thresh=0.001,
        )

    def loss(self, pictures, boxes):
        targets = [{"boxes": own, "labels": torch.ones(len(own), dtype=torch.int64)} for own in boxes]
        return sum(self.network(list(pictures), targets).values())

    def export(self, path):
        torch.onnx.export(
            self.network,
            ([torch.rand(3, 180, SIDE)],),
            path,
            input_names=["image"],
            output_names=["boxes", "labels", "scores"],
            dynamic_axes={"image": [1, 2], "boxes": [0], "labels": [0], "scores": [0]},
            opset_version=17,
            dynamo=False,
        )
        add_metadata(path, names=str(NAMES), imgsz=str(SIDE))


PEERS = {"yolov5s": YoloV5s, "yolov8n": YoloV8n, "faster-rcnn": FasterRcnn}
