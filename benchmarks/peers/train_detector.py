"""Train one peer on one thread for so many CPU seconds, and export it: NAME YOLO_DATASET SECONDS FILE.onnx.

The makers' own loops warm up for longer than the whole budget, and plan in epochs. So all three share this one: AdamW,
with a rate that rises for a tenth of the time and then falls to 0, and changes of scale, place, side and colour.
"""

import json
import math
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np
import torch
from detectors_to_train import PEERS, SIDE

WARM_UP = 0.1


def read_pictures(dataset):
    """Each at the size that the export will see, with its boxes in pixels."""
    for path in sorted((dataset / "images/train").iterdir()):
        pixels = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        scale = SIDE / max(pixels.shape)
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        rows = np.array((dataset / f"labels/train/{path.stem}.txt").read_text().split(), float).reshape(-1, 5)
        corners = np.hstack([rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 1:3] + rows[:, 3:] / 2])
        yield pixels, corners * (pixels.shape[1::-1] * 2)


def varied(pixels, boxes, canvas, random):
    scale = np.array([random.choice([-1, 1]), 1]) * math.exp(random.uniform(-0.25, 0.35))
    shift = np.array(canvas) * random.uniform(0.4, 0.6, 2) - scale * pixels.shape[1::-1] / 2
    moved = cv2.warpAffine(pixels, np.column_stack([np.diag(scale), shift]), canvas, borderValue=(114,) * 3)
    whole = np.sort(boxes.reshape(-1, 2, 2) * scale + shift, axis=1)
    shown = whole.clip(0, canvas)
    sides = shown[:, 1] - shown[:, 0]
    kept = (sides.min(1) > 2) & (sides.prod(1) > 0.25 * (whole[:, 1] - whole[:, 0]).prod(1))
    gains = random.uniform(0.7, 1.3) * random.uniform(0.85, 1.15, 3)
    return cv2.transform(moved, np.diag(gains)), torch.tensor(shown[kept].reshape(-1, 4), dtype=torch.float32)


def batches(pictures, size, random):
    """Pictures of one shape go together, so that no time is spent on padding."""
    waiting = defaultdict(list)
    while True:
        for index in random.permutation(len(pictures)):
            pixels, boxes = pictures[index]
            canvas = tuple(math.ceil(side / 32) * 32 for side in pixels.shape[1::-1])
            waiting[canvas].append(varied(pixels, boxes, canvas, random))
            if len(waiting[canvas]) == size:
                frames, all_boxes = zip(*waiting.pop(canvas), strict=True)
                yield torch.from_numpy(np.stack(frames)).permute(0, 3, 1, 2) / 255, list(all_boxes)


def train(peer, dataset, budget_s):
    """Returns how many pictures it saw."""
    network = peer.network.train().to(memory_format=torch.channels_last)
    groups = [
        {"params": [each for each in network.parameters() if (each.ndim > 1) == decays], "weight_decay": 0.01 * decays}
        for decays in (True, False)
    ]
    optimiser, started_s, seen = torch.optim.AdamW(groups, fused=True), time.process_time(), 0
    for pictures, boxes in batches(list(read_pictures(dataset)), peer.batch, np.random.default_rng(0)):
        if (done := (time.process_time() - started_s) / budget_s) >= 1:
            break
        for group in optimiser.param_groups:
            group["lr"] = peer.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        optimiser.zero_grad()
        peer.loss(pictures, boxes).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
        optimiser.step()
        seen += len(pictures)
    network.eval().to(memory_format=torch.contiguous_format)
    return seen


def main(name, dataset, budget_s, target):
    torch.manual_seed(0)
    peer = PEERS[name]()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # tiny gradients are slow on a CPU
    cv2.setNumThreads(1)
    seen = train(peer, dataset, budget_s)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), torch.no_grad():
        peer.export(target)
    target.with_suffix(".json").write_text(json.dumps({"pictures_seen": seen}), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]), Path(sys.argv[4]).absolute())
