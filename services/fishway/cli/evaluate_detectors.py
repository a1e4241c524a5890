"""`fishway evaluate detector`: scoring each model, and ranking them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2

from fishway.cli import terminal
from fishway.cli.wiring import Wiring
from fishway.core.choices import Device
from fishway.core.errors import UsageError
from fishway.core.settings import Settings
from fishway.trainer.costs import Cost, WatchedModel, measure_cost
from fishway.trainer.datasets.choices import ScoredPart
from fishway.trainer.datasets.labels import Dataset, Labelled
from fishway.trainer.datasets.reading import read_dataset
from fishway.trainer.datasets.shapes import shape_of
from fishway.trainer.evaluation import SCORING_LEAST_SCORE, Figures, Scores, evaluate, frame_for

TIMED_PICTURES = 16
FIGURES = ("Precision", "Recall", "AP50", "mAP")


@dataclass(frozen=True, slots=True)
class Result:
    model: Path
    scores: Scores
    cost: Cost
    device: Device

    def as_json(self) -> dict[str, Any]:
        return {"model": str(self.model), **asdict(self.scores), **asdict(self.cost), "device": self.device.value}


def run_evaluation(
    models: Sequence[Path], folder: Path, part: ScoredPart | None, one_class: bool, device: Device | None, as_json: bool
) -> None:
    if folder.suffix.lower() == ".onnx":
        raise UsageError(f"{folder} is where the dataset belongs. Give the models first, and the dataset last.")
    cv2.setNumThreads(1)  # as in a count
    wirings = [_opened(model, device) for model in models]  # so that a wrong file is refused before the long work
    dataset = read_dataset(folder)
    for note in dataset.notes:
        terminal.say(note)
    part = part or (ScoredPart.VAL if dataset.validation else ScoredPart.ALL)
    pictures = _pictures(dataset, part, folder)
    results = [_scored(*wiring, dataset, pictures, one_class) for wiring in wirings]
    results.sort(key=lambda result: -result.scores.ap50)
    whole = "all" if part == ScoredPart.ALL else f"the {part} part,"
    unsplit = "" if dataset.validation else " It states no split, so a model that learned from it scores too well."
    terminal.say(f"Scored {whole} {len(pictures)} pictures of {folder}, on {results[0].device.upper()}.{unsplit}")
    for note in _notes(results):
        terminal.say(note)
    if as_json:
        ranked = [result.as_json() for result in results]
        about = {"part": part.value, "pictures": len(pictures)}
        print(json.dumps((ranked[0] if len(ranked) == 1 else {"models": ranked}) | about, indent=2))
    else:
        _show(results)


def _opened(path: Path, device: Device | None) -> tuple[Wiring, WatchedModel]:
    wiring = Wiring(Settings.load({"device": device}))
    wiring.detector_model = model = WatchedModel(path, wiring.settings.device)
    wiring.own_detector()
    return wiring, model


def _pictures(dataset: Dataset, part: ScoredPart, folder: Path) -> Sequence[Labelled]:
    parts = {"train": dataset.training, "val": dataset.validation, "test": dataset.test, "all": dataset.pictures}
    if not (pictures := parts[part]):
        remedy = "Its one held-out part is scored by default" if dataset.validation else "Leave --part out"
        raise UsageError(f"{folder} has no {part} part. {remedy}.")
    if not any(len(picture.boxes) for picture in pictures):
        raise UsageError(f"The pictures to score in {folder} have no boxes. Label some, or choose another --part.")
    return pictures


def _scored(
    wiring: Wiring, model: WatchedModel, dataset: Dataset, pictures: Sequence[Labelled], one_class: bool
) -> Result:
    done = 0

    def counted() -> Iterator[Labelled]:
        nonlocal done
        for picture in pictures:
            yield picture
            done += 1

    with terminal.progress_bar("Scoring", len(pictures), lambda: done):
        scores = evaluate(wiring.own_detector(SCORING_LEAST_SCORE), counted(), dataset.class_names, one_class)
    detector = wiring.own_detector()  # timed as a count runs it
    sample = pictures[:: max(len(pictures) // TIMED_PICTURES, 1)]
    cost = measure_cost(detector, model, [frame_for(detector, each, shape_of(each.path)) for each in sample])
    return Result(model.path, scores, cost, model.device)


def _notes(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        if result.scores.one_class:
            yield f"{result.model} was scored on all boxes as one class."
        if names := result.scores.unmatched_classes:
            yield f"{result.model} has classes that the dataset lacks, which were not scored: {', '.join(names[:8])}."
    if len({result.scores.one_class for result in results}) > 1:
        yield "That is an easier task than naming the class too. --one-class sets it for all the models."


def _show(results: Sequence[Result]) -> None:
    for result in results:
        scores = result.scores
        rows = [("all", scores), *(scores.by_class.items() if len(scores.by_class) > 1 else ())]
        rows += [(f"{size} boxes", figures) for size, figures in scores.by_size.items()]
        details = [(name, figures.boxes, *_cells(figures)) for name, figures in rows]
        terminal.show(terminal.table([str(result.model)], details, ["Boxes", *FIGURES]))
    ranking = [
        (each.model, *_cells(each.scores), f"{each.cost.gflops:.2f}", f"{each.cost.fps:.1f}") for each in results
    ]
    terminal.show(terminal.table(["Model"], ranking, [*FIGURES, "GFLOPs", "FPS"]))


def _cells(figures: Figures) -> list[str]:
    return [f"{value:.3f}" for value in (figures.precision, figures.recall, figures.ap50, figures.map)]
