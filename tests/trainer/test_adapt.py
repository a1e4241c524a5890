"""`fishway adapt`, on drawn footage."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from fishway.core.boxes import intersections
from fishway.core.detections import NO_DETECTIONS, Detections
from fishway.detector.heatmap import SHIPPED_MODEL, HeatmapDetector
from fishway.inference.model import Model
from fishway.scenery.decoys import draw_weed
from fishway.scenery.film import Actor
from fishway.trainer import site_job
from fishway.trainer.site_footage import Burst, held_out
from fishway.trainer.site_job import Trial
from fishway.trainer.site_labels import label_site
from fishway.video.background import median_scene
from footage import encode, film, swimmer, wall

WEED_BOX = np.array([[30.0, 125, 100, 165]])


@pytest.fixture(scope="module")
def bursts():
    """Weed waves all through, and a fish passes in the second."""
    weed = Actor(draw_weed(np.random.default_rng(1)), [(0, 0.2, 0.75), (12, 0.2, 0.75)], 0.22, bend=0.1, sway=0.3)
    scene = film([weed, swimmer(4.5, y=0.3, takes_s=4)], 12, wall=wall(320, 192))
    pictures = [picture for _, picture in scene.pictures(np.arange(40) * 0.3)]
    return [Burst(None, own, median_scene(own)) for own in (pictures[at : at + 10] for at in range(0, 40, 10))]


def answering(detections):
    return SimpleNamespace(detect=lambda frames: [detections for _ in frames])


def covers_the_fish(boxes):
    return (intersections(np.array([[150.0, 53, 170, 62]]), boxes) > 150).any()


def test_a_fish_that_swims_through_is_taught_as_a_fish(bursts):
    photos = label_site(HeatmapDetector(Model(SHIPPED_MODEL), 0.1), bursts)

    assert covers_the_fish(photos[1][5].boxes)
    assert not any(len(photo.boxes) for photo in photos[0] + photos[3])


def test_a_fish_that_the_detector_misses_is_not_taught_as_background(bursts):
    photo = label_site(answering(NO_DETECTIONS), bursts)[1][5]

    assert covers_the_fish(photo.doubtful) and not len(photo.boxes)


def test_weed_that_is_taken_for_a_fish_is_taught_as_background_unless_the_detector_is_sure(bursts):
    def shielded(score):
        photos = label_site(answering(Detections(WEED_BOX, np.array([score]))), bursts)
        return np.mean([(photo.doubtful == WEED_BOX).all(1).any() for own in photos for photo in own])

    assert shielded(0.5) < 0.3 and shielded(0.9) == 1


def test_a_gain_on_composed_fish_must_not_cost_real_ones():
    before = Trial(0.8, 0.9)

    assert Trial(0.85, 0.89).beats(before) and Trial(0.85, None).beats(Trial(0.8, None))
    assert not Trial(0.85, 0.8).beats(before) and not Trial(0.8, 1).beats(before)


@pytest.mark.parametrize(
    ("names", "held"), [("aaaaaaaa", "      **"), ("abcddefg", "   **   "), ("abcdddddd", "       **")]
)
def test_whole_recordings_are_held_out_or_else_the_end(names, held):
    bursts = [Burst(SimpleNamespace(path=name), [], None) for name in names]

    assert held_out(bursts) == [mark == "*" for mark in held]


@pytest.mark.parametrize("is_better", [True, False])
def test_the_tuned_model_is_written_only_if_it_validates_better(fishway, monkeypatch, tmp_path, is_better):
    for index in range(4):
        encode(tmp_path / f"site/{index}.mp4", film([swimmer(1, seed=index)], 2, rate=5).pictures(), rate=5)
    monkeypatch.setattr(site_job, "LEAST_GAIN", -1 if is_better else 1)
    monkeypatch.setattr(site_job, "MOST_LOSS", 1)

    ran = fishway("adapt", "site", "--out", "site.onnx", "--minutes", 0.01)

    assert ran.status == 0 and "AP50 on composed fish" in ran.out
    assert ("was not written" not in ran.out) == is_better
    assert [path.name for path in Path().glob("site.*")] == ["site.onnx"] * is_better


def test_too_little_footage_is_refused(fishway, clip):
    ran = fishway("adapt", clip, "--out", "site.onnx")

    assert ran.status == 2 and "too little footage" in ran.err
