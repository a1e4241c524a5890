"""`fishway dataset`: gathering the pictures, splitting them, and writing the folder whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from fishway.cli import terminal
from fishway.cli.dataset_frames import pick_frames, recording_name
from fishway.cli.wiring import Wiring
from fishway.core.choices import Enhancement, Service
from fishway.core.counts import Failure
from fishway.core.errors import InputError, UsageError
from fishway.core.file_kinds import typed_path
from fishway.core.settings import Settings
from fishway.ingest.fingerprints import fingerprint_of
from fishway.ingest.inputs import Inputs, find_inputs
from fishway.ingest.observer import Observer
from fishway.ingest.sieve import Sieve
from fishway.results.spreadsheet import write_rows
from fishway.trainer.datasets.choices import Layout
from fishway.trainer.datasets.labels import AGNOSTIC_CLASS, Dataset, Labelled
from fishway.trainer.datasets.parts import Part
from fishway.trainer.datasets.reading import read_dataset
from fishway.trainer.datasets.splitting import split
from fishway.trainer.datasets.writing import Written, write_dataset
from fishway.video.files import VideoFile, probe

CREDITS = ("readme", "licen", "notice", "citation")  # files that start so go with a converted dataset
MODEL_LABELLED = (
    "These boxes were model-labelled by `fishway dataset`, with the detector {model}.\n"
    "Correct them before training or scoring, or the result only repeats that detector's mistakes.\n"
)


def run_dataset(
    arguments: list[str], out: Path, layout: Layout, every: int, enhancement: Enhancement, settings: Settings
) -> int:
    """Returns the exit status."""
    inputs, wiring, source = find_inputs(arguments), Wiring(settings), typed_path(arguments[0])
    if inputs.videos == [source] and not os.path.exists(source):  # noqa: PTH110
        raise UsageError(f"There is no file or folder {source}. Check the path.")
    is_description = source.suffix.lower() in (".yaml", ".yml")
    converting = len(arguments) == 1 and (is_description or (source.is_dir() and not inputs.videos))
    if not (converting or inputs.videos) or inputs.streams:
        raise UsageError("Give recorded videos, or the one folder of a dataset to convert. Check the paths.")
    if converting and (folder := source.parent if is_description else source).resolve() in out.resolve().parents:
        raise UsageError(f"{out} would become part of the dataset in {folder}. Give --out a folder outside it.")
    failures = [] if converting else inputs.failures
    with _staged(out) as (staging, scratch):
        if converting:
            dataset = read_dataset(source)
            _copy_credits(folder, staging)
        else:
            dataset = _from_videos(inputs, wiring, every, scratch)
            model = wiring.described_detector().model
            (staging / "README.txt").write_text(MODEL_LABELLED.format(model=model), encoding="utf-8")
        for failure in failures:
            terminal.say(f"{failure.source}: {failure.reason}")
        if not dataset.pictures:
            raise InputError("No frame with a fish was found, so nothing was written. Try other videos or --detector.")
        if not dataset.validation:
            training, validation = split(dataset.training)
            dataset = replace(dataset, training=training, validation=validation)
        written = _write(dataset, staging, layout, wiring, enhancement)
    _report(dataset, written, out, layout, converting)
    return 1 if failures else 0


@contextmanager
def _staged(out: Path) -> Iterator[tuple[Path, Path]]:
    """A hidden folder whose contents move to `out` on success, and one for scratch files."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(not path.name.startswith(".") for path in out.iterdir()):
            raise UsageError(f"{out} is not empty, and may hold corrected labels. Give --out a new folder.")
        hidden = tempfile.TemporaryDirectory(prefix=".partial-", dir=out)
    except OSError as error:
        raise UsageError(f"Cannot write in {out}: {error.strerror}. Give --out a new folder.") from None
    with hidden as name:
        staging, scratch = Path(name, "dataset"), Path(name, "scratch")
        staging.mkdir()
        scratch.mkdir()
        yield staging, scratch
        for path in staging.iterdir():
            path.rename(out / path.name)


def _copy_credits(source: Path, staging: Path) -> None:
    for path in source.iterdir():
        if path.name.lower().startswith(CREDITS) and path.is_file():
            shutil.copyfile(path, staging / path.name)


def _from_videos(inputs: Inputs, wiring: Wiring, every: int, scratch: Path) -> Dataset:
    wiring.check(Service.DETECTOR)
    class_names = wiring.described_detector().class_names or (AGNOSTIC_CLASS,)
    observer = Observer(wiring.detector, None, sieve=Sieve.of(wiring.settings))
    videos, pictures, read_s = _distinct_videos(inputs), list[Labelled](), dict[str, float]()

    def note_progress(seconds: float) -> bool:
        read_s[name] = seconds
        return True

    length_s = sum(video.duration_s for video in videos.values())
    with terminal.progress_bar("Picking frames", length_s, lambda: sum(read_s.copy().values())):
        for name, video in videos.items():
            try:
                for picture in pick_frames(observer, video, name, every, scratch, note_progress):
                    pictures.append(picture)
            except InputError as error:
                inputs.failures.append(Failure(str(video.path), str(error)))
    return Dataset(class_names, tuple(pictures), ())


def _distinct_videos(inputs: Inputs) -> dict[str, VideoFile]:
    """By name. A second copy of a recording could land on the other side of the split."""
    videos: dict[str, VideoFile] = {}
    for path in inputs.videos:
        try:
            video = probe(path)
            if path in inputs.named or not video.is_own_output:
                videos.setdefault(fingerprint_of(path).content, video)
        except InputError as error:
            inputs.failures.append(Failure(str(path), str(error)))
    return {recording_name(video.path, content): video for content, video in videos.items()}


def _write(dataset: Dataset, staging: Path, layout: Layout, wiring: Wiring, enhancement: Enhancement) -> list[Written]:
    enhancer = None if enhancement == Enhancement.NONE else wiring.enhancer(enhancement)
    enhance = (lambda pixels: next(enhancer.enhance([pixels]))) if enhancer else None
    written: list[Written] = []
    with terminal.progress_bar("Writing", len(dataset.pictures) * (2 if enhancer else 1), lambda: len(written)):
        written.extend(write_dataset(dataset, staging, layout, enhance))
    rows = [(each.path.relative_to(staging).as_posix(), each.group) for each in written]
    write_rows(staging / "groups.csv", ["file", "group"], rows)
    return written


def _report(dataset: Dataset, written: list[Written], out: Path, layout: Layout, converting: bool) -> None:
    rows = [
        (part, len({each.group for each in own}), len(own), sum(len(each.marks) for each in own))
        for part in Part
        if (own := [each for each in written if each.part == part])
    ]
    terminal.show(terminal.table(["Part"], rows, ["Groups" if converting else "Recordings", "Pictures", "Boxes"]))
    notes = list(dataset.notes)
    if layout == Layout.YOLO and (ignored := sum(mark.ignored for each in written for mark in each.marks)):
        notes.append(f"YOLO cannot mark a box as difficult or as a crowd, so these were left out: {ignored}.")
    if not dataset.validation:
        notes.append("All the pictures come from one recording, so none is set aside for validation. Add another.")
    notes.append(f"Wrote {out}." if converting else f"Wrote {out}. The boxes are model-labelled: correct them first.")
    for note in notes:
        terminal.say(note)
