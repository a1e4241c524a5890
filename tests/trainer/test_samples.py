"""What the detector is shown, and what its loss makes of that."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

from fishway.core.boxes import ious
from fishway.detector.heatmap import decode_cells
from fishway.inference.detector_traits import DetectorTraits
from fishway.trainer import photos
from fishway.trainer.datasets.labels import Labelled
from fishway.trainer.detector_loss import HARD_WEIGHT, DetectionLoss, HardExamples, cell_targets
from fishway.trainer.props import Props
from fishway.trainer.samples import Photo, Sample, crop_photo, mosaic
from fishway.trainer.scenes import compose_scene
from footage import sprite


@pytest.mark.parametrize("seed", range(10))
def test_perfect_cells_decode_to_the_box_and_class_that_made_them_and_cost_nothing(seed):
    rng, named = np.random.default_rng(seed), seed % 3
    corner, size = rng.uniform(0, (150, 90)), rng.uniform((12, 6), (170, 100))
    box, empty = np.r_[corner, corner + size], np.zeros((192, 320, 3), np.uint8)
    targets = cell_targets(Sample(empty, empty, [tuple(box)], [named]))
    heat = targets[:1].clip(1e-4, 1 - 1e-4)
    cells = np.concatenate([np.log(heat / (1 - heat)), targets[4:], [20 * (targets[3] == k) for k in range(3)]])

    found = decode_cells(cells)

    assert ious(found.boxes, box[None]).ravel() == pytest.approx([1], abs=1e-3) and found.classes == [named]
    assert DetectionLoss(seed % 2)(torch.from_numpy(cells)[None], torch.from_numpy(targets)[None]) < 1e-3


def test_a_cell_that_rates_its_box_should_be_cooler_where_the_box_is_wrong():
    empty = np.zeros((64, 64, 3), np.uint8)
    targets = torch.from_numpy(cell_targets(Sample(empty, empty, [(8, 16, 56, 48)], [0])))[None]

    def warming(scale):
        cells = torch.cat([torch.zeros_like(targets[:, :1]), targets[:, 4:] * scale], 1).requires_grad_()
        DetectionLoss(rates_boxes=True)(cells, targets).backward()
        return -cells.grad[0, 0, 4, 4]

    assert warming(1) > 0 > warming(0.5)


def test_boxes_just_under_the_running_threshold_weigh_most():
    weigh = HardExamples()
    for _ in range(50):
        weigh(torch.full((5,), 0.6))

    weights = weigh(torch.tensor([0.2, 0.55, 0.65, 1.0]))

    assert weigh.threshold == pytest.approx(0.6)
    assert weights[:2].tolist() == [1, HARD_WEIGHT] and 1 < weights[3] < 1.1 < weights[2] < HARD_WEIGHT


def test_a_mosaic_keeps_each_box_on_its_thing():
    pixels = np.zeros((90, 140, 3), np.uint8)
    pixels[10:30, 20:60, 0] = pixels[50:80, 100:120, 1] = 255
    photo = Photo(pixels, pixels, np.array([[20.0, 10, 60, 30], [100, 50, 120, 80]]), np.arange(2))
    rng, seen = np.random.default_rng(0), 0

    def tile(photo, rng, width, height):
        return crop_photo(rng, photo, width, height)

    for source in [photo, photo.transposed()] * 15:
        sample = mosaic(rng, partial(tile, source), 160, 128)
        bright = sample.picture > 160
        for (left, top, right, bottom), named in zip(np.round(sample.boxes).astype(int), sample.classes, strict=True):
            assert bright[top + 1 : bottom - 1, left + 1 : right - 1, named].all()
            seen += 1
        for left, top, right, bottom in np.round(sample.boxes + sample.doubtful).astype(int):
            bright[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = False
        assert bright.sum() < 50  # a sliver of a pixel needs no box
    assert seen > 60


def test_composed_scenes_keep_their_boxes_inside_the_picture():
    rng, props = np.random.default_rng(0), Props([sprite(seed) for seed in range(5)], [])

    boxes = np.array([box for _ in range(150) for box in compose_scene(rng, props, 160, 128).boxes])

    assert len(boxes) > 150
    assert (boxes[:, :2] >= 0).all() and (boxes[:, 2:] <= (160, 128)).all() and (boxes[:, 2:] > boxes[:, :2]).all()


def test_only_the_pictures_that_are_drawn_are_decoded_and_rare_classes_are_drawn_oftener(monkeypatch):
    read = []
    monkeypatch.setattr(photos, "read_picture", lambda path: read.append(path) or np.zeros((64, 64, 3), np.uint8))
    box = np.array([[0.1, 0.1, 0.5, 0.5]])
    pictures = [Labelled(Path(f"{n}.jpg"), box, np.array([int(n % 20 == 0)]), "") for n in range(5000)]
    store, rng = (
        photos.Photos(pictures, DetectorTraits(uses_background=False, area=64**2), []),
        np.random.default_rng(0),
    )

    classes = [store.draw(rng).classes[0] for _ in range(300)]

    assert len(read) <= 300 and 0.1 < np.mean(classes) < 0.3
