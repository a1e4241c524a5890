"""`fishway train`: making the models. It needs the `train` extra."""

from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.outputs import check_outputs
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from torch import nn

    from fishway.trainer.loop import Budget, Job

app = typer.Typer(no_args_is_help=True, help="Train the detector or the re-ID embedder.")

Cutouts = Annotated[Path, typer.Option(metavar="DIR", help="Fish on transparent backgrounds, heads to the left.")]
Out = Annotated[Path, typer.Option(metavar="FILE.onnx", help="The model to write.")]
Minutes = Annotated[float, typer.Option(min=0.01, help="How long to train. An interrupted run goes on where it was.")]
Pretrained = Annotated[bool, typer.Option(help="Start from ImageNet weights, fetched once from Hugging Face.")]


@app.command()
def detector(
    dataset: Annotated[Path, typer.Argument(help="Boxed photos in YOLO layout: images/ and labels/.")],
    cutouts: Cutouts,
    out: Out,
    minutes: Minutes = 60,
    pretrained: Pretrained = True,
    seed: int = 0,
) -> None:
    """Train the detector on scenes composed from cut-outs, mixed with boxed photos."""

    def job() -> "Job":
        from fishway.trainer.detector_job import detector_job

        return detector_job(dataset, cutouts, pretrained)

    _train(job, out, minutes, seed)


@app.command()
def embedder(
    crops: Annotated[Path, typer.Argument(help="Crops of fish, with a groups.csv that says which show one fish.")],
    cutouts: Cutouts,
    out: Out,
    minutes: Minutes = 10,
    pretrained: Pretrained = True,
    seed: int = 0,
) -> None:
    """Train the re-ID embedder to tell one fish from another."""

    def job() -> "Job":
        from fishway.trainer.embedder_job import embedder_job

        return embedder_job(crops, cutouts, pretrained)

    _train(job, out, minutes, seed)


def prepare_training(out: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse at once what would fail after the training."""
    if not all(map(find_spec, ("torch", "timm", "onnx"))):
        raise UsageError('Training needs torch. In a clone of fishway, run: pip install ".[train]"')
    check_outputs([out], inputs)


def run_training(make_job: Callable[[], "Job"], out: Path, budget: "Budget", seed: int) -> "nn.Module":
    """Make the job and train it, with a progress bar."""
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

    with terminal.progress_bar("Training", 1, lambda: done):
        return train(job, out, budget, seed, report)


def _train(make_job: Callable[[], "Job"], out: Path, minutes: float, seed: int) -> None:
    if out.suffix.lower() != ".onnx":
        raise UsageError(f"--out cannot write {out}. End the name with .onnx.")
    prepare_training(out)
    from fishway.cli import terminal
    from fishway.trainer.loop import Budget

    run_training(make_job, out, Budget(minutes), seed)
    terminal.say(f"Wrote {out}.")
