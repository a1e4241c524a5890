"""`fishway count rtsp://`, `doctor` and `demo --live`, as people use them."""

import csv
import json
import signal
import subprocess

import cv2
import pytest

from cameras import Publisher, Rtsp
from footage import encode, film
from servers import HOST, Link, free_port, wait_until
from suite import FISHWAY, environment

PASSWORD = "p@ssw/or#d%41x"


@pytest.fixture(scope="module")
def rtsp(tmp_path_factory):
    with Rtsp(tmp_path_factory.mktemp("rtsp"), "viewer", PASSWORD) as server:
        yield server


def address(rtsp, path, password=PASSWORD):
    return rtsp.url(path).replace("//", f"//viewer:{password}@")


def test_a_stream_is_counted_until_ctrl_c(rtsp, clip, tmp_path):
    flags = ["--json", "--passages", "live.csv", "--preview", "live.png", "--camera", "east"]
    with Publisher(rtsp, "weir", clip).hold() as camera:
        process = subprocess.Popen(
            [*FISHWAY, "count", address(rtsp, "weir"), *flags],
            cwd=tmp_path,
            env=environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        wait_until(lambda: (tmp_path / "live.png").exists(), 60, "the preview")
        camera.loop = False
        camera.release()
        wait_until(lambda: camera.finished)
        process.send_signal(signal.SIGINT)
        out, said = process.communicate(timeout=90)

    summary = json.loads(out)
    assert (process.returncode, summary["up"], summary["down"], summary["failed"]) == (0, 2, 1, [])
    assert summary["observed_s"] > 9
    with (tmp_path / "live.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {(row["camera"], row["source"], row["time"][:2]) for row in rows} == {("east", rtsp.url("weir"), "20")}
    assert float(rows[2]["offset_s"]) - float(rows[0]["offset_s"]) == pytest.approx(5, abs=0.2)
    assert cv2.imread(tmp_path / "live.png").shape == (180, 320, 3)
    assert "or#d" not in out + said


def test_a_camera_that_refuses_is_named_without_its_password_and_the_files_are_counted(rtsp, count, clip):
    ran = count(clip, address(rtsp, "weir?token=s3cr", "s3cr@t/x"), "http://admin:s3cr@t@camera/page")

    failed = {failure["input"]: failure["reason"] for failure in ran.summary["failed"]}
    assert (ran.status, ran.totals, list(failed)) == (1, (2, 1), ["http://camera/page", rtsp.url("weir")])
    assert "refuses the username or the password" in failed[rtsp.url("weir")]
    assert "s3cr" not in ran.out + ran.err


def test_doctor_says_what_works_and_how_to_mend_the_rest(rtsp, suite, clip, tmp_path):
    dark = encode(tmp_path / "dark.mp4", film([], 4, light=lambda _: 0, noise_levels=0).pictures())
    cameras = {name: address(rtsp, name) for name in ("good", "dark", "absent")}
    with Publisher(rtsp, "good", clip), Publisher(rtsp, "dark", dark), Link(free_port()) as redis:
        redis.cut()
        config = suite.configure(cameras | {"edge": {"url": cameras["good"], "line": "0.01,0,0.01,1"}})
        ran = suite.command("doctor", "--config", config, FISHWAY_REDIS_URL=f"redis://{HOST}:{redis.port}")

    lines = {line[6:].partition(":")[0]: line for line in ran.stdout.splitlines()}
    assert ran.returncode == 1
    assert {subject for subject, line in lines.items() if line.startswith("FAIL")} == {
        "Track state",
        "Camera weir/dark",
        "Camera weir/absent",
        "Camera weir/edge",
    }
    assert "h264, 320 x 180, 15 frames a second" in lines["Camera weir/good"]
    assert "sites.weir.cameras.edge" in lines["Camera weir/edge"]
    assert "or#d" not in ran.stdout + ran.stderr


def test_the_live_demo_counts_three_cameras_into_a_ledger_of_its_own(suite):
    ran = suite.command(
        "demo", "--live", "--duration", 15, **{f"FISHWAY_{key}": free_port() for key in ("LISTEN", "PAGE__LISTEN")}
    )

    rows = [line.split() for line in ran.stdout.splitlines() if "-weir" in line or "-dam" in line]
    assert (ran.returncode, [row[1] for row in rows]) == (0, ["ladder", "east", "west"])
    for up, down, *_ in ([int(word) for word in row if word.isdigit()] for row in rows):
        assert up >= 4 and down >= 1
    assert not suite.data.exists()
