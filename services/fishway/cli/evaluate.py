"""`fishway evaluate`: measuring results against what people found."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fishway.cli.options import AsJson, DeviceFlag
from fishway.cli.outputs import check_outputs, check_own_table
from fishway.core.errors import UsageError
from fishway.results.tally_options import Basis, DateOrder, Options, Tallied, Unlisted
from fishway.trainer.datasets.choices import ScoredPart

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

app = typer.Typer(no_args_is_help=True)


@app.callback()
def evaluate() -> None:
    """Measure results against what people found."""


@app.command()
def counts(
    passages: Annotated[Path, typer.Argument(help="The CSV from `fishway count --passages`.")],
    tally: Annotated[Path, typer.Argument(help="A person's tally, as CSV or xlsx, or a reference folder.")],
    json_output: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw counted against tallied.")] = None,
    disagreements: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="List every clip or period that disagrees.")
    ] = None,
    by: Annotated[Basis | None, typer.Option(help="What to compare by; by default the tally's columns decide.")] = None,
    unlisted: Annotated[
        Unlisted | None, typer.Option(help="Whether a clip or period missing from the tally had no fish.")
    ] = None,
    direction: Annotated[Tallied | None, typer.Option(help="Which fish a tally without directions holds.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="Whether 01/02/2024 has the day or the month first.")] = None,
) -> None:
    """Compare counted passages with a person's tally: nMAE, bias, ACP and mACP by species and direction."""
    from rich.console import Console

    from fishway.results.agreement import measure
    from fishway.results.agreement_report import as_json, as_text
    from fishway.results.spreadsheet import write_rows
    from fishway.results.tally_comparison import compare_files
    from fishway.results.tally_inputs import reference_files

    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError(f"Cannot draw the plot as {plot}. End its name with one of {', '.join(PLOT_SUFFIXES)}.")
    check_outputs(filter(None, [plot, disagreements]), filter(None, [passages, *reference_files(tally)]))
    if disagreements:
        check_own_table(disagreements, ",true,counted,difference")
    agreement = measure(compare_files(passages, tally, Options(by, unlisted, direction, dates)))
    if disagreements:
        header = [agreement.comparison.noun, "species", "direction", "true", "counted", "difference"]
        write_rows(disagreements, header, agreement.disagreements)
    if plot:
        from fishway.results.agreement_plot import save_plot

        save_plot(agreement, plot)
    if json_output:
        print(json.dumps(as_json(agreement), indent=2))
    else:
        Console().print(as_text(agreement))


@app.command()
def detector(
    models: Annotated[
        list[Path], typer.Argument(metavar="FILE.onnx...", help="fishway detectors, or YOLO or Faster R-CNN exports.")
    ],
    dataset: Annotated[Path, typer.Argument(help="A folder of boxed pictures, as YOLO, Pascal VOC or COCO.")],
    part: Annotated[
        ScoredPart | None,
        typer.Option(case_sensitive=False, help="What to score; `val` if the folder states a split, or else all."),
    ] = None,
    one_class: Annotated[
        bool, typer.Option("--one-class", help="Score the boxes alone, whatever their class.")
    ] = False,
    device: DeviceFlag = None,
    as_json: AsJson = False,
) -> None:
    """Score and rank detectors: precision, recall, AP50 and mAP by class and size, FLOPs and frames a second."""
    from fishway.cli.evaluate_detectors import run_evaluation

    run_evaluation(models, dataset, part, one_class, device, as_json)
