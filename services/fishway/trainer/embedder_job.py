"""What the embedder learns from: several views of each fish, which are to lie closer than those of any other."""

import math
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from fishway.core.arrays import Pixels
from fishway.core.digests import digest
from fishway.core.errors import InputError, UsageError
from fishway.core.pictures import pictures_under, read_picture
from fishway.inference.inputs import EMBEDDER_KIND, embedder_input
from fishway.scenery.fish import read_cutouts
from fishway.scenery.layers import Pose, blur, place
from fishway.trainer import water
from fishway.trainer.loop import Job
from fishway.trainer.networks import EmbedderNetwork
from fishway.trainer.props import Props
from fishway.trainer.species_folder import find_groups
from fishway.trainer.water import log_uniform

SITES, FISH_A_SITE, FILMED_FISH, VIEWS = 5, 5, 7, 3  # of one batch
TEMPERATURE = 0.1


def embedder_job(crops_folder: Path, cutouts_folder: Path, pretrained: bool = True) -> Job:
    filmed = _filmed_fish(crops_folder)
    draw = partial(_draw_batch, Props(read_cutouts(cutouts_folder, held_out=False), []), filmed)
    recipe = digest(crops_folder.resolve(), list(map(len, filmed)), cutouts_folder.resolve(), pretrained)
    return Job(EMBEDDER_KIND, EmbedderNetwork(pretrained), draw, contrastive_loss, {0: "crops"}, recipe=recipe)


def contrastive_loss(vectors: Tensor, identities: Tensor) -> Tensor:
    itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    log_shares = (vectors @ vectors.T / TEMPERATURE).masked_fill(itself, -math.inf).log_softmax(1)
    return -log_shares[(identities[:, None] == identities) & ~itself].mean()


def site_views(rng: Generator, props: Props, sprites: list[Pixels], views: int) -> list[Pixels]:
    """Crops of each sprite in turn. All share one wall and one camera, so neither gives a fish away."""
    wall, response, saturation = props.wall(rng, 256, 160), water.camera_response(rng), rng.uniform(0.3, 1)
    site_length, site_brightness = log_uniform(rng, 30, 120), log_uniform(rng, 0.4, 1.4)
    crops = []
    for sprite in sprites:
        for _ in range(views):
            pose = Pose(
                x=rng.uniform(50, 206),
                y=rng.uniform(40, 120),
                length=site_length * rng.uniform(0.75, 1.3),
                angle=rng.normal(0, 0.2),
                faces_right=rng.random() < 0.5,
                girth=rng.uniform(0.9, 1.1),
                bend=rng.uniform(0, 0.06),
                phase=rng.uniform(0, 2 * math.pi),
            )
            picture, layer = wall.copy(), place(sprite, pose, wall)
            assert layer is not None
            layer = water.submerge(rng, layer, picture, site_brightness * rng.uniform(0.8, 1.25), saturation)
            layer.blurred(rng.uniform(0.3, 1)).paint(picture, min(rng.uniform(0.5, 1.3), 1))
            crops.append(_film(rng, water.recolour(layer.under(picture), response)))
    return crops


def _filmed_fish(folder: Path) -> list[list[Pixels]]:
    """The crops under a folder, in the groups that its groups.csv gives. Any other is a fish of its own."""
    paths, groups = (
        {path.relative_to(folder).as_posix(): path for path in pictures_under(folder, [])},
        defaultdict(list),
    )
    if not paths:
        raise UsageError(f"{folder} holds no pictures. Give a folder with .jpg or .png files under it.")
    _, group_of = find_groups(folder, list(paths), "picture", [])
    for name, path in paths.items():
        try:
            groups[group_of.get(name, str(path))].append(read_picture(path))
        except InputError as error:
            raise UsageError(f"{path}: {error}") from None
    return list(groups.values())


def _film(rng: Generator, crop: Pixels) -> Pixels:
    """Boxed a little wrongly, and sometimes cut by the picture's edge."""
    trim = rng.uniform(0, 0.08, 4)
    if rng.random() < 0.3:
        trim[rng.choice([0, 2])] = rng.uniform(0.1, 0.5)
    left, top, right, bottom = (trim * (crop.shape[1::-1] * 2)).astype(int)
    return water.record(rng, crop[top : crop.shape[0] - bottom, left : crop.shape[1] - right], rng.uniform(0.5, 4))


def _draw_batch(props: Props, filmed: list[list[Pixels]], rng: Generator) -> tuple[Tensor, ...]:
    crops = []
    for _ in range(SITES):
        crops += site_views(rng, props, [props.fish(rng) for _ in range(FISH_A_SITE)], VIEWS)
    for index in rng.permutation(len(filmed))[:FILMED_FISH]:
        response = water.camera_response(rng)
        for view in rng.integers(len(filmed[index]), size=VIEWS):
            scale = rng.uniform(0.2, 0.5)
            crop = cv2.resize(filmed[index][view], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            crop = np.asarray(cv2.flip(crop, 1) if rng.random() < 0.5 else crop, np.uint8)
            crops.append(_film(rng, water.recolour(blur(crop, rng.random()), response)))
    return torch.from_numpy(embedder_input(crops)), torch.arange(len(crops)) // VIEWS
