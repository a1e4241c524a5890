"""What the detector learns from: batches of scenes, their targets and the loss."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from fishway.core.arrays import Floats
from fishway.inference.inputs import DETECTOR_KIND, DETECTOR_STRIDE, detector_input
from fishway.scenery.fish import read_cutouts
from fishway.trainer.loop import Job
from fishway.trainer.networks import DetectorNetwork
from fishway.trainer.photos import Photo, read_photos
from fishway.trainer.props import Props
from fishway.trainer.scenes import Sample, compose_scene, crop_photo

# Width, height and scenes a batch. Small scenes teach more for their cost; large ones teach fish that fill the picture.
SHAPES = [(160, 128, 24), (160, 128, 24), (192, 128, 20), (256, 160, 14), (224, 224, 12), (320, 192, 10)]
PHOTO_SHARE = 0.12
BOX_LOSS_WEIGHT = 2.5


def detector_job(photos_folder: Path, cutouts_folder: Path, pretrained: bool = True) -> Job:
    photos = read_photos(photos_folder)
    props = Props(read_cutouts(cutouts_folder, held_out=False), [p.pixels for p in photos if not len(p.boxes)])
    draw = partial(_draw_batch, props, photos)
    return Job(
        DETECTOR_KIND, DetectorNetwork(pretrained), draw, detection_loss, {0: "pictures", 2: "height", 3: "width"}
    )


def cell_targets(sample: Sample) -> Floats:
    """(7, rows, columns): each cell's heat, the heat's weight, the box's weight, and its four edge distances.

    The heat is flat over the middle of a fish, since no one cell of a large fish is more right than the next.
    """
    rows, columns = (side // DETECTOR_STRIDE for side in sample.picture.shape[:2])
    xs, ys = (np.arange(columns) + 0.5) * DETECTOR_STRIDE, (np.arange(rows)[:, None] + 0.5) * DETECTOR_STRIDE
    targets = np.zeros((7, rows, columns), np.float32)
    heat, heat_weight, box_weight = targets[:3]
    heat_weight[:] = targets[3:] = 1
    half_cell = DETECTOR_STRIDE / 2
    for left, top, right, bottom in sample.doubtful:
        heat_weight[
            (xs > left - half_cell) & (xs < right + half_cell) & (ys > top - half_cell) & (ys < bottom + half_cell)
        ] = 0
    for left, top, right, bottom in sample.boxes:
        across = (xs - (left + right) / 2) / max(0.13 * (right - left), 3)
        down = (ys - (top + bottom) / 2) / max(0.15 * (bottom - top), 3)
        bump = np.exp(-(across**2 + down**2) / 2)
        bump = np.minimum(1.3 * bump / bump.max(), 1)
        own = (bump > heat) & (bump > 0.08)
        heat[own] = bump[own]
        heat_weight[own] = 1 / np.sqrt(bump.sum())
        box_weight[own] = bump[own] / bump.sum()
        for edge, distance in zip(targets[3:], (xs - left, ys - top, right - xs, bottom - ys), strict=True):
            np.copyto(edge, distance, where=own, casting="same_kind")
    return targets


def detection_loss(cells: Tensor, targets: Tensor) -> Tensor:
    """Quality focal loss on the heat, and GIoU loss on the boxes."""
    heat, heat_weight, box_weight = targets[:, 0], targets[:, 1], targets[:, 2]
    logits = cells[:, 0]
    focal = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    focal = focal * (logits.sigmoid() - heat).square() * heat_weight

    own = box_weight > 0
    found, true = cells[:, 1:].permute(0, 2, 3, 1)[own], targets[:, 3:].permute(0, 2, 3, 1)[own]
    shared, hull = _area(torch.minimum(found, true)), _area(torch.maximum(found, true))
    union = _area(found) + _area(true) - shared
    giou = shared / union - (hull - union) / hull
    fish = box_weight.sum().clamp(min=4)
    return (focal.sum() + BOX_LOSS_WEIGHT * ((1 - giou) * box_weight[own]).sum()) / fish


def _area(edges: Tensor) -> Tensor:
    return (edges[:, :2] + edges[:, 2:]).clamp(min=1e-3).prod(1)


def _draw_batch(props: Props, photos: list[Photo], rng: Generator) -> tuple[Tensor, ...]:
    width, height, size = SHAPES[rng.integers(len(SHAPES))]
    samples = [
        crop_photo(rng, photos[rng.integers(len(photos))], width, height)
        if rng.random() < PHOTO_SHARE
        else compose_scene(rng, props, width, height)
        for _ in range(size)
    ]
    planes = np.stack([detector_input(sample.picture, sample.background) for sample in samples])
    return torch.from_numpy(planes), torch.from_numpy(np.stack([cell_targets(sample) for sample in samples]))
