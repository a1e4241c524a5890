"""`fishway backup` and `fishway restore`."""

import shutil
import threading
from contextlib import closing
from itertools import count

import pytest

from entries import EAST, NOON_S, counted, decide, live, passage, totals
from fishway.core.errors import Fenced
from fishway.core.passages import Direction
from fishway.core.records import Camera, Evidence, Posting
from fishway.results.ledger.corrections import Review
from fishway.results.ledger.service import Ledger

FISH = passage(5, start_s=NOON_S)


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def open_ledger(request, fishway, tmp_path, monkeypatch):
    """A new ledger, which the commands then use."""
    opened = []

    def make(kind=request.param):
        data = tmp_path / f"data-{len(opened)}"
        url = request.getfixturevalue("postgres").new_database() if kind == "PostgreSQL" else None
        monkeypatch.setenv("FISHWAY_DATA", str(data))
        monkeypatch.setenv("FISHWAY_DATABASE_URL", url or "")
        opened.append(Ledger(data, url))
        return opened[-1]

    yield make
    for each in opened:
        each.database.close()


@pytest.mark.parametrize("kind", ["SQLite", "PostgreSQL"])
def test_a_backup_goes_back_into_either_database_with_its_clips_and_reviews(fishway, open_ledger, kind):
    old = open_ledger()
    old.record([counted("a", [FISH]), Evidence(FISH.passage_id, b"picture", b"clip")])
    decide(old, Review(FISH.passage_id, "Ann", Direction.UP, "eel"))
    assert fishway("backup", "copy").status == 0
    new = open_ledger(kind)

    assert fishway("restore", "copy").status == 0

    assert (new.survey(), list(new.find_counted(["a"]))) == (old.survey(), list(old.find_counted(["a"])))
    assert new.database.position().epoch > old.database.position().epoch
    assert new.media.clip(FISH.passage_id).read_bytes() == b"clip"
    assert decide(new, Review(FISH.passage_id, "Bo", Direction.UP, "eel", seen_revision=1))
    live(new, 0, 10, [passage(1)], camera=Camera("weir", "west"))  # so no id is given out twice


def test_a_restore_replaces_a_ledger_only_when_told_to_and_keeps_it(fishway, open_ledger, tmp_path):
    ledger = open_ledger()
    live(ledger, 0, 10, [passage(1)])
    fishway("backup", "copy")
    camera_epoch = ledger.claim(EAST, "", "{}").epoch
    ledger.record([Posting(EAST, camera_epoch, 10, 20, (passage(11),))])
    epoch = ledger.database.position().epoch

    refused = fishway("restore", "copy")
    assert (refused.status, "--replace" in refused.err, totals(ledger)) == (2, True, (2, 0))
    assert fishway("restore", "copy", "--replace").status == 0

    assert (totals(ledger), ledger.database.position().epoch > epoch) == ((1, 0), True)
    with pytest.raises(Fenced):
        ledger.record([Posting(EAST, camera_epoch, 20, 30)])
    assert fishway("restore", *tmp_path.glob("data-0/replaced-*"), "--replace").status == 0
    assert totals(ledger) == (2, 0)


def test_a_backup_taken_while_fish_are_stored_is_of_one_moment(fishway, open_ledger, tmp_path):
    ledger, done = open_ledger(), threading.Event()
    live(ledger, 0, 1, [passage(0)])

    def write():
        for second in count(1):
            live(ledger, second, second + 1, [passage(second)])
            if done.is_set():
                return

    writer = threading.Thread(target=write)
    writer.start()
    try:
        assert fishway("backup", "copy").status == 0
    finally:
        done.set()
        writer.join()

    copy = Ledger(tmp_path / "copy")
    log = copy.read_camera(EAST, 0)
    assert totals(copy)[0] == len(log.passages) == log.watermark_s == copy.database.position().sequence


def test_a_ledger_that_was_put_back_by_hand_gets_a_new_epoch_once(fishway, tmp_path):
    def epoch_after(*files):
        ledger = Ledger(tmp_path / "data")
        with closing(ledger.database):
            ledger.record(files)
            return ledger.database.position().epoch

    first = epoch_after(counted("a", [FISH]))
    shutil.copy("data/ledger.sqlite", "by-hand")
    assert epoch_after(counted("b", [passage(5, start_s=None)], None)) == first

    shutil.copy("by-hand", "data/ledger.sqlite")

    assert first < (second := epoch_after()) == epoch_after()
    assert fishway("restore", "--epoch-only", "--data", "data").status == 0
    assert epoch_after() > second


def test_a_damaged_ledger_can_be_replaced_and_a_damaged_backup_replaces_nothing(fishway, tmp_path):
    ledger = Ledger(tmp_path / "fishway-data")
    ledger.record([counted("a", [FISH])])
    ledger.database.close()
    fishway("backup", "copy")
    assert "already in use" in fishway("backup", "copy").err
    (tmp_path / "fishway-data/ledger.sqlite").write_bytes(b"noise" * 1000)
    shutil.copytree("fishway-data", "damaged")

    assert "--replace" in fishway("restore", "copy").err
    assert fishway("restore", "copy", "--replace").status == 0
    assert "is damaged" in fishway("restore", "damaged", "--replace").err
    assert "not a complete backup" in fishway("restore", "nowhere").err

    assert totals(Ledger(tmp_path / "fishway-data")) == (1, 0)
    assert next(tmp_path.glob("fishway-data/replaced-*/ledger.sqlite")).read_bytes() == b"noise" * 1000
