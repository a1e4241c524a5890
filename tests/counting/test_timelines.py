"""Many files from one camera, their times, and counting them in parallel."""

import shutil

import av
import pytest

from footage import between, encode, film, retake, swimmer, wall

ON_THE_LINE = film([swimmer(10, takes_s=8)], 20)


def record(folder, scene, *spans_s, channel="ch01", named_s=None):
    """A file for each span, named as a recorder that started at 08:00:00 would name it."""
    for (start_s, end_s), name_s in zip(spans_s, named_s or [start_s for start_s, _ in spans_s], strict=True):
        name = f"{channel}_2026050108{int(name_s) // 60:02}{int(name_s) % 60:02}.mp4"
        encode(folder / name, between(scene, start_s, end_s), rate=round(scene.rate))


@pytest.mark.parametrize(
    "spans_s",
    [
        [(0, 10), (10, 20)],
        [(0, 9), (9, 10), (10, 11), (11, 20)],
        [(0, 12), (8, 20)],
        [(0, 11.4), (8.6, 20)],
        [(0, 14), (8, 12), (14, 20)],
    ],
    ids=["cut", "cut thrice", "repeated", "repeated, with names rounded", "one file inside another"],
)
def test_a_fish_on_the_line_when_a_new_file_starts_counts_once(count, tmp_path, spans_s):
    record(tmp_path / "day", ON_THE_LINE, *spans_s)

    ran = count("day", "--timezone", "UTC")

    assert ran.totals == (1, 0)
    assert ran.rows[0]["time"][:19] in ("2026-05-01T08:00:09", "2026-05-01T08:00:10")
    assert ran.summary["observed_s"] == pytest.approx(20, abs=0.15)


def test_a_recorder_that_changes_its_size_keeps_its_timeline(count, tmp_path):
    scene = film([swimmer(10, takes_s=8), swimmer(17)], 20)
    encode(tmp_path / "day/ch01_20260501080000.mp4", between(scene, 0, 10.4))
    encode(tmp_path / "day/ch01_20260501080010.mp4", between(scene, 10.4, 20), size=(640, 360))

    ran = count("day")

    assert ran.totals == (2, 0)
    assert [float(row["length_px"]) for row in ran.rows] == pytest.approx([80, 160], rel=0.12)


def test_a_pre_roll_that_the_names_hide_is_found(count, tmp_path):
    whole = encode(tmp_path / "whole.mp4", ON_THE_LINE.pictures(), options={"bf": "0", "sc_threshold": "0"})
    (tmp_path / "day").mkdir()
    for name, start_s, end_s in (("ch01_20260501080000.mp4", 0, 12), ("ch01_20260501080012.mp4", 8, 20)):
        with av.open(str(whole)) as source, av.open(str(tmp_path / "day" / name), "w") as output:
            stream = output.add_stream_from_template(source.streams.video[0])
            for packet in source.demux(video=0):
                if packet.size and start_s <= packet.pts * packet.time_base < end_s:
                    packet.pts = packet.dts = packet.pts - int(start_s / packet.time_base)
                    packet.stream = stream
                    output.mux(packet)

    ran = count("day")

    assert (ran.totals, ran.summary["observed_s"]) == ((1, 0), pytest.approx(20, abs=0.15))


def test_names_that_overlap_drop_nothing_when_the_frames_differ(count, tmp_path):
    scene = film([swimmer(8), swimmer(11.8, y=0.3, seed=4)], 20)
    record(tmp_path / "day", scene, (0, 10), (10, 20), named_s=[0, 6])

    ran = count("day")

    assert (ran.totals, ran.summary["observed_s"]) == ((2, 0), pytest.approx(20, abs=0.1))


def test_a_copy_of_a_recording_adds_nothing(count, tmp_path):
    record(tmp_path / "day", ON_THE_LINE, (0, 20))
    shutil.copy(tmp_path / "day/ch01_20260501080000.mp4", tmp_path / "day/ch01_20260501080000 - Copy.mp4")

    ran = count("day", "day/ch01_20260501080000.mp4")

    assert (ran.totals, ran.summary["observed_s"]) == ((1, 0), pytest.approx(20, abs=0.1))
    assert "Copy.mp4 only repeats another file" in ran.err


def test_two_channels_with_the_same_start_times_are_two_cameras(count, tmp_path):
    for channel in ("ch01", "ch02"):
        record(tmp_path / "day", ON_THE_LINE, (0, 10), (10, 20), channel=channel)

    ran = count("day")

    assert [(row["camera"], row["direction"]) for row in ran.rows] == [("ch01", "up"), ("ch02", "up")]
    assert len({row["passage_id"] for row in ran.rows}) == 2


def test_two_views_under_one_camera_name_lose_no_fish(count, tmp_path):
    record(tmp_path / "day", ON_THE_LINE, (0, 10), (10, 20))
    record(
        tmp_path / "day",
        film([swimmer(10, takes_s=8, y=0.2)], 20, wall=wall(seed=1)),
        (0, 10),
        (10, 20),
        channel="ch02",
    )

    ran = count("day", "--camera", "east")

    assert [(row["camera"], row["direction"]) for row in ran.rows] == [("east", "up")] * 2


def test_files_without_times_are_counted_separately_under_their_folders_names(count, clip, tmp_path):
    for name in ("east/videos/a.mp4", "east/videos/b.mp4", "west/videos/a.mp4", "weir/a.mp4"):
        retake(clip, tmp_path / "season" / name)

    ran = count("season")

    assert {name: camera["up"] for name, camera in ran.summary["cameras"].items()} == {
        "east/videos": 4,
        "west/videos": 2,
        "weir": 2,
    }
    assert {row["time"] for row in ran.rows} == {""}
    assert len({row["passage_id"] for row in ran.rows}) == 12


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("ch01_20260501080000.mp4", [], "2026-05-01T08:00:02+08:00"),
        ("ch01_20260501080000.mp4", ["--clock-offset", "-3600"], "2026-05-01T07:00:02+08:00"),
        ("weir 010526 0800.mp4", ["--name-pattern", "{channel} %d%m%y %H%M"], "2026-05-01T08:00:02+08:00"),
        ("listed.mp4", ["--start-times", "starts.csv"], "2026-06-02T21:30:02+08:00"),
        ("only-metadata.mp4", [], "2026-07-03T12:00:02+08:00"),
    ],
)
def test_a_start_comes_from_the_name_a_pattern_a_table_or_the_metadata(count, tmp_path, name, flags, expected):
    encode(tmp_path / name, film([swimmer(2.5)], 5).pictures(), metadata={"creation_time": "2026-07-03T04:00:00Z"})
    (tmp_path / "starts.csv").write_text("File;Start\nlisted.mp4;2026-06-02 21:30:00\n")

    ran = count(name, "--timezone", "Asia/Shanghai", *flags)

    time = ran.rows[0]["time"]
    assert time[:19] + time[-6:] == expected
    assert f"{expected[:10]} {expected[11:16]}:00" in ran.err
    assert "time zone Asia/Shanghai" in ran.err


def test_the_result_does_not_depend_on_the_workers(count, tmp_path):
    # The long file is cut at 120 s, and the next file begins at 240 s. A fish is on the line at both.
    crossings_s = [30, 120, 170, 240, 290]
    scene = film([swimmer(time_s, takes_s=5, seed=index) for index, time_s in enumerate(crossings_s)], 300, rate=8)
    record(tmp_path / "day", scene, (0, 240), (240, 300))

    alone, parallel = count("day", "--tracks", "alone"), count("day", "--workers", 3, "--tracks", "parallel")

    assert (alone.totals, alone.summary["observed_s"]) == ((5, 0), pytest.approx(300, abs=0.1))
    assert (parallel.status, parallel.rows) == (0, alone.rows)
    assert parallel.summary["observed_s"] == alone.summary["observed_s"]
    for tracks in (tmp_path / "alone").iterdir():
        assert (tmp_path / "parallel" / tracks.name).read_text() == tracks.read_text() != ""
