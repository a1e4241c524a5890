import shutil
import subprocess
import sys

import numpy as np
import pytest
from species_kit import picture, read_rows, save, write_backbone, write_folder

from fishway.core.passages import NOT_A_FISH
from fishway.embedder.appearance import SHIPPED_MODEL
from fishway.embedder.species import SpeciesModel
from fishway.inference.viewing import Reading
from fishway.trainer.species_folder import read_folder
from fishway.trainer.species_job import learn_species

RED, GREEN, BLUE = (220, 40, 40), (40, 220, 40), (40, 40, 220)
COLOURS = {"异齿裂腹鱼": RED, "=chub": GREEN, "Not-a-fish/otter": BLUE}


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return write_backbone(tmp_path_factory.mktemp("weights") / "tiny")


@pytest.fixture(scope="module")
def model(tmp_path_factory, backbone):
    place = tmp_path_factory.mktemp("learned")
    learn_species(read_folder(write_folder(place / "fish", COLOURS)).examples, place / "river.species", str(backbone))
    shutil.rmtree(place / "fish")
    return place / "river.species"


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "fish", COLOURS)


@pytest.fixture
def learn(fishway, folder, backbone):
    return lambda *more: fishway("species", "learn", folder, "--backbone", backbone, "--out", "river", *more)


@pytest.fixture
def search(fishway, folder, backbone, tmp_path, monkeypatch):
    for module in ("search_model", "folder_vectors"):
        monkeypatch.setattr(f"fishway.embedder.{module}.cache_folder", lambda: tmp_path / "cache")
    return lambda *more: fishway("search", "--in", folder, "--backbone", backbone, "--csv", "found.csv", *more)


def test_learning_reports_a_confusion_matrix_of_fish(learn):
    ran = learn("--json")

    assert (ran.status, ran.summary["fish"], ran.summary["pictures_taught"]) == (0, 9, 18)
    assert ran.summary["accuracy"] == 1
    assert ran.summary["confusion"][NOT_A_FISH] == {"=chub": 0, NOT_A_FISH: 3, "异齿裂腹鱼": 0, "unknown": 0}
    assert "100.0% of 9 fish" in learn().out


def test_without_groups_it_says_so_and_a_species_of_near_duplicates_is_not_validated(learn, folder):
    (folder / "groups.csv").unlink()

    ran = learn("--json")

    assert (ran.status, ran.summary["accuracy"]) == (0, None)
    assert "groups.csv" in ran.err
    assert "not validated" in ran.err


def test_an_unreadable_picture_is_named_and_the_rest_are_learned(learn, folder):
    (folder / "=chub/0.jpg").write_text("not a picture")

    ran = learn("--json")

    assert (ran.status, ran.summary["pictures_taught"]) == (1, 17)
    assert [failure["input"] for failure in ran.summary["failed"]] == [str(folder / "=chub/0.jpg")]


def test_one_species_is_refused(learn, folder):
    shutil.rmtree(folder / "=chub")
    shutil.rmtree(folder / "Not-a-fish")

    ran = learn()

    assert ran.status == 2
    assert "two species" in ran.err


@pytest.mark.parametrize("name", ["groups.csv", "=chub/0.jpg"])
def test_learning_overwrites_no_input(learn, folder, name):
    before = (folder / name).read_bytes()

    assert learn("--out", folder / name).status == 2
    assert (folder / name).read_bytes() == before


def test_a_folder_without_weights_is_no_backbone(learn, folder):
    ran = learn("--backbone", folder)

    assert ran.status == 2
    assert "model.safetensors" in ran.err


def test_the_number_of_threads_does_not_change_the_model(folder, backbone, model, tmp_path):
    learn_species(read_folder(folder).examples, tmp_path / "again", str(backbone), Reading(threads=3))

    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_new_pictures_are_named_from_files_folders_and_wildcards(fishway, model, tmp_path):
    for name, colour in {"a.jpg": RED, "more/b.png": GREEN, "c[1].png": BLUE}.items():
        save(tmp_path / name, picture(colour, 99))

    ran = fishway("species", "identify", model, "a.jpg", "more", "c[*.png", "gone.jpg", "--csv", "named.csv")

    assert ran.status == 1
    assert "gone.jpg" in ran.err
    assert [row["species"] for row in read_rows(tmp_path / "named.csv")] == ["异齿裂腹鱼", "'=chub", NOT_A_FISH]


def test_views_that_disagree_leave_a_fish_unknown_and_a_majority_names_it(model):
    red, green, species = picture(RED, 98), picture(GREEN, 99), SpeciesModel(model)

    split, majority = species.identify([red, green]), species.identify([red, red, red, green])

    assert (split.species, majority.species) == ("unknown", "异齿裂腹鱼")
    assert split.confidence < majority.confidence < species.name([red]).confidence < 1
    assert np.linalg.norm(majority.vector) == pytest.approx(1)


def test_an_upright_crop_is_named_as_a_level_one(model):
    level, species = picture(RED, 98), SpeciesModel(model)

    assert species.name([level.transpose(1, 0, 2)]) == species.name([level])


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 500, 3), (40, 80, 3)])
def test_a_black_picture_of_any_shape_has_a_finite_confidence(model, shape):
    assert 0 <= SpeciesModel(model).name([np.zeros(shape, np.uint8)]).confidence <= 1


@pytest.mark.parametrize("file", [SHIPPED_MODEL, "fish/groups.csv", "gone"])
def test_another_file_is_refused_as_a_species_file(fishway, folder, file):
    ran = fishway("species", "identify", file, folder)

    assert ran.status == 2
    assert "species learn" in ran.err


def test_learning_loads_no_torch(folder, backbone, tmp_path):
    arguments = ["species", "learn", folder, "--backbone", backbone, "--out", tmp_path / "river"]

    ran = subprocess.run([sys.executable, "-X", "importtime", "-m", "fishway.cli", *arguments], capture_output=True)

    assert ran.returncode == 0
    assert b"torch" not in {line.rpartition(b"|")[2].strip() for line in ran.stderr.splitlines()}


def test_search_ranks_like_pictures_first(search, folder, tmp_path):
    assert search(save(tmp_path / "query.png", picture(GREEN, 99)), "--top", 100).status == 0

    rows = read_rows(tmp_path / "found.csv")
    assert [int(row["rank"]) for row in rows] == list(range(1, 19))
    assert {row["match"] for row in rows[:6]} == set(map(str, (folder / "=chub").iterdir()))


def test_a_second_search_reads_only_what_changed_and_leaves_the_folder_alone(search, folder, tmp_path, monkeypatch):
    query, before, read = save(tmp_path / "query.png", picture(GREEN, 99)), set(folder.rglob("*")), []
    search(query)
    changed = shutil.copy(query, folder / "异齿裂腹鱼/0.jpg")
    monkeypatch.setattr("fishway.inference.viewing.read_picture", lambda file: read.append(file) or picture(GREEN, 99))

    search(query)

    assert read == [changed]
    assert read_rows(tmp_path / "found.csv")[0]["match"] == str(changed)
    assert set(folder.rglob("*")) == before
