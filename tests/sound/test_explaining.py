"""The methods, on networks whose kernels are known, and the commands on a convolutional species model."""

from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file
from sound_kit import hum
from species_kit import picture, read_rows, save, write_backbone, write_folder
from torch import nn

from fishway.core.pictures import read_picture
from fishway.embedder.species import SpeciesModel
from fishway.inference.spectra import Spectra
from fishway.trainer.classifiers.corpus import Corpus
from fishway.trainer.classifiers.explanation import kernel_views
from fishway.trainer.classifiers.gradients import aligned_means, guided
from fishway.trainer.classifiers.kernels import subject_scores
from fishway.trainer.classifiers.network import Classifier, as_input
from fishway.trainer.classifiers.pictures import Pictures
from fishway.trainer.classifiers.sound import Sound
from fishway.trainer.classifiers.sound_speeds import shift_scale
from fishway.trainer.networks import BACKBONE
from fishway.trainer.species_folder import Example

RED, GREEN = (220, 40, 40), (40, 220, 40)
pytestmark = pytest.mark.usefixtures("short_lessons")


def corpus_of(samples, labels=None, groups=None):
    labels, groups = labels or ["a"] * len(samples), groups or [None] * len(samples)
    return Corpus.of([(Example(Path(), labels[n], groups[n]), str(n), s) for n, s in enumerate(samples)], "item", [])


def spectra(wave):
    return np.concatenate([samples for _, samples in Spectra([wave[None]]).samples()])[:, None]


def network_of(weights, biases, *after):
    weights = torch.tensor(np.array(weights), dtype=torch.float32)
    layer = nn.Conv2d(weights.shape[1], len(weights), weights.shape[2:], padding=(0, weights.shape[3] // 2))
    layer.padding_mode = "replicate"
    layer.load_state_dict({"weight": weights, "bias": torch.tensor(biases, dtype=torch.float32)})
    return Classifier(nn.Sequential(layer, *after), nn.Identity(), nn.Identity()).frozen()


def line_level_and_dead_kernels():
    line, level = np.zeros((1, 8, 15)), np.full((1, 8, 15), 1 / 120)
    line[..., [0, 7, 14]] = np.array([-0.5, 1, -0.5]) / 8
    return network_of([line, level, level], [-0.08, 0, -9], nn.MaxPool2d((1, 32)))


def test_the_score_tells_a_kernel_of_lines_from_one_of_the_continuum():
    tilts = np.linspace(-0.2, 0.2, 6)[:, None] * np.linspace(-1, 1, 512)
    corpus = corpus_of([spectra(hum(100 + 9 * n, seed=n)) + tilt for n, tilt in enumerate(tilts)])
    line, level, dead = subject_scores(Sound(), line_level_and_dead_kernels(), corpus, 0)

    assert (line > 0.9, level < 0.1, dead) == (True, True, 0)


def test_the_score_tells_a_kernel_of_fish_from_one_of_the_wall():
    rng, crops = np.random.default_rng(0), []
    for wall in range(60, 240, 30):
        crop = rng.normal(0, 3, (64, 128, 3)) + np.array([40, 40, wall])
        crop[np.hypot(np.linspace(-1, 1, 64)[:, None], np.linspace(-1, 1, 128)) < 0.7] = 220, 40, 140
        crops.append(crop.astype(np.uint8).transpose(2, 0, 1)[None])
    redness, blueness = np.array([[1, 0, 0], [-2, 0, 1]])[..., None, None]
    fish, wall = subject_scores(Pictures(128, 64), network_of([redness, blueness], [-100, 80]), corpus_of(crops), 0)

    assert fish > 0.9
    assert wall < fish - 0.15  # the fish hides some of the wall, so that kernel follows both


def test_a_kernel_of_lines_is_shown_its_strongest_recordings_and_a_line():
    gains = [0.1, 3, 0.3, 1]
    tone = 0.03 * np.sin(2 * np.pi * 100 * np.arange(64_000) / 8000)
    corpus = corpus_of([spectra(gain * tone + hum(0, 8, seed=n)) for n, gain in enumerate(gains)])
    line, dead = kernel_views(line_level_and_dead_kernels(), Sound.optics, corpus, [0, 2], 0)
    guide, window = (each[0].mean(axis=0) for each in line.means)

    assert [each.item for each in line.sightings[:2]] == [1, 3]
    assert line.sightings[0].corner[1] + guide.argmax() == window.argmax() + line.sightings[0].corner[1] == 233
    assert 64 <= line.optimum[0].mean(axis=0).argmax() < 96  # the middle unit's own bins
    assert (dead.sightings, dead.means) == ([], None)


def test_guided_backpropagation_drops_what_lowers_the_unit():
    lowering = nn.Conv2d(2, 1, 1, bias=False)
    lowering.weight.data = torch.tensor([3.0, -1]).view(1, 2, 1, 1)
    network, sample = network_of(np.eye(2)[..., None, None], [0, 0], nn.ReLU(), lowering), np.ones((1, 2, 1, 1))

    assert guided(network, sample, network.maps).ravel().tolist() == [3, 0]
    plain = as_input(sample).requires_grad_()
    assert torch.autograd.grad(network.maps(plain).sum(), plain)[0].ravel().tolist() == [3, -1]


@pytest.mark.parametrize("seed", range(3))
def test_alignment_undoes_any_shift_within_reach(seed):
    rng = np.random.default_rng(seed)
    pattern = np.pad(rng.normal(size=(3, 10, 20)), [(0, 0), (4, 4), (9, 9)])
    shifts = [(0, 0), *rng.integers([-4, -9], [5, 10], (6, 2))]
    moved = np.array([np.roll(pattern, shift, (1, 2)) for shift in shifts])
    guide, window = aligned_means(moved, 2 * moved + 1, (4, 9))

    np.testing.assert_allclose(guide, pattern, atol=1e-9)
    np.testing.assert_allclose(window[:, 5:-5, 10:-10], 2 * pattern[:, 5:-5, 10:-10] + 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_split_keeps_groups_whole_and_every_label_taught(seed):
    rng = np.random.default_rng(seed)
    corpus = corpus_of([None] * 14, list(rng.choice(list("aaaabbcd"), 14)), list(rng.choice(list("stuvwxyz"), 14)))
    held = corpus.held_out()

    assert not set(corpus.groups[held]) & set(corpus.groups[~held])
    assert np.bincount(corpus.labels, corpus.chances(~held)) == pytest.approx(1 / len(corpus.names))


def test_lines_are_moved_further_when_a_labels_vessels_differ_more_in_speed():
    def scale(step_bins):
        corpus = corpus_of([spectra(hum(100 * 2 ** (n * step_bins / 64), seed=n)) for n in range(4)])
        return shift_scale(corpus, np.ones(4, bool))

    assert (scale(1), scale(6)) == (3, 12)


def test_a_convolutional_species_file_names_fish_and_can_be_explained_and_pruned(fishway, tmp_path, monkeypatch):
    monkeypatch.setattr("fishway.trainer.classifiers.picture_job.CELLS", 8)
    torch.manual_seed(0)
    backbone = timm.create_model(BACKBONE)
    for _ in range(30):  # random weights need the batch norms' statistics
        backbone.forward_features(torch.randn(2, 3, 1, 2).repeat_interleave(32, 2).repeat_interleave(32, 3))
    save_file(backbone.state_dict(), tmp_path / "weights")
    folder = write_folder(tmp_path / "fish", {"chub": RED, "nase": GREEN})
    new = [save(tmp_path / f"{number}.png", picture(colour, 90)) for number, colour in enumerate([RED, GREEN])]

    learned = fishway("species", "learn", folder, "--convolutional", "--backbone", "weights", "--out", "a", "--json")
    pruned = fishway("prune", "a", folder, "--out", "b", "--json")
    explained = fishway("explain", "b", folder, "--kernels", "479")
    fishway("species", "identify", "b", *new, "--csv", "named.csv")

    assert (learned.summary["fish"], learned.summary["accuracy"]) == (6, 1)
    assert (len(pruned.summary["kept"]), pruned.summary["after"]["held_out"]) == (480, 12)
    assert (explained.status, "Kernel 479" in (tmp_path / "report.html").read_text(encoding="utf-8")) == (0, True)
    assert [row["species"] for row in read_rows(tmp_path / "named.csv")] == ["chub", "nase"]
    assert np.linalg.norm(SpeciesModel(tmp_path / "a").vector([read_picture(new[0])])) == pytest.approx(1)


def test_the_two_kinds_of_backbone_are_not_taken_for_each_other(fishway, tmp_path):
    folder, dinov2 = write_folder(tmp_path / "fish", {"chub": RED, "nase": GREEN}, 1), write_backbone(tmp_path / "tiny")
    refused = fishway("species", "learn", folder, "--backbone", dinov2, "--out", "river", "--convolutional")
    fishway("species", "learn", folder, "--backbone", dinov2, "--out", "river")
    explained = fishway("explain", "river", folder)

    assert (refused.status, BACKBONE in refused.err) == (2, True)
    assert (explained.status, "--convolutional" in explained.err) == (2, True)
