"""`fishway explain` and `fishway prune`, for sound files and convolutional species files."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import AsJson, Seed
from fishway.cli.outputs import check_outputs
from fishway.cli.sound import describe, refuse_media_file
from fishway.cli.species import failed_inputs, finish, reading_pictures, working
from fishway.cli.train import prepare_training
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.inference.viewing import Reading
    from fishway.trainer.classifiers.corpus import Corpus
    from fishway.trainer.classifiers.model_file import Trained

ModelFile = Annotated[Path, typer.Argument(help="A file from `sound train` or `species learn --convolutional`.")]
Folder = Annotated[Path, typer.Argument(help="Recordings or pictures in a folder for each label, as for training.")]
Kernels = Annotated[str | None, typer.Option(metavar="3,17,40-45", help="These kernels, by their numbers.")]
MOST_DRAWN = 128


def explain(
    model: ModelFile,
    data: Folder,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The report to write.")] = Path("report.html"),
    kernels: Kernels = None,
    seed: Seed = 0,
) -> None:
    """Show what a classifier's deep kernels respond to, in one HTML file."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--out would write a web page to {out}. End the name with .html.")
    trained, listed, corpus, reading = _open(model, data, out, kernels)
    from fishway.cli import terminal
    from fishway.core.safe_files import write_whole
    from fishway.trainer.classifiers.kernels import best_first, subject_scores
    from fishway.trainer.classifiers.report import explanation_page

    with working("Explaining") as report:
        scores = subject_scores(trained.medium, trained.network, corpus, seed)
        ranked = best_first(scores)
        ends = ranked if len(ranked) <= MOST_DRAWN else ranked[: MOST_DRAWN // 2] + ranked[-MOST_DRAWN // 2 :]
        page = explanation_page(model.name, trained, corpus, scores, listed or ends, seed, report)
    write_whole(out, page.encode(errors="replace"))
    terminal.say(f"Wrote {out}.")
    finish(reading)


def prune(
    model: ModelFile,
    data: Folder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The pruned model to write.")],
    keep: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Keep this many of the best kernels; half by default.")
    ] = None,
    kernels: Kernels = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Keep the kernels that respond to the subject and not the background, and train a new head on them."""
    if keep and kernels is not None:
        raise UsageError("--keep and --kernels each say which kernels stay. Give one of them.")
    refuse_media_file(out)
    trained, listed, corpus, reading = _open(model, data, out, kernels)
    from fishway.cli import terminal
    from fishway.trainer.classifiers import pruning
    from fishway.trainer.classifiers.kernels import best_first, better_half, subject_scores

    count, noun = trained.network.deep.out_channels, trained.medium.files.noun
    if keep and keep > count:
        raise UsageError(f"--keep is {keep}, but the model has {count} deep kernels. Keep no more than that.")
    if corpus.names != trained.labels:
        raise UsageError(
            f"The model knows {', '.join(trained.labels)}, but {data} has readable {noun}s of "
            f"{', '.join(corpus.names)}. Give the same labels, since the new head learns from these alone."
        )
    with working("Pruning") as report:
        scores = subject_scores(trained.medium, trained.network, corpus, seed)
        kept = sorted(listed or (best_first(scores)[:keep] if keep else better_half(scores)))
        pruned = pruning.prune(trained, corpus, kept, out, seed, report)
    if as_json:
        facts = {"model": str(out), "kept": kept, "scores": [round(float(each), 3) for each in scores]}
        print(json.dumps(facts | asdict(pruned) | {"failed": failed_inputs(reading)}))
    else:
        lines = [
            f"Kept {len(kept)} of {count} deep kernels. Their mean score is {scores[kept].mean():.2f}, "
            f"and that of all is {scores.mean():.2f}.",
            f"Accuracy before: {describe(pruned.before, noun)}",
            f"Accuracy after: {describe(pruned.after, noun)}",
        ]
        terminal.say("\n".join(lines), stderr=False)
    terminal.say(f"Wrote {out}.")
    finish(reading)


def _open(model: Path, data: Path, out: Path, kernels: str | None) -> tuple["Trained", list[int], "Corpus", "Reading"]:
    prepare_training(out, [model])
    from fishway.cli import terminal
    from fishway.trainer.classifiers.model_file import read_classifier
    from fishway.trainer.species_folder import read_folder

    trained = read_classifier(model)
    listed = [] if kernels is None else _numbers(kernels, trained.network.deep.out_channels)
    found = read_folder(data, trained.medium.files)
    check_outputs([out], found.files)
    with reading_pictures("Reading") as reading:
        reading.failures += found.failures
        corpus = trained.medium.read(found.examples, reading)
    for note in found.notes:
        terminal.say(note)
    return trained, listed, corpus, reading


def _numbers(typed: str, count: int) -> list[int]:
    numbers = list[int]()
    for part in re.split(r"[,\s]+", typed.strip(", ")):
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
        if not span or not int(span[1]) <= int(span[2] or span[1]) < count:
            raise UsageError(f"--kernels has {part!r}. Give numbers from 0 to {count - 1}, as in 3,17,40-45.")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return list(dict.fromkeys(numbers))
