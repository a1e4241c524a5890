"""What differs between sound and pictures. The rest of the package is written for both."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from numpy.random import Generator
from torch import nn

from fishway.core.arrays import Flags, Floats, Ints
from fishway.core.file_kinds import FileKind
from fishway.inference.viewing import Reading
from fishway.trainer.classifiers.corpus import Corpus, Samples
from fishway.trainer.classifiers.network import Classifier
from fishway.trainer.species_folder import Example


@dataclass(frozen=True, slots=True)
class Optics:
    """How a medium's kernels are looked at."""

    subject: str
    background: str
    window: tuple[int, int]  # the height and width of input that one unit mostly sees
    unit_centre: float  # where in its cell of the map that window is centred
    frames: int  # how many of an item's samples are aligned and averaged
    levels: tuple[float, float]  # the input's range


@dataclass(frozen=True, slots=True)
class Validation:
    """A row for each sample of the items that were held out."""

    items: Ints
    logits: Floats
    truths: Ints
    folds: Ints  # (N,) of the corpus


@dataclass(frozen=True, slots=True)
class Fitted:
    network: Classifier
    validation: Validation
    features: Floats  # (N, F): each item's mean


class Medium(Protocol):
    kind: str
    files: FileKind
    optics: Optics

    def network(self, kernels: int, labels: int) -> Classifier:
        """With random weights."""

    def head(self, kernels: int, labels: int) -> nn.Module: ...

    def read(self, examples: list[Example], reading: Reading) -> Corpus: ...

    def practice(self, rng: Generator, corpus: Corpus, lenders: Flags) -> Iterator[Samples]:
        """Each item's samples as a head should learn them. Only `lenders` may lend their backgrounds."""

    def recombined(self, rng: Generator, samples: Samples) -> tuple[Samples, Samples]:
        """Each sample without its subject, and its subject on the background of the sample before it."""

    def save(self, fitted: Fitted, corpus: Corpus, metadata: dict[str, str], out: Path) -> None: ...


Item = TypeVar("Item")
Report = Callable[[float], None]  # is told the share of the work that is done


def within(report: Report, start: float, end: float) -> Report:
    return lambda share: report(start + share * (end - start))


def reported(items: Iterable[Item], count: int, report: Report) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        report(done / count)
