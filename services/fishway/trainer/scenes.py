"""Training scenes, composed on the fly: a picture, the background as ingest would have it, and the fish's boxes."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from fishway.core.arrays import Pixels
from fishway.scenery.decoys import draw_bubbles
from fishway.scenery.layers import Layer, Pose, blur, place
from fishway.scenery.walls import clouds
from fishway.trainer import water
from fishway.trainer.props import Props
from fishway.trainer.samples import Sample, film
from fishway.trainer.water import log_uniform

SHORTEST_FISH_PX = 9
FAINTEST_LEVELS = 9  # a fish differs from its wall by at least this


def compose_scene(rng: Generator, props: Props, width: int, height: int) -> Sample:
    wall = props.wall(rng, width, height)
    return film(rng, populate(rng, props, Sample(wall, wall.copy())))


def populate(rng: Generator, props: Props, sample: Sample) -> Sample:
    """Paint fish and decoys on the sample."""
    weeds = rng.choice([0, 1, 2, 4], p=[0.55, 0.27, 0.12, 0.06])
    in_front = rng.binomial(weeds, 0.3)
    for _ in range(weeds - in_front):
        _add_weed(rng, props, sample)
    if rng.random() < 0.2:
        _add_ghost(rng, props, sample)
    if rng.random() < 0.12:
        _add_lone_shadow(rng, props, sample)
    for _ in range(rng.choice([0, 1, 2], p=[0.42, 0.38, 0.2])):
        _add_drifter(rng, props, sample)
    add_fish(rng, props, sample)
    for _ in range(in_front):
        _add_weed(rng, props, sample)
    if rng.random() < 0.25:
        draw_bubbles(rng, sample.picture)
    if rng.random() < 0.1:
        _add_clock(rng, sample)
    return sample


def random_pose(rng: Generator, picture: Pixels, length: float) -> Pose:
    height, width = picture.shape[:2]
    return Pose(
        x=rng.uniform(-0.3 * length, width + 0.3 * length),
        y=rng.uniform(0, height),
        length=length,
        angle=rng.normal(0, 0.2) if rng.random() < 0.82 else rng.uniform(-math.pi / 2, math.pi / 2),
        faces_right=rng.random() < 0.5,
        girth=rng.uniform(0.8, 1.15),
        bend=rng.uniform(0, 0.06),
        phase=rng.uniform(0, 2 * math.pi),
    )


def add_fish(rng: Generator, props: Props, sample: Sample) -> None:
    number = rng.choice([0, 1, 2, 3, 5, 9], p=[0.12, 0.29, 0.24, 0.21, 0.11, 0.03])
    longest = max(sample.picture.shape) * (1.4 if number < 3 else 0.85 if number < 9 else 0.35)
    shortest = min(rng.choice([SHORTEST_FISH_PX, 36, 70], p=[0.33, 0.37, 0.3]), longest / 2)
    leader = random_pose(rng, sample.picture, log_uniform(rng, shortest, longest))
    school, sprite = number > 1 and rng.random() < 0.7, props.fish(rng)
    brightness, saturation = _lighting(rng), rng.uniform(0.1, 1)
    if school:
        leader = replace(
            leader, x=rng.uniform(0.1, 0.9) * sample.picture.shape[1], y=rng.uniform(0.2, 0.8) * sample.picture.shape[0]
        )
    painted = []
    for _ in range(number):
        if school:
            pose = replace(
                leader,
                x=leader.x + rng.normal(0, 0.18 + 0.07 * number) * leader.length,
                y=leader.y + rng.normal(0, 0.1 + 0.04 * number) * leader.length,
                length=max(leader.length * rng.uniform(0.6, 1.2), SHORTEST_FISH_PX),
                angle=leader.angle + rng.normal(0, 0.13),
                phase=rng.uniform(0, 2 * math.pi),
            )
            sprite = sprite if rng.random() < 0.6 else props.fish(rng)
        else:
            pose = random_pose(rng, sample.picture, log_uniform(rng, shortest, longest))
            sprite, brightness = props.fish(rng), _lighting(rng)
            if pose.length > 40 and rng.random() < 0.06:
                sprite, pose = props.eel(rng), replace(pose, bend=rng.uniform(0.02, 0.1), waves=rng.uniform(1, 2))
        if sprite.shape[0] / sprite.shape[1] > 0.2 and rng.random() < 0.5:  # slimmer, as river fish are
            pose = replace(pose, girth=min(rng.uniform(0.18, 0.36) * sprite.shape[1] / sprite.shape[0], 1.1))
        if layer := _paint_fish(rng, sample, sprite, pose, brightness * rng.uniform(0.85, 1.15), saturation):
            whole_px = cv2.mean(sprite)[3] / 255 * sprite.shape[0] / sprite.shape[1] * pose.length**2 * pose.girth
            painted.append((layer, whole_px))

    covered = np.zeros(sample.picture.shape[:2], np.uint8)
    for layer, whole_px in reversed(painted):
        body, box = layer.alpha > 0.4, layer.box()
        shown_px = np.count_nonzero(body & (layer.under(covered) == 0))
        clear = shown_px > max(0.13 * whole_px, 0.35 * np.count_nonzero(body), 7)
        sample.add(box, bool(clear))
        layer.under(covered)[body] = 1


def _lighting(rng: Generator) -> float:
    """From a silhouette against a light wall to a flank that the lamps burn out."""
    return log_uniform(rng, 0.12, 0.6) if rng.random() < 0.33 else log_uniform(rng, 0.55, 1.9)


def _paint_fish(
    rng: Generator, sample: Sample, sprite: Pixels, pose: Pose, brightness: float, saturation: float
) -> Layer | None:
    depth_px = sprite.shape[0] / sprite.shape[1] * pose.length * pose.girth
    sharp = place(sprite, pose, sample.picture, margin=3 + 0.12 * depth_px)
    if sharp is None or sharp.alpha.max() <= 0.4:
        return None
    if rng.random() < 0.45:
        offset_x, offset_y = rng.normal(0, 0.2) * pose.length, rng.normal(0.2, 0.7) * depth_px
        cast = replace(pose, x=pose.x + offset_x, y=pose.y + offset_y, length=pose.length * rng.uniform(0.9, 1.3))
        _paint_shadow(sample.picture, sprite, cast, depth_px * rng.uniform(0.08, 0.4), rng.uniform(0.06, 0.45))

    layer = water.submerge(rng, sharp, sample.picture, brightness, saturation)
    murky = rng.random() < 0.45
    layer = layer.blurred(rng.uniform(0.3, 0.6) + (rng.uniform(0, 0.075) * min(depth_px, 50) if murky else 0))
    if rng.random() < 0.2:
        layer = water.smear(rng, layer, rng.uniform(0, 0.12) * pose.length)
    body = (sharp.alpha > 0.4).view(np.uint8)
    contrast = sum(cv2.mean(cv2.absdiff(layer.colours, layer.under(sample.picture)), body)) / 3
    faintest = FAINTEST_LEVELS * (2 if pose.length < 24 else 1) / (contrast + 1e-3)
    opacity = min(max(log_uniform(rng, 0.17, 0.9) if murky else rng.uniform(0.8, 1.3), faintest), 1)
    fading = 1 + clouds(rng, layer.alpha.shape[1], layer.alpha.shape[0], 2) * (0.25 if murky else 0.04)
    if opacity < 1 and rng.random() < 0.75:  # even a hazy fish hides the wall's detail
        replace(layer, colours=blur(layer.under(sample.picture), 2 + 0.2 * depth_px)).paint(sample.picture)
    layer.paint(sample.picture, (fading * opacity).clip(0.03, 1))

    # A slow fish leaves a trace in the background, and a resting one becomes part of it.
    fate = rng.random()
    if fate < 0.035 and pose.length > 36 and contrast * opacity > 22:
        layer.paint(sample.background, opacity * min(rng.uniform(0.6, 1.3), 1))
    elif fate < 0.2:
        earlier = replace(pose, x=pose.x + rng.normal(0, 0.3) * pose.length, y=pose.y + rng.normal(0, 0.4) * depth_px)
        if trace := place(sprite, earlier, sample.background):
            trace = water.submerge(rng, trace, sample.background, brightness, saturation)
            trace.blurred(rng.uniform(0, 0.2) * depth_px).paint(sample.background, opacity * rng.uniform(0.1, 0.7))
    return sharp


def _paint_shadow(picture: Pixels, sprite: Pixels, pose: Pose, sigma: float, darkness: float) -> None:
    if layer := place(sprite, pose, picture, margin=2 + 2 * sigma):
        replace(layer.as_shadow(), alpha=blur(layer.alpha, sigma)).paint(picture, darkness)


def _add_lone_shadow(rng: Generator, props: Props, sample: Sample) -> None:
    sprite = props.fish(rng)
    pose = random_pose(rng, sample.picture, log_uniform(rng, 40, 300))
    depth_px = sprite.shape[0] / sprite.shape[1] * pose.length
    _paint_shadow(sample.picture, sprite, pose, depth_px * rng.uniform(0.17, 0.5) + 1.5, rng.uniform(0.1, 0.55))


def _add_ghost(rng: Generator, props: Props, sample: Sample) -> None:
    """A fish that has gone, but is still in the background."""
    pose = random_pose(rng, sample.picture, log_uniform(rng, 14, 260))
    if layer := place(props.fish(rng), pose, sample.background, margin=6):
        layer = water.submerge(rng, layer, sample.background, _lighting(rng), rng.random())
        layer.blurred(rng.uniform(0.3, 2.5)).paint(sample.background, min(log_uniform(rng, 0.1, 1.6), 1))


def _add_weed(rng: Generator, props: Props, sample: Sample) -> None:
    """One pose in the picture; in the background, a blur of the poses before it."""
    sprite = props.retextured(rng, props.weed(rng)) if rng.random() < 0.25 else props.weed(rng)
    pose = random_pose(rng, sample.picture, log_uniform(rng, 35, 260))
    pose = replace(pose, girth=rng.uniform(0.6, 1.5), bend=rng.uniform(0, 0.12), waves=rng.uniform(0.5, 1.8))
    opacity, sigma = min(rng.uniform(0.35, 1.3), 1), rng.uniform(0.3, 1.3)
    brightness, saturation = log_uniform(rng, 0.5, 1.5), rng.uniform(0.3, 1.1)
    if layer := place(sprite, pose, sample.picture):
        water.submerge(rng, layer, sample.picture, brightness, saturation).blurred(sigma).paint(sample.picture, opacity)
    earlier = replace(pose, phase=rng.uniform(0, 2 * math.pi), angle=pose.angle + rng.normal(0, 0.15))
    if rng.random() < 0.7 and (layer := place(sprite, earlier, sample.background, margin=8)):
        layer.blurred(rng.uniform(0.5, 5)).paint(sample.background, opacity * rng.uniform(0.2, 0.9))


def _add_drifter(rng: Generator, props: Props, sample: Sample) -> None:
    kinds = [  # the shortest and longest in pixels, and the spread of the angle
        (props.leaf, 18, 90, 1),
        (props.clump, 14, 90, 9),
        (props.stick, 25, 220, 1),
        (props.turtle, 26, 150, 0.5),
        (props.mammal, 80, 380, 0.5),
    ]
    stock, shortest, longest, tumble = kinds[rng.choice(len(kinds), p=[0.33, 0.18, 0.07, 0.22, 0.2])]
    sprite, pose = stock(rng), random_pose(rng, sample.picture, log_uniform(rng, shortest, longest))
    pose = replace(pose, angle=rng.normal(0, tumble))
    sprite = props.retextured(rng, sprite) if rng.random() < 0.6 else sprite
    if rng.random() < 0.35:
        cast = replace(pose, x=pose.x + rng.normal(0, 0.15) * pose.length, y=pose.y + rng.normal(0, 0.1) * pose.length)
        _paint_shadow(sample.picture, sprite, cast, pose.length * rng.uniform(0.02, 0.08), rng.uniform(0.1, 0.4))
    if layer := place(sprite, pose, sample.picture, margin=4):
        layer = water.submerge(rng, layer, sample.picture, log_uniform(rng, 0.5, 1.9), rng.uniform(0.2, 1.1))
        sigma = rng.uniform(0.3, 1 + pose.length * 0.006)
        layer.blurred(sigma).paint(sample.picture, min(rng.uniform(0.5, 1.3), 1))


def _add_clock(rng: Generator, sample: Sample) -> None:
    """The time that recorders print on the picture."""
    height, width = sample.picture.shape[:2]
    corner, size = (int(rng.integers(width // 2)), int(rng.choice([10, height - 4]))), rng.uniform(0.2, 0.45)
    shade, date = [float(rng.choice([0, 255]))] * 3, f"{rng.integers(10**8):08} "
    for picture in (sample.picture, sample.background):
        cv2.putText(
            picture, f"{date}{rng.integers(10**6):06}", corner, cv2.FONT_HERSHEY_SIMPLEX, size, shade, 1, cv2.LINE_AA
        )
