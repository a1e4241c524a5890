"""Bad files are named, the rest is counted, and time that was not watched is on record."""

import shutil

import numpy as np
import pytest

from footage import encode, film, retake, swimmer, two_up_one_down, wall


def reasons(ran):
    return {failure["input"].replace("\\", "/"): failure["reason"] for failure in ran.summary["failed"]}


def gaps(ran):
    return [(gap["reason"], gap["start_s"], gap["end_s"]) for gap in ran.summary["unobserved"]]


def test_a_cut_off_and_an_empty_file_are_named_and_the_good_ones_counted(count, clip, tmp_path):
    (tmp_path / "day").mkdir()
    whole, later = clip.read_bytes(), retake(clip, tmp_path / "later.mp4").read_bytes()
    for start, content in {"000": whole, "009": whole[: len(whole) // 2], "018": later, "027": b""}.items():
        (tmp_path / "day" / f"ch01_20260501080{start}.mp4").write_bytes(content)

    ran = count("day")

    assert (ran.status, ran.totals) == (1, (4, 2))
    assert ran.summary["observed_s"] == pytest.approx(18, abs=0.1)
    assert "cut off" in reasons(ran)["day/ch01_20260501080009.mp4"]
    assert "empty" in reasons(ran)["day/ch01_20260501080027.mp4"]


@pytest.mark.parametrize(("name", "muxer"), [("cut.mp4", {"movflags": "faststart"}), ("cut.mkv", {}), ("cut.avi", {})])
def test_a_file_that_plays_until_its_cut_keeps_its_fish_and_fails(count, tmp_path, name, muxer):
    video = encode(tmp_path / name, film([swimmer(2), swimmer(18)], 20).pictures(), muxer_options=muxer)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])

    ran = count(name)

    assert (ran.status, ran.totals) == (1, (1, 0))
    assert "cut off" in reasons(ran)[name]
    assert 4 < ran.summary["observed_s"] < 16
    assert gaps(ran)[-1][2] == pytest.approx(20, abs=0.2)


def test_missing_and_non_video_inputs_are_each_named_with_a_reason(count, clip, tmp_path):
    (tmp_path / "notes.txt").write_text("The gate was cleaned on Tuesday.\n" * 200)
    (tmp_path / "noise.mp4").write_bytes(np.random.default_rng(0).bytes(50_000))
    (tmp_path / "playlist.mp4").write_text(f"ffconcat version 1.0\nfile {clip.name}\n")
    shutil.copy(clip, tmp_path)
    (tmp_path / "nothing").mkdir()
    bad = ["gone.mp4", "notes.txt", "noise.mp4", "playlist.mp4", "nothing", "*.avi"]

    ran = count(*bad, clip)

    assert (ran.status, ran.totals) == (1, (2, 1))
    assert set(reasons(ran)) == set(bad)
    assert "no such file" in reasons(ran)["gone.mp4"]
    assert all(name in ran.err for name in bad)


@pytest.mark.parametrize("name", ["damaged.mp4", "damaged.mkv", "damaged.ts"])
@pytest.mark.parametrize("filler", [bytes(4096), np.random.default_rng(1).bytes(4096)], ids=["zeros", "noise"])
def test_damage_in_mid_file_loses_neither_fish_and_is_reported(count, tmp_path, name, filler):
    video = encode(tmp_path / name, film([swimmer(2), swimmer(18)], 20, noise_levels=6).pictures())
    with video.open("r+b") as file:
        file.seek(video.stat().st_size // 2)
        file.write(filler)

    ran = count(video)

    assert ran.totals == (2, 0)
    lost_s = sum(end_s - start_s for _, start_s, end_s in gaps(ran))
    assert lost_s > 0
    assert all(5 < start_s < end_s < 16 for _, start_s, end_s in gaps(ran))
    assert ran.summary["observed_s"] == pytest.approx(20 - lost_s, abs=0.2)


def test_five_black_minutes_are_not_observed(count, tmp_path):
    scene = film([swimmer(3), swimmer(310)], 314, rate=5, light=lambda time_s: 0 if 6 <= time_s < 306 else 1)

    ran = count(encode(tmp_path / "dark.mp4", scene.pictures(), rate=5))

    assert (ran.status, ran.totals) == (0, (2, 0))
    assert gaps(ran) == [("black picture", pytest.approx(6, abs=0.3), pytest.approx(306, abs=0.3))]
    assert ran.summary["observed_s"] == pytest.approx(14, abs=0.5)


@pytest.mark.parametrize("key_interval", ["15", "50", "250"])
def test_a_frozen_minute_is_not_observed(count, tmp_path, key_interval):
    scene = film([swimmer(3), swimmer(70)], 74, rate=10)
    times_s = np.arange(740) / 10
    shown = scene.pictures([6.0 if 6 <= time_s < 66 else time_s for time_s in times_s])
    pictures = zip(times_s, (picture for _, picture in shown), strict=True)

    ran = count(encode(tmp_path / "frozen.mp4", pictures, rate=10, options={"g": key_interval}))

    assert ran.totals == (2, 0)
    assert {reason for reason, _, _ in gaps(ran)} == {"frozen picture"}
    assert ran.summary["observed_s"] == pytest.approx(14, abs=2)


@pytest.mark.parametrize("key_interval", ["15", "50", "250"])
@pytest.mark.parametrize("noise_levels", [1.5, 4])
def test_a_still_scene_with_sensor_noise_is_observed(count, tmp_path, key_interval, noise_levels):
    pictures = film([], 40, rate=25, noise_levels=noise_levels).pictures()

    ran = count(encode(tmp_path / "still.mp4", pictures, rate=25, options={"g": key_interval}))

    assert (ran.totals, gaps(ran)) == ((0, 0), [])
    assert ran.summary["observed_s"] == pytest.approx(40, abs=0.1)


def test_a_pause_in_the_timestamps_is_not_observed(count, tmp_path):
    times_s = [*np.arange(0, 5, 1 / 15), *np.arange(35, 40, 1 / 15)]

    ran = count(encode(tmp_path / "paused.mkv", film([swimmer(2.5), swimmer(37.5)], 40).pictures(times_s)))

    assert ran.offsets_s == pytest.approx([2.5, 37.5], abs=0.2)
    assert gaps(ran) == [("no frames", pytest.approx(5, abs=0.1), pytest.approx(35, abs=0.1))]


def test_what_else_a_folder_holds_is_passed_over(count, tmp_path):
    folder = tmp_path / "card"
    encode(folder / "x.mp4", two_up_one_down().pictures())
    encode(folder / "@eaDir" / "x.mp4" / "preview.mp4", two_up_one_down().pictures())
    encode(folder / "x.jpg", [(0, wall())], "mjpeg", "yuvj420p", muxer_options={"update": "1"})
    for name in (".DS_Store", "._x.mp4", "notes.txt", "Thumbs.db"):
        (folder / name).write_bytes(b"\0\5\26\7 not a video")

    ran = count("card")

    assert (ran.status, ran.totals, ran.summary["failed"]) == (0, (2, 1), [])
