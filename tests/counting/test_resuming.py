"""`fishway count` and the ledger: resuming, copies, counting again, and each passage's picture and clip."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import av
import cv2
import pytest

from entries import totals
from fishway.core.records import Camera
from fishway.ingest.observer import Observer
from fishway.results.ledger.service import Ledger
from fishway.results.ledger.sites import read_sites
from footage import between, encode, film, retake, swimmer, two_up_one_down

CH01 = Camera("default", "ch01")
CROSSINGS_S = [20, 59.5, 100, 120.5, 170, 238]  # some are in view when a new file starts


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    """Four files of a minute."""
    folder = tmp_path_factory.mktemp("season")
    scene = film([swimmer(time_s, takes_s=4, seed=seed) for seed, time_s in enumerate(CROSSINGS_S)], 240, rate=6)
    for minute in range(4):
        encode(folder / f"ch01_2026050108{minute:02}00.mp4", between(scene, 60 * minute, 60 * minute + 60), rate=6)
    return folder


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that are decoded, in order."""
    names, observe = [], Observer.observe

    def noted(self, segment, keep_going):
        names.extend(part.video.path.name[-10:-4] for part in segment.parts)
        return observe(self, segment, keep_going)

    monkeypatch.setattr(Observer, "observe", noted)
    return names


def in_ledger(camera=CH01):
    return totals(Ledger(Path("fishway-data")), camera)


def mismatch(crop, picture):
    """Of the crop's middle, where it fits best."""
    height, width = crop.shape[:2]
    return cv2.matchTemplate(picture, crop[height // 4 : -height // 4, width // 4 : -width // 4], cv2.TM_SQDIFF).min()


def in_all():
    return sum(tally.count for camera in Ledger(Path("fishway-data")).survey().cameras for tally in camera.tallies)


def test_a_season_that_grows_is_counted_from_where_it_was_and_equals_one_count(count, season, decoded, tmp_path):
    (tmp_path / "day").mkdir()
    for file in sorted(season.iterdir()):
        shutil.copy(file, "day")
        grown = count("day")
    resumed, again = list(decoded), count("day")

    at_once = count("day", "--data", "fresh")

    assert grown.rows == again.rows == at_once.rows
    assert grown.summary["observed_s"] == again.summary["observed_s"] == pytest.approx(240, abs=0.1)
    assert in_ledger() == at_once.totals == (6, 0)
    assert again.summary["reused"] == 4
    # A file is decoded again only if a fish was still in view at its end.
    assert resumed == ["080000", "080000", "080100", "080100", "080200", "080300"]


def test_an_unplugged_drive_loses_nothing_and_the_next_run_resumes(count, season, tmp_path, monkeypatch):
    shutil.copytree(season, "drive")
    whole, observe = count("drive", "--data", "fresh"), Observer.observe

    def unplugging(self, segment, keep_going):
        if "080300" in segment.parts[0].video.path.name:
            Path("drive").rename("unplugged")
        return observe(self, segment, keep_going)

    with monkeypatch.context() as patch:
        patch.setattr(Observer, "observe", unplugging)
        broken = count("drive")
    Path("unplugged").rename("drive")
    resumed = count("drive")

    assert (broken.status, broken.summary["observed_s"]) == (1, pytest.approx(180, abs=0.1))
    assert "Plug its drive in" in broken.summary["failed"][0]["reason"]
    assert (resumed.status, resumed.rows, resumed.summary["reused"]) == (0, whole.rows, 3)
    assert in_ledger() == (6, 0)


def test_shards_together_give_the_whole_count(count, season):
    shards = [count(season, "--shard", f"{index}/3") for index in range(3)]
    resumed, whole = count(season, "--shard", "1/3"), count(season, "--data", "fresh")

    assert [row["passage_id"] for shard in shards for row in shard.rows] == [row["passage_id"] for row in whole.rows]
    assert sum(shard.summary["observed_s"] for shard in shards) == pytest.approx(240, abs=0.1)
    assert (resumed.rows, resumed.summary["reused"]) == (shards[1].rows, 2)
    assert in_ledger() == (6, 0)


def test_footage_that_is_renamed_or_copied_is_in_the_totals_once(count, clip, decoded, tmp_path):
    for name in ("a/first.mp4", "a/first - Copy.mp4", "b/renamed.mp4", "c/ch01_20260501080000.mp4"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(clip, name)

    runs = [count(*folders) for folders in ("a", "b", "abc")]

    assert [(ran.totals, len(ran.rows)) for ran in runs] == [((2, 1), 3)] * 3
    assert [{row["source"] for row in ran.rows} for ran in runs] == [
        {"a/first.mp4"},
        {"b/renamed.mp4"},
        {"c/ch01_20260501080000.mp4"},
    ]
    assert (in_all(), in_ledger(), len(decoded)) == (3, (2, 1), 1)


def test_a_copy_stays_with_its_originals_site_camera_and_time(count, clip):
    Path("east").mkdir()
    shutil.copy(clip, "east/20260501_230000.mp4")
    first = count("east", "--site", "weir", "--timezone", "America/Los_Angeles")
    shutil.copytree("east", "backup")
    retake(clip, Path("backup/20260502_010000.mp4"))
    shutil.copy(clip, "nice fish.mp4")

    count("backup")
    renamed = count("nice fish.mp4")

    assert {row["camera"] for row in renamed.rows} == {"east"}
    assert datetime.fromisoformat(renamed.rows[0]["time"]) == datetime.fromisoformat(first.rows[0]["time"])
    assert (in_ledger(Camera("weir", "east")), in_all()) == ((4, 2), 6)
    with Ledger(Path("fishway-data")).database.reading() as connection:
        assert [site.calendar.zone.key for site in read_sites(connection)] == ["America/Los_Angeles"]


def test_a_camera_that_is_renamed_keeps_its_place_in_the_sites_total(count, clip):
    count(clip)
    count(clip, "--camera", "east")

    with Ledger(Path("fishway-data")).database.reading() as connection:
        assert [each.camera.name for each in read_sites(connection)[0].added] == ["east"]


def test_a_ledger_in_a_folder_that_cannot_be_written_is_still_reported(count, fishway, clip, monkeypatch):
    count(clip)
    with (
        closing(sqlite3.connect("fishway-data/ledger.sqlite")) as ledger,
        closing(sqlite3.connect("ledger.sqlite")) as copy,
    ):
        ledger.backup(copy)
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # root may write anywhere

    assert fishway("report", "--data", ".", "--by", "season", "--csv", "season.csv").status == 0
    assert not list(Path().glob("ledger.sqlite-*"))


def test_a_wrong_direction_or_zone_is_put_right_by_running_again(count, clip, decoded):
    shutil.copy(clip, "ch01_20260501080000.mp4")

    count("ch01_20260501080000.mp4", "--upstream", "left", "--timezone", "UTC")
    assert in_ledger() == (1, 2)
    assert "in which upstream was left" in count("ch01_20260501080000.mp4", "--timezone", "UTC").err
    moved = count("ch01_20260501080000.mp4", "--timezone", "Asia/Shanghai")

    assert (in_ledger(), len(decoded)) == ((2, 1), 2)
    assert moved.rows[0]["time"].startswith("2026-05-01T08:00:0")


def test_files_that_overlap_and_are_counted_in_separate_runs_share_their_fish(count, tmp_path):
    scene = film([swimmer(4), swimmer(12, y=0.3, seed=4), swimmer(21, seed=5)], 25)
    for name, start_s, end_s in (("ch01_20260501080000.mp4", 0, 17), ("ch01_20260501080007.mp4", 7.4, 25)):
        assert count(encode(tmp_path / name, between(scene, start_s, end_s))).totals == (2, 0)

    assert in_ledger() == (3, 0)


def test_a_file_that_was_still_being_written_is_replaced_by_the_whole(count, tmp_path):
    whole = encode(tmp_path / "weir/clip.ts", two_up_one_down().pictures(), options={"crf": "15"}).read_bytes()

    Path("weir/clip.ts").write_bytes(whole[: len(whole) * 2 // 5])
    assert count("weir").totals == (1, 0)
    Path("weir/clip.ts").write_bytes(whole)
    count("weir")

    assert in_all() == 3


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("b-frames.mp4", {}),
        ("h265.mkv", {"codec": "libx265"}),
        ("stream.ts", {}),
        ("raw.h264", {"rate": 25}),
        ("motion-jpeg.avi", {"codec": "mjpeg", "pixel_format": "yuvj420p"}),
    ],
)
def test_each_passage_has_a_picture_of_its_fish_and_a_clip_that_shows_it_pass(count, tmp_path, name, encoding):
    scene = film([swimmer(9, y=0.3)], 16, rate=encoding.get("rate", 15))
    (row,) = count(encode(tmp_path / name, scene.pictures(), **encoding)).rows

    media = Ledger(Path("fishway-data")).media
    picture = cv2.imread(media.picture(row["passage_id"]))
    assert picture.shape[1] == pytest.approx(80 * 1.3, rel=0.15)
    with_fish, bare = (next(scene.pictures([time_s]))[1][..., ::-1].copy() for time_s in (9, 0))
    assert mismatch(picture, with_fish) < mismatch(picture, bare) / 1.5
    with av.open(str(media.clip(row["passage_id"]))) as container:
        frames = list(container.decode(video=0))
    assert not any(frame.is_corrupt for frame in frames)
    assert 3.8 < frames[-1].time - frames[0].time < 12
    assert count(media.clip(row["passage_id"]), "--data", "other").totals == (1, 0)


def test_the_clips_of_a_data_folder_among_the_recordings_are_not_counted(count, clip):
    shutil.copy(clip, "clip.mp4")

    assert count(".").totals == count(".").totals == count(".", "--data", "other").totals == (2, 1)


def test_several_workers_keep_the_same_pictures_and_clips_as_one(count, clip, tmp_path):
    def kept(workers):
        count(clip, "--workers", workers, "--data", tmp_path / str(workers))
        return {path.name: path.read_bytes() for path in tmp_path.glob(f"{workers}/clips/*/*")}

    alone = kept(1)

    assert len([name for name in alone if name.endswith(".mp4")]) == 3
    assert kept(3) == alone
