"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fishway.core.choices import Device

Config = Annotated[Path | None, typer.Option(metavar="FILE.yaml", help="Read settings from a file.")]
Data = Annotated[Path | None, typer.Option(metavar="DIR", help="The ledger and clips; ./fishway-data by default.")]
Listen = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Where gRPC is served; loopback by default.")]
Metrics = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Serve Prometheus metrics there.")]
Certs = Annotated[Path | None, typer.Option(metavar="DIR", help="A role's folder from `fishway certs`.")]
Detector = Annotated[Path | None, typer.Option(metavar="FILE.onnx", help="Your own fishway, YOLO or R-CNN model.")]
Species = Annotated[Path | None, typer.Option(metavar="FILE", help="Name the fish, with a file from `species learn`.")]
DeviceFlag = Annotated[
    Device | None, typer.Option(case_sensitive=False, help="Where models run; CUDA if there is one.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Another number gives another draw.")]
