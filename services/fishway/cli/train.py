"""`fishway train`: making the models. It needs the `train` extra."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.outputs import check_outputs
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.trainer.loop import Job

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


def _train(make_job: Callable[[], "Job"], out: Path, minutes: float, seed: int) -> None:
    if not all(map(find_spec, ("torch", "timm", "onnx"))):
        raise UsageError('Training needs torch. In a clone of fishway, run: pip install ".[train]"')
    if out.suffix.lower() != ".onnx":
        raise UsageError(f"--out cannot write {out}. End the name with .onnx.")
    check_outputs([out], [])
    import torch

    from fishway.cli import terminal
    from fishway.trainer.loop import Budget, train

    torch.manual_seed(seed)
    with terminal.waiting("Reading the pictures"):
        job = make_job()
    latest = [0.0, 0.0]

    def report(share: float, loss: float) -> None:
        latest[:] = share, loss

    with terminal.progress_bar("Training", 1, lambda: latest[0]):
        train(job, out, Budget(minutes), seed, report)
    terminal.say(f"Wrote {out}. The loss at the end was {latest[1]:.3f}.")
