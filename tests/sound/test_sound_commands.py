import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sound_kit import PITCHES, hum, save_sound, write_hums
from species_kit import read_rows

from fishway.embedder.appearance import SHIPPED_MODEL
from fishway.inference.audio import RECORDINGS
from fishway.inference.model import Model
from fishway.inference.viewing import Reading
from fishway.trainer.classifiers.model_file import read_classifier
from fishway.trainer.classifiers.network import run
from fishway.trainer.classifiers.sound import Sound
from fishway.trainer.classifiers.sound_job import train_sound
from fishway.trainer.species_folder import read_folder

CARGO, TUG = PITCHES
pytestmark = pytest.mark.usefixtures("short_lessons")


def corpus_in(folder):
    return Sound().read(read_folder(folder, RECORDINGS).examples, Reading())


@pytest.fixture(scope="module")
def hums(tmp_path_factory):
    return write_hums(tmp_path_factory.mktemp("sound") / "hums")


@pytest.fixture(scope="module")
def model(hums, short_lessons):
    train_sound(corpus_in(hums), hums.with_name("lock.sound"), 25, 0, lambda _: None)
    return hums.with_name("lock.sound")


@pytest.fixture
def classify(fishway, model, tmp_path):
    def named(*arguments):
        ran = fishway("sound", "classify", model, *arguments, "--csv", "named.csv")
        return ran, read_rows(tmp_path / "named.csv")

    return named


def test_training_holds_out_whole_vessels_and_names_the_files_it_could_not_use(fishway, hums, tmp_path):
    folder = shutil.copytree(hums, tmp_path / "my 录音")
    (folder / TUG / "torn.wav").write_bytes(b"RIFF")
    (folder / TUG / "._0.wav").write_bytes(b"macOS")
    save_sound(folder / TUG / "silent.wav", np.zeros(48_000))
    ran = fishway("sound", "train", folder, "--out", "models/lock", "--steps", 2, "--json")

    assert (ran.status, ran.summary["labels"], ran.summary["recordings"]) == (1, [CARGO, TUG], 12)
    assert [Path(each["input"]).name for each in ran.summary["failed"]] == ["silent.wav", "torn.wav"]
    assert [path.name for path in (tmp_path / "models").iterdir()] == ["lock"]
    corpus = corpus_in(folder)
    heard = np.isin(corpus.digests, read_classifier(tmp_path / "models/lock").heard)
    assert ran.summary["held_out"] == (~heard).sum() == 4
    assert not set(corpus.groups[heard]) & set(corpus.groups[~heard])


def test_one_recording_a_label_is_taught_but_not_validated(fishway, tmp_path):
    ran = fishway("sound", "train", write_hums(tmp_path / "few", 1, 1), "--out", "lock", "--steps", 1)

    assert ran.status == 0
    assert "not measured" in ran.out


def test_one_label_is_refused(fishway, tmp_path):
    save_sound(tmp_path / "few/tug/1.wav", hum(50))
    ran = fishway("sound", "train", "few", "--out", "lock")

    assert (ran.status, (tmp_path / "lock").exists()) == (2, False)
    assert "two labels" in ran.err


def test_each_file_gets_a_row_or_a_reason(classify, tmp_path):
    save_sound(tmp_path / "new/1.flac", hum(PITCHES[CARGO], 9, 44_100, seed=90) / 20, 44_100)
    save_sound(tmp_path / "new/2.wav", hum(PITCHES[TUG], 3, seed=91) + 0.3)
    save_sound(tmp_path / "new/3.wav", np.zeros(48_000))
    save_sound(tmp_path / "new/4.wav", hum(50, 0.1))
    ran, rows = classify("new", "gone.wav")

    assert list(rows[0]) == ["file", "label", "confidence"]
    assert [row["label"] for row in rows] == [f"'{CARGO}", TUG, "unknown"]
    assert [float(row["confidence"]) > 0.5 for row in rows] == [True, True, False]
    assert ran.status == 1
    assert re.search("4.wav: .*too short.*\n.*gone.wav: ", ran.err)


def test_a_long_recording_is_named_span_by_span(classify, tmp_path):
    save_sound(tmp_path / "day.wav", np.r_[hum(PITCHES[TUG], 19), np.zeros(22 * 8000), hum(PITCHES[CARGO], 20)])
    _, rows = classify("day.wav", "--every", 20)

    spans = [(float(row["start_s"]), float(row["end_s"]), row["label"]) for row in rows]
    assert spans == [(0, 20, TUG), (20, 40, "unknown"), (40, 61, f"'{CARGO}")]


def test_a_table_replaces_its_like_but_never_a_persons(fishway, model, hums, tmp_path):
    recording = next(hums.rglob("*.wav"))
    (tmp_path / "tally.csv").write_text("date,up\n1 May,12\n")

    statuses = [
        fishway("sound", "classify", model, recording, "--csv", name).status for name in ("a.csv", "a.csv", "tally.csv")
    ]

    assert statuses == [0, 0, 2]
    assert (tmp_path / "tally.csv").read_text() == "date,up\n1 May,12\n"


def test_classifying_needs_no_torch(model, hums):
    script = "import sys; sys.modules['torch'] = None; from fishway.cli.main import main; main()"
    ran = subprocess.run([sys.executable, "-c", script, "sound", "classify", model, hums / CARGO], capture_output=True)

    assert (ran.returncode, ran.stdout.count(CARGO.encode()) >= 6) == (0, True)


def test_the_network_rebuilt_from_the_file_gives_the_files_answers(model, hums):
    samples = np.concatenate(corpus_in(hums).samples).astype(np.float32)

    np.testing.assert_allclose(run(read_classifier(model).network, samples), Model(model).run(samples)[0], atol=1e-3)


def test_pruning_keeps_the_listed_kernels_as_they_were(fishway, model, hums, tmp_path):
    ran = fishway("prune", model, hums, "--out", "few", "--kernels", "100, 3-5,3", "--json")
    old, new = (read_classifier(file).network for file in (model, tmp_path / "few"))
    sample = corpus_in(hums).samples[0]

    assert ran.summary["kept"] == [3, 4, 5, 100]
    assert ran.summary["before"]["held_out"] == ran.summary["after"]["held_out"] == 4
    np.testing.assert_allclose(run(new.maps, sample), run(old.maps, sample)[:, [3, 4, 5, 100]], atol=1e-4)


def test_pruning_keeps_the_better_half_and_the_result_still_classifies(fishway, model, hums, tmp_path):
    ran = fishway("prune", model, hums, "--out", "half", "--json")
    scores, kept = np.array(ran.summary["scores"]), ran.summary["kept"]
    fishway("sound", "classify", "half", hums / TUG, "--csv", "named.csv")

    assert (len(kept), scores[kept].min() >= np.delete(scores, kept).max()) == (64, True)
    assert [row["label"] for row in read_rows(tmp_path / "named.csv")] == [TUG] * 6


def test_the_report_stands_alone_and_keeps_names_as_text(fishway, model, hums, tmp_path):
    folder = shutil.copytree(hums, tmp_path / "hums")
    (folder / CARGO).rename(folder / "R&D 'cargo'")
    ran = fishway("explain", model, folder, "--kernels", "7,70-72")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")

    assert (ran.status, re.findall('id="kernel-(.*?)"', page)) == (0, ["7", "70", "71", "72"])
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))
    assert max(section.count('class="boxed"') for section in page.split("<section")) == 8
    assert (f"<h3>{TUG}</h3>" in page, "R&amp;D" in page, "R&D" in page) == (True, True, False)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["prune", "MODEL", "DATA", "--out", "MODEL"], "overwrite"),
        (["prune", "MODEL", "DATA", "--out", "x", "--kernels", "5-128"], "0 to 127"),
        (["prune", "MODEL", "DATA", "--out", "x", "--kernels", ""], "0 to 127"),
        (["prune", "MODEL", "DATA", "--out", "x", "--keep", "129"], "has 128"),
        (["prune", "MODEL", "DATA", "--out", "x", "--keep", "1", "--kernels", "1"], "one of them"),
        (["prune", "MODEL", "other", "--out", "x"], "same labels"),
        (["prune", SHIPPED_MODEL, "DATA", "--out", "x"], "not a convolutional classifier"),
        (["explain", "other/tug/1.wav", "DATA"], "damaged"),
        (["explain", "MODEL", "other/tug"], "No recording"),
        (["explain", "MODEL", "DATA", "--out", "x"], ".html"),
        (["sound", "train", "DATA", "--out", "other/tug/1.wav"], "overwrite"),
        (["sound", "classify", SHIPPED_MODEL, "DATA"], "another kind"),
        (["sound", "classify", "MODEL", "DATA", "--csv", "other/tug/1.wav"], ".csv"),
    ],
)
def test_wrong_usage_is_refused_with_a_remedy(fishway, model, hums, tmp_path, arguments, remedy):
    save_sound(tmp_path / "other/tug/1.wav", hum(50))
    ran = fishway(*({"MODEL": model, "DATA": hums}.get(each, each) for each in arguments))

    assert (ran.status, remedy in ran.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["other"]
