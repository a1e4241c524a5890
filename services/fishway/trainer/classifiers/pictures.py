"""Pictures as a medium: the subject is the fish, and the background is the wall."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import timm
from numpy.random import Generator
from torch import Tensor, nn

from fishway.core.arrays import Flags, Pixels
from fishway.core.digests import digest
from fishway.core.pictures import PICTURES
from fishway.inference.backbone import IMAGENET_MEAN, IMAGENET_SPREAD
from fishway.inference.looks import looks_at
from fishway.inference.verdict import SPECIES_KIND
from fishway.inference.viewing import Reading
from fishway.trainer.classifiers.corpus import Corpus, Samples
from fishway.trainer.classifiers.medium import Fitted, Optics
from fishway.trainer.classifiers.network import Classifier
from fishway.trainer.classifiers.picture_parts import fish_and_wall
from fishway.trainer.classifiers.species_file import centred_vectors, write_species_file
from fishway.trainer.networks import BACKBONE
from fishway.trainer.species_folder import Example
from fishway.trainer.species_groups import group_numbers, grouped_by_name, thinned
from fishway.trainer.species_job import MOST_PICTURES

KERNELS, STRIDE = 960, 32  # of the backbone's last convolution
DROPOUT = 0.3
QUIET_VARIANCE = 0.01  # keeps a kernel that hardly ever responds from being amplified


@dataclass(frozen=True, slots=True)
class Pictures:
    width: int
    height: int
    most: int = MOST_PICTURES
    kind = SPECIES_KIND
    files = PICTURES
    optics = Optics("fish", "wall", window=(96, 96), unit_centre=0, frames=1, levels=(0, 255))

    def network(self, kernels: int, labels: int) -> Classifier:
        return self.network_on(timm.create_model(BACKBONE), labels).keeping(range(kernels), self.head(kernels, labels))

    def network_on(self, backbone: Any, labels: int) -> Classifier:
        backbone.blocks[-1][-1].bn1.act = nn.Identity()  # the classifier has its own
        trunk = nn.Sequential(_Normalise(), backbone.conv_stem, backbone.bn1, backbone.blocks)
        return Classifier(trunk, nn.AdaptiveAvgPool2d(1), self.head(KERNELS, labels)).frozen()

    def head(self, kernels: int, labels: int) -> nn.Module:
        standardise = nn.BatchNorm1d(kernels, QUIET_VARIANCE, affine=False)
        return nn.Sequential(nn.Flatten(), standardise, nn.Dropout(DROPOUT), nn.Linear(kernels, labels))

    def read(self, examples: list[Example], reading: Reading) -> Corpus:
        chosen = {each.picture: each for each in thinned(grouped_by_name(examples), self.most)}
        items = [
            (chosen[file], digest(looks.tobytes()), looks) for file, looks in reading.each(self._looks, list(chosen))
        ]
        corpus = Corpus.of(items, self.files.noun, reading.failures)
        ungrouped = {each.picture for each in examples if each.group is None}
        thumbnails = np.array([looks[0, :, ::8, ::8].ravel() for looks in corpus.samples], np.float32)
        guessed = [each.picture in ungrouped for each in corpus.examples]
        return replace(corpus, groups=group_numbers(corpus.examples, guessed, centred_vectors(thumbnails)))

    def practice(self, rng: Generator, corpus: Corpus, lenders: Flags) -> Iterator[Samples]:
        for looks in corpus.samples:
            yield np.concatenate([looks, looks[..., ::-1]])

    def recombined(self, rng: Generator, samples: Samples) -> tuple[Samples, Samples]:
        crops = samples.transpose(0, 2, 3, 1)
        covers, walls = map(np.array, zip(*map(fish_and_wall, np.ascontiguousarray(crops)), strict=True))
        moved = covers * crops + (1 - covers) * np.roll(walls, 1, axis=0)
        return walls.transpose(0, 3, 1, 2), moved.transpose(0, 3, 1, 2)

    def save(self, fitted: Fitted, corpus: Corpus, metadata: dict[str, str], out: Path) -> None:
        write_species_file(fitted, corpus, metadata, out)

    def _looks(self, picture: Pixels) -> Samples:
        return looks_at(picture, self.width, self.height).transpose(0, 3, 1, 2)


class _Normalise(nn.Module):
    def forward(self, levels: Tensor) -> Tensor:
        mean, spread = (levels.new_tensor(each)[:, None, None] for each in (IMAGENET_MEAN, IMAGENET_SPREAD))
        return (levels - mean) / spread
