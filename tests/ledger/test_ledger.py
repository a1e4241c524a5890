"""The ledger's promises, in SQLite and in PostgreSQL."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import select

from entries import EAST, NOON_S, counted, passage, totals
from fishway.core.errors import Fenced, UsageError
from fishway.core.gaps import Gap
from fishway.core.passages import Direction
from fishway.core.records import Camera, Evidence, Posting
from fishway.core.settings import ClipSettings
from fishway.results.ledger import media, schema
from fishway.results.ledger.corrections import Review, correct


def rows(ledger, table):
    with ledger.database.reading() as connection:
        return connection.execute(select(table)).all()


def review(ledger, record, species="trout"):
    with ledger.database.writing() as connection:
        correct(connection, [Review(record.passage_id, "a reviewer", Direction.UP, species)])


def test_a_posting_that_is_sent_twice_or_overlaps_is_stored_once(ledger):
    epoch = ledger.claim(EAST, "", "{}").epoch
    first = Posting(EAST, epoch, 100, 110, (passage(103),), checkpoint=b"at 110")
    wider = Posting(EAST, epoch, 100, 120, (passage(103), passage(112, "down")), checkpoint=b"at 120")

    ledger.record([first, first, wider, first])

    claim = ledger.claim(EAST, "", "{}")
    assert (totals(ledger), claim.watermark_s, claim.checkpoint) == ((1, 1), 120, b"at 120")
    assert [(span.start_s, span.end_s, span.reason) for span in rows(ledger, schema.spans)] == [(100, 120, None)]


def test_a_stale_epoch_or_a_hole_is_fenced_and_stores_nothing(ledger):
    old = ledger.claim(EAST, "", "{}").epoch
    ledger.record([Posting(EAST, old, 100, 110)])
    new = ledger.claim(EAST, "", "{}").epoch

    for posting in (Posting(EAST, old, 110, 120, (passage(115),)), Posting(EAST, new, 111, 120, (passage(115),))):
        with pytest.raises(Fenced):
            ledger.record([posting])

    assert (totals(ledger), ledger.read_camera(EAST, 0).watermark_s) == ((0, 0), 110)


@pytest.mark.parametrize("seed", range(3))
def test_spans_cover_all_time_once_however_gaps_reach_back(ledger, seed):
    rng, epoch = np.random.default_rng(seed), ledger.claim(EAST, "", "{}").epoch
    lost = np.zeros(200, bool)
    for until_s in range(10, 201, 10):
        starts_s = rng.integers(max(until_s - 30, 0), until_s, rng.integers(3)).tolist()
        gaps = [
            Gap(start_s, min(start_s + int(rng.integers(1, 9)), until_s), str(rng.integers(2))) for start_s in starts_s
        ]
        for gap in gaps:
            lost[gap.start_s : gap.end_s] = True
        ledger.record([Posting(EAST, epoch, until_s - 10, until_s, gaps=tuple(gaps))] * 2)

    spans = sorted(rows(ledger, schema.spans), key=lambda span: span.start_s)
    assert [span.start_s for span in spans] == [0, *(span.end_s for span in spans[:-1])]
    assert [bool(span.reason) for span in spans for _ in range(int(span.end_s - span.start_s))] == lost.tolist()


def test_writers_at_once_get_sequence_numbers_with_no_gap(ledger):
    def write(number):
        camera = Camera("weir", str(number))
        epoch = ledger.claim(camera, "", "{}").epoch
        for second in range(10):
            ledger.record([Posting(camera, epoch, second, second + 1, (passage(second, name=number),))])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))

    assert sorted(row.sequence for row in rows(ledger, schema.passages)) == list(range(1, 61))


def test_a_file_comes_back_as_it_was_stored(ledger):
    fish = [passage(5, species="异齿裂腹鱼", start_s=NOON_S), passage(9, "down", "'; DROP TABLE passages", NOON_S)]
    file = counted("a", fish, gaps=(Gap(20, 30, "black picture"),), failure="cut off", apart_from=("b",))

    ledger.record([file])

    assert list(ledger.find_counted(["a", "b"])) == [file, None]
    assert sum(span.end_s - span.start_s for span in rows(ledger, schema.spans) if not span.reason) == 50


def test_a_new_count_takes_the_old_ones_place_and_keeps_the_reviews(ledger):
    moved, lost, unseen = (passage(offset_s, start_s=NOON_S) for offset_s in (5, 20, 40))
    ledger.record([counted("a", [moved, lost, unseen]), Evidence(unseen.passage_id, b"picture", b"clip")])
    review(ledger, moved, "trout")
    review(ledger, lost, "eel")

    again = passage(5.2, "down", start_s=NOON_S)
    ledger.record([counted("a", [again])])

    assert totals(ledger) == (0, 1)
    reviewed = {(row.passage_id, row.species) for row in rows(ledger, schema.reviews)}
    assert reviewed == {(again.passage_id, "trout"), (lost.passage_id, "eel")}
    standings = {row.id: row.standing for row in rows(ledger, schema.passages)}
    assert standings == {again.passage_id: "counted", lost.passage_id: "superseded"}
    assert not ledger.media.clip(unseen.passage_id).exists()


@pytest.mark.parametrize("order", [1, -1])
def test_of_a_file_and_a_copy_that_was_cut_short_the_longer_counts(ledger, order):
    whole = counted("whole", [passage(5, start_s=None), passage(50, start_s=None)], None, opening="same")
    short = counted("short", [passage(5, start_s=None, name="short")], None, size=300, opening="same")

    ledger.record([whole, short][::order])

    assert totals(ledger) == (2, 0)


def test_exports_that_overlap_share_their_fish_until_one_is_moved(ledger):
    later_s = NOON_S + 30
    first = counted("a", [passage(10, start_s=NOON_S), passage(40, start_s=NOON_S)])
    fish = [passage(10.6, start_s=later_s), passage(10.6, start_s=later_s, lane=0.8), passage(50, start_s=later_s)]
    fish[1] = replace(fish[1], views=(replace(fish[1].views[0], box=(0.1, 0.7, 0.2, 0.75)),))

    ledger.record([first, counted("b", fish, later_s)])
    assert totals(ledger) == (4, 0)

    hour_before = [replace(each, unix_s=each.unix_s - 3600) for each in first.passages]
    ledger.record([counted("a", hour_before, NOON_S - 3600)])
    assert totals(ledger) == (5, 0)


def test_a_recording_adds_only_the_fish_of_a_live_cameras_outage(ledger):
    epoch, outage = ledger.claim(EAST, "", "{}").epoch, Gap(NOON_S + 30, NOON_S + 50, "ingest stopped")
    ledger.record([Posting(EAST, epoch, NOON_S, NOON_S + 60, (passage(NOON_S + 10),), (outage,))])

    ledger.record([counted("a", [passage(11, start_s=NOON_S), passage(40, "down", start_s=NOON_S)])])

    assert totals(ledger) == (1, 1)


def test_retention_spares_the_clip_of_a_passage_that_awaits_review(ledger):
    reviewed, waiting = passage(5, start_s=NOON_S), passage(9, start_s=NOON_S)
    ledger.record([counted("a", [reviewed, waiting])])
    ledger.record(Evidence(each.passage_id, b"picture", b"clip") for each in (reviewed, waiting))
    review(ledger, reviewed)

    def clips():
        return [ledger.media.clip(each.passage_id).exists() for each in (reviewed, waiting)]

    ledger.prune_clips(ClipSettings())
    assert clips() == [True, True]
    ledger.prune_clips(ClipSettings(keep_days=0))
    assert clips() == [False, True]
    ledger.prune_clips(ClipSettings(keep_days=0, delete_unreviewed=True))
    assert clips() == [False, False]
    assert ledger.media.picture(reviewed.passage_id).read_bytes() == b"picture"


def test_without_room_for_clips_the_count_goes_on_and_they_are_cut_later(ledger, monkeypatch):
    fish = passage(5, start_s=NOON_S)
    with monkeypatch.context() as patch:
        patch.setattr(media, "RESERVED_BYTES", math.inf)
        ledger.record([counted("a", [fish]), Evidence(fish.passage_id, b"picture", b"clip")])

    assert totals(ledger) == (1, 0)
    assert next(ledger.find_counted(["a"])).passages[0].awaits_evidence


def test_a_passages_id_cannot_name_a_file_elsewhere(ledger):
    with pytest.raises(UsageError):
        ledger.record([counted("a", [replace(passage(5), passage_id="../../x")])])
