"""`fishway count`: its flags."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from fishway.cli.options import Certs, Config
from fishway.core.choices import Device, Enhancement, Preset, Upstream

PICTURE, OUTPUT, TIMES, METHOD = "The picture", "Output", "Cameras and times", "Method"


def _flag(panel: str, help: str, metavar: str | None = None, name: str | None = None) -> Any:
    names = [name] if name else []
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel, case_sensitive=False)


def count(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT", help="Videos, folders, wildcards, MOT sequences or rtsp:// addresses."),
    ],
    upstream: Annotated[Upstream | None, _flag(PICTURE, "Which way upstream lies; right by default.")] = None,
    line: Annotated[
        str | None,
        _flag(PICTURE, "The counting line, as shares of the picture; by default across the middle.", "X1,Y1,X2,Y2"),
    ] = None,
    region: Annotated[str | None, _flag(PICTURE, "Look only inside this rectangle.", "X1,Y1,X2,Y2")] = None,
    mask: Annotated[
        list[str] | None, _flag(PICTURE, "Ignore this rectangle or polygon. May be repeated.", "X1,Y1,X2,Y2...")
    ] = None,
    width_cm: Annotated[float | None, _flag(PICTURE, "The picture's real width, for lengths.", "CM")] = None,
    passages: Annotated[Path | None, _flag(OUTPUT, "Write one row a passage.", "FILE.csv")] = None,
    as_json: Annotated[bool, _flag(OUTPUT, "Print the summary as JSON.", name="--json")] = False,
    annotate: Annotated[Path | None, _flag(OUTPUT, "Write a video with boxes, tracks and totals.", "FILE.mp4")] = None,
    preview: Annotated[
        Path | None, _flag(OUTPUT, "First write one frame with the line and the upstream arrow.", "FILE.png")
    ] = None,
    tracks: Annotated[
        Path | None, _flag(OUTPUT, "Write MOT tracks: a file for one input, a folder for several.", "PATH")
    ] = None,
    data: Annotated[Path | None, _flag(OUTPUT, "The ledger and clips; ./fishway-data by default.", "DIR")] = None,
    site: Annotated[str | None, _flag(TIMES, "The site that the ledger files the cameras under.", "NAME")] = None,
    camera: Annotated[str | None, _flag(TIMES, "The camera's name; by default its channel or folder.", "NAME")] = None,
    timezone: Annotated[
        str | None, _flag(TIMES, "The recorder's zone, such as Europe/Oslo; by default this computer's.", "ZONE")
    ] = None,
    clock_offset: Annotated[float | None, _flag(TIMES, "Add this to the recorder's clock.", "SECONDS")] = None,
    name_pattern: Annotated[
        str | None, _flag(TIMES, "How names give the time, such as '{channel}_%d%m%y_%H%M%S'.", "PATTERN")
    ] = None,
    start_times: Annotated[Path | None, _flag(TIMES, "A table of file, start and camera.", "FILE.csv")] = None,
    duration: Annotated[float | None, _flag(TIMES, "Stop counting a stream after this long.", "SECONDS")] = None,
    detector: Annotated[Path | None, _flag(METHOD, "Your own fishway, YOLO or R-CNN model.", "FILE.onnx")] = None,
    species: Annotated[Path | None, _flag(METHOD, "Name the fish, with a file from `species learn`.", "FILE")] = None,
    preset: Annotated[Preset | None, _flag(METHOD, "`paper` is MSRCR, DeepSORT and a count at each crossing.")] = None,
    enhance: Annotated[Enhancement | None, _flag(METHOD, "Enhance pictures before detection.")] = None,
    min_score: Annotated[float | None, _flag(METHOD, "Drop detections that score less.", "0..1")] = None,
    device: Annotated[Device | None, _flag(METHOD, "Where the models run; CUDA if there is one.")] = None,
    workers: Annotated[int | None, _flag(METHOD, "Processes; by default one a core, up to 8.", "N")] = None,
    shard: Annotated[str | None, _flag(METHOD, "Count one share of the inputs, such as 0/4.", "INDEX/NUMBER")] = None,
    certs: Certs = None,
    config: Config = None,
) -> None:
    """Count the fish that pass up and down."""
    from fishway.cli.count_outputs import Outputs
    from fishway.cli.count_run import run_count
    from fishway.core.settings import Settings

    flags = {
        "upstream": upstream,
        "line": line,
        "region": region,
        "masks": mask,
        "site": site,
        "camera": camera,
        "timezone": timezone,
        "clock_offset": clock_offset,
        "name_pattern": name_pattern,
        "start_times": start_times,
        "detector": detector,
        "species": species,
        "width_cm": width_cm,
        "preset": preset,
        "enhance": enhance,
        "min_score": min_score,
        "device": device,
        "workers": workers,
        "shard": shard,
        "data": data,
        "certs": certs,
    }
    outputs = Outputs(passages, annotate, preview, tracks, as_json)
    duration_s = math.inf if duration is None else duration
    raise typer.Exit(run_count(inputs, Settings.load(flags, config), outputs, config, duration_s).status)
