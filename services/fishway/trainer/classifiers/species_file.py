"""A convolutional classifier as a species file, which the services load like any other."""

from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fishway.core.arrays import Floats
from fishway.inference.verdict import RULE_KEY, SPECIES_KIND
from fishway.trainer.classifiers.corpus import Corpus
from fishway.trainer.classifiers.medium import Fitted
from fishway.trainer.classifiers.network import Classifier
from fishway.trainer.classifiers.weights import write_classifier
from fishway.trainer.species_head import Answers, Lessons
from fishway.trainer.species_validation import Validation, judge

LOGITS_A_SCORE = 6  # brings the logits to the scale of the other kind's scores


def write_species_file(
    fitted: Fitted, corpus: Corpus, metadata: dict[str, str], out: Path
) -> tuple[Lessons, Validation]:
    vectors, checked, count = centred_vectors(fitted.features), fitted.validation, len(corpus.labels)
    looks, totals = np.bincount(checked.items, minlength=count), np.zeros((count, len(corpus.names)))
    np.add.at(totals, checked.items, checked.logits / LOGITS_A_SCORE)
    familiarities = np.where(checked.folds[:, None] != checked.folds, vectors @ vectors.T, -1).max(axis=1)
    lessons = Lessons(fitted.features, vectors, corpus.labels, corpus.groups, corpus.names)
    rule, validation = judge(lessons, looks > 0, Answers(totals / looks.clip(1)[:, None], familiarities))

    network = _Answering(fitted.network, fitted.features.mean(axis=0), vectors)
    example = torch.tensor(corpus.samples[0].transpose(0, 2, 3, 1))
    facts = metadata | {RULE_KEY: msgspec.json.encode(rule).decode()}
    write_classifier(network, SPECIES_KIND, corpus.names, facts, example, {}, out)
    return lessons, validation


def centred_vectors(features: Floats) -> Floats:
    return functional.normalize(torch.tensor(features - features.mean(axis=0))).numpy()


class _Answering(Classifier):
    """From the looks at one picture to its vector, its scores and its familiarity."""

    def __init__(self, network: Classifier, mean: Floats, taught: Floats) -> None:
        super().__init__(network.trunk, network.pool, network.head)
        self._mean, self._taught = torch.tensor(mean), torch.tensor(taught)

    def forward(self, looks: Tensor) -> tuple[Tensor, Tensor, Tensor]:  # type: ignore[override]
        features = self.features(looks.float().permute(0, 3, 1, 2))
        vector = functional.normalize(features.flatten(1).mean(0) - self._mean, dim=0)
        return vector, self.head(features).mean(0) / LOGITS_A_SCORE, (self._taught @ vector).max()
