"""How a run went: its loss and its validation score, as a table and a picture beside the model."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Point(NamedTuple):
    step: int
    seconds: float
    loss: float
    ap50: float | None  # on pictures that are not trained on; measured now and then


def curve_paths(out: Path) -> tuple[Path, Path]:
    return out.with_suffix(".curves.csv"), out.with_suffix(".curves.png")


def write_curves(out: Path, curve: Sequence[Point]) -> None:
    from matplotlib.figure import Figure

    table, picture = curve_paths(out)
    with table.open("w", encoding="utf-8", newline="") as file:
        rows = ([None if value is None else round(value, 4) for value in point] for point in curve)
        csv.writer(file).writerows([Point._fields, *rows])

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    losses, scores = figure.subplots(1, 2, sharex=True)
    losses.plot([point.step for point in curve], [point.loss for point in curve], color="#d55e00")
    losses.set(title="Training loss", xlabel="Step", ylim=(0, None))
    scored = {point.step: point.ap50 for point in curve if point.ap50 is not None}
    scores.plot(list(scored), list(scored.values()), "o-", color="#0072b2")
    scores.set(title="Validation AP50" if scored else "No pictures were held out", xlabel="Step", ylim=(0, 1.02))
    figure.savefig(picture, dpi=110)
