"""Totalisers, corrections and quality."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import select

from entries import EAST, NOON_S, counted, decide, describe, live, passage
from fishway.core import quality
from fishway.core.errors import UsageError
from fishway.core.gaps import Gap
from fishway.core.passages import NOT_A_FISH, Direction
from fishway.core.records import Camera
from fishway.results.ledger import journal, schema
from fishway.results.ledger.corrections import Naming, Review, Stale, Withdrawal, add_missed
from fishway.results.ledger.counts import count_exactly, count_intervals
from fishway.results.ledger.listing import list_passages
from fishway.results.ledger.sites import read_sites
from fishway.results.ledger.totals import read_totals

UP, DOWN = Direction
WEST = Camera("weir", "west")


def read(ledger, camera=None, now_s=NOON_S + 60):
    with ledger.database.reading() as connection:
        return next(each for each in read_totals(connection, read_sites(connection), now_s) if each.camera == camera)


def figure(ledger, name, camera=None):
    rows = read(ledger, camera).species
    return {(each.species, each.direction): getattr(each, name) for each in rows if getattr(each, name)}


def fish(*offsets_s, start_s=NOON_S, **more):
    return [passage(offset_s, start_s=start_s, **more) for offset_s in offsets_s]


def test_a_recount_neither_lowers_nor_doubles_a_totaliser_and_new_footage_always_adds(ledger):
    seen = []
    for file in (
        counted("a", fish(5, 15, 25)),
        counted("a", fish(5, 15, 25, species="trout", direction="down")),
        counted("a", fish(5)),
        counted("b", fish(5, start_s=NOON_S + 60), NOON_S + 60),
        counted("a", fish(5, 15, 25)),
        counted("a", [*fish(5, 15, 25), *fish(10, species="eel")]),
    ):
        ledger.record([file])
        seen.append((sum(figure(ledger, "totaliser").values()), sum(figure(ledger, "corrected").values())))

    assert seen == [(3, 3), (3, 3), (3, 1), (4, 2), (4, 4), (5, 5)]
    assert figure(ledger, "totaliser") == {("unknown", UP): 4, ("eel", UP): 1}


def test_a_fish_in_two_overlapping_exports_is_totalised_once_however_often_they_are_counted(ledger):
    first, second = counted("a", fish(40)), counted("b", fish(10, start_s=NOON_S + 30), NOON_S + 30)

    ledger.record([first, second, first, second])

    assert figure(ledger, "totaliser") == figure(ledger, "corrected") == {("unknown", UP): 1}


def test_a_camera_that_catches_up_with_its_own_recording_doubles_nothing(ledger):
    live(ledger, NOON_S - 10, NOON_S)
    ledger.record([counted("a", fish(5, 40))])

    live(ledger, NOON_S, NOON_S + 8)
    live(ledger, NOON_S + 8, NOON_S + 30, fish(NOON_S + 5.5, start_s=0))  # final only after the watermark has passed it
    live(ledger, NOON_S + 30, NOON_S + 90, fish(NOON_S + 80, start_s=0), [Gap(NOON_S + 30, NOON_S + 50, "no frames")])

    assert figure(ledger, "totaliser") == figure(ledger, "corrected") == {("unknown", UP): 3}


def test_corrections_move_the_corrected_totals_and_never_the_totalisers(ledger):
    named, turned, rejected, otter = records = fish(5, 15, 25, 35)
    ledger.record([counted("a", [*records, *fish(45, species=NOT_A_FISH)])])

    decide(
        ledger,
        Naming(named.passage_id, "model", "异齿裂腹鱼", 0.9),
        Review(turned.passage_id, "Ann", DOWN, "eel"),
        Review(rejected.passage_id, "Ann", None, "unknown"),
        Naming(otter.passage_id, "model", NOT_A_FISH, 0.9),
    )
    with ledger.database.writing() as connection:
        add_missed(connection, "a", 55, "Ann", UP, "trout")

    assert figure(ledger, "totaliser") == {("unknown", UP): 4}
    assert figure(ledger, "corrected") == {("异齿裂腹鱼", UP): 1, ("eel", DOWN): 1, ("trout", UP): 1}
    assert figure(ledger, "reviewed") == {("eel", DOWN): 1, ("trout", UP): 1}


def test_a_model_shows_only_once_the_persons_review_is_withdrawn(ledger):
    (one,) = fish(5)
    ledger.record([counted("a", [one])])

    decide(ledger, Review(one.passage_id, "Ann", DOWN, "eel"), Naming(one.passage_id, "model", "trout", 0.9))
    assert figure(ledger, "corrected") == {("eel", DOWN): 1}
    decide(ledger, Withdrawal(one.passage_id, "Ann"))
    assert figure(ledger, "corrected") == {("trout", UP): 1}


def test_the_second_of_two_reviewers_is_refused_with_all_that_they_sent(ledger):
    one, other = fish(5, 15)
    ledger.record([counted("a", [one, other])])
    decide(ledger, Review(one.passage_id, "Ann", UP, "eel", seen_revision=0))

    with pytest.raises(Stale):
        decide(ledger, *(Review(each.passage_id, "Bo", UP, "trout", seen_revision=0) for each in (other, one)))

    assert figure(ledger, "reviewed") == {("eel", UP): 1}


def test_a_missed_fish_stays_through_recounts_and_is_not_doubled_when_one_finds_it(ledger):
    ledger.record([counted("a")])
    with ledger.database.writing() as connection:
        add_missed(connection, "a", 20, "Ann", UP, "trout")
        with pytest.raises(UsageError, match="no footage"):
            add_missed(connection, "a", 61, "Ann", UP, "trout")

    for file in (counted("a", start_s=NOON_S - 3600), counted("a", fish(20.5))):
        ledger.record([file])
        assert figure(ledger, "corrected") == {("trout", UP): 1}
        assert next(ledger.find_counted(["a"])) == file


def test_a_sites_total_adds_the_chosen_cameras_and_does_not_jump_when_the_choice_changes(ledger):
    live(ledger, NOON_S, NOON_S + 10, fish(NOON_S + 1, start_s=0))
    live(ledger, NOON_S, NOON_S + 10, fish(NOON_S + 1, NOON_S + 2, start_s=0, name="west"), camera=WEST)
    assert figure(ledger, "totaliser") == {("unknown", UP): 1}
    describe(ledger, cameras=["east", "west"], total_of=["east", "west"])
    assert figure(ledger, "totaliser") == {("unknown", UP): 3}

    describe(ledger, cameras=["east", "west"], total_of="east")
    live(ledger, NOON_S, NOON_S + 20, fish(NOON_S + 15, start_s=0, name="west"), camera=WEST)
    assert (figure(ledger, "totaliser"), figure(ledger, "corrected")) == ({("unknown", UP): 3}, {("unknown", UP): 1})
    describe(ledger, cameras=["east", "west"], total_of=["east", "west"])
    assert figure(ledger, "totaliser") == {("unknown", UP): 3}


def test_a_blind_or_late_camera_never_reads_as_no_fish_and_the_site_takes_the_worst(ledger):
    describe(ledger, cameras=["east", "west"], total_of=["east", "west"])
    live(ledger, NOON_S - 7200, NOON_S)
    assert read(ledger).verdict == quality.NOT_COUNTED

    live(ledger, NOON_S - 60, NOON_S + 5, gaps=[Gap(NOON_S - 9, NOON_S + 5, "black picture")], camera=WEST)

    assert (read(ledger).verdict, read(ledger).counted_until_s) == ((quality.Quality.BAD, "black picture"), NOON_S)
    late = [read(ledger, "east", NOON_S + lag_s).verdict for lag_s in (60, 61, 601)]
    assert late == [quality.GOOD, quality.BEHIND, quality.STOPPED]
    east = read(ledger, "east", NOON_S)
    assert (east.verdict_on(east.last_hour, NOON_S), east.last_hour.observed_s) == (quality.GOOD, 3600)
    assert (east.verdict_on(east.today, NOON_S), east.today.observed_s) == (quality.PARTLY_OBSERVED, 7200)


def test_today_is_the_sites_count_day_and_the_last_hour_is_exact(ledger):
    describe(ledger, timezone="Asia/Kathmandu", day_starts="17:15")  # which is 11:30 in UTC
    live(ledger, NOON_S - 7200, NOON_S, fish(*(NOON_S - ago_s for ago_s in (3601, 3599, 1801, 1800)), start_s=0))

    totals = read(ledger, now_s=NOON_S)

    assert (totals.today.figures[0].machine, totals.last_hour.figures[0].machine) == (1, 3)


def test_a_recordings_zone_is_its_sites_until_the_settings_say_otherwise(ledger):
    def zone():
        with ledger.database.reading() as connection:
            return read_sites(connection)[0].calendar.zone.key

    ledger.record([counted("a", timezone="Europe/Oslo")])
    assert zone() == "Europe/Oslo"
    describe(ledger, timezone="Asia/Shanghai")
    ledger.record([counted("b", timezone="Europe/Oslo")])
    assert zone() == "Asia/Shanghai"


@pytest.mark.parametrize("seed", range(3))
def test_after_any_history_the_sums_match_the_passages_and_no_totaliser_has_fallen(ledger, seed):
    rng, species, so_far = np.random.default_rng(seed), ["unknown", "eel", NOT_A_FISH], Counter()
    midnight_s = NOON_S + 43_200
    live(ledger, midnight_s - 700, midnight_s - 300, fish(midnight_s - 500, start_s=0))
    for _ in range(25):
        with ledger.database.reading() as connection:
            ids = list(connection.scalars(select(schema.passages.c.id).order_by("sequence")))
        key, name, way = ids[rng.integers(len(ids))], species[rng.integers(3)], [UP, DOWN, None][rng.integers(3)]
        if (step := rng.integers(6)) < 3:
            decide(ledger, [Review(key, "Ann", way, name), Naming(key, "model", name, 1), Withdrawal(key, "Ann")][step])
        else:
            content, start_s = str(rng.integers(3)), midnight_s + 300 * int(rng.integers(-4, 3))
            offsets_s = (100.0 * rng.choice(10, rng.integers(5), replace=False)).tolist()
            found = fish(*offsets_s, start_s=0.0, name=content, species=name, direction=way or UP)
            found = [replace(each, unix_s=start_s + each.offset_s) for each in found]
            ledger.record([counted(content, found, start_s, 1000, EAST, gaps=(Gap(950, 970, "black picture"),))])
        now = Counter(figure(ledger, "totaliser"))
        assert not so_far - now
        so_far = now

    with ledger.database.reading() as connection:
        (site,) = read_sites(connection)
        camera = site.cameras[0].id
        quarters = count_intervals(connection, [camera], range(int(midnight_s) - 1800, int(midnight_s) + 1801, 900))
        assert quarters == [count_exactly(connection, [camera], each.start_s, each.end_s)[camera] for each in quarters]
        assert Counter((row["species"], row["direction"]) for row in journal.read(connection, 0, 1000)) == so_far
        listed = Counter(
            (row["corrected_species"], row["corrected_direction"]) for row in list_passages(connection, [camera], 1000)
        )
    assert figure(ledger, "corrected") == {key: n for key, n in listed.items() if key[1] and key[0] != NOT_A_FISH}
