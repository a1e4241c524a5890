"""`fishway count`: checking, counting, and writing what was asked for."""

import json
import math
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tzlocal

from fishway.cli import count_report, terminal
from fishway.cli.count_outputs import OutputFiles, Outputs
from fishway.cli.wiring import Wiring, cores, make_observer
from fishway.core.choices import STAGES, Service
from fishway.core.counts import Count, Failure
from fishway.core.errors import ServiceError, UsageError
from fishway.core.settings import Settings
from fishway.ingest.archive import Archive
from fishway.ingest.inputs import Inputs, find_inputs
from fishway.ingest.job import CountJob
from fishway.ingest.workers import Progress
from fishway.results.summary import summarise
from fishway.tracker.line_check import check_line

if TYPE_CHECKING:
    from fishway.cli.count_streams import StreamJob

MOST_DEFAULT_WORKERS = 8  # more would outrun a laptop's disk and memory
SOME_FAILED, INTERRUPTED = 1, 130


@dataclass(frozen=True, slots=True)
class Outcome:
    summary: dict[str, Any]
    status: int


def run_count(
    arguments: list[str], settings: Settings, outputs: Outputs, config: Path | None = None, duration_s: float = math.inf
) -> Outcome:
    zone, inputs, wiring = settings.timezone or _local_zone(), find_inputs(arguments), Wiring(settings)
    wiring.check(*STAGES)
    observer, device, models = wiring.observer(settings), wiring.described_detector().device, wiring.models()
    workers = settings.workers or min(cores(), MOST_DEFAULT_WORKERS)
    with terminal.waiting("Reading the files' times"):
        job = CountJob(inputs, settings, zone, observer, workers, wiring.results if wiring.has_ledger else None)
    streams = _stream_job(inputs, wiring)
    for scene in {count.scene for count in job.counts}:
        check_line(scene)
    files = OutputFiles(outputs, job, settings, zone, has_streams=bool(streams))
    files.check(filter(None, [config, settings.detector, settings.species, settings.start_times]))
    stores = (wiring.tracker, wiring.results) if job.counts or streams else None
    count_report.show_plan(job, zone)
    files.write_preview()

    interrupted = False
    with _stopping_gently(job.progress), terminal.showing_logs():
        try:
            if stores:
                archive = Archive(stores[1], wiring.embedder, models)
                with terminal.progress_bar("Counting", job.length_s, lambda: job.progress.read_s):
                    job.run(partial(make_observer, settings), stores[0], archive, files.need_tracks)
            interrupted = job.progress.stopping  # after this, Ctrl-C is the usual end of a stream
            if streams and not interrupted:
                terminal.say("Counting live. Ctrl-C ends it.")
                streams.run(duration_s, lambda: job.progress.stopping, files.write_live_preview)
            if stores and not wiring.link(Service.RESULTS):
                wiring.ledger.prune_clips(settings.clips)
        except ServiceError as error:
            job.failures.append(Failure("the rest", f"{error} Then run the same command again, which resumes."))
        finally:
            counts = list[Count]([*job.counts, *(streams.counts if streams else ())])
            files.write_passages(counts)
        summary = summarise(counts, job.failures + (streams.failures if streams else [])) | {
            "upstream": " and ".join(sorted({count.scene.upstream for count in job.counts} or {settings.upstream})),
            "device": device.value,
            "interrupted": interrupted,
            "reused": job.reused,
            "passages_file": files.passages and str(files.passages),
        }
        try:
            files.write_tracks()
            files.write_annotated()
        finally:
            if outputs.as_json:
                print(json.dumps(summary, indent=2))
            count_report.show_summary(summary, files.written, totals=not outputs.as_json)
    interrupted = interrupted or (job.progress.stopping and not streams)
    return Outcome(summary, INTERRUPTED if interrupted else SOME_FAILED if summary["failed"] else 0)


def _stream_job(inputs: Inputs, wiring: Wiring) -> "StreamJob | None":
    if not inputs.streams:
        return None
    from fishway.cli.count_streams import StreamJob

    return StreamJob(inputs.streams, wiring)


@contextmanager
def _stopping_gently(progress: Progress) -> Iterator[None]:
    """Ctrl-C ends the footage where it has been read to, so all that follows runs as usual."""
    before = {number: signal.signal(number, lambda *_: progress.stop()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _local_zone() -> tzinfo:
    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError):
        raise UsageError("This computer's time zone cannot be read. Give the recorder's with --timezone.") from None
