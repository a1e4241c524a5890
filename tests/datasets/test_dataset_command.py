"""`fishway dataset`, from videos and between layouts."""

import shutil
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from boxed import HEIGHT, ROW, WIDTH, boxes_of, put, voc

from fishway.core.boxes import centres
from fishway.core.pictures import read_picture
from fishway.scenery.film import Actor
from fishway.trainer.datasets.reading import read_dataset
from fishway.trainer.datasets.shapes import pixels_of
from footage import encode, film, sprite, swimmer, wall

RATE = 15


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """A fish crosses the middle at 14 s in one, after a long wait, and at 2 s in the other."""
    folder = tmp_path_factory.mktemp("videos")
    encode(folder / "late.mp4", film([swimmer(14)], 16).pictures())
    encode(folder / "早 early.mp4", film([swimmer(2, "down", seed=3)], 5).pictures())
    return folder


def frame_number(picture):
    return int(picture.path.stem.removesuffix("_enhanced")[-6:])


def unlike_the_wall(path):
    return np.count_nonzero(cv2.absdiff(pixels_of(path, (320, 180)), wall()) > 12)


def test_every_fifth_frame_with_a_fish_is_boxed_and_recordings_are_kept_apart(fishway, videos):
    ran = fishway("dataset", videos, "--out", "set")

    dataset = read_dataset(Path("set"))
    assert (ran.status, dataset.class_names, dataset.notes) == (0, ("fish",), ())
    assert "model-labelled" in ran.err
    assert [len({each.group for each in part}) for part in (dataset.training, dataset.validation)] == [1, 1]
    for name, crosses_s, way in (("late", 14, 1), ("早-early", 2, -1)):
        own = [each for each in dataset.pictures if each.group.startswith(name)]
        whole = [each for each in own if abs(frame_number(each) / RATE - crosses_s) < 0.8]
        assert [frame_number(each) for each in whole] == [crosses_s * RATE + step for step in (-10, -5, 0, 5, 10)]
        assert all(abs(frame_number(each) / RATE - crosses_s) < 1.5 for each in own)
        for each in whole:
            x = 0.5 + way * 0.43 * (frame_number(each) / RATE - crosses_s)
            assert centres(each.boxes).tolist() == [pytest.approx([x, 0.5], abs=0.04)]
            assert 3 * unlike_the_wall(each.background) < unlike_the_wall(each.path)


def test_a_fish_that_holds_its_place_gives_few_frames(fishway, tmp_path):
    route = [(2, -0.2, 0.5), (3, 0.5, 0.5), (7, 0.5, 0.5), (8, 1.2, 0.5)]
    encode(tmp_path / "holding.mp4", film([Actor(sprite(), route, 0.25, True)], 14).pictures())

    ran = fishway("dataset", "holding.mp4", "--out", "set")

    assert 1 <= sum(3 <= frame_number(each) / RATE <= 7 for each in read_dataset(Path("set")).pictures) <= 3
    assert "one recording" in ran.err


def test_a_copied_video_is_used_once_and_a_broken_one_is_named(fishway, videos, tmp_path):
    put(tmp_path, {"in/broken.mp4": "not a video"})
    for name in ("a.mp4", "b.mp4"):
        shutil.copy(videos / "早 early.mp4", tmp_path / "in" / name)

    ran = fishway("dataset", "in", "--out", "set", "--enhance", "msrcr", "--format", "voc")

    pictures = read_dataset(Path("set")).pictures
    assert (ran.status, "broken.mp4" in ran.err, len({each.group for each in pictures})) == (1, True, 1)
    for plain, enhanced in zip(pictures[::2], pictures[1::2], strict=True):
        assert enhanced.path.stem == f"{plain.path.stem}_enhanced"
        assert np.array_equal(enhanced.boxes, plain.boxes)
        assert not np.array_equal(read_picture(enhanced.background), read_picture(plain.background))


def test_footage_without_fish_writes_nothing(fishway, tmp_path):
    ran = fishway("dataset", encode(tmp_path / "empty.mp4", film([], 2).pictures()), "--out", "set")

    assert (ran.status, "No frame with a fish" in ran.err, list(Path("set").iterdir())) == (1, True, [])


def test_corrected_labels_are_never_overwritten(fishway, videos, tmp_path):
    put(tmp_path, {"set/labels/a.txt": ROW})

    ran = fishway("dataset", videos, "--out", "set")

    assert (ran.status, "not empty" in ran.err) == (2, True)
    assert [path.read_text() for path in Path("set").rglob("*.*")] == [ROW]


@pytest.mark.parametrize("seed", range(3))
def test_boxes_names_groups_and_the_split_survive_every_conversion(fishway, tmp_path, seed):
    random, names, files = (
        np.random.default_rng(seed),
        ["no", "a &lt;b&gt;", "异齿裂腹鱼", "12"],
        {"README.md": "Credit"},
    )
    for name in ("classes", "val", "鱼 1", *"abcdefg"):
        corners = random.integers(0, (WIDTH - 30, HEIGHT - 30), (random.integers(0, 4), 2))
        objects = [(random.choice(names), (*corner, *(corner + random.integers(1, 30, 2)))) for corner in corners]
        files |= {f"{name}.png": None, f"{name}.xml": voc(*objects)}
    source = read_dataset(put(tmp_path / "0", files))

    for before, (after, layout) in zip(range(4), enumerate(["yolo", "coco", "voc", "yolo"], 1), strict=True):
        assert fishway("dataset", before, "--out", after, "--format", layout).status == 0

    def described(dataset):
        parts = dataset.training, dataset.validation
        return dataset.class_names, [[(p.path.name, p.group, boxes_of(dataset, p)) for p in part] for part in parts]

    converted = [read_dataset(tmp_path / str(number)) for number in range(1, 5)]
    assert all(described(one) == described(other) for one, other in pairwise(converted))
    originals, copies = (sorted(boxes_of(each, p) for p in each.pictures) for each in (source, converted[-1]))
    assert (copies, len(converted[-1].validation), Path("4/README.md").read_text()) == (originals, 2, "Credit")


def test_a_conversion_is_not_written_into_its_source(fishway, tmp_path):
    put(tmp_path, {"a.jpg": None, "a.txt": ROW})

    ran = fishway("dataset", ".", "--out", "voc", "--format", "voc")

    assert (ran.status, "outside" in ran.err, Path("voc").exists()) == (2, True, False)


def test_two_datasets_side_by_side_are_read_as_one(fishway, tmp_path):
    for month, name in (("may", "eel"), ("june", "carp")):
        put(tmp_path / month, {"1.jpg": None, "1.txt": ROW, "2.jpg": None, "2.txt": "", "classes.txt": name})
        fishway("dataset", month, "--out", f"both/{month}")

    both = read_dataset(Path("both"))

    assert sorted(name for each in both.pictures for name, _ in boxes_of(both, each)) == ["carp", "eel"]
    assert (len(both.training), len(both.validation)) == (2, 2)


def test_a_mistyped_folder_is_named_and_nothing_is_made(fishway, tmp_path):
    ran = fishway("dataset", "wier", "--out", "new")

    assert (ran.status, "no file or folder wier" in ran.err, (tmp_path / "new").exists()) == (2, True, False)
