"""`fishway dataset`: its flags."""

from pathlib import Path
from typing import Annotated

import typer

from fishway.cli.options import Config, Detector, DeviceFlag
from fishway.core.choices import Enhancement, Upstream
from fishway.trainer.datasets.choices import Layout


def dataset(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT", help="Videos, folders or wildcards; or one dataset to convert.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    layout: Annotated[Layout, typer.Option("--format", case_sensitive=False, help="What to write.")] = Layout.YOLO,
    every: Annotated[int, typer.Option(metavar="N", min=1, help="Take one frame in so many of a video.")] = 5,
    enhance: Annotated[
        Enhancement, typer.Option(case_sensitive=False, help="Add an enhanced copy of each picture.")
    ] = Enhancement.NONE,
    upstream: Annotated[
        Upstream | None, typer.Option(case_sensitive=False, help="Give `up` or `down` if the fish swim that way.")
    ] = None,
    detector: Detector = None,
    device: DeviceFlag = None,
    config: Config = None,
) -> None:
    """Make a model-labelled dataset from videos, or convert one between YOLO, VOC and COCO."""
    from fishway.cli.dataset_run import run_dataset
    from fishway.core.settings import Settings

    settings = Settings.load({"detector": detector, "device": device, "upstream": upstream}, config)
    raise typer.Exit(run_dataset(inputs, out, layout, every, enhance, settings))
