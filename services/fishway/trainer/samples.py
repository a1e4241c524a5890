"""One picture that the detector learns from, and cutting such pictures from boxed photos."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.random import Generator

from fishway.core.arrays import Floats, Ints, Pixels
from fishway.trainer import water
from fishway.trainer.water import log_uniform
from fishway.video.background import match_exposure

Box = tuple[float, float, float, float]
ANY_CLASS = -1  # a composed fish has no species
ZOOM, STRETCH = 1.4, 1.12  # the most, either way, from the scale at which the model will see the photo
AIMED_SHARE = 0.6  # of crops hold the middle of a chosen box
CLEAR_SHARE, SHORTEST_PX = 0.3, 4  # with less of it in the crop, a box is doubtful


@dataclass(slots=True, eq=False)
class Sample:
    picture: Pixels
    background: Pixels
    boxes: list[Box] = field(default_factory=list)
    classes: list[int] = field(default_factory=list)
    doubtful: list[Box] = field(default_factory=list)  # too little of a fish shows to call it one, or to deny it

    def add(self, box: Box, is_clear: bool, named: int = ANY_CLASS) -> None:
        (self.boxes if is_clear else self.doubtful).append(box)
        if is_clear:
            self.classes.append(named)


@dataclass(frozen=True, slots=True, eq=False)
class Photo:
    """At the size at which the model will see it, with boxes in pixels."""

    pixels: Pixels
    background: Pixels  # `pixels` itself, for a still
    boxes: Floats
    classes: Ints
    doubtful: Floats = field(default_factory=lambda: np.zeros((0, 4)))

    def transposed(self) -> "Photo":
        pixels, background = (np.asarray(cv2.transpose(each), np.uint8) for each in (self.pixels, self.background))
        return Photo(pixels, background, self.boxes[:, [1, 0, 3, 2]], self.classes, self.doubtful[:, [1, 0, 3, 2]])


def crop_photo(rng: Generator, photo: Photo, width: int, height: int) -> Sample:
    size, sides = np.array([width, height]), np.array(photo.pixels.shape[1::-1])
    scale = log_uniform(rng, 1 / ZOOM, ZOOM) * log_uniform(rng, 1 / STRETCH, STRETCH) ** np.array([1, -1])
    spare = sides * scale - size
    corner = rng.random(2) * spare
    if len(photo.boxes) and rng.random() < AIMED_SHARE:
        middle = photo.boxes[rng.integers(len(photo.boxes))].reshape(2, 2).mean(0) * scale
        corner = np.where(spare > 0, (middle - rng.uniform(0.15, 0.85, 2) * size).clip(0, spare), corner)
    matrix = np.c_[np.diag(scale), -corner]
    if rng.random() < 0.5:
        matrix[0] = -matrix[0] + (0, 0, width)
    between_centres = np.c_[matrix[:, :2], matrix[:, 2] + (matrix.diagonal() - 1) / 2]
    margin = cv2.mean(np.ascontiguousarray(photo.background[::8, ::8]))

    def cut(source: Pixels) -> Pixels:
        return np.asarray(cv2.warpAffine(source, between_centres, (width, height), borderValue=margin), np.uint8)

    picture = cut(photo.pixels)
    sample = Sample(picture, picture.copy() if photo.background is photo.pixels else cut(photo.background))
    corners = np.sort(np.r_[photo.boxes, photo.doubtful].reshape(-1, 2, 2) @ matrix[:, :2] + matrix[:, 2], axis=1)
    shown = corners.clip(0, size)
    whole, left = corners[:, 1] - corners[:, 0], shown[:, 1] - shown[:, 0]
    is_clear = (left.prod(1) > CLEAR_SHARE * whole.prod(1)) & (left.max(1) > SHORTEST_PX)
    for row in np.flatnonzero(left.min(1) > 1):
        is_labelled = row < len(photo.classes)
        sample.add(
            tuple(shown[row].ravel()), bool(is_labelled and is_clear[row]), photo.classes[row] if is_labelled else 0
        )
    return sample


def mosaic(rng: Generator, draw: Callable[[Generator, int, int], Sample], width: int, height: int) -> Sample:
    """Four samples that meet at a random point."""
    x, y = (round(side * rng.uniform(0.3, 0.7)) for side in (width, height))
    whole = Sample(np.empty((height, width, 3), np.uint8), np.empty((height, width, 3), np.uint8))
    for left, right in ((0, x), (x, width)):
        for top, bottom in ((0, y), (y, height)):
            tile = draw(rng, right - left, bottom - top)
            whole.picture[top:bottom, left:right] = tile.picture
            whole.background[top:bottom, left:right] = tile.background
            whole.classes += tile.classes
            for own, boxes in ((whole.boxes, tile.boxes), (whole.doubtful, tile.doubtful)):
                own += [(box[0] + left, box[1] + top, box[2] + left, box[3] + top) for box in boxes]
    return whole


def tint(rng: Generator, sample: Sample) -> Sample:
    """A still in slightly other colours. More would hide what tells its classes apart."""
    saturation, contrast = rng.uniform(0.6, 1.4), log_uniform(rng, 0.75, 1.3)
    colours = (np.eye(3) * saturation + water.LUMA * (1 - saturation)) * rng.uniform(0.92, 1.08, (3, 1)) * contrast
    picture = water.recolour(sample.picture, np.c_[colours, [cv2.mean(sample.picture)[1] * (1 - contrast)] * 3])
    return replace(sample, picture=picture, background=picture)


def film(rng: Generator, sample: Sample) -> Sample:
    """The sample as a camera would record it, and its background as ingest would have it."""
    response, noise_levels = water.camera_response(rng), log_uniform(rng, 0.3, 5)
    noise_levels *= math.sqrt(response[0, :3].sum())
    picture = water.record(rng, water.recolour(water.change_light(rng, sample.picture), response), noise_levels)
    if np.ptp(response[:, 0]) == 0:  # a grey camera has no colour noise
        picture = np.asarray(cv2.merge([cv2.extractChannel(picture, 1)] * 3), np.uint8)
    background = water.recolour(water.age_background(rng, sample.background), response)
    return replace(sample, picture=picture, background=match_exposure(picture, background))
