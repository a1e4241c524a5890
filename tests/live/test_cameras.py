"""Cameras that misbehave, all at once, through a real RTSP server into `fishway serve`."""

import json
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise

import av
import numpy as np
import pytest

from cameras import MuteCamera, Publisher, Rtsp
from fishway.core.records import Camera
from fishway.results.ledger.service import Ledger
from footage import encode, film, swimmer
from servers import wait_until
from suite import Suite

PASSWORD = "p@ssw/or#d%41x"
SPEED = 4  # of the long films
FAULT_S = (21, 81)
BEFORE_AND_AFTER = film([swimmer(17), swimmer(50, y=0.8), swimmer(90, "down", seed=4)], 100, rate=10)
SHORT = film([swimmer(5), swimmer(9, "down", y=0.7, seed=4), swimmer(13, y=0.3, seed=5)], 18, rate=10)


def spoiled(how):
    """A fish passes before the fault, another during it, and a third after."""
    frozen = None
    for time_s, picture in BEFORE_AND_AFTER.pictures():
        if FAULT_S[0] <= time_s < FAULT_S[1]:
            frozen = picture if frozen is None else frozen
            row = 40 + int(time_s) * 7 % 60
            smeared = np.concatenate([picture[:row], picture[row : row + 1].repeat(len(picture) - row, 0)])
            picture = {"frozen": frozen, "black": picture * 0, "smeared": smeared}[how]
        yield time_s, picture


def cut_short(time_s, data, is_key):
    """Each frame loses its second half, as over a link that drops packets."""
    if not FAULT_S[0] <= time_s < FAULT_S[1]:
        return data
    units, at = [], 0
    while at < len(data):
        unit = data[at + 4 : at + 4 + int.from_bytes(data[at : at + 4])]
        at, unit = at + 4 + len(unit), unit[: max(len(unit) // 2, 8)]
        units.append(len(unit).to_bytes(4) + unit)
    return b"".join(units)


@dataclass
class Watched:
    ledger: Ledger
    started_s: dict
    faults_shown: dict
    texts: list
    mute: MuteCamera
    status: int
    report: dict
    metrics: str

    def log(self, name):
        return self.ledger.read_camera(Camera("weir", name), 0)

    def passages(self, name):
        return [(each.direction, each.unix_s - self.started_s[name]) for each in self.log(name).passages]

    def lost_s(self, name, reason):
        return sum(gap.end_s - gap.start_s for gap in self.log(name).gaps if gap.reason == reason)


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cameras")
    short = {
        "h264": encode(folder / "h264.mp4", SHORT.pictures(), rate=10),
        "h265": encode(folder / "h265.mp4", SHORT.pictures(), "libx265", rate=10),
        "declares-25": encode(folder / "slow.mp4", SHORT.pictures(), rate=25),
    }
    long = {how: encode(folder / f"{how}.mp4", spoiled(how), rate=10) for how in ("frozen", "black", "smeared")}
    long["corrupt"] = long["quiet"] = encode(folder / "whole.mp4", BEFORE_AND_AFTER.pictures(), rate=10)
    with (
        Rtsp(folder / "rtsp", "viewer", PASSWORD) as rtsp,
        MuteCamera() as mute,
        Suite(folder) as suite,
        ExitStack() as stack,
    ):
        publishers = {name: Publisher(rtsp, name, video, loop=False) for name, video in short.items()}
        publishers |= {name: Publisher(rtsp, name, video, False, SPEED) for name, video in long.items()}
        publishers["corrupt"].alter = cut_short
        publishers["quiet"] = Publisher(rtsp, "quiet", short["h264"])
        cameras = {name: {"url": rtsp.url(name), "username": "viewer", "password_env": "SECRET"} for name in publishers}
        cameras["h264"] = rtsp.url("h264").replace("//", f"//viewer:{PASSWORD}@")
        cameras["refused"] = rtsp.url("h264").replace("//", f"//viewer:{PASSWORD}2@")
        cameras["mute"] = mute.url("main").replace("//", f"//viewer:{PASSWORD}@")
        for publisher in publishers.values():
            stack.enter_context(publisher.hold())
        config = suite.configure(cameras)
        serve = suite.start("serve", "--config", config, SECRET=PASSWORD)
        wait_until(lambda: serve.log.count("A camera is connected") >= len(publishers), 60, "the cameras")
        for publisher in publishers.values():
            publisher.release()
        started_s = {name: publisher.started_unix_s for name, publisher in publishers.items()}

        ledger, shown = Ledger(suite.data), defaultdict(list)

        def note_faults():
            for standing in ledger.survey().cameras:
                if standing.watermark_s and shown[standing.camera.name][-1:] != [standing.fault]:
                    shown[standing.camera.name].append(standing.fault)
            return shown

        wait_until(lambda: publishers["quiet"].played_s > 7 and note_faults(), 60)
        publishers["quiet"].go_quiet()
        wait_until(lambda: "camera unreachable" in note_faults()["quiet"], 90, "the quiet camera's outage")
        publishers["quiet"].carry_on()
        wait_until(lambda: note_faults()["quiet"][-1] is None, 90, "the quiet camera's return")
        wait_until(lambda: note_faults() and all(publishers[name].finished for name in long if name != "quiet"), 90)
        wait_until(
            lambda: (
                note_faults()
                and len(mute.connections) >= 3
                and all(len(ledger.read_camera(Camera("weir", name), 0).passages) >= 2 for name in publishers)
            ),
            120,
        )
        wait_until(
            lambda: all(note_faults()[name][-1] in (None, "camera unreachable") for name in long), 60, "recovery"
        )
        metrics, status = (
            serve.metrics_text(),
            suite.command("status", "--config", config, "--listen", serve.address, "--json"),
        )
        exit_status = serve.terminate()
        stored = b"".join(path.read_bytes() for path in suite.data.glob("ledger*")).decode("latin-1")
        texts = [serve.log, metrics, status.stdout, status.stderr, stored, *map(str, suite.data.rglob("*"))]
        return Watched(ledger, started_s, shown, texts, mute, exit_status, json.loads(status.stdout), metrics)


@pytest.mark.parametrize("name", ["h264", "h265", "declares-25"])
def test_fish_are_counted_at_their_times_with_a_picture_and_a_clip(watched, name):
    directions, times_s = zip(*watched.passages(name), strict=True)

    assert directions == ("up", "down", "up")
    assert np.diff(times_s) == pytest.approx([4, 4], abs=0.2)
    assert times_s[0] == pytest.approx(5, abs=2)
    for passage in watched.log(name).passages:
        assert watched.ledger.media.picture(passage.passage_id).stat().st_size > 500
        with av.open(str(watched.ledger.media.clip(passage.passage_id))) as clip:
            assert sum(not frame.is_corrupt for frame in clip.decode(video=0)) >= 38


def test_observed_time_follows_the_timestamps_and_not_the_declared_rate(watched):
    ended_s = min(
        gap.start_s for gap in watched.log("declares-25").gaps if gap.start_s > watched.started_s["declares-25"] + 2
    )

    assert ended_s - watched.log("declares-25").passages[0].unix_s == pytest.approx(13, abs=0.5)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("frozen", "frozen picture"),
        ("black", "black picture"),
        ("smeared", "smeared picture"),
        ("corrupt", "damaged data"),
    ],
)
def test_a_minutes_fault_lowers_the_quality_invents_no_fish_and_passes(watched, name, reason):
    (first, first_s), *_, (last, last_s) = found = watched.passages(name)

    assert (first, last, last_s - first_s) == ("up", "down", pytest.approx(73, abs=0.5))
    assert [time_s - first_s for _, time_s in found[1:-1]] in (
        [],
        [pytest.approx(33, abs=1.5)],
    )  # the one that was there
    assert watched.lost_s(name, reason) == pytest.approx(60, abs=4)
    assert reason in watched.faults_shown[name][:-1]  # and then something else


def test_a_camera_that_goes_quiet_has_an_outage_and_returns(watched):
    assert watched.lost_s("quiet", "camera unreachable") > 5
    assert watched.passages("quiet")[-1][1] > 15


def test_a_mute_camera_is_retried_with_backoff_and_never_reads_as_no_fish(watched):
    waits_s = np.diff(watched.mute.connections)
    log = watched.log("mute")

    assert waits_s[-1] > waits_s[0]
    assert [(gap.reason, gap.end_s) for gap in log.gaps][-1][0] in ("camera unreachable", "ingest stopped")
    assert all(before.end_s == after.start_s for before, after in pairwise(log.gaps))
    assert {row["camera"]: row["state"] for row in watched.report["cameras"]}["mute"] == "camera unreachable"
    assert 'fishway_camera_healthy{camera="mute",site="weir"} 0.0' in watched.metrics
    assert (watched.report["well"], watched.status) == (False, 0)


def test_the_password_is_in_no_log_metric_output_or_file(watched):
    assert "refuses the username or the password" in watched.texts[0]
    assert not [text for text in watched.texts if "or#d" in text or "or%23d" in text or "p@ssw" in text]


def test_logs_are_json_and_metrics_tell_of_each_part(watched):
    lines = [json.loads(line) for line in watched.texts[0].splitlines()]

    assert sum(line["message"] == "A fish passed" and line["camera"] == "weir/h265" for line in lines) == 3
    assert not [line for line in lines if line["level"] == "error"]
    labels = 'camera="h264",direction="up",footage="live",site="weir",species="unknown"'
    assert f"fishway_passages_total{{{labels}}} 2.0" in watched.metrics
    values = dict(line.rsplit(" ", 1) for line in watched.metrics.splitlines() if not line.startswith("#"))
    decoded, gated, lost = (
        float(values[f'fishway_frames_{kind}_total{{camera="corrupt",site="weir"}}'])
        for kind in ("decoded", "gated", "lost")
    )
    assert decoded > lost > 400 and decoded > gated > 0
