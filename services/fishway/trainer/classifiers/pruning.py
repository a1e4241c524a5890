"""Keeping some of the deep kernels, frozen, under a new head."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fishway.trainer.classifiers.corpus import Corpus
from fishway.trainer.classifiers.fitting import Accuracy, HeadSchool, accuracy_of
from fishway.trainer.classifiers.medium import Report, within
from fishway.trainer.classifiers.model_file import Trained
from fishway.trainer.classifiers.weights import HEARD_KEY


@dataclass(frozen=True, slots=True)
class Pruned:
    """Both are of a new head, on the same split. The old head has learned from the held-out items."""

    before: Accuracy
    after: Accuracy


def prune(trained: Trained, corpus: Corpus, kernels: list[int], out: Path, seed: int, report: Report) -> Pruned:
    heard = np.isin(corpus.digests, trained.heard)
    school = HeadSchool.of(trained.medium, trained.network, corpus, heard, seed, within(report, 0, 0.3))
    before = school.validate(list(range(trained.network.deep.out_channels)), within(report, 0.4, 0.7))
    fitted = school.graduate(kernels, within(report, 0.7, 1))
    trained.medium.save(fitted, corpus, {HEARD_KEY: json.dumps(trained.heard)}, out)
    return Pruned(accuracy_of(before), accuracy_of(fitted.validation))
