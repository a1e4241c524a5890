"""How well `species learn` names fish that it has not seen, and what it says of a species it was never taught.

python benchmarks/species.py ../shared/data/species-crops [BACKBONE]
"""

import sys
import time
from pathlib import Path

import numpy as np

from fishway.cli.wiring import cores
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.inference.dinov2 import DEFAULT_BACKBONE
from fishway.inference.viewing import Reading
from fishway.trainer.species_folder import read_folder
from fishway.trainer.species_head import Answers
from fishway.trainer.species_job import prepare
from fishway.trainer.species_validation import validate, verdicts

DEALS, VIEWS, STRICT = 5, 3, 0.6


def judged(lessons, taught, asked, views=None):
    """Learn from `taught`, limits included. (right, unknown, confidence) for each asked picture, or fish."""
    part = lessons.only(taught)
    rule, _ = validate(part, part.folds())
    scores, familiarities = lessons.answer(taught, asked)
    answers = Answers(scores[:, np.unique(lessons.labels[taught])], familiarities)
    fish, truths = lessons.fish[asked] if views else np.arange(asked.sum()), lessons.labels[asked]
    order = np.random.default_rng(0).permutation(len(fish))
    rows = [order[fish[order] == one][:views] for one in np.unique(fish)]
    seen = np.concatenate(rows)
    named = verdicts(rule, Answers(*(each[seen] for each in answers)), fish[seen])
    return [
        (species == lessons.names[truths[own[0]]], species == UNKNOWN_SPECIES, confidence)
        for own, (species, confidence) in zip(rows, named, strict=True)
    ]


def describe(title, outcomes):
    right, unknown, confidences = np.concatenate(outcomes).T
    fifths = np.array_split(np.argsort(confidences), 5)
    error = np.mean([abs(right[each].mean() - confidences[each].mean()) for each in fifths])
    naming = f"{right.mean():.1%} right, calibration error {error:.2f}, " if right.any() else ""
    print(f"{title}: {naming}{unknown.mean():.1%} unknown, mean confidence {confidences.mean():.2f}")
    sure = (confidences >= STRICT) & (unknown == 0)
    print(f"    with --min-confidence {STRICT}: {np.mean(right * sure):.1%} right, {1 - sure.mean():.1%} unknown")


def few_fish(lessons, count, seed):
    rng = np.random.default_rng(seed)
    groups = [rng.permutation(np.unique(lessons.groups[lessons.labels == each])) for each in np.unique(lessons.labels)]
    return np.isin(lessons.groups, np.concatenate([each[: min(count, len(each) - 1)] for each in groups]))


def report(lessons):
    checks = [validate(lessons, lessons.folds(seed=seed))[1] for seed in range(DEALS)]
    print("As reported, for each deal of the folds:", *(f"{c.accuracy:.1%}/{c.picture_accuracy:.1%}" for c in checks))
    folds, species = lessons.folds(), np.unique(lessons.labels)
    for unit, views in [("pictures", None), (f"fish by {VIEWS} views", VIEWS)]:
        describe(f"Nested, {unit}", [judged(lessons, folds != each, folds == each, views) for each in set(folds)])
        outcomes = [judged(lessons, lessons.labels != each, lessons.labels == each, views) for each in species]
        describe(f"A species left out, {unit}", outcomes)
        for count in (3, 5):
            draws = [few_fish(lessons, count, seed) for seed in range(2 * DEALS)]
            describe(f"{count} fish a species, {unit}", [judged(lessons, each, ~each, views) for each in draws])


if __name__ == "__main__":
    examples = read_folder(Path(sys.argv[1])).examples
    lessons, _ = prepare(examples, sys.argv[2] if sys.argv[2:] else DEFAULT_BACKBONE, Reading(cores()))
    print(f"{len(examples)} pictures took {time.process_time():.0f} CPU seconds")
    report(lessons)
