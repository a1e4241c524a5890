"""fishway's detector against YOLOv5s, YOLOv8n and Faster R-CNN, each trained for the same CPU time on one thread.

python benchmarks/detectors.py ../shared/data/fish-photos build/detectors [--minutes 3] [--only NAME...]

The dataset has one class. A model that is already in the folder is kept, so the work can be done in parts.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

from peers import environment

OURS = {"fishway": True, "fishway-random": False}  # whether the backbone has ImageNet's weights
PEERS = ("yolov5s", "yolov8n", "faster-rcnn")
SIDE = 248  # a square with the area of 320 x 192, which is what the peers see of a 16:9 picture


def fishway(*arguments):
    command = [sys.executable, "-m", "fishway.cli", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def train_ours(dataset, minutes, model, pretrained):
    """As `fishway train detector --from backbone --size 248`, by the CPU's clock. The shipped one has seen these."""
    import cv2
    import torch

    from fishway.trainer.datasets.reading import read_dataset
    from fishway.trainer.detector_job import Options, detector_job
    from fishway.trainer.loop import Budget, train

    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    found = read_dataset(dataset)
    job = detector_job(found.class_names, found.training, Options(pretrained=pretrained, side=SIDE), [])
    train(job, model, Budget(minutes, clock=time.process_time), 0)


def train_peer(dataset, minutes, model):
    from huggingface_hub import hf_hub_download

    if model.stem == "faster-rcnn":  # the peers run offline
        hf_hub_download("timm/mobilenetv3_large_100.ra_in1k", "model.safetensors")
    environment.run("train_detector.py", model.stem, dataset, str(60 * minutes), model)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--only", nargs="+", choices=[*OURS, *PEERS], default=[*OURS, *PEERS])
    asked = parser.parse_args()
    if not (dataset := asked.folder / "dataset").exists():
        fishway("dataset", asked.photos, "--out", dataset)
    models = [asked.folder / f"{name}.onnx" for name in asked.only]
    for model in (model for model in models if not model.exists()):
        if model.stem in OURS:
            train_ours(dataset, asked.minutes, model, OURS[model.stem])
        else:
            train_peer(dataset, asked.minutes, model)
    scored = json.loads(fishway("evaluate", "detector", *models, dataset, "--device", "cpu", "--json"))
    print("| Model | Precision | Recall | AP50 | mAP | AP50 small | medium | large | GFLOPs | CPU ms a frame |")
    print("|---" * 10 + "|")
    for each in scored.get("models", [scored]):
        figures = [each[key] for key in ("precision", "recall", "ap50", "map")]
        figures += [each["by_size"].get(size, {}).get("ap50", float("nan")) for size in ("small", "medium", "large")]
        cells = [Path(each["model"]).stem, *(f"{figure:.3f}" for figure in figures)]
        print("|", " | ".join([*cells, f"{each['gflops']:.2f}", f"{each['cpu_ms']:.1f}"]), "|")


if __name__ == "__main__":
    main()
