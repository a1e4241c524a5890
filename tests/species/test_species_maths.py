import time

import numpy as np
import pytest

from fishway.core.nearest import nearest
from fishway.core.pictures import read_picture
from fishway.embedder.species import SpeciesModel
from fishway.inference.viewing import Reading
from fishway.trainer.species_folder import read_folder
from fishway.trainer.species_head import Lessons
from fishway.trainer.species_job import learn_species
from fishway.trainer.species_validation import validate, verdicts
from footage import SHARED, needs_real_data


def school(fish, species_apart, seed=0):
    """Three species, and four nearly equal views of each fish."""
    rng, groups = np.random.default_rng(seed), np.arange(fish).repeat(4)
    values = rng.normal(size=(fish, 100))[groups] + rng.normal(0, 0.1, (len(groups), 100))
    values[np.arange(len(groups)), groups % 3] += species_apart
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    return Lessons(values, values, groups % 3, groups, ["bream", "chub", "nase"])


def test_knowing_a_fish_by_its_other_views_earns_no_accuracy():
    lessons = school(60, species_apart=0)

    assert validate(lessons, lessons.folds())[1].accuracy < 0.5
    assert validate(lessons, np.arange(240) % 4)[1].accuracy > 0.95


def test_confidence_is_the_share_of_new_fish_named_rightly():
    lessons = school(600, species_apart=2.5)
    taught = lessons.groups < 90
    part = lessons.only(taught)

    named = verdicts(validate(part, part.folds())[0], lessons.answer(taught, ~taught))

    right = np.array(lessons.names)[lessons.labels[~taught]] == [each.species for each in named]
    assert np.mean([each.confidence for each in named]) == pytest.approx(right.mean(), abs=0.08)
    assert np.mean([each.species == "unknown" for each in named]) < 0.08


def test_the_nearest_of_100_000_are_found_within_200_ms():
    vectors = np.random.default_rng(0).random((100_000, 384), np.float32) - 0.5
    started = time.thread_time()

    rows, _ = nearest(vectors[7].astype(np.float64), vectors, 5)

    assert time.thread_time() - started < 0.2
    assert rows.tolist() == np.argsort(-(vectors @ vectors[7]))[:5].tolist()
    assert len(nearest(vectors[7], vectors[:0], 5)[0]) == 0


@needs_real_data
def test_a_few_real_photos_teach_ships_and_a_fish_is_then_unknown(tmp_path):
    ships = [each for each in read_folder(SHARED / "data/ship-photos").examples if each.label in ("cruise", "military")]
    apart = list({each.group: each for each in ships}.values())
    learn_species(apart[::24], tmp_path / "ships", reading=Reading(threads=2))
    model, new = SpeciesModel(tmp_path / "ships"), apart[12::24]

    assert np.mean([model.name([read_picture(each.picture)]).species == each.label for each in new]) > 0.8
    assert model.name([read_picture(min((SHARED / "data/species-crops/chub").iterdir()))]) == ("unknown", 0)
