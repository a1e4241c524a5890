"""What the page reads from the ledger and writes to it, in both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from page_rig import client, decision

from entries import EAST, NOON_S, counted, describe, live, passage
from fishway.core.gaps import Gap
from fishway.results.ledger.rows import camera_id
from fishway.results.ledger.setups import read_setup

DRAWING = {"width": 1280, "height": 720, "upstream": "left", "line": [0.4, 0, 0.4, 1], "region": [0, 0, 1, 1]}


@pytest.fixture
def api(ledger, serve):
    with client(serve(ledger)) as own:
        yield own


def walk(api, **wanted):
    """Every page of two."""
    found = []
    while page := api.get("passages", params={"most": 2, **wanted, **(found[-1]["place"] if found else {})}).json():
        found += [each | {"place": {k: v for k, v in each["place"].items() if v is not None}} for each in page]
    return found


def decide(api, *decisions):
    return api.post("decisions", json={"decisions": decisions})


def test_the_queue_is_most_doubtful_first_and_its_pages_miss_nothing(ledger, api):
    sureness = [0.9, 0.3, 0.9, 0.6, 0.9]
    fish = [replace(passage(NOON_S + n, species="trout"), confidence=sure) for n, sure in enumerate(sureness)]
    live(ledger, NOON_S, NOON_S + 60, fish)
    ledger.record([counted("undated", [passage(n, start_s=None) for n in range(3)], start_s=None)])

    queue, by_time = walk(api), walk(api, order="time")

    doubts = [each["machine"]["doubt"] for each in queue]
    assert doubts == sorted(doubts, reverse=True)
    assert [each["offset_s"] - NOON_S for each in queue if each["time"]][:2] == [1, 3]
    assert len({each["id"] for each in queue}) == len(queue) == 8
    assert [each["offset_s"] for each in by_time] == [0, 1, 2, *(NOON_S + n for n in range(5))]
    assert len(walk(api, species="trout", start_s=NOON_S + 1, end_s=NOON_S + 3)) == 2

    decide(api, decision(queue[0], direction=None))
    assert len(walk(api)) == 7
    assert [each["id"] for each in walk(api, state="all", direction="rejected")] == [queue[0]["id"]]


def test_of_reviewers_who_decide_at_once_one_is_stored_and_the_rest_are_told(ledger, api):
    live(ledger, NOON_S, NOON_S + 60, [passage(NOON_S + 1), passage(NOON_S + 9)])
    first, second = api.get("passages").json()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda name: decide(api, decision(first, species=name)), "abcd"))
    bulk = decide(api, decision(first, species="eel"), decision(second, species="eel"))

    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert [each["id"] for each in bulk.json()["changed"]] == [first["id"]]
    assert [api.get(f"passages/{each['id']}").json()["revision"] for each in (first, second)] == [1, 0]


def test_a_day_on_which_the_clocks_go_back_has_25_hours_and_shows_its_outage(ledger, api):
    describe(ledger, timezone="Europe/Oslo")
    start_s = datetime(2025, 10, 25, 22, tzinfo=UTC).timestamp()
    outage = Gap(start_s + 3600, start_s + 9000, "no picture")
    live(ledger, start_s, start_s + 25 * 3600, [passage(start_s + 3 * 3600 + 5, "down")], [outage])

    hours = api.get("hours", params={"site": "weir", "day": "2025-10-26"}).json()
    run = api.get("days", params={"site": "weir", "until": "2025-10-27"}).json()

    assert [each["time"][11:13] for each in hours[:5]] == ["00", "01", "02", "02", "03"]
    assert [each["observed_s"] for each in hours] == [3600, 0, 1800, *[3600] * 22]
    assert hours[3]["fish"] == [{"species": "unknown", "direction": "down", "number": 1, "reviewed": 0}]
    assert [(each["day"], each["observed_s"]) for each in run["days"][-2:]] == [
        ("2025-10-26", 84_600),
        ("2025-10-27", 0),
    ]
    assert run["later"]
    assert not run["earlier"]


def test_the_overview_gives_each_cameras_health(ledger, api):
    describe(ledger, cameras=["east", "north", "west"])
    now_s = time.time() + 600  # so that a slow test does not find them behind
    live(ledger, now_s - 900, now_s)
    live(ledger, now_s - 900, now_s, gaps=[Gap(now_s - 30, now_s, "black picture")], camera=replace(EAST, name="west"))

    (site,) = api.get("overview").json()

    health = [(each["quality"], each["reason"]) for each in site["cameras"]]
    assert health == [("good", ""), ("bad", "not counted yet"), ("bad", "black picture")]


def test_a_live_cameras_missed_fish_is_added_by_the_sites_clock(ledger, api):
    describe(ledger, timezone="Asia/Shanghai")
    live(ledger, NOON_S, NOON_S + 60)
    fish = {"camera": 1, "direction": "up", "species": " 尖裸鲤 "}

    added = api.post("missed", json=fish | {"time": "2026-05-01T20:00:30"}).json()
    too_late = api.post("missed", json=fish | {"time": "2026-05-01T21:00:00"})

    assert (added["offset_s"], added["species"], added["machine"]) == (NOON_S + 30, "尖裸鲤", None)
    assert "no footage" in too_late.json()["error"]
    assert api.get("overview").json()[0]["fish"] == [
        {"species": "尖裸鲤", "direction": "up", "number": 1, "reviewed": 1}
    ]


def test_a_scale_allows_for_the_frames_shape_and_a_stale_setup_is_refused(ledger, api):
    live(ledger, NOON_S, NOON_S + 60)
    version = api.get("cameras/1/setup").json()["version"]
    upright = DRAWING | {"scale_line": [0.2, 0.25, 0.2, 0.75], "scale_cm": 45}  # 360 of 1280 pixels

    saved = api.put("cameras/1/setup", json={"version": version, "drawing": upright}).json()
    stale = api.put("cameras/1/setup", json={"version": version, "drawing": DRAWING})

    assert stale.status_code == 409
    with ledger.database.reading() as connection:
        assert read_setup(connection, camera_id(connection, EAST)).width_cm == pytest.approx(160)
    assert saved["version"] == api.get("cameras/1/setup").json()["version"]
    assert not api.put("cameras/1/setup", json={"version": saved["version"], "drawing": None}).json()["is_saved"]


def test_bad_input_is_refused_with_its_cause(ledger, api):
    live(ledger, NOON_S, NOON_S + 60, [passage(NOON_S + 1)])
    (one,), version = api.get("passages").json(), api.get("cameras/1/setup").json()["version"]

    def draw(**changes):
        return api.put("cameras/1/setup", json={"version": version, "drawing": DRAWING | changes})

    for answer, words in [
        (decide(api, decision(one, species=" ")), "Give a species a name"),
        (decide(api, decision(one, species="a\0b")), "control characters"),
        (decide(api, decision(one, direction="sideways")), "direction"),
        (decide(api, decision(one, revision=2**40)), "revision"),
        (decide(api), "decisions"),
        (api.post("decisions", json={"decisions": [decision(one)]}, headers={"fishway-author": ""}), "your name"),
        (api.post("decisions", content=b"{", headers={"content-type": "application/json"}), "not right"),
        (api.post("missed", json={"camera": 1, "direction": "up"}), "offset_s"),
        (api.get("passages", params={"start_s": "nan"}), "start_s"),
        (api.get("passages", params={"camera": 7}), "no such camera"),
        (api.get("passages/p0000000000000000/clip"), "no such passage"),
        (api.get(f"passages/{one['id']}/clip"), "no clip"),
        (api.get("passages/ledger/picture"), "hexadecimal"),
        (api.get("hours", params={"site": "weir", "day": "9999-12-31"}), "day"),
        (api.get("days", params={"site": "'; --"}), "no such site"),
        (api.get("cameras/1/frame"), "no picture"),
        (draw(line=[0, 0.5, 1, 0.5]), "Draw it across the flow, or change upstream."),
        (draw(line=[640, 0, 640, 720]), "not pixels"),
        (draw(region=[0.5, 0.5, 0.51, 0.9]), "opposite corners"),
        (draw(scale_cm=30), "needs both"),
        (draw(scale_line=[0.5, 0.5, 0.5, 0.5], scale_cm=30), "too short"),
    ]:
        assert answer.status_code in (400, 404)
        assert words in answer.json()["error"]
