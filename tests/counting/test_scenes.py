"""Field cases that need pixels: what is and is not a fish, and fish that are hard to see."""

import math

import numpy as np
import pytest

from fishway.scenery.decoys import draw_clump, draw_leaf, draw_weed
from fishway.scenery.film import Actor
from footage import encode, film, sprite, swimmer, wall


@pytest.fixture
def totals(count, tmp_path):
    def of(scene, *flags):
        return count(encode(tmp_path / "scene.mp4", scene.pictures(), rate=round(scene.rate)), *flags).totals

    return of


def weed(seed):
    rooted = [(0, 0.62, 0.75), (99, 0.62, 0.75)]
    return Actor(draw_weed(np.random.default_rng(seed)), rooted, 0.6, bend=0.07, sway=0.25)


def drifting(draw, seed):
    route = [(1 + seed, 1.1, 0.15 + 0.05 * seed), (4 + seed, -0.1, 0.3)]
    return Actor(draw(np.random.default_rng(seed)), route, 0.1, bend=0, spin=1.5)


DISTURBANCES = {
    "waving weed": {"actors": [weed(1), weed(2)]},
    "bubbles": {"bubbles": True},
    "drifting leaves": {"actors": [drifting(draw_leaf, seed) for seed in range(4)]},
    "drifting algae": {"actors": [drifting(draw_clump, seed) for seed in range(4)]},
    "lights switching": {"light": lambda time_s: 0.35 if 3 < time_s < 6 or time_s > 9 else 1},
    "a black first frame": {"light": lambda time_s: float(time_s > 0)},
    "a black start": {"light": lambda time_s: float(time_s > 3)},
    "exposure that jumps as a fish enters": {"light": lambda time_s: 1.45 if 5 < time_s < 7.5 else 1},
}


@pytest.mark.parametrize("with_fish", [False, True])
@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_disturbance_invents_no_fish_and_loses_none(totals, name, with_fish):
    conditions = dict(DISTURBANCES[name])
    actors = [*conditions.pop("actors", []), *([swimmer(6, y=0.55)] if with_fish else [])]

    assert totals(film(actors, 12, **conditions)) == (int(with_fish), 0)


@pytest.mark.parametrize(
    ("fish", "rate"),
    [
        (swimmer(4, y=0.35, shadow=0.4), 15),
        (swimmer(4, length=1.3, takes_s=5), 15),
        (swimmer(4, length=0.04, takes_s=5), 15),
        (swimmer(4, opacity=0.35), 15),
        (swimmer(4, takes_s=0.6), 30),
        (swimmer(4, length=40 / 640, takes_s=(1.04 * 640 + 40) / 600), 10),
    ],
    ids=["with its shadow", "longer than the picture", "4% of it", "faint", "fast", "40 px at 60 px a frame"],
)
def test_a_hard_fish_counts_once(totals, fish, rate):
    assert totals(film([fish], 8, rate=rate, wall=wall(640, 360))) == (1, 0)


def test_the_gate_keeps_a_fish_that_is_slow_and_faint(totals):
    assert totals(film([swimmer(60, takes_s=80, length=0.15, opacity=0.3, bend=0.005)], 104, rate=5)) == (1, 0)


def test_a_fish_on_a_black_scene_is_counted(totals):
    lit = Actor(np.maximum(sprite(), (120, 120, 120, 0)).astype(np.uint8), swimmer(4).route, 0.25)

    assert totals(film([lit], 8, wall=np.full((180, 320, 3), 3, np.uint8))) == (1, 0)


@pytest.mark.parametrize("resting_x", [0.3, 0.5, 0.7])
def test_a_fish_that_rests_for_ten_minutes_counts_once_and_leaves_no_ghost(count, tmp_path, resting_x):
    route = [(20, -0.15, 0.6), (23, resting_x, 0.6), (623, resting_x, 0.6), (626, 1.15, 0.6)]
    scene = film([Actor(sprite(), route, 0.25, bend=0)], 650, rate=3)

    ran = count(encode(tmp_path / "rest.mp4", scene.pictures(), rate=3), "--tracks", "tracks.txt")

    assert ran.totals == (1, 0)
    assert np.loadtxt("tracks.txt", delimiter=",")[:, 0].max() / 3 < 627


def test_two_fish_that_pass_each_other_on_the_line_count_one_each_way(totals):
    assert totals(film([swimmer(3, y=0.48), swimmer(3, "down", y=0.52, seed=4)], 6)) == (1, 1)


def test_a_fish_that_wobbles_over_the_line_and_goes_back_is_nothing(totals):
    wobble = [(2 + step * 0.6, 0.5 + 0.07 * math.cos(math.pi * step), 0.5) for step in range(10)]

    assert totals(film([Actor(sprite(), [(0.5, -0.15, 0.5), *wobble, (9.5, -0.15, 0.5)], 0.25)], 10)) == (0, 0)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], (1, 1)),
        (["--mask", "0,0.55,1,1"], (1, 0)),
        (["--mask", "0,0,1,0,1,0.45,0,0.5", "--mask", "0,0.95,0.1,1"], (0, 1)),
        (["--region", "0.1,0.5,0.9,1"], (0, 1)),
        (["--region", "0,0,0.45,0.5"], (1, 0)),
        (["--line", "0.4,0,0.6,0.5"], (1, 0)),
    ],
)
def test_the_region_the_masks_and_the_line_choose_what_counts(totals, flags, expected):
    scene = film([swimmer(3, y=0.25, length=0.18), swimmer(3, "down", y=0.75, length=0.18, seed=4)], 6)

    assert totals(scene, *flags) == expected


@pytest.mark.parametrize("period_px", [12, 700])
def test_a_wall_of_even_bars_is_not_taken_for_a_smeared_picture(count, tmp_path, period_px):
    bars = np.broadcast_to(150 + 40 * np.sin(np.arange(320) * 2 * np.pi / period_px)[:, None], (180, 320, 3))
    scene = film([swimmer(3, y=0.12), swimmer(7)], 10, wall=bars.astype(np.uint8), noise_levels=0)

    ran = count(encode(tmp_path / "bars.mp4", scene.pictures()))

    assert (ran.totals, ran.summary["unobserved"]) == ((2, 0), [])
