"""docs/integrating.md's examples, run as they are written but for the port."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from entries import NOON_S, describe, live, passage
from fishway.results.ledger.service import Ledger
from servers import HOST, Link, Process, program, wait_until

PAGE = (Path(__file__).parents[2] / "docs" / "integrating.md").read_text(encoding="utf-8")
ADDRESS = "127.0.0.1:7460"


@pytest.fixture
def stocked(suite):
    ledger = Ledger(suite.data)
    describe(ledger)
    live(ledger, NOON_S, NOON_S + 60, [passage(NOON_S + 1), passage(NOON_S + 2, "down", "eel")])
    yield ledger
    ledger.database.close()


def grpcurl(method, address):
    (line,) = re.findall(rf"^grpcurl (.*/{method})$", PAGE, re.MULTILINE)
    return [program("grpcurl"), *shlex.split(line.replace(ADDRESS, address))]


def answer(command, **options):
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=60, **options).stdout)


def test_the_grpcurl_lines(suite, stocked, fishway, tmp_path):
    fishway("certs", tmp_path)
    plain, secure = (suite.start("run", "results", FISHWAY_CERTS=certs).address for certs in ("", tmp_path / "service"))

    assert len(re.findall(r"^grpcurl -", PAGE, re.MULTILINE)) == 5
    assert answer(grpcurl("ListCameras", plain))["cameras"][0]["name"] == "sites/weir/cameras/east"
    assert answer(grpcurl("GetTotals", plain))["sites"][0]["up"] == "1"
    assert answer(grpcurl("ListCounts", plain))["counts"][0]["observed_s"] == 60
    assert answer(grpcurl("ListSites", secure), cwd=tmp_path)["sites"][0]["time_zone"] == "UTC"
    with Process(grpcurl("WatchPassages", plain), tmp_path / "watch.log") as watcher:
        wait_until(lambda: '"eel"' in watcher.log)
        assert "unknown" not in watcher.log


def test_the_python_client_prints_each_fish_once_through_a_silent_link_a_crash_and_a_restore(suite, stocked, fishway):
    (source,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    results = suite.start("run", "results")
    link = suite.enter_context(Link(results.port))
    command = [sys.executable, "-c", source.replace(ADDRESS, f"{HOST}:{link.port}")]
    client = suite.enter_context(Process(command, suite.folder / "client.log"))

    def printed(number):
        wait_until(lambda: client.log.count("DIRECTION") >= number or not client.running, 90)
        return [int(sequence) for sequence in re.findall(r"^(\d+) sites/", client.log, re.MULTILINE)]

    assert printed(2) == [1, 2]
    fishway("backup", "copy", "--data", suite.data)
    link.silence()
    live(stocked, NOON_S, NOON_S + 70, [passage(NOON_S + second) for second in (61, 62, 63)])
    stuck = set(psutil.Process(client.pid).net_connections())
    wait_until(lambda: stuck.isdisjoint(psutil.Process(client.pid).net_connections()), 60, "the client to notice")
    link.mend()
    assert printed(5) == [1, 2, 3, 4, 5]

    results.restart()
    fishway("restore", "copy", "--replace", "--data", suite.data)
    assert (printed(7), client.log.count("restored")) == ([1, 2, 3, 4, 5, 1, 2], 1)
