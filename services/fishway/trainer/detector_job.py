"""Training the detector on a boxed dataset: what it starts from, what it is shown, and at what size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from fishway.core.boxes import areas
from fishway.core.counts import Failure
from fishway.core.digests import digest, file_digest
from fishway.inference.detector_traits import USUAL_AREA, DetectorTraits
from fishway.inference.inputs import DETECTOR_KIND, detector_input
from fishway.scenery.fish import read_cutouts
from fishway.trainer.datasets.labels import Labelled
from fishway.trainer.detector_loss import DetectionLoss, cell_targets
from fishway.trainer.exported_weights import exported_traits, load_exported
from fishway.trainer.loop import PEAK_RATE, Job
from fishway.trainer.networks import DetectorNetwork
from fishway.trainer.photos import Photos
from fishway.trainer.props import Props
from fishway.trainer.samples import Sample, crop_photo, film, mosaic, tint
from fishway.trainer.scenes import compose_scene

Draw = Callable[[Generator, int, int], Sample]  # of a width and a height
Shapes = list[tuple[int, int, int]]  # width, height and samples a batch

# Small scenes teach more for their cost; large ones teach fish that fill the picture.
SCENE_SHAPES = [(160, 128, 24), (160, 128, 24), (192, 128, 20), (256, 160, 14), (224, 224, 12), (320, 192, 10)]
STILL_SHAPES = [(160, 160, 8), (192, 160, 7), (256, 192, 5)]
PHOTO_SHARE_WITH_CUTOUTS, PHOTO_SHARE = 0.12, 0.6
STILLS_RATE, TUNING_RATE = 5e-3, 5e-4
IMAGENET_PACE, EXPORTED_PACE = 0.2, 0.4  # of a backbone on stills; ImageNet's filters are shorter, so they turn faster
FIRST_STAGE_DELAY = 3  # times as long frozen as the rest, on stills: it is a quarter of the cost, and the most general
SMALL_SIDE_PX, LARGE_SIDE_PX = 13, 56  # what the lower quartile of the boxes should reach, and the median not pass
LEAST_SCALE, MOST_SCALE = 0.7, 2.0  # of the usual input's sides
CALIBRATING_BATCHES = 4
FREE_AXES = {0: "pictures", 2: "height", 3: "width"}


@dataclass(frozen=True, slots=True)
class Options:
    start: Path | None = None  # an exported detector; otherwise the backbone
    pretrained: bool = True  # the backbone has ImageNet's weights
    cutouts: Path | None = None
    frozen_share: float = 0.2  # of the budget, in which the backbone does not learn
    mosaic_share: float = 0.5  # of the photos
    side: int | None = None  # of a square as large as the input; otherwise chosen by the size of the boxes
    rcem: bool = False
    hard_examples: bool = False
    grouped_head: bool = False


def detector_job(
    class_names: Sequence[str], pictures: Sequence[Labelled], options: Options, failures: list[Failure]
) -> Job:
    """Pictures that prove unreadable during the training join `failures`."""
    earlier = exported_traits(options.start) if options.start else DetectorTraits()
    uses_background = bool(options.cutouts) or 2 * sum(bool(each.background) for each in pictures) > len(pictures)
    traits = DetectorTraits(
        tuple(class_names) if len(class_names) > 1 else (),
        uses_background,
        options.side**2 if options.side else earlier.area if uses_background else _area_for(pictures),
        options.rcem or earlier.rcem,
        options.grouped_head or earlier.grouped_head,
    )
    photos = Photos(pictures, traits, failures)
    if uses_background:
        job = job_for(traits, _footage(photos, pictures, options), SCENE_SHAPES, options)
    else:
        job = _for_stills(job_for(traits, partial(_still, photos, options), STILL_SHAPES, options), options)
    facts = [
        (each.path.name, each.path.stat().st_size, each.boxes.tolist(), each.classes.tolist()) for each in pictures
    ]
    return replace(job, recipe=digest(job.recipe, facts))


def job_for(traits: DetectorTraits, draw: Draw, shapes: Shapes, options: Options) -> Job:
    network = DetectorNetwork(options.pretrained and not options.start, traits)
    if options.start:
        rng = np.random.default_rng(0)
        batches = [_draw_batch(draw, shapes[:1], rng)[0] for _ in range(CALIBRATING_BATCHES)]
        load_exported(network, options.start, torch.cat(batches))
    has_learned = options.start or options.pretrained  # there is no point in keeping random weights
    cutouts = options.cutouts and options.cutouts.resolve()
    return Job(
        DETECTOR_KIND,
        network,
        partial(_draw_batch, draw, shapes),
        DetectionLoss(options.hard_examples, not traits.uses_background),  # counting is tuned to the shipped scores
        FREE_AXES,
        traits.metadata(),
        TUNING_RATE if options.start else PEAK_RATE,
        thaws={network.stages: options.frozen_share} if has_learned else {},
        recipe=digest(replace(options, start=None, cutouts=cutouts), options.start and file_digest(options.start)),
    )


def _for_stills(job: Job, options: Options) -> Job:
    """Runs on stills are short and may be far from what the model knows, so its neck learns fast."""
    if not job.thaws:
        return replace(job, peak_rate=STILLS_RATE)
    backbone = job.network.get_submodule("stages")
    first, *others = backbone.children()
    thaws = {first: options.frozen_share * FIRST_STAGE_DELAY} | dict.fromkeys(others, options.frozen_share)
    paces = {backbone: EXPORTED_PACE if options.start else IMAGENET_PACE}
    return replace(job, peak_rate=STILLS_RATE, thaws=thaws, paces=paces)


def _area_for(pictures: Sequence[Labelled]) -> int:
    """Larger than usual for small things, which would fall between the cells, and smaller for large ones."""
    small, middling = np.percentile(np.sqrt(areas(np.concatenate([p.boxes for p in pictures])) * USUAL_AREA), [25, 50])
    scale = max(SMALL_SIDE_PX / small, min(LARGE_SIDE_PX / middling, 1))
    return round(USUAL_AREA * float(np.clip(scale, LEAST_SCALE, MOST_SCALE)) ** 2)


def _still(photos: Photos, options: Options, rng: Generator, width: int, height: int) -> Sample:
    def tile(rng: Generator, width: int, height: int) -> Sample:
        return tint(rng, crop_photo(rng, photos.draw(rng), width, height))

    return mosaic(rng, tile, width, height) if rng.random() < options.mosaic_share else tile(rng, width, height)


def _footage(photos: Photos, pictures: Sequence[Labelled], options: Options) -> Draw:
    """Photos among composed scenes, which keep weed, shadows and ghosts in mind."""
    sides = np.concatenate([each.boxes[:, 2:] - each.boxes[:, :2] for each in pictures])
    swim_vertically = np.median(sides[:, 1] / sides[:, 0]) > 2  # counting turns such a view level

    def tile(rng: Generator, width: int, height: int) -> Sample:
        photo = photos.draw(rng)
        return crop_photo(rng, photo.transposed() if swim_vertically and rng.random() < 0.7 else photo, width, height)

    props = Props(read_cutouts(options.cutouts, held_out=False) if options.cutouts else [], photos.walls())

    def draw(rng: Generator, width: int, height: int) -> Sample:
        if rng.random() >= (PHOTO_SHARE_WITH_CUTOUTS if options.cutouts else PHOTO_SHARE):
            return compose_scene(rng, props, width, height)
        is_mosaic = rng.random() < options.mosaic_share
        return film(rng, mosaic(rng, tile, width, height) if is_mosaic else tile(rng, width, height))

    return draw


def _draw_batch(draw: Draw, shapes: Shapes, rng: Generator) -> tuple[Tensor, ...]:
    width, height, size = shapes[rng.integers(len(shapes))]
    samples = [draw(rng, width, height) for _ in range(size)]
    planes = np.stack([detector_input(sample.picture, sample.background) for sample in samples])
    return torch.from_numpy(planes), torch.from_numpy(np.stack([cell_targets(sample) for sample in samples]))
