"""`fishway count` as people and scripts use it."""

import csv
import os
import shutil
import signal
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest

from fishway.embedder import appearance
from footage import encode, film, retake, swimmer
from servers import wait_until


def test_the_summary_gives_the_totals_and_says_which_way_upstream_is(fishway, clip, tmp_path):
    ran = fishway("count", clip, "--upstream", "LEFT", "--camera", "[bold]east")

    assert ran.status == 0
    assert "[bold]east 1 2 -1 9.0 s" in " ".join(ran.out.split())
    assert "Upstream was taken to be to the left" in ran.out
    (kept,) = (tmp_path / "fishway-data").glob("*.csv")
    assert len(kept.read_text(encoding="utf-8-sig").splitlines()) == 4


def test_the_passages_file_opens_rightly_in_excel(count, clip, tmp_path):
    shutil.copy(clip, tmp_path / "鱼道, 一号.mp4")

    ran = count("鱼道, 一号.mp4", "--camera", "=1+1")

    raw = ran.passages_file.read_bytes()
    assert raw.startswith(
        b"\xef\xbb\xbfpassage_id,camera,source,offset_s,time,direction,species,confidence,length_px,"
        b"species_confidence,length_cm\r\n"
    )
    assert raw.count(b"\r\n") == raw.count(b"\n") == 4
    assert {(row["camera"], row["source"], row["species"]) for row in ran.rows} == {
        ("'=1+1", "鱼道, 一号.mp4", "unknown")
    }


def test_wildcards_that_the_shell_left_alone_are_expanded(count, clip, tmp_path):
    (tmp_path / "day [1]").mkdir()
    for name in ("a.mp4", "b[R].mp4", "c.mkv", "notes.txt"):
        retake(clip, tmp_path / "day [1]" / name)

    assert count("day [1]/*.mp4").totals == (4, 2)
    assert count("*/*").totals == (6, 3)


def test_the_annotated_video_has_every_frame_and_is_not_counted_later(count, clip, tmp_path):
    (tmp_path / "day").mkdir()
    shutil.copy(clip, tmp_path / "day")

    first, again = (count("day", "--annotate", "day/annotated.mp4") for _ in range(2))

    assert first.totals == again.totals == (2, 1)
    with av.open("day/annotated.mp4") as annotated, av.open(str(clip)) as original:
        pairs = list(zip(annotated.decode(video=0), original.decode(video=0), strict=True))
    assert [drawn.time for drawn, _ in pairs] == pytest.approx([plain.time for _, plain in pairs], abs=1e-3)
    marked = [cv2.absdiff(*(frame.to_ndarray(format="rgb24") for frame in pair)).max(2) > 50 for pair in pairs]
    assert marked[2][40:130, 159:161].mean() > 0.9  # the line
    assert marked[30][30:80, 110:210].sum() > marked[2][30:80, 110:210].sum() + 200  # the first fish's box


def test_the_preview_shows_the_line_where_it_was_put(count, clip):
    count(clip, "--preview", "check/preview.png", "--line", "0.25,0,0.25,1")

    blue, _, red = cv2.split(cv2.imread("check/preview.png").astype(int))
    assert np.argmax((red - blue > 150).sum(0)) == pytest.approx(80, abs=1)


@pytest.mark.parametrize("flag", ["--passages", "--annotate", "--preview", "--tracks"])
def test_no_output_overwrites_an_input(fishway, clip, tmp_path, flag):
    (tmp_path / "day").mkdir()
    shutil.copy(clip, tmp_path / "day")
    os.link("day/clip.mp4", "another-name.mp4")

    for output in ("day/../day/clip.mp4", "another-name.mp4"):
        ran = fishway("count", "day", flag, output)
        assert ran.status == 2
        assert "would overwrite the input" in ran.err
    assert (tmp_path / "day/clip.mp4").read_bytes() == clip.read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--passages", "a-file/passages.csv"], "Cannot write a-file"),
        (["--data", "a-file"], "Cannot write a-file"),
        (["--passages", "."], "Cannot write ."),
        (["--passages", "same.mp4", "--annotate", "same.mp4"], "the other output"),
        (["--annotate", "out.gif"], "End the name with .mp4"),
        (["--line", "160,0,160,180"], "not pixels"),
        (["--line", "0.5,0,0.5"], "four numbers"),
        (["--line", "0,0.5,1,0.5"], "along the flow"),
        (["--line", "0.03,0,0.03,1"], "near the view's edge"),
        (["--region", "0,0,0.4,1", "--line", "0.5,0,0.5,1"], "outside the view"),
        (["--mask", "0,0,1"], "--mask cannot be"),
        (["--mask", "0,0,1,1"], "cover all that is looked at"),
        (["--timezone", "Mars/Olympus"], "such as Europe/Oslo"),
        (["--workers", "0"], "--workers cannot be 0"),
        (["--detector", "a-file"], "cannot be loaded as an ONNX model"),
        (["--detector", "gone.onnx"], "does not exist"),
        (["--detector", appearance.SHIPPED_MODEL], "not a detector"),
        (["--config", "gone.yaml"], "cannot be read"),
    ],
)
def test_wrong_settings_are_refused_before_counting(fishway, clip, tmp_path, flags, message):
    (tmp_path / "a-file").write_text("not a folder")

    ran = fishway("count", clip, *flags)

    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert "Camera" not in ran.err


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("--passages", "a.mp4"),
        ("--tracks", "a.mp4"),
        ("--annotate", "a.mp4"),
        ("--preview", "a.mp4"),
        ("--passages", "tally.csv"),
        ("--tracks", "tally.csv"),
    ],
)
def test_a_flag_without_its_value_does_not_destroy_the_next_file(fishway, clip, tmp_path, flag, name):
    shutil.copy(clip, name)

    assert fishway("count", flag, name, clip).status == 2
    assert (tmp_path / name).read_bytes() == clip.read_bytes()


def test_flags_beat_variables_which_beat_the_file(count, clip, tmp_path, monkeypatch):
    (tmp_path / "site.yaml").write_text(
        "Upstream: Left\ncamera: 01\nline: 0.5, 0, 0.5, 0.58\nmasks:\n  - [0, 0.9, 0.1, 1]\n"
    )

    from_file = count(clip, "--config", "site.yaml")
    monkeypatch.setenv("FISHWAY_UPSTREAM", "right")
    monkeypatch.setenv("FISHWAY_LINE", "0.5,0,0.5,1")
    from_variables = count(clip, "--config", "site.yaml")
    from_flags = count(clip, "--config", "site.yaml", "--upstream", "left")

    assert [ran.totals for ran in (from_file, from_variables, from_flags)] == [(0, 2), (2, 1), (1, 2)]
    assert list(from_flags.summary["cameras"]) == ["01"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("upsteam: left", "site.yaml: upsteam is not a setting"),
        ("upstream:", "site.yaml: upstream has no value"),
        ("upstream: north", "site.yaml: upstream cannot be north"),
    ],
)
def test_a_fault_in_the_settings_file_names_its_key(count, clip, tmp_path, text, message):
    (tmp_path / "site.yaml").write_text(text)

    ran = count(clip, "--config", "site.yaml")

    assert ran.status == 2
    assert message in ran.err


def test_a_mot_sequence_is_counted_with_its_species_and_an_empty_one_has_no_fish(count, tmp_path):
    rows = [f"{frame},-1,{frame * 20 - 100},{top},200,80,0.9,2,-1,-1\n" for frame in range(5, 60) for top in (100, 500)]
    for name, text in (("busy", "".join(rows)), ("quiet", "")):
        (tmp_path / "sets" / name / "det").mkdir(parents=True)
        (tmp_path / "sets" / name / "det/det.txt").write_text(text)
        (tmp_path / "sets" / name / "labels.txt").write_text("coho\nsockeye\n")
        info = "[Sequence]\nframeRate=15\nseqLength=150\nimWidth=1280\nimHeight=720\n"
        (tmp_path / "sets" / name / "seqinfo.ini").write_text(info)

    ran = count("sets", "--mask", "0,0.5,1,1", "--tracks", "tracks")

    assert (ran.status, ran.summary["observed_s"]) == (0, 20)
    assert [(row["camera"], row["direction"], row["species"]) for row in ran.rows] == [("busy", "up", "sockeye")]
    assert (tmp_path / "tracks/busy.txt").read_text().startswith("5,1,0.0,100.0,200.0,80.0,0.900,-1,-1,-1\n")
    assert count("sets", "--tracks", "tracks").status == 0  # its own files may be replaced
    assert count("sets/busy", "--passages", "sets/busy/det/det.txt").status == 2


@pytest.mark.parametrize("flags", [["--preset", "paper", "--min-score", "0.5"], ["--enhance", "msrcp"]])
def test_the_papers_preset_and_the_enhancer_count_a_plain_clip(count, clip, flags):
    assert count(clip, *flags).totals == (2, 1)


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_keeps_the_passages_found_so_far(tmp_path, workers):
    first = encode(tmp_path / "day/0.mp4", film([swimmer(2), swimmer(5)], 7).pictures())
    for number in range(1, 400):
        retake(first, tmp_path / f"day/{number}.mp4")
    command = [sys.executable, "-m", "fishway.cli", "count", "day", "--passages", "kept.csv", "--workers", str(workers)]
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True)

    assert "400 files" in process.stderr.readline()
    wait_until(lambda: any(tmp_path.glob("fishway-data/clips/*/*.mp4")), 60, "the first passage")
    os.killpg(process.pid, signal.SIGINT)  # a terminal signals the workers too
    _, said = process.communicate(timeout=60)

    assert process.returncode == 130
    assert "Stopped early" in said
    assert "Traceback" not in said
    with (tmp_path / "kept.csv").open(encoding="utf-8-sig") as file:
        assert 0 < len(list(csv.DictReader(file))) < 800
