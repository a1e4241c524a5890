"""Footage from two real sites, on which nothing was trained."""

import json
import subprocess
import sys

import av
import pytest

from footage import SHARED, encode, film, needs_real_data, swimmer

pytestmark = needs_real_data
LADDER, RIVER = SHARED / "data/ladder-window", SHARED / "data/river-counter"


def error(reference, ran):
    scorer = [sys.executable, SHARED / "tools/score_counts.py", reference, ran.passages_file]
    return json.loads(subprocess.run(scorer, capture_output=True, check=True).stdout)["error"]


def test_ladder_window_is_within_two_fish(count):
    assert error(LADDER, count(LADDER / "videos", "--upstream", "left", "--workers", 2)) <= 0.15


def test_mirrored_copies_give_the_mirrored_result(count, tmp_path):
    lossless = {"codec": "libx264rgb", "pixel_format": "rgb24", "options": {"qp": "0", "preset": "ultrafast"}}
    for video in (LADDER / "videos").iterdir():
        with av.open(str(video)) as source:
            rate = round(float(source.streams.video[0].average_rate))
            pictures = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in source.decode(video=0)]
        for folder, step in (("plain", 1), ("mirrored", -1)):
            shown = ((time_s, picture[:, ::step]) for time_s, picture in pictures)
            encode(tmp_path / folder / video.name, shown, rate=rate, **lossless)

    plain, mirrored = (count(folder, "--upstream", "left", "--workers", 2) for folder in ("plain", "mirrored"))

    assert mirrored.totals == plain.totals[::-1]
    assert sum(plain.totals) >= 10


def test_small_faint_and_fast_fish_are_counted_in_a_still_window(count, tmp_path):
    with av.open(str(min((RIVER / "videos").iterdir()))) as source:
        window = next(source.decode(video=0)).to_ndarray(width=640, height=360, format="rgb24")
    fish = [swimmer(4, length=0.04), swimmer(8, "down", opacity=0.3), swimmer(12, takes_s=0.5)]

    ran = count(encode(tmp_path / "still.mp4", film(fish, 14, wall=window, rate=30).pictures(), rate=30))

    assert ran.totals == (2, 1)


def test_river_counter_has_its_two_fish_and_nothing_from_the_weed(count):
    ran = count(RIVER / "videos", "--workers", 2)

    assert (ran.status, error(RIVER, ran)) == (0, 0)
    assert ran.offsets_s == pytest.approx([11.5, 16], abs=1)
