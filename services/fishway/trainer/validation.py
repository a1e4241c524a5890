"""The pictures that a training run holds out, and its score on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fishway.core.counts import Failure
from fishway.core.errors import InputError, UsageError
from fishway.core.pictures import read_picture
from fishway.core.stages import Detector
from fishway.trainer.datasets.labels import Dataset, Labelled
from fishway.trainer.datasets.splitting import split
from fishway.trainer.evaluation import evaluate

MOST_PICTURES = 400  # so that a score takes seconds


@dataclass(slots=True)
class Validation:
    load: Callable[[Path], Detector]
    pictures: Sequence[Labelled]
    class_names: Sequence[str]
    latest: float | None = None

    def __call__(self, model: Path) -> float | None:
        """AP50, if there is a box to find."""
        if any(len(picture.boxes) for picture in self.pictures):
            self.latest = evaluate(self.load(model), self.pictures, self.class_names).ap50
        return self.latest


def hold_out(dataset: Dataset, failures: list[Failure]) -> tuple[Sequence[Labelled], Sequence[Labelled]]:
    """Pictures to train on, and readable ones to validate on. The split is the same for every seed."""
    training, validation = (dataset.training, dataset.validation) if dataset.validation else split(dataset.training)
    if not any(len(picture.boxes) for picture in training):
        if dataset.validation or not any(len(picture.boxes) for picture in validation):
            raise UsageError("No training picture has a box, so there is nothing to learn. Check the label files.")
        training, validation = dataset.training, ()
    readable = []
    for picture in validation[:: (len(validation) - 1) // MOST_PICTURES + 1 or 1]:
        try:
            for path in filter(None, (picture.path, picture.background)):
                read_picture(path)
            readable.append(picture)
        except InputError as error:
            failures.append(Failure(str(path), str(error)))
    return training, readable
