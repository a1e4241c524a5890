"""Audits of a ledger, counted by a person who knows the truth."""

from collections import Counter
from datetime import date

import numpy as np
import pytest

from entries import EAST, NOON_S, counted, decide, describe, live, passage
from fishway.core import audit_windows
from fishway.core.errors import UsageError
from fishway.core.gaps import Gap
from fishway.core.passages import Direction
from fishway.core.records import Camera
from fishway.results import audit
from fishway.results.audit.frame import ALL_TIME, read_frame
from fishway.results.ledger.backups import back_up
from fishway.results.ledger.corrections import Review, Stale
from fishway.results.ledger.service import Ledger
from fishway.results.ledger.sites import read_sites
from fishway.results.reports.reading import read_report
from fishway.results.reports.request import By, Request
from fishway.results.reports.tables import long_table

UP, DOWN = Direction


def filmed(name, fish, start_s=NOON_S, **more):
    """`fish` has each one's offset, direction and species."""
    return counted(name, [passage(*each, start_s=start_s, name=name) for each in fish], start_s, **more)


def count_windows(ledger, drawn, truth, numbers=None):
    with ledger.database.writing() as connection:
        for window in audit.list_windows(connection, drawn.id):
            if numbers is None or window.number in numbers:
                own = [(name, Direction(way)) for at_s, way, name in truth if window.start_s <= at_s < window.end_s]
                audit.record_count(connection, drawn.id, window.number, "Ana", Counter(own))
        return audit.audit_result(connection, drawn.id)


def by_species(result):
    return {each.species: each for each in result.totals[0].estimates}


def frame(ledger, period=ALL_TIME):
    with ledger.database.reading() as connection:
        return read_frame(connection, read_sites(connection)[0].cameras[0], period)


def test_counting_all_of_the_footage_gives_the_exact_totals(ledger):
    ledger.record([filmed("a", [(10, "up", "trout"), (70, "up", "trout"), (130, "down", "eel")], length_s=300)])
    truth = [(10, "up", "trout"), (70, "up", "异齿裂腹鱼"), (250, "up", "trout"), (251, "down", "trout")]

    found = by_species(count_windows(ledger, audit.draw_audit(ledger, None, "Ana"), truth))

    assert (found["trout"].up, found["trout"].down, found["trout"].net) == ((2, 2, 2), (1, 1, 1), (1, 1, 1))
    assert (found["eel"].counted_down, found["eel"].down) == (1, (0, 0, 0))
    assert found["异齿裂腹鱼"].up == (1, 1, 1)
    assert found[None].up == (3, 3, 3)


def test_a_sample_with_no_error_still_has_an_interval_and_holds_empty_windows(ledger):
    truth = [(at_s, "up", "trout") for at_s in range(5, 86_400, 600)]
    ledger.record([filmed("day", truth, length_s=86_400)])

    drawn = audit.draw_audit(ledger, None, "Ana", 40, seed=1)
    trout = by_species(count_windows(ledger, drawn, truth))["trout"]

    with ledger.database.reading() as connection:
        assert 10 < sum(not window.fish for window in audit.list_windows(connection, drawn.id)) < 35
    assert trout.up.low < trout.up.value == 144 < trout.up.high


def test_fish_that_the_machine_left_unknown_move_to_the_names_that_the_person_gave(ledger):
    truth = [(at_s, "up", "trout") for at_s in range(5, 86_400, 300)]
    ledger.record([filmed("day", [each[:2] for each in truth], length_s=86_400)])

    found = by_species(count_windows(ledger, audit.draw_audit(ledger, None, "Ana", 40, seed=2), truth))

    assert (found["unknown"].up.value, found["trout"].up.value, found[None].up.value) == (0, 288, 288)


def test_only_an_unbroken_run_of_windows_is_used_and_lost_ones_are_reported(ledger):
    ledger.record([filmed("day", [], length_s=86_400)])
    drawn = audit.draw_audit(ledger, None, "Ana", 40)

    broken = count_windows(ledger, drawn, [], set(range(1, 41)) - {7})
    with ledger.database.writing() as connection:
        assert audit.next_window(connection, drawn.id).number == 7
        audit.record_uncountable(connection, drawn.id, 7, "Ana", "too muddy")
        mended = audit.audit_result(connection, drawn.id)
        assert audit.next_window(connection, drawn.id) is None
        audit.resize_audit(connection, drawn.id, 50)
        assert audit.next_window(connection, drawn.id).number == 41
        with pytest.raises(UsageError, match="must stand"):
            audit.resize_audit(connection, drawn.id, 35)

    assert (broken.used, broken.totals) == (6, ())
    assert "until window 7" in broken.notes[-1]
    assert mended.used == 39
    assert "1 of 40 windows could not be counted: 7 (too muddy)" in mended.notes[0]


def test_counts_are_revisions_and_two_people_cannot_overwrite_each_other(ledger):
    ledger.record([filmed("a", [(10, "up", "Brown trout")])])
    drawn = audit.draw_audit(ledger, None, "Ana")

    with ledger.database.writing() as connection:
        audit.record_count(connection, drawn.id, 1, "Ana", {}, seen_revision=0)
        with pytest.raises(Stale, match="Ana"):
            audit.record_count(connection, drawn.id, 1, "Bo", {("eel", UP): 1}, seen_revision=0)
        for wrong in ({("eel", UP): -1}, {("eel", UP): 1.5}, {("", UP): 1}):
            with pytest.raises(UsageError):
                audit.record_count(connection, drawn.id, 1, "Bo", wrong)
        fish = {("brown_trout ", UP): 2, ("Not a fish", DOWN): 3}
        window = audit.record_count(connection, drawn.id, 1, "Bo", fish, seen_revision=1)

    assert (window.revision, window.author, window.fish) == (2, "Bo", {("Brown trout", UP): 2})


def test_reviews_before_the_draw_count_and_those_after_it_do_not_move_the_estimate(ledger):
    ledger.record([file := filmed("a", [(10, "up", "trout"), (20, "up", "trout")])])
    decide(ledger, Review(file.passages[0].passage_id, "Ana", None, "trout"))
    drawn = audit.draw_audit(ledger, None, "Ana")
    decide(ledger, Review(file.passages[1].passage_id, "Ana", None, "trout"))

    assert by_species(count_windows(ledger, drawn, []))["trout"].counted_up == 1


def test_each_observed_moment_and_each_counted_fish_is_in_one_window(ledger):
    rng = np.random.default_rng(5)
    gap = Gap(NOON_S + 1100, NOON_S + 1400, "black")
    live(ledger, NOON_S + 1000, NOON_S + 2000, [passage(NOON_S + 1500)], [gap])
    for name in "abcdefgh":
        start_s, length_s = NOON_S + rng.uniform(0, 3000), rng.uniform(20, 900)
        fish = [(at_s, "up", "trout") for at_s in rng.uniform(0, length_s, 5).tolist()]
        ledger.record([filmed(name, fish, start_s, length_s=length_s, gaps=(Gap(3, 9, "frozen"),))])
    ledger.record([filmed("undated", [(5, "down", "eel")], None, length_s=61)])

    windows = frame(ledger)
    with ledger.database.reading() as connection:
        seasons = read_report(connection, Request()).series[0].periods[By.SEASON]

    assert sum(each.end_s - each.start_s for each in windows) == pytest.approx(
        sum(s.observed_s for s in seasons), abs=1
    )
    assert sum(len(each.fish) for each in windows) == sum(sum(each.total().corrected) for each in seasons)
    assert max(each.end_s - each.start_s for each in windows) <= audit_windows.WINDOW_S


def test_a_live_camera_is_sampled_from_what_it_kept_and_a_lost_window_says_so(ledger):
    fish_s = range(int(NOON_S) + 5, int(NOON_S) + 43_200, 120)
    live(ledger, NOON_S, NOON_S + 43_200, [passage(float(at_s)) for at_s in fish_s])
    busy = set(map(audit_windows.window_start, fish_s))
    kept = [
        s for s in audit_windows.windows_ended(NOON_S, NOON_S + 43_200) if audit_windows.is_kept(EAST, s, s in busy)
    ]
    for start_s in [*kept[1:], kept[-1]]:
        probability = audit_windows.keep_probability(start_s in busy)
        audit.keep_window(ledger, EAST, start_s, start_s + 60, probability, b"%d" % start_s, start_s - 4)

    drawn = audit.draw_audit(ledger, None, "Ana")
    with ledger.database.reading() as connection:
        lost, *others = sorted(audit.list_windows(connection, drawn.id), key=lambda window: window.start_s)

    assert [window.start_s for window in (lost, *others)] == kept
    assert audit.window_footage(ledger, others[0]) == audit.Footage(b"%d" % kept[1], 4, 64)
    with pytest.raises(audit.FootageMissing, match="was not kept"):
        audit.window_footage(ledger, lost)


def test_a_backup_has_the_kept_footage(tmp_path):
    ledger = Ledger(tmp_path / "data")
    live(ledger, NOON_S, NOON_S + 60)
    audit.keep_window(ledger, EAST, NOON_S, NOON_S + 60, 0.5, b"footage", NOON_S - 3)
    drawn = audit.draw_audit(ledger, None, "Ana")
    back_up(tmp_path / "data", None, tmp_path / "backup")

    copy = Ledger(tmp_path / "backup")
    with copy.database.reading() as connection:
        window = audit.next_window(connection, drawn.id)

    assert audit.window_footage(copy, window).mp4 == b"footage"


def test_the_estimate_is_right_for_windows_that_were_first_kept_and_then_drawn(tmp_path):
    """The counter finds one fish in every third minute, and misses another there."""
    ledger, fish_s = Ledger(tmp_path / "data"), range(int(NOON_S) + 5, int(NOON_S) + 3 * 86_400, 180)
    live(ledger, NOON_S, NOON_S + 3 * 86_400, [passage(float(at_s), species="trout") for at_s in fish_s])
    truth = [(at_s, way, "trout") for at_s in fish_s for way in ("up", "down")]

    trout = by_species(count_windows(ledger, audit.draw_audit(ledger, None, "Ana", 50, seed=3), truth))["trout"]

    assert (trout.counted_down, trout.down.value, trout.up.value) == (0, 1440, 1440)
    assert 1000 < trout.down.low < 1440 < trout.down.high


def test_a_season_shows_an_estimate_only_while_the_audit_covers_just_its_footage(ledger):
    describe(ledger, cameras=("east", "west"), total_of=["east", "west"])
    west = filmed("west", [(10, "up", "trout")], camera=Camera("weir", "west"))
    ledger.record([filmed("east", [(10, "up", "trout")]), west])
    result = count_windows(ledger, audit.draw_audit(ledger, None, "Ana"), [(1, "up", "trout"), (2, "up", "trout")])

    def trout(**choices):
        with ledger.database.reading() as connection:
            table = long_table(read_report(connection, Request(By.SEASON, **choices)), By.SEASON)
        rows = (dict(zip(table.header, row, strict=True)) for row in table.rows)
        return [(row["up"], row.get("estimated_up")) for row in rows if row["species"] == "trout"]

    assert [total.cameras for total in result.totals] == [("east",), ("west",), ("east", "west")]
    assert (trout(), trout(total=True)) == ([(1, 2), (1, 2)], [(2, 4)])
    ledger.record([filmed("later", [], NOON_S + 86_400)])
    assert (trout(), trout(total=True)) == ([(1, None), (1, 2)], [(2, None)])
    assert trout(total=True, last_day=date(2026, 5, 1)) == [(2, 4)]


def test_an_audit_of_some_days_draws_from_those_alone(ledger):
    describe(ledger)
    ledger.record([filmed("long", [], length_s=3 * 86_400), filmed("undated", [], None)])

    drawn = audit.draw_audit(ledger, "weir", "Ana", first_day=date(2026, 5, 2), last_day=date(2026, 5, 2))

    assert drawn.observed_s == 86_400
    with ledger.database.reading() as connection:
        assert all(43_200 <= window.start_s < 129_600 for window in audit.list_windows(connection, drawn.id))
    with pytest.raises(UsageError, match="no footage"):
        audit.draw_audit(ledger, "weir", "Ana", first_day=date(2027, 1, 1))
