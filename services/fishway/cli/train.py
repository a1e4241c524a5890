"""`fishway train`: making the models. It needs the `train` extra."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import Seed
from fishway.cli.outputs import check_outputs, check_suffix
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from torch import nn

    from fishway.core.counts import Failure
    from fishway.core.stages import Detector
    from fishway.trainer.loop import Budget, Job

app = typer.Typer(no_args_is_help=True, help="Train the detector or the re-ID embedder.")

CUTOUTS = typer.Option(metavar="DIR", help="Fish on transparent backgrounds, heads to the left, to compose scenes of.")
Cutouts = Annotated[Path | None, CUTOUTS]
Out = Annotated[Path, typer.Option(metavar="FILE.onnx", help="The model to write.")]
Minutes = Annotated[float, typer.Option(min=0.01, help="How long to train. An interrupted run goes on where it was.")]
Pretrained = Annotated[bool, typer.Option(help="Off, start from random weights, and fetch nothing.")]
SHIPPED, BACKBONE = "shipped", "backbone"


@app.command()
def detector(
    dataset: Annotated[Path, typer.Argument(help="Boxed pictures, as YOLO, Pascal VOC or COCO.")],
    out: Out,
    minutes: Minutes = 10,
    steps: Annotated[int | None, typer.Option(min=1, help="Train for so many steps instead, repeatably.")] = None,
    start: Annotated[
        str,
        typer.Option(
            "--from",
            metavar="shipped|backbone|FILE.onnx",
            help="The shipped detector, an ImageNet backbone that is fetched once, or a model that you trained.",
        ),
    ] = SHIPPED,
    freeze: Annotated[
        float, typer.Option(min=0, max=1, help="The share of the run, at its start, in which the backbone is frozen.")
    ] = 0.2,
    mosaic: Annotated[float, typer.Option(min=0, max=1, help="The share of pictures that are made of four.")] = 0.5,
    size: Annotated[
        int | None,
        typer.Option(min=64, max=640, help="The input has the area of a square this wide. By default, boxes decide."),
    ] = None,
    rcem: Annotated[bool, typer.Option("--rcem", help="Add the RCEM blocks to the neck.")] = False,
    hard_examples: Annotated[bool, typer.Option("--hard-examples", help="Weight the box loss by difficulty.")] = False,
    grouped_head: Annotated[bool, typer.Option("--grouped-head", help="Add grouped convolutions to the head.")] = False,
    cutouts: Cutouts = None,
    pretrained: Pretrained = True,
    seed: Seed = 0,
) -> None:
    """Train the detector on boxed pictures, of one class or many."""
    from fishway.detector.heatmap import SHIPPED_MODEL

    if not pretrained and start not in (SHIPPED, BACKBONE):
        raise UsageError("--no-pretrained starts from random weights. Leave out either it or --from.")
    earlier = {SHIPPED: SHIPPED_MODEL, BACKBONE: None}.get(start, Path(start)) if pretrained else None
    check_suffix("--out", out, [".onnx"])
    prepare_training(out, filter(None, [earlier]))
    from fishway.cli import terminal
    from fishway.trainer.curves import curve_paths
    from fishway.trainer.datasets.reading import read_dataset
    from fishway.trainer.detector_job import Options, detector_job
    from fishway.trainer.loop import Budget
    from fishway.trainer.validation import Validation, hold_out

    check_outputs(curve_paths(out), [])
    failures: list[Failure] = []
    with terminal.waiting("Reading the labels"):
        found = read_dataset(dataset)
        training, held_out = hold_out(found, failures)
    for line in (*found.notes, f"Training on {len(training)} pictures, and validating on {len(held_out)}."):
        terminal.say(line)
    options = Options(earlier, pretrained, cutouts, freeze, mosaic, size, rcem, hard_examples, grouped_head)
    validation = Validation(scoring_detector, held_out, found.class_names)

    def job() -> "Job":
        return replace(detector_job(found.class_names, training, options, failures), validate=validation)

    run_training(job, out, Budget(steps=steps) if steps else Budget(minutes), seed)
    score = "No box was held out to validate on" if validation.latest is None else f"AP50 is {validation.latest:.3f}"
    terminal.say(f"Wrote {out}. {score}; the curves are in {curve_paths(out)[1]}.")
    say_failures(failures)


@app.command()
def embedder(
    crops: Annotated[Path, typer.Argument(help="Crops of fish, with a groups.csv that says which show one fish.")],
    cutouts: Annotated[Path, CUTOUTS],
    out: Out,
    minutes: Minutes = 10,
    pretrained: Pretrained = True,
    seed: Seed = 0,
) -> None:
    """Train the re-ID embedder to tell one fish from another."""
    check_suffix("--out", out, [".onnx"])
    prepare_training(out)
    from fishway.cli import terminal
    from fishway.trainer.embedder_job import embedder_job
    from fishway.trainer.loop import Budget

    run_training(lambda: embedder_job(crops, cutouts, pretrained), out, Budget(minutes), seed)
    terminal.say(f"Wrote {out}.")


def prepare_training(out: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse at once what would fail after the training."""
    if not all(map(find_spec, ("torch", "timm", "onnx"))):
        raise UsageError('Training needs torch. In a clone of fishway, run: pip install ".[train]"')
    check_outputs([out], inputs)


def run_training(make_job: Callable[[], "Job"], out: Path, budget: "Budget", seed: int) -> "nn.Module":
    """Make the job and train it, with a progress bar."""
    if math.isnan(budget.minutes) or budget.minutes == budget.steps == math.inf:
        raise UsageError("--minutes must be a number, such as 10.")
    import torch

    from fishway.cli import terminal
    from fishway.trainer.checkpoints import checkpoint_path
    from fishway.trainer.loop import train

    torch.manual_seed(seed)
    with terminal.waiting("Reading the data"):
        job = make_job()
    is_resumed, done = checkpoint_path(out).exists(), 0.0

    def report(share: float, _: float) -> None:
        nonlocal done
        if is_resumed and not done:
            terminal.say(f"Going on from {checkpoint_path(out)}, at {share:.0%}.")
        done = share

    try:
        with terminal.progress_bar("Training", 1, lambda: done):
            return train(job, out, budget, seed, report)
    except KeyboardInterrupt:
        if checkpoint_path(out).exists():
            terminal.say(f"Stopped. The same command goes on from {checkpoint_path(out)}.")
        raise


def scoring_detector(path: Path) -> "Detector":
    from fishway.detector.heatmap import HeatmapDetector
    from fishway.inference.model import Model
    from fishway.trainer.evaluation import SCORING_LEAST_SCORE

    return HeatmapDetector(Model(path), SCORING_LEAST_SCORE)


def say_failures(failures: "list[Failure]") -> None:
    from fishway.cli import terminal

    for source, reason in {failure.source: failure.reason for failure in failures}.items():
        terminal.say(f"Left out: {source}: {reason}")
    if failures:
        raise typer.Exit(1)
