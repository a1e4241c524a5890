"""`fishway sound`: learning kinds of vessel from hydrophone recordings, and naming recordings."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import AsJson, DeviceFlag, Seed
from fishway.cli.species import Csv, check_table, failed_inputs, finish, give_table, working
from fishway.cli.train import prepare_training
from fishway.core.choices import Device
from fishway.core.errors import InputError, UsageError

if TYPE_CHECKING:
    from fishway.trainer.classifiers.fitting import Accuracy

app = typer.Typer(no_args_is_help=True, help="Name vessels from hydrophone recordings.")

STEPS = 500  # on a few dozen recordings, more only learns which lines their sites happened to hide


@app.command()
def train(
    folder: Annotated[Path, typer.Argument(help="FOLDER/<label>/*.wav or *.flac, with an optional groups.csv.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The sound file to write.")],
    steps: Annotated[int, typer.Option(min=1, help="How long to train. Hours of recordings can use more.")] = STEPS,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn kinds of vessel from recordings, and report how well it names other vessels."""
    from fishway.cli import terminal
    from fishway.inference.audio import RECORDINGS
    from fishway.inference.viewing import Reading
    from fishway.trainer.species_folder import read_folder

    refuse_media_file(out)
    found = read_folder(folder, RECORDINGS)
    prepare_training(out, found.files)
    from fishway.trainer.classifiers.sound import Sound
    from fishway.trainer.classifiers.sound_job import train_sound

    reading = Reading(failures=list(found.failures))
    with terminal.progress_bar("Reading", 1, lambda: reading.share_done):
        corpus = Sound().read(found.examples, reading)
    with working("Training") as report:
        checked = train_sound(corpus, out, steps, seed, report)
    notes = list(found.notes)
    if ungrouped := sum(each.group is None for each in found.examples):
        notes.append(
            f"No group says which vessel is in {ungrouped} of the recordings. One vessel on both sides of the split "
            "makes the accuracy look better than it is; a groups.csv (file, group) settles it."
        )
    if as_json:
        facts = {"model": str(out), "labels": corpus.names, "recordings": len(corpus.labels), **asdict(checked)}
        print(json.dumps(facts | {"notes": notes, "failed": failed_inputs(reading)}))
    else:
        learned = f"Learned {len(corpus.names)} labels from {len(corpus.labels)} recordings."
        terminal.say(f"{learned}\nAccuracy: {describe(checked, RECORDINGS.noun)}", stderr=False)
    for line in [*notes, f"Wrote {out}."]:
        terminal.say(line)
    finish(reading)


@app.command()
def classify(
    file: Annotated[Path, typer.Argument(help="A sound file from `fishway sound train`.")],
    audio: Annotated[list[str], typer.Argument(metavar="AUDIO...", help="Recordings, folders of them, or wildcards.")],
    csv: Csv = None,
    every: Annotated[
        float | None, typer.Option(min=5, max=86_400, metavar="SECONDS", help="A row for each span this long.")
    ] = None,
    device: DeviceFlag = None,
) -> None:
    """Name the kind of vessel in each recording."""
    from fishway.core.counts import Failure
    from fishway.embedder.vessels import VesselModel
    from fishway.inference.audio import RECORDINGS
    from fishway.inference.viewing import Reading

    model, reading, rows = VesselModel(file, device or Device.AUTO), Reading(), []
    with working("Naming") as report:
        recordings = RECORDINGS.find(audio, reading.failures)
        check_table(csv, [file, *recordings])
        for done, recording in enumerate(recordings, 1):
            try:
                for start_s, end_s, label, confidence in model.name(recording, every):
                    times = (round(start_s, 1), round(end_s, 1)) if every else ()
                    rows.append((str(recording), *times, label, round(confidence, 3)))
            except InputError as error:
                reading.failures.append(Failure(str(recording), str(error)))
            report(done / len(recordings))
    give_table(csv, ("file", *(("start_s", "end_s") if every else ()), "label", "confidence"), rows)
    finish(reading)


def refuse_media_file(out: Path) -> None:
    from fishway.core.pictures import SUFFIXES
    from fishway.inference.audio import RECORDINGS

    if out.exists() and out.suffix.lower() in SUFFIXES | RECORDINGS.suffixes:
        raise UsageError(f"--out would overwrite {out}, which is a recording or a picture. Choose another name.")


def describe(checked: "Accuracy", noun: str) -> str:
    if checked.accuracy is None:
        return "not measured, since no group could be held out. Each label needs two groups or more."
    return (
        f"{checked.accuracy:.1%} of {checked.held_out} held-out {noun}s, "
        f"and {checked.sample_accuracy:.1%} of their samples taken one by one."
    )
