"""Tuning the detector on fish composed over a site's own footage, and telling whether that helped."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image

from fishway.core.arrays import Floats
from fishway.core.boxes import ious
from fishway.core.detections import Frame
from fishway.core.digests import digest
from fishway.core.stages import Detector
from fishway.inference.detector_traits import DetectorTraits
from fishway.trainer.datasets.labels import AGNOSTIC_CLASS, Labelled
from fishway.trainer.detector_job import SCENE_SHAPES, Options, job_for
from fishway.trainer.evaluation import evaluate
from fishway.trainer.loop import Job
from fishway.trainer.props import Props
from fishway.trainer.samples import Photo, Sample, crop_photo, film
from fishway.trainer.scenes import add_fish, compose_scene, populate
from fishway.trainer.site_labels import FISH_SCORE

SITE_SHARE = 0.7  # the other scenes keep the model general
UNTOUCHED_SHARE = 0.25  # of the site's scenes get no composed fish
TRIAL_SCENES = 400
LEAST_GAIN, MOST_LOSS = 0.005, 0.03


@dataclass(frozen=True, slots=True)
class Trial:
    """How a model does on footage that it was not tuned on."""

    ap50: float  # on composed fish
    real_share: float | None  # of the real fish's boxes that it is sure of, if any swam there

    def beats(self, other: "Trial") -> bool:
        """Composed fish are what it was tuned on, so a gain on them must not cost real ones."""
        keeps_real_fish = (self.real_share or 0) >= (other.real_share or 0) - MOST_LOSS
        return self.ap50 >= other.ap50 + LEAST_GAIN and keeps_real_fish


def site_job(photos: list[Photo], props: Props, traits: DetectorTraits, options: Options) -> Job:
    with_fish = [photo for photo in photos if len(photo.boxes)] or photos

    def draw(rng: Generator, width: int, height: int) -> Sample:
        if rng.random() >= SITE_SHARE:
            return compose_scene(rng, props, width, height)
        is_untouched = rng.random() < UNTOUCHED_SHARE
        source = with_fish if is_untouched else photos
        sample = crop_photo(rng, source[rng.integers(len(source))], width, height)
        sample = sample if is_untouched else populate(rng, props, sample)
        return film(rng, sample) if rng.random() < 0.5 else sample

    job = job_for(traits, draw, SCENE_SHAPES, options)
    return replace(job, recipe=digest(job.recipe, *(p.pixels[::16].tobytes() for p in photos)))


def write_trial_scenes(photos: Sequence[Photo], props: Props, folder: Path) -> list[Labelled]:
    """Composed fish over the photos. Where a real fish is or may be, a box is neither a hit nor a miss."""
    rng, scenes = np.random.default_rng(0), []
    for number, index in enumerate(np.linspace(0, len(photos) - 1, min(TRIAL_SCENES, 4 * len(photos))).astype(int)):
        photo = photos[index]
        sample = Sample(photo.pixels.copy(), photo.background.copy())
        add_fish(rng, props, sample)
        paths = folder / f"{number}.bmp", folder / f"{number}-background.bmp"
        for path, pixels in zip(paths, (sample.picture, sample.background), strict=True):
            Image.fromarray(pixels).save(path)
        boxes, ignored = _shares(sample.boxes, photo), _shares([*sample.doubtful, *photo.boxes, *photo.doubtful], photo)
        classes, ignored_classes = np.zeros(len(boxes), np.int64), np.zeros(len(ignored), np.int64)
        scenes.append(Labelled(paths[0], boxes, classes, "", paths[1], ignored, ignored_classes))
    return scenes


def try_out(detector: Detector, scenes: Sequence[Labelled], photos: Sequence[Photo]) -> Trial:
    with_fish, hits = [photo for photo in photos if len(photo.boxes)], []
    for photo, found in zip(with_fish, detector.detect(Frame(p.pixels, p.background) for p in with_fish), strict=True):
        hits += list(ious(photo.boxes, found.boxes[found.scores >= FISH_SCORE]).max(1, initial=0) > 0.4)
    return Trial(evaluate(detector, scenes, [AGNOSTIC_CLASS], True).ap50, float(np.mean(hits)) if hits else None)


def _shares(boxes: Sequence[object], photo: Photo) -> Floats:
    return np.asarray(np.array(boxes, float).reshape(-1, 4) / (photo.pixels.shape[1::-1] * 2))
