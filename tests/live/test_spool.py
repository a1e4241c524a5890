"""Counting that falls behind: a slow detector, a spool that overflows, and a disk that is full."""

import resource
import threading
import time

import psutil
import pytest

from cameras import Publisher, Rtsp
from entries import EAST, totals
from fishway.cli.wiring import Wiring
from fishway.core.addresses import Address
from fishway.core.settings import Settings
from fishway.results.ledger.service import Ledger
from fishway.rpc.server import Server
from fishway.rpc.servicers import DetectorServicer
from footage import encode, film, swimmer
from servers import HOST, free_port, wait_until

EVERY_3_S = film([swimmer(2 + 3 * number, y=0.3 + number % 2 * 0.4, seed=number) for number in range(6)], 20, rate=10)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return encode(
        tmp_path_factory.mktemp("spool") / "fish.mp4", EVERY_3_S.pictures(), rate=10, options={"crf": "15", "g": "10"}
    )


@pytest.fixture
def rtsp(tmp_path):
    with Rtsp(tmp_path / "rtsp") as server:
        yield server


class SlowDetector:
    def __init__(self):
        self._real, self.delay_s = Wiring(Settings.load({})).detector, 0.2
        self.describe, self.going = self._real.describe, threading.Event()

    def detect(self, frames):
        for frame in frames:
            self.going.wait()
            time.sleep(self.delay_s)
            yield from self._real.detect([frame])


@pytest.fixture
def slow_detector(suite):
    detector, address = SlowDetector(), Address(HOST, free_port())
    server = Server([DetectorServicer(detector)], address, None)
    suite.variables["FISHWAY_SERVICES__DETECTOR"] = address
    yield detector
    detector.going.set()
    server.drain()


def counted_until(ledger, time_s):
    wait_until(lambda: ledger.read_camera(EAST, 0).watermark_s > time_s, 120, "counting to catch up")


def test_behind_a_slow_detector_footage_waits_on_disk_and_no_fish_is_lost(suite, rtsp, video, slow_detector):
    slow_detector.going.set()
    with Publisher(rtsp, "east", video, loop=False).hold() as camera:
        serve = suite.start("serve", "--config", suite.configure({"east": rtsp.url("east")}))
        wait_until(lambda: "A camera is connected" in serve.log)
        camera.release()
        wait_until(lambda: camera.finished, 60)
    lag_s, waiting = serve.metric("fishway_lag_seconds"), serve.metric("fishway_spool_uncounted_bytes")
    slow_detector.delay_s = 0

    counted_until(ledger := Ledger(suite.data), time.time() + 5)

    assert lag_s > 8 and waiting > video.stat().st_size / 3
    assert (totals(ledger), serve.metric("fishway_frames_lost_total")) == ((6, 0), 0)


def test_a_spool_keeps_to_its_limit_and_what_overflows_is_unobserved(suite, rtsp, video, slow_detector):
    limit_bytes, slow_detector.delay_s = 1e6, 0
    config = suite.configure({"east": rtsp.url("east")}, spool={"limit_gb": limit_bytes / 1e9})
    with Publisher(rtsp, "east", video):
        serve = suite.start("serve", "--config", config)
        wait_until(lambda: (serve.metric("fishway_frames_lost_total") or 0) > 30, 90, "the spool to overflow")
        on_disk = sum(path.stat().st_size for path in suite.data.glob("spool/*/*/*.ts"))
        assert serve.metric("fishway_camera_fault", reason="spool full") == 1
        slow_detector.going.set()
        ledger = Ledger(suite.data)
        wait_until(lambda: ledger.read_camera(EAST, 0).gaps, 60, "the outage")
        first = ledger.read_camera(EAST, 0).gaps[0]
        wait_until(lambda: ledger.read_camera(EAST, first.end_s).passages, 90, "a fish after it")

    assert 0.7 * limit_bytes < on_disk < 1.3 * limit_bytes
    assert (first.reason, first.end_s - first.start_s > 1) == ("spool full", True)


def test_a_full_disk_loses_nothing_stored_and_counting_goes_on_after(suite, rtsp, video):
    with Publisher(rtsp, "east", video):
        serve = suite.start("serve", "--config", suite.configure({"east": rtsp.url("east")}))
        ledger, process = Ledger(suite.data), psutil.Process(serve.pid)
        before = wait_until(lambda: ledger.read_camera(EAST, 0).passages, 90, "the first fish")

        process.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))  # every write now fails
        wait_until(lambda: serve.metric("fishway_frames_lost_total") > 60, 60, "footage to be lost")
        process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        freed_s = time.time()
        wait_until(lambda: ledger.read_camera(EAST, freed_s).passages, 90, "a fish after it")

    after = ledger.read_camera(EAST, 0)
    assert {each.passage_id for each in before} < {each.passage_id for each in after.passages}
    assert sum(gap.end_s - gap.start_s for gap in after.gaps if gap.reason == "spool full") > 5
    with ledger.database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


def test_two_processes_cannot_record_one_camera_into_one_folder(suite, video):
    config = suite.configure({"east": {"loop": str(video)}})
    first = suite.start("serve", "--config", config)
    wait_until(lambda: '"Serving"' in first.log)

    second = suite.service("serve", "--config", config).start(wait=False)

    assert (second.wait(), "Another fishway is recording weir/east" in second.log) == (2, True)
