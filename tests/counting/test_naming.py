"""Species, lengths and set-ups on their way through a count and the ledger."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from species_kit import read_rows, write_backbone
from sqlalchemy import select

from entries import EAST, NOON_S, counted, passage, totals
from fishway.core.choices import Upstream
from fishway.core.passages import NOT_A_FISH, Direction, Identity
from fishway.core.records import Camera, Evidence, Posting
from fishway.core.setups import Setup
from fishway.ingest.observer import Observer
from fishway.results.ledger import naming, schema
from fishway.results.ledger.corrections import Review, correct
from fishway.results.ledger.service import Ledger
from fishway.results.ledger.setups import save_setup, widths_cm
from fishway.results.ledger.similar import Similar
from footage import encode, film, retake, swimmer
from painted import BLUE, GREEN, RED, painted, species_file

IDENTITY = Identity("model", np.ones(4, np.float32) / 2, "trout", 0.8)


@pytest.fixture(scope="module")
def run_of_three(tmp_path_factory):
    fish = [painted(swimmer(2.5 + 4 * turn), colour) for turn, colour in enumerate([RED, GREEN, BLUE])]
    return encode(tmp_path_factory.mktemp("weir") / "three.mp4", film(fish, 13).pictures())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return species_file(tmp_path_factory.mktemp("model"), {"异齿裂腹鱼": RED, "chub": GREEN, "not a fish/otter": BLUE})


def stored(ledger, *columns):
    with ledger.database.reading() as connection:
        return connection.execute(select(*schema.passages.c[columns]).order_by(schema.passages.c.offset_s)).all()


def test_a_count_names_its_fish_and_leaves_out_what_is_none(count, run_of_three, model):
    ran = count(run_of_three, "--species", model, "--width-cm", 200, "--camera", "east", "--site", "weir")

    assert [row["species"] for row in ran.rows] == ["异齿裂腹鱼", "chub"]
    assert all(0.5 < float(row["species_confidence"]) <= 1 for row in ran.rows)
    assert [float(row["length_cm"]) for row in ran.rows] == pytest.approx([50, 50], rel=0.1)
    assert (ran.totals, ran.summary["not_fish"]) == ((2, 0), 1)
    ledger = Ledger(Path("fishway-data"))
    with ledger.database.reading() as connection:
        assert (totals(ledger), list(widths_cm(connection).values())) == ((2, 0), [200])


def test_counted_footage_is_named_without_detecting_again_and_a_person_is_not_overridden(
    count, run_of_three, model, monkeypatch
):
    first = count(run_of_three)
    ledger = Ledger(Path("fishway-data"))
    with ledger.database.writing() as connection:
        correct(connection, [Review(first.rows[0]["passage_id"], "a reviewer", Direction.UP, "eel")])
    monkeypatch.delattr(Observer, "observe")

    named, later = count(run_of_three, "--species", model), count(run_of_three)

    assert [row["species"] for row in first.rows] == ["unknown"] * 3
    assert later.rows == named.rows
    assert stored(ledger, "corrected_species") == [("eel",), ("chub",), (NOT_A_FISH,)]


def test_species_are_learned_from_reviews_applied_to_the_rest_and_searched(count, fishway, tmp_path, monkeypatch):
    colours = [RED, GREEN] * 5
    fish = [painted(swimmer(2 + 3 * turn, seed=2 + turn % 3), colour) for turn, colour in enumerate(colours)]
    ids = [row["passage_id"] for row in count(encode(tmp_path / "run.mp4", film(fish, 32).pictures())).rows]
    ledger, names = Ledger(Path("fishway-data")), ["char", "chub"] * 3 + ["eel"]
    assert "Fewer than two species" in fishway("species", "learn", "--out", "river").err
    with ledger.database.writing() as connection:
        correct(
            connection,
            [Review(key, "a reviewer", Direction.UP, name) for key, name in zip(ids, names[:6], strict=False)],
        )

    learned = fishway("species", "learn", "--out", "river", "--backbone", write_backbone(tmp_path / "tiny"), "--json")
    with ledger.database.writing() as connection:
        correct(connection, [Review(ids[6], "a reviewer", Direction.UP, "eel")])
    (tmp_path / "run.mp4").unlink()
    applied, again = (fishway("species", "apply", "river") for _ in range(2))
    found = fishway("search", ledger.media.picture(ids[1]), "--species", "river", "--top", 5, "--csv", "found.csv")

    assert (learned.summary["fish"], learned.summary["accuracy"], applied.status) == (6, 1, 0)
    assert [name for (name,) in stored(ledger, "corrected_species")] == [*names, "chub", "char", "chub"]
    assert "No passage with a picture is left" in again.out
    assert (found.status, {Path(row["match"]).stem for row in read_rows(Path("found.csv"))}) == (0, set(ids[1::2]))
    assert "Give --species" in fishway("search", ledger.media.picture(ids[1])).err


def test_reviews_keep_their_species_and_follow_a_direction_that_is_put_right(count, clip):
    named, reversed_, rejected = (row["passage_id"] for row in count(clip, "--upstream", "left").rows)
    ledger = Ledger(Path("fishway-data"))
    decisions = [(named, Direction.DOWN), (reversed_, Direction.DOWN), (rejected, None)]
    with ledger.database.writing() as connection:
        correct(connection, [Review(key, "a reviewer", direction, "eel") for key, direction in decisions])

    count(clip, "--upstream", "right")

    assert stored(ledger, "corrected_direction", "corrected_species") == [("up", "eel"), ("down", "eel"), (None, "eel")]


def test_a_review_follows_a_slow_fish_to_a_line_that_is_moved(count, tmp_path):
    video = encode(tmp_path / "slow.mp4", film([swimmer(8, takes_s=14)], 16, rate=8).pictures(), rate=8)
    (row,) = count(video).rows
    ledger = Ledger(Path("fishway-data"))
    with ledger.database.writing() as connection:
        correct(connection, [Review(row["passage_id"], "a reviewer", Direction.UP, "eel")])

    assert count(video, "--line", "0.15,0,0.15,1").offsets_s[0] < float(row["offset_s"]) - 3
    assert stored(ledger, "standing", "corrected_species") == [("counted", "eel")]


def test_a_fish_that_never_fits_the_picture_has_no_length(count, tmp_path):
    ran = count(
        encode(tmp_path / "long.mp4", film([swimmer(4, length=1.3, takes_s=6)], 9).pictures()), "--width-cm", 80
    )

    assert [row["length_cm"] for row in ran.rows] == [""]


def test_a_passages_trail_follows_it_through_its_clip(count, clip):
    count(clip)

    offset_s, trail = stored(Ledger(Path("fishway-data")), "offset_s", "trail")[0]
    times_s, middles = np.array(trail)[:, 0], np.array(trail)[:, [1, 3]].mean(axis=1)
    assert np.interp(offset_s + np.array([-0.8, 0, 0.8]), times_s, middles) == pytest.approx(
        [0.16, 0.5, 0.84], abs=0.04
    )


def test_each_camera_is_counted_by_its_own_set_up_or_settings_unless_a_flag_says_otherwise(count, clip, tmp_path):
    for camera in ("drawn", "listed", "plain"):
        retake(clip, tmp_path / "season" / camera / "a.mp4")
    (tmp_path / "sites.yaml").write_text("sites:\n  weir:\n    cameras:\n      listed: {live: false, upstream: left}")
    with Ledger(Path("fishway-data")).database.writing() as connection:
        save_setup(connection, Camera("default", "drawn"), Setup(Upstream.LEFT, (0.5, 0, 0.5, 0.58), (0, 0, 1, 1)), "")

    def counts(*flags):
        cameras = count("season", "--config", "sites.yaml", *flags).summary["cameras"]
        return [(camera["up"], camera["down"]) for camera in cameras.values()]

    assert counts() == [(0, 2), (1, 2), (2, 1)]
    assert counts("--upstream", "right") == [(2, 0), (2, 1), (2, 1)]


def test_a_live_fish_joins_the_totalisers_with_its_species_or_after_a_wait(ledger, monkeypatch):
    named, late = passage(101), passage(105)
    epoch = ledger.claim(EAST, "", '{"species": "model"}').epoch

    ledger.record([Posting(EAST, epoch, 100, 110, (named, late))])
    assert (totals(ledger), len(ledger.read_camera(EAST, -math.inf, True).passages)) == ((0, 0), 2)
    ledger.record([Evidence(named.passage_id, identity=IDENTITY)] * 2)
    monkeypatch.setattr(naming, "NAMED_WITHIN_S", -1)
    ledger.record([Posting(EAST, epoch, 110, 120), Evidence(late.passage_id, identity=IDENTITY)])

    tallies = {each.species: each.totaliser for each in ledger.survey().cameras[0].tallies}
    assert tallies == {"trout": 1, "unknown": 1}
    assert stored(ledger, "corrected_species") == [("trout",)] * 2


def test_the_nearest_passages_follow_new_vectors_and_recounts(ledger):
    rng, similar = np.random.default_rng(0), Similar(ledger.database)
    vectors = rng.normal(size=(30, 16)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    fish = [passage(3 * number, start_s=NOON_S) for number in range(30)]
    ledger.record([counted("a", fish, length_s=100)])

    def describe(rows):
        ledger.record(Evidence(fish[row].passage_id, identity=Identity("model", vectors[row])) for row in rows)

    def nearest():
        return [[each.passage_id for each in fish].index(key) for key, _ in similar.nearest(fish[0].passage_id, 5)]

    order = np.argsort(-vectors @ vectors[0]).tolist()[1:]
    describe(range(10))
    assert nearest() == [row for row in order if row < 10][:5]
    describe(range(30))
    assert nearest() == order[:5]
    ledger.record([counted("a", [each for row, each in enumerate(fish) if row not in order[:20]], length_s=100)])
    ledger.record([Evidence(fish[order[20]].passage_id, identity=replace(IDENTITY, model="another"))])
    assert nearest() == order[21:26]
