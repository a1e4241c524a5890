"""`fishway count` with FISHWAY_SERVICES__*: the same passages, whatever happens to the services."""

import csv
import json
import subprocess

import pytest

from entries import totals
from fishway.core.records import Camera
from fishway.results.ledger.service import Ledger
from footage import SHARED, encode, film, needs_real_data, retake, swimmer
from servers import HOST, Link, Redis, free_port, wait_until
from suite import FISHWAY, Suite, environment


@pytest.fixture(scope="module")
def running(tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("running")
    with Redis(folder / "redis", password="a-secret") as redis, Suite(folder) as suite:
        suite.variables |= {"FISHWAY_REDIS_URL": redis.url, "FISHWAY_DATABASE_URL": postgres.new_database()}
        suite.start_stages()
        suite.redis = redis
        yield suite


@pytest.fixture
def remote(running, count, monkeypatch):
    def run(*arguments, **changed):
        addresses = {name: value for name, value in running.variables.items() if "SERVICES" in name} | changed
        with monkeypatch.context() as patch:
            for name, address in addresses.items():
                patch.setenv(name, address)
            return count(*arguments)

    return run


@pytest.mark.parametrize("flags", [[], ["--preset", "paper", "--min-score", "0.5"], ["--enhance", "msrcp"]])
def test_the_services_give_the_single_processs_passages_and_tracks(count, remote, clip, tmp_path, flags):
    there, here = remote(clip, "--tracks", "there.txt", *flags), count(clip, "--tracks", "here.txt", *flags)

    assert (there.status, there.totals) == (0, (2, 1))
    assert there.rows == here.rows
    assert (tmp_path / "there.txt").read_text() == (tmp_path / "here.txt").read_text()


@needs_real_data
@pytest.mark.parametrize(
    "arguments",
    [("ladder-window/videos", "--upstream", "left", "--workers", 2), ("weir-tracks",)],
    ids=["ladder", "weir"],
)
def test_real_data_gives_identical_passages(count, remote, arguments):
    there, here = (run(SHARED / "data" / arguments[0], *arguments[1:]) for run in (remote, count))

    assert there.rows == here.rows != []
    assert there.summary["observed_s"] == here.summary["observed_s"]


def test_a_remote_ledger_gets_the_count_and_gives_it_back(running, remote, clip, tmp_path):
    first, again = (remote(clip, "--camera", "kept", "--line", "0.45,0,0.45,1") for _ in range(2))

    ledger = Ledger(running.data, running.variables["FISHWAY_DATABASE_URL"])
    assert (again.rows, again.summary["reused"]) == (first.rows, 1)
    assert totals(ledger, Camera("default", "kept")) == (2, 1)
    assert all(ledger.media.clip(row["passage_id"]).exists() for row in first.rows)
    assert not (tmp_path / "fishway-data").exists()


@pytest.mark.parametrize("service", ["DETECTOR", "RESULTS"])
def test_a_service_that_cannot_be_reached_or_is_another_is_an_error(running, remote, clip, service):
    with Link(free_port()) as link:
        link.cut()
        absent = remote(clip, **{f"FISHWAY_SERVICES__{service}": f"{HOST}:{link.port}"})
    wrong = remote(clip, **{f"FISHWAY_SERVICES__{service}": running.stages["embedder"].address})

    assert (absent.status, absent.out, wrong.status) == (2, "", 2)
    assert f"The {service.lower()} at {HOST}:{link.port} is not available" in absent.err
    assert "is another service" in wrong.err


def test_a_report_reads_the_services_ledger_or_says_that_it_cannot(running, remote, clip, count, tmp_path):
    remote(clip, "--camera", "reported")
    count(clip, "--data", "another")

    there = running.command("report", "--csv", tmp_path / "there.csv")
    here = running.command(
        "report", "--csv", tmp_path / "here.csv", "--data", tmp_path / "another", FISHWAY_DATABASE_URL=""
    )

    assert (there.returncode, here.returncode) == (0, 2)
    assert "reported" in (tmp_path / "there.csv").read_text()
    assert "not the one that the results service has" in here.stderr


def test_a_model_or_a_device_that_the_service_lacks_is_refused(remote, clip, tmp_path):
    (tmp_path / "mine.onnx").write_bytes(b"another model")

    assert "does not run mine.onnx" in remote(clip, "--detector", "mine.onnx").err
    if (device := remote(clip).summary["device"]) == "cpu":
        assert f"runs on {device}" in remote(clip, "--device", "cuda").err


def test_killing_every_service_in_mid_count_changes_nothing(running, count, tmp_path):
    scene = film([swimmer(time_s, y=0.3 + time_s % 2 * 0.4, seed=time_s) for time_s in range(2, 48, 3)], 50, rate=10)
    long = tmp_path / "day"
    first = encode(long / "0.mp4", scene.pictures(), rate=10)
    for number in range(1, 4):
        retake(first, long / f"{number}.mp4")
    command = [*FISHWAY, "count", long, "--workers", "1", "--json", "--passages", "killed.csv"]
    counting = subprocess.Popen(command, cwd=tmp_path, env=environment(**running.variables), stdout=subprocess.PIPE)

    detector = running.stages["detector"]
    before = detector.metric("fishway_stage_latency_seconds_count")
    wait_until(lambda: detector.metric("fishway_stage_latency_seconds_count") > before + 50, 60, "the count to start")
    for name in ("embedder", "tracker", "results", "detector"):
        assert counting.poll() is None
        running.stages[name].restart()
        running.redis.empty()
    summary = json.loads(counting.communicate(timeout=200)[0])

    with (tmp_path / "killed.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == count(long).rows
    assert (counting.returncode, summary["up"]) == (0, 64)
