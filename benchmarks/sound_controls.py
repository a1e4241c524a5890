"""The ship-noise paper's controls, on simulated ships whose backgrounds change between training and test.

python benchmarks/sound_controls.py RESULTS.jsonl      goes on from the repeats that the file already has
"""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats

from fishway.inference.spectra import Spectra, decibels, scaled
from fishway.trainer.classifiers.corpus import Corpus
from fishway.trainer.classifiers.fitting import Features, HeadSchool
from fishway.trainer.classifiers.kernels import best_first, subject_scores
from fishway.trainer.classifiers.network import run
from fishway.trainer.classifiers.sound import KERNELS, Sound
from fishway.trainer.classifiers.sound_job import train_network
from fishway.trainer.classifiers.sound_parts import levels_of, powers
from fishway.trainer.species_folder import Example
from ships import fleet, heard

REPEATS, STEPS = 5, 700
TAUGHT, TESTED = 100, 60  # vessels a class
HALF = KERNELS // 2
GRID = 16  # ships by backgrounds, for the truth
QUANTILES = np.array([1, 2, 4, 8, 12, 14, 15]) / 16  # the paper's bands of line strength


def quiet(_):
    pass


def unvaried(_, samples):
    return samples


def spectra(lines, background):
    return np.concatenate([each for _, each in Spectra([heard(lines, background)[None]]).samples()])[:, None]


def corpus_of(vessels):
    items = [(Example(Path(), label), str(n), spectra(*parts)) for n, (_, label, *parts) in enumerate(vessels)]
    return Corpus.of(items, "recording", [])


def neighbours(power):
    return sliding_window_view(np.pad(power, [(0, 0)] * (power.ndim - 1) + [(5, 5)], "reflect"), 11, axis=-1)


def without_continuum(corpus):
    """The paper's P: each bin over the mean of the 11 around it, less their greatest."""

    def flattened(samples):
        power = powers(levels_of(samples))
        around = np.sort(neighbours(power), axis=-1)[..., :-1].mean(axis=-1)
        return scaled(decibels(power / around))[:, None]

    return replace(corpus, samples=[flattened(each) for each in corpus.samples])


def strongest_lines_db(samples):
    """The paper's line strength: a bin over the mean of the five on each side."""
    power = powers(levels_of(samples)).mean(axis=1)
    return decibels(power / np.delete(neighbours(power), 5, axis=-1).mean(axis=-1)).max(axis=1)


def true_scores(network, vessels):
    """Every ship is heard on every background. Of the variance that the two explain in a kernel, the ships' share."""
    some = vessels[:: len(vessels) // GRID][:GRID]
    grid = np.array([spectra(lines, background)[0] for *_, lines, _ in some for *_, background in some])
    maps = run(network.maps, grid).numpy().reshape(GRID, GRID, KERNELS, -1)
    ships, backgrounds = (maps.mean(axis=other).var(axis=0).sum(axis=1) for other in (1, 0))
    return ships / (ships + backgrounds).clip(1e-12)


def repeat(seed):
    vessels = list(fleet(seed, TAUGHT, TESTED))
    taught, tested = ([each for each in vessels if each[0] == part] for part in ("train", "test"))
    train, test = corpus_of(taught), corpus_of(tested)
    every = np.ones(len(taught), bool)
    strengths = strongest_lines_db(np.concatenate(test.samples))
    limits = np.quantile(strengths, QUANTILES)
    bands = np.digitize(strengths, limits)

    def marks(network, train=train, test=test):
        own, right = (
            np.concatenate(
                [run(network, s).argmax(1).numpy() == label for s, label in zip(samples, labels, strict=True)]
            )
            for samples, labels in ((train.thinned(2).samples, train.labels), (test.samples, test.labels))
        )
        return {
            "train": own.mean(),
            "test": right.mean(),
            "bands": (np.bincount(bands, right) / np.bincount(bands)).tolist(),
        }

    def whole(corpus, kernels):
        return train_network(corpus, every, kernels, unvaried, STEPS, seed, quiet)

    network = whole(train, KERNELS)
    scores, truth = subject_scores(Sound(), network, train, seed), true_scores(network, taught)
    ranked, truly, plain = best_first(scores), best_first(truth), Features.of(network, train.samples)
    school = HeadSchool(Sound(), network, train, np.full(len(taught), -1), plain, plain, seed)
    choices = {"L64": ranked[:HALF], "B64": ranked[HALF:], "128": ranked, "L64 by the truth": truly[:HALF]}
    models = {name: marks(school.graduate(sorted(kept), quiet).network) for name, kept in choices.items()}
    models["64"] = marks(whole(train, HALF))
    flat = without_continuum(train)
    models["P-64"] = marks(whole(flat, HALF), flat, without_continuum(test))
    kernels = {
        "rank correlation of score and truth": stats.spearmanr(scores, truth).statistic,
        "share of L64 in the true 64": len(set(ranked[:HALF]) & set(truly[:HALF])) / HALF,
        "share of kernels that truly follow the ship more": np.mean(truth > 0.5),
        "mean truth of L64": truth[ranked[:HALF]].mean(),
        "mean truth of B64": truth[ranked[HALF:]].mean(),
    }
    return {"models": models, "limits_db": limits.tolist(), "kernels": {name: float(v) for name, v in kernels.items()}}


def show(repeats):
    def percents(name, part):
        return 100 * np.array([each["models"][name][part] for each in repeats])

    print(f"{len(repeats)} repeats, {sum(each['cpu_s'] for each in repeats) / 60:.0f} CPU minutes")
    print("Limits of the bands in dB:", np.mean([each["limits_db"] for each in repeats], axis=0).round(1))
    for name in repeats[0]["models"]:
        test, gains = percents(name, "test"), percents(name, "test") - percents("128", "test")
        margin = stats.sem(gains) * stats.t.ppf(0.975, len(gains) - 1)
        print(
            f"{name}: train {percents(name, 'train').mean():.1f}, test {test.mean():.1f} (sd {test.std(ddof=1):.1f}), "
            f"over 128 {gains.mean():+.1f} ± {margin:.1f}, by band {percents(name, 'bands').mean(axis=0).round(1)}"
        )
    for name in repeats[0]["kernels"]:
        values = [each["kernels"][name] for each in repeats]
        print(f"{name}: {np.mean(values):.2f} ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    results = Path(sys.argv[1])
    done = [json.loads(line) for line in results.read_text().splitlines()] if results.exists() else []
    for seed in range(len(done), REPEATS):
        started = time.process_time()
        done.append(repeat(seed) | {"cpu_s": time.process_time() - started})
        with results.open("a") as file:
            print(json.dumps(done[-1]), file=file)
    show(done)
