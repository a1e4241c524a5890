"""`fishway species`: learning species from pictures, and naming pictures with what was learned."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import AsJson, Config, Data, DeviceFlag
from fishway.cli.outputs import check_outputs, check_own_table
from fishway.cli.train import prepare_training
from fishway.core.choices import Device
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.inference.viewing import Reading
    from fishway.trainer.species_folder import LabelledFolder
    from fishway.trainer.species_job import Learned

app = typer.Typer(no_args_is_help=True, help="Learn species from pictures, and name fish.")

Images = Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Pictures, folders of them, or wildcards.")]
Csv = Annotated[Path | None, typer.Option("--csv", metavar="OUT", help="Write the rows there, instead of a table.")]
Site = Annotated[str | None, typer.Option(metavar="NAME", help="Only this site's passages.")]
Backbone = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="Weights on Hugging Face or in a folder; DINOv2-small by default."),
]


@app.command()
def learn(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The species file to write.")],
    folder: Annotated[
        Path | None,
        typer.Argument(help="FOLDER/<label>/*.jpg, with an optional groups.csv; or else the ledger's reviews."),
    ] = None,
    config: Config = None,
    data: Data = None,
    site: Site = None,
    backbone: Backbone = None,
    convolutional: Annotated[
        bool, typer.Option("--convolutional", help="Use MobileNetV4, which `explain` and `prune` can open.")
    ] = False,
    most_pictures: Annotated[
        int | None, typer.Option(min=10, max=10_000, help="Learn from no more than this many; 2,000 by default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn species from reviewed passages or from pictures, and report how well it names other fish."""
    from fishway.cli import terminal
    from fishway.cli.species_learn import reviewed_passages, show_learned
    from fishway.inference.dinov2 import DEFAULT_BACKBONE, locate_weights
    from fishway.trainer.species_folder import read_folder
    from fishway.trainer.species_job import MOST_PICTURES, learn_species

    found = read_folder(folder) if folder else reviewed_passages(config, data, site)
    most = most_pictures or MOST_PICTURES
    if convolutional:
        learned, reading = _learn_convolutional(found, out, backbone, most)
    else:
        weights = locate_weights(backbone or DEFAULT_BACKBONE)
        check_outputs([out], [*found.files, weights])
        with reading_pictures("Learning") as reading:
            reading.failures += found.failures
            learned = learn_species(found.examples, out, str(weights), reading, most)
    notes = [*found.notes, *learned.notes]
    if as_json:
        facts, failed = asdict(learned), failed_inputs(reading)
        print(json.dumps({"model": str(out), **facts.pop("validation"), **facts, "notes": notes, "failed": failed}))
    else:
        show_learned(learned)
    for line in [*notes, f"Wrote {out}."]:
        terminal.say(line)
    finish(reading)


@app.command()
def identify(
    file: Annotated[Path, typer.Argument(help="A species file from `fishway species learn`.")],
    images: Images,
    csv: Csv = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Also say `unknown` below this.")] = 0,
    device: DeviceFlag = None,
) -> None:
    """Name the species in each picture."""
    from fishway.core.passages import UNKNOWN_SPECIES
    from fishway.core.pictures import find_pictures
    from fishway.embedder.species import SpeciesModel

    model = SpeciesModel(file, device or Device.AUTO)
    with reading_pictures("Naming") as reading:
        pictures = find_pictures(images, reading.failures)
        check_table(csv, [file, *pictures])
        rows = [
            (str(picture), species if confidence >= min_confidence else UNKNOWN_SPECIES, round(confidence, 3))
            for picture, (species, confidence) in reading.each(lambda pixels: model.name([pixels]), pictures)
        ]
    give_table(csv, ("file", "species", "confidence"), rows)
    finish(reading)


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(help="A species file from `fishway species learn`.")],
    config: Config = None,
    data: Data = None,
    site: Site = None,
    device: DeviceFlag = None,
) -> None:
    """Name the ledger's passages from their stored pictures. What a person has decided stands."""
    from fishway.cli import terminal
    from fishway.cli.report import existing_ledger
    from fishway.cli.species_apply import apply_model
    from fishway.cli.wiring import Wiring
    from fishway.core.choices import Service
    from fishway.core.settings import Settings
    from fishway.inference.viewing import Reading

    wiring, reading = Wiring(Settings.load({"species": file, "device": device}, config)), Reading()
    wiring.check(Service.EMBEDDER)
    wiring.species_model()
    with existing_ledger(config, data) as ledger:
        names, reading.failures = apply_model(ledger, wiring.embedder, site)
    if names:
        terminal.show(terminal.table(["The model's answer"], names.most_common(), ["Passages"]))
    else:
        terminal.say("No passage with a picture is left for this model to name.", stderr=False)
    finish(reading)


def _learn_convolutional(
    found: "LabelledFolder", out: Path, backbone: str | None, most: int
) -> tuple["Learned", "Reading"]:
    prepare_training(out, found.files)
    from fishway.cli.wiring import cores
    from fishway.inference.dinov2 import locate_weights
    from fishway.inference.viewing import Reading
    from fishway.trainer.classifiers.picture_job import CONVOLUTIONAL_BACKBONE, learn_convolutional

    weights, reading = locate_weights(backbone or CONVOLUTIONAL_BACKBONE), Reading(cores(), list(found.failures))
    check_outputs([out], [weights])
    with working("Learning") as report:
        return learn_convolutional(found.examples, out, weights, reading, most, report), reading


@contextmanager
def reading_pictures(activity: str) -> Iterator["Reading"]:
    from fishway.cli import terminal
    from fishway.cli.wiring import cores
    from fishway.inference.viewing import Reading

    reading = Reading(cores())
    with terminal.progress_bar(activity, 1, lambda: reading.share_done):
        yield reading


@contextmanager
def working(activity: str) -> Iterator[Callable[[float], None]]:
    """A progress bar, and the function that tells it the share done."""
    with reading_pictures(activity) as reading:
        yield lambda share: setattr(reading, "share_done", share)


def check_table(csv: Path | None, inputs: Sequence[Path]) -> None:
    from fishway.core.pictures import SUFFIXES
    from fishway.inference.audio import RECORDINGS

    if csv:
        check_outputs([csv], inputs)
        if csv.suffix.lower() in SUFFIXES | RECORDINGS.suffixes:  # a shell turns `--csv *.jpg` into the first picture
            raise UsageError(
                f"--csv would write a table to {csv}, the name of a picture or a recording. End the name with .csv."
            )
        check_own_table(csv, "file,species,confidence", ",label,confidence", "query,rank,match,score")


def give_table(csv: Path | None, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from fishway.cli import terminal
    from fishway.results.spreadsheet import write_rows

    if csv:
        write_rows(csv, header, rows)
        terminal.say(f"Wrote {csv}.")
    elif rows:
        terminal.show(terminal.table(header[:-1], rows, header[-1:]))


def failed_inputs(reading: "Reading") -> list[dict[str, str]]:
    return [{"input": failure.source, "reason": failure.reason} for failure in reading.failures]


def finish(reading: "Reading") -> None:
    from fishway.cli import terminal

    for failure in reading.failures:
        terminal.say(f"Failed: {failure.source}: {failure.reason}")
    if reading.failures:
        raise typer.Exit(1)
