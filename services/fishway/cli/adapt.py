"""`fishway adapt`: tuning the detector to a site, with no labels. It needs the `train` extra."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import Seed
from fishway.cli.outputs import check_suffix
from fishway.cli.train import (
    Cutouts,
    Minutes,
    Out,
    prepare_training,
    run_training,
    say_failures,
    scoring_detector,
)
from fishway.core.choices import Upstream
from fishway.core.errors import InputError, UsageError

if TYPE_CHECKING:
    from fishway.core.counts import Failure
    from fishway.trainer.site_job import Trial
    from fishway.video.files import VideoFile

MOST_VIDEOS = 200  # that are opened


def adapt(
    videos: Annotated[list[str], typer.Argument(help="Videos or folders of one camera, from day and night.")],
    out: Out,
    minutes: Minutes = 10,
    cutouts: Cutouts = None,
    start: Annotated[
        Path | None, typer.Option("--from", metavar="FILE.onnx", help="Tune this model, and not the shipped one.")
    ] = None,
    upstream: Annotated[
        Upstream, typer.Option(case_sensitive=False, help="Which way upstream lies in the picture.")
    ] = Upstream.RIGHT,
    seed: Seed = 0,
) -> None:
    """Tune the detector to a site, with no labels. The model is written only if it validates better."""
    from fishway.detector.heatmap import SHIPPED_MODEL

    start = start or SHIPPED_MODEL
    check_suffix("--out", out, [".onnx"])
    prepare_training(out, [start])
    from fishway.cli import terminal
    from fishway.core.safe_files import write_whole
    from fishway.scenery.fish import read_cutouts
    from fishway.trainer import site_footage, site_job
    from fishway.trainer.detector_job import Options
    from fishway.trainer.exported_weights import exported_traits
    from fishway.trainer.loop import Budget
    from fishway.trainer.props import Props
    from fishway.trainer.site_labels import label_site

    if not (traits := exported_traits(start)).uses_background:
        raise UsageError(f"{start} learned from stills, and uses no background. Leave --from out, or give another.")
    sprites = read_cutouts(cutouts, held_out=False) if cutouts else []
    failures: list[Failure] = []
    with terminal.waiting("Reading the videos"):
        files = _videos(videos, failures)
        size = traits.input_size(round(files[0].width * files[0].pixel_aspect), files[0].height)
        bursts = site_footage.read_bursts(files, size, not upstream.vector[0], failures)
        if len(bursts) < site_footage.FEWEST_BURSTS:
            raise UsageError("There is too little footage to tune and validate on. Give half a minute or more of it.")
        labelled = list(zip(label_site(scoring_detector(start), bursts), site_footage.held_out(bursts), strict=True))
    taught, kept = ([photo for own, is_held in labelled if is_held == side for photo in own] for side in (False, True))

    options, candidate = Options(start, cutouts=cutouts, frozen_share=1), out.with_suffix(".candidate.onnx")
    run_training(
        lambda: site_job.site_job(taught, Props(sprites, []), traits, options), candidate, Budget(minutes), seed
    )
    with terminal.waiting("Validating"), tempfile.TemporaryDirectory() as folder:
        scenes = site_job.write_trial_scenes(kept, Props(sprites, []), Path(folder))
        before, after = (site_job.try_out(scoring_detector(model), scenes, kept) for model in (start, candidate))
    terminal.say(_comparison(before, after, len(kept)), stderr=False)
    if after.beats(before):
        write_whole(out, candidate.read_bytes())
        terminal.say(f"The tuned model validates better. Wrote {out}; count with --detector {out}.", stderr=False)
        terminal.say("That is not a count, so compare both models with a tally before you switch.", stderr=False)
    else:
        terminal.say(f"The tuned model is no better, so {out} was not written. Keep the one you have.", stderr=False)
    candidate.unlink()
    say_failures(failures)


def _videos(arguments: list[str], failures: "list[Failure]") -> "list[VideoFile]":
    from fishway.core.counts import Failure
    from fishway.ingest.inputs import find_inputs
    from fishway.video.files import probe

    inputs, videos = find_inputs(arguments), []
    if inputs.streams or inputs.sequences:
        raise UsageError("adapt reads recordings, not live cameras or MOT sequences. Give it video files.")
    failures += inputs.failures
    for path in inputs.videos[:: len(inputs.videos) // MOST_VIDEOS + 1]:
        try:
            videos.append(probe(path))
        except InputError as error:
            failures.append(Failure(str(path), str(error)))
    if not (videos := [video for video in videos if not video.is_own_output]):
        cause = f"{failures[0].source}: {failures[0].reason}" if failures else "Give the originals of annotated ones."
        raise UsageError(f"There is no video to learn from. {cause}")
    return videos


def _comparison(before: "Trial", after: "Trial", frames: int) -> str:
    lines = [
        f"On {frames} held-out frames, before and after:",
        f"  AP50 on composed fish: {before.ap50:.3f}, {after.ap50:.3f}",
        "  No real fish swam in those frames, so only composed ones were tried."
        if before.real_share is None
        else f"  Boxes of real fish found surely: {before.real_share:.0%}, {after.real_share:.0%}",
    ]
    return "\n".join(lines)
