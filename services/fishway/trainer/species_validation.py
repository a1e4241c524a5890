"""Calibration, the limits of `unknown` and the accuracy, all from answers for fish that were held out."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from fishway.core.arrays import Flags, Floats, Ints
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.inference.verdict import Rule, Verdict
from fishway.trainer.species_head import Answers, Lessons

SHARPNESS_RANGE = 1, 20
FORFEITED_SHARE = 0.01  # of the rightly named pictures, what each limit may turn into `unknown`
# Without these ceilings, a few easy lessons would set limits that no fish of another day could meet.
CONFIDENCE_CEILING, FAMILIARITY_CEILING = 0.6, 0.55
FAMILIARITY_MARGIN = 0.03
HALF_TRUSTED_FISH = 10


@dataclass(frozen=True, slots=True)
class Validation:
    """`unknown` counts as wrong. The accuracies are None if no fish could be held out."""

    fish: int
    accuracy: float | None  # of fish, each named from all its pictures together
    picture_accuracy: float | None
    confusion: dict[str, dict[str, int]]  # fish, by what they were and then by what they were named


def validate(lessons: Lessons, folds: Ints) -> tuple[Rule, Validation]:
    return judge(lessons, *lessons.held_out(folds))


def judge(lessons: Lessons, tested: Flags, answers: Answers) -> tuple[Rule, Validation]:
    """From each picture's held-out answer, where it has one."""
    if not tested.any():
        return Rule(lessons.names, SHARPNESS_RANGE[0]), Validation(0, None, None, {})
    answers = Answers(answers.scores[tested], answers.familiarities[tested])
    labels, fish = lessons.labels[tested], lessons.fish[tested]
    rule = _calibrated(lessons.names, answers, labels, fish)

    truths = np.array(lessons.names)[labels]
    confusion = {str(name): dict.fromkeys([*lessons.names, UNKNOWN_SPECIES], 0) for name in np.unique(truths)}
    for truth, verdict in zip(
        truths[np.unique(fish, return_index=True)[1]], verdicts(rule, answers, fish), strict=True
    ):
        confusion[truth][verdict.species] += 1
    count, right = len(np.unique(fish)), sum(named[name] for name, named in confusion.items())
    picture_accuracy = float(np.mean(truths == [verdict.species for verdict in verdicts(rule, answers)]))
    return rule, Validation(count, right / count, picture_accuracy, confusion)


def verdicts(rule: Rule, answers: Answers, fish: Ints | None = None) -> list[Verdict]:
    """One for each fish in rising order, or for each picture."""
    fish = np.arange(len(answers.scores)) if fish is None else fish
    return [rule.decide(answers.scores[fish == one], answers.familiarities[fish == one]) for one in np.unique(fish)]


def _calibrated(names: list[str], answers: Answers, labels: Ints, fish: Ints) -> Rule:
    sharpness = _sharpness(answers.scores, labels, fish)
    confidences = np.array([verdict.confidence for verdict in verdicts(Rule(names, sharpness), answers)])
    right = answers.scores.argmax(axis=1) == labels
    if not right.any():
        return Rule(names, sharpness)
    confidence, familiarity = np.quantile([confidences[right], answers.familiarities[right]], FORFEITED_SHARE, axis=1)
    # A few fish say little about the rarest right answers, so the limits relax: to chance, and by a margin.
    count, chance = len(np.unique(fish)), 1 / len(names)
    confidence = chance + (confidence - chance) * count / (count + HALF_TRUSTED_FISH)
    familiarity -= FAMILIARITY_MARGIN + 1 / count
    return Rule(
        names, sharpness, float(min(confidence, CONFIDENCE_CEILING)), float(min(familiarity, FAMILIARITY_CEILING))
    )


def _sharpness(scores: Floats, labels: Ints, fish: Ints) -> float:
    """Temperature scaling, with each fish counted once."""
    slip = 1 / (len(np.unique(fish)) + 1)  # as Platt does, so that a dozen right answers do not prove certainty
    targets = np.eye(scores.shape[1])[labels] * (1 - slip) + slip / scores.shape[1]
    weighted = targets / np.bincount(fish)[fish, None]
    best = minimize_scalar(lambda each: -np.sum(weighted * log_softmax(each * scores, axis=1)), bounds=SHARPNESS_RANGE)
    return float(best.x)
