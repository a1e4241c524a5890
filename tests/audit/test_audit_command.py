import shutil
from dataclasses import replace
from io import BytesIO

import av
import numpy as np
import pytest

from entries import counted
from fishway.results import audit
from fishway.results.ledger.service import Ledger
from footage import encode


def test_a_person_audits_a_recording_from_the_terminal(fishway, count, clip, tmp_path):
    shutil.copy(clip, video := tmp_path / "weir.mp4")
    count(video)
    assert "0 of 1 windows" in fishway("audit").out
    assert "Audit 1 " in fishway("audit").out

    video.rename(moved := tmp_path / "moved.mp4")
    unplugged = fishway("audit", "next", "--mp4", "1.mp4")
    assert unplugged.status == 1
    assert "weir.mp4" in unplugged.err and "drive is plugged in" in unplugged.err
    count(moved)
    assert "from 0.0 s to 9.0 s of 1.mp4" in fishway("audit", "next", "--mp4", "1.mp4").out
    with av.open(BytesIO((tmp_path / "1.mp4").read_bytes())) as footage:
        assert sum(1 for _ in footage.decode(video=0)) == 135
    assert fishway("audit", "next", "--mp4", moved).status == 2

    fishway("audit", "--data", "fishway-data", "record", 1, "--up", "尖裸鲤=2", "--up", 1, "--down", 1)
    estimates = {each["species"]: each for each in fishway("audit", "totals", "--json").summary["estimates"]}
    assert (estimates[None]["counted_up"], estimates[None]["up"]) == (2, {"value": 3, "low": 3, "high": 3})
    assert estimates["尖裸鲤"]["net"]["value"] == 2
    assert "3 to 3" in fishway("audit").out
    assert fishway("report", "--html", "report.html", "--xlsx", "report.xlsx").status == 0
    assert "3 (3 to 3)" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_window_is_placed_rightly_in_footage_cut_from_the_middle_of_a_recording(tmp_path):
    """Each picture's brightness is its time in seconds."""
    pictures = ((frame / 10, np.full((64, 64, 3), frame // 10, np.uint8)) for frame in range(1800))
    video = encode(tmp_path / "clock.mp4", pictures, rate=10)
    ledger = Ledger(tmp_path / "data")
    ledger.record([replace(counted("clock", length_s=180), path=str(video))])
    drawn = audit.draw_audit(ledger, None, "Ana")
    with ledger.database.reading() as connection:
        (middle,) = (window for window in audit.list_windows(connection, drawn.id) if window.start_s == 60)

    footage = audit.window_footage(ledger, middle)

    with av.open(BytesIO(footage.mp4)) as file:
        shown = {round(frame.time, 1): frame.to_ndarray(format="rgb24").mean() for frame in file.decode(video=0)}
    moments_s = footage.from_s - 3, footage.from_s, footage.until_s, footage.until_s + 3
    assert [shown[round(at_s, 1)] for at_s in moments_s] == pytest.approx([57, 60, 120, 123], abs=2)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["record", 1], "--none"),
        (["record", 1, "--up", "trout"], "trout=2"),
        (["record", 9, "--none"], "no window 9"),
        (["totals", "--audit", 7], "no audit 7"),
        (["draw", "--windows", 0], "from 1 to"),
        (["draw", "--camera", "north"], "The cameras are east"),
        (["--data", "elsewhere"], "has no ledger"),
    ],
)
def test_a_mistake_is_named(fishway, tmp_path, arguments, said):
    Ledger(tmp_path / "fishway-data").record([counted("a")])
    fishway("audit")

    ran = fishway("audit", *arguments)

    assert ran.status == 2
    assert said in ran.err
