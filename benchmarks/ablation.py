"""The three options of the detector, alone and together, with three seeds.

    python benchmarks/ablation.py DATA RESULTS.jsonl

DATA holds tunnel-seepage/ and fish-photos/. Runs that RESULTS already has are not repeated.

To fit a small CPU, the ImageNet backbone stays frozen, and its features for one stream of batches are computed once
a seed. Every variant learns its neck and head from that stream, so they differ in nothing else. A seed also draws
the split. The paper's baseline has a heavy head and ours has almost none, so the cost of such a head is measured too.
"""

import argparse
import json
import statistics
import tempfile
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from fishway.cli.train import scoring_detector
from fishway.core.detections import Frame
from fishway.detector.heatmap import HeatmapDetector
from fishway.trainer.blocks import convolution
from fishway.trainer.costs import WatchedModel, measure_cost
from fishway.trainer.datasets.reading import read_dataset
from fishway.trainer.datasets.splitting import split
from fishway.trainer.detector_job import Options, detector_job
from fishway.trainer.evaluation import evaluate
from fishway.trainer.loop import Budget, export, train
from fishway.trainer.networks import NECK_CHANNELS

SIDES = {"tunnel-seepage": 176, "fish-photos": 248}  # as --size
SEEDS, STEPS = range(3), 300
HEAVY_HEAD = "Heavy head"
VARIANTS = {
    "Baseline": {},
    "RCEM": {"rcem": True},
    "Hard examples": {"hard_examples": True},
    "Grouped head": {"grouped_head": True},
    "All three": {"rcem": True, "hard_examples": True, "grouped_head": True},
}
TIMING_ROUNDS = 5


class HeavyHead(nn.Module):
    """The kind that the paper starts from: scores and boxes each have two full 3 x 3 convolutions."""

    def __init__(self, plain):
        super().__init__()
        self.plain = plain
        self.towers = nn.ModuleList(
            nn.Sequential(*(convolution(NECK_CHANNELS, NECK_CHANNELS, 3) for _ in range(2))) for _ in range(2)
        )

    def forward(self, merged):
        scores, boxes = (self.plain(tower(merged)) for tower in self.towers)
        return torch.cat([scores[:, :1], boxes[:, 1:]], 1)


class OnFeatures(nn.Module):
    """A detector without its backbone, for features that are packed into one tensor."""

    def __init__(self, network):
        super().__init__()
        self.network, network.stages = network, None

    def forward(self, packed):
        levels = [functional.pixel_unshuffle(each, 2**n) for n, each in enumerate(packed.split([64, 24, 8], 1))]
        return self.network.cells([level.contiguous(memory_format=torch.channels_last) for level in levels])


@torch.no_grad()
def feature_stream(job, seed):
    network, rng, stream = job.network.eval().to(memory_format=torch.channels_last), np.random.default_rng(seed), []
    for _ in range(STEPS):
        planes, targets = job.draw_batch(rng)
        levels = network.features(planes.contiguous(memory_format=torch.channels_last))
        packed = torch.cat([functional.pixel_shuffle(level, 2**n) for n, level in enumerate(levels)], 1)
        stream.append((packed.half(), targets))
    return stream


def make_job(dataset, pictures, side, variant, seed):
    torch.manual_seed(seed)
    job = detector_job(dataset.class_names, pictures, Options(side=side, **VARIANTS.get(variant, {})), [])
    if variant == HEAVY_HEAD:
        job.network.head = HeavyHead(job.network.head)
    return job


def train_on(stream, job, seed, out):
    stages, batches = job.network.stages, ((packed.float(), targets) for packed, targets in cycle(stream))
    on_features = replace(job, network=OnFeatures(job.network), draw_batch=lambda _: next(batches), thaws={}, paces={})
    network = train(on_features, out, Budget(steps=STEPS), seed).network
    network.stages = stages
    save(job, network, out)


def save(job, network, out):
    export(job, network, torch.zeros((1, 6, 64, 64), dtype=torch.uint8), out)


def run(data, results, folder):
    results.touch()
    done = {(row["set"], row["seed"], row["variant"]) for row in read(results)}
    for seed in SEEDS:
        for name, side in SIDES.items():
            if not (missing := [variant for variant in VARIANTS if (name, seed, variant) not in done]):
                continue
            dataset = read_dataset(data / name)
            training, validation = split(dataset.pictures, seed)
            make = partial(make_job, dataset, training, side, seed=seed)
            stream = feature_stream(make("Baseline"), seed)
            for variant in missing:
                train_on(stream, make(variant), seed, model := folder / "model.onnx")
                scores = evaluate(scoring_detector(model), validation, dataset.class_names)
                row = {"set": name, "seed": seed, "variant": variant, "ap50": scores.ap50, "map": scores.map}
                with results.open("a") as file:
                    print(json.dumps(row), file=file)


def costs(data, folder):
    """GFLOPs and milliseconds at 320 x 192. The variants take turns, and each keeps its median."""
    dataset, variants, models = read_dataset(data / "tunnel-seepage"), [*VARIANTS, HEAVY_HEAD], []
    for variant in variants:
        job = make_job(dataset, dataset.pictures, SIDES["fish-photos"], variant, 0)
        save(job, job.network, folder / f"{variant}.onnx")
        models.append(WatchedModel(folder / f"{variant}.onnx"))
    frames = [Frame(np.full((192, 320, 3), 128, np.uint8))] * 3
    rounds = [[measure_cost(HeatmapDetector(each), each, frames) for each in models] for _ in range(TIMING_ROUNDS)]
    return {
        variant: (own[0].gflops, statistics.median(cost.cpu_ms for cost in own))
        for variant, own in zip(variants, zip(*rounds, strict=True), strict=True)
    }


def read(results):
    return [json.loads(line) for line in results.read_text().splitlines()]


def spread(values, sign=""):
    return f"{100 * statistics.mean(values):{sign}.1f} ± {100 * statistics.stdev(values):.1f}"


def report(rows, cost_of):
    print("| Variant | GFLOPs | CPU ms |", *(f"{name}: AP50 | Change | mAP change |" for name in SIDES))
    print("|---" * (3 + 3 * len(SIDES)) + "|")
    found = {(row["set"], row["variant"], row["seed"]): row for row in rows}
    for variant, (gflops, cpu_ms) in cost_of.items():
        cells = [variant, f"{gflops:.3f}", f"{cpu_ms:.1f}"]
        for name in SIDES if variant in VARIANTS else ():
            pairs = [(found[name, variant, seed], found[name, "Baseline", seed]) for seed in SEEDS]
            cells.append(spread([own["ap50"] for own, _ in pairs]))
            for figure in ("ap50", "map"):
                changes = [own[figure] - base[figure] for own, base in pairs]
                cells.append(spread(changes, "+") if variant != "Baseline" else "")
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    given = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        run(given.data, given.results, Path(scratch))
        report(read(given.results), costs(given.data, Path(scratch)))
