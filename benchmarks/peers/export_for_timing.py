"""Write the YOLOs that fishway is timed beside, as ONNX, to the folder given.

They have one class, and are untrained, which does not change their speed.
"""

import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import torch
import yolov5
from untrained import calibrate, calibrated_ultralytics, drawn_pictures
from yolov5.models.yolo import DetectionModel


def export_yolo11n(folder, width, height):
    model = calibrated_ultralytics("yolo11n.yaml", drawn_pictures(), {0: "fish"})
    for scores in model.model.model[-1].cv3:
        scores[-1].weight.data.mul_(1e-6)  # no boxes, or sorting hundreds of false ones would be timed too
    shutil.move(model.export(format="onnx", imgsz=(height, width)), folder / f"yolo11n-{width}x{height}.onnx")


@torch.no_grad()
def export_yolov5s(folder, width, height):
    model = DetectionModel(str(Path(yolov5.__file__).parent / "models/yolov5s.yaml"), nc=1)
    calibrate(model, drawn_pictures())
    model.model[-1].inplace, model.model[-1].export = False, True
    model.fuse()(example := torch.zeros(1, 3, height, width))
    torch.onnx.export(model, example, folder / f"yolov5s-{width}x{height}.onnx", input_names=["images"], dynamo=False)


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    target.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        export_yolov5s(target, 608, 352)
        export_yolo11n(target, 640, 384)
        export_yolo11n(target, 320, 192)
