"""The files that `fishway count` writes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fishway.cli import terminal
from fishway.cli.outputs import check_outputs, check_suffix
from fishway.core.counts import Count
from fishway.core.errors import InputError, UsageError
from fishway.core.geometry import Scene
from fishway.core.settings import Settings
from fishway.ingest import mot
from fishway.ingest.job import CountJob
from fishway.ingest.recordings import distinct_names
from fishway.results.annotation import write_annotated, write_preview
from fishway.results.frame_boxes import boxes_by_frame, is_mot_tracks_file, write_mot_tracks
from fishway.results.passages_csv import is_passages_file, write_passages
from fishway.video.decoding import frame_times
from fishway.video.files import VideoFile, probe

if TYPE_CHECKING:
    from fishway.ingest.live.camera import LiveCamera


@dataclass(frozen=True, slots=True)
class Outputs:
    passages: Path | None = None
    annotate: Path | None = None
    preview: Path | None = None
    tracks: Path | None = None
    as_json: bool = False


class OutputFiles:
    def __init__(self, asked: Outputs, job: CountJob, settings: Settings, zone: tzinfo, has_streams: bool) -> None:
        self._asked, self._job, self._masks, self._zone = asked, job, settings.masks, zone
        self._has_streams = has_streams
        self.need_tracks = bool(asked.annotate or asked.tracks)
        self.written: list[Path] = []
        # A season's count is never lost for want of a flag.
        kept = settings.data / f"passages-{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.csv"
        self.passages = asked.passages or (kept if job.counts or has_streams else None)
        self._track_files = self._name_track_files(asked.tracks) if asked.tracks else {}

    def check(self, other_inputs: Iterable[Path]) -> None:
        asked, job = self._asked, self._job
        if self._has_streams and self.need_tracks:
            raise UsageError("--annotate and --tracks need recordings. For a stream, each passage's clip is in --data.")
        if (asked.annotate or asked.preview) and job.sequences and not job.videos:
            raise UsageError("A MOT sequence has no pictures to draw on. Leave out --annotate and --preview.")
        read = [
            *other_inputs,
            *job.repeats,
            *(count.path for count in job.counts),
            *(Path(failure.source) for failure in job.failures),
        ]
        read += [path / name for path in read if os.path.isdir(path) for name in mot.FILES]  # noqa: PTH112
        wanted = filter(None, [self.passages, asked.annotate, asked.preview, *self._track_files.values()])
        check_outputs(wanted, filter(os.path.exists, read))
        # A flag whose value was forgotten takes the first recording of a wildcard.
        for flag, path, suffixes in (
            ("--passages", asked.passages, [".csv"]),
            ("--annotate", asked.annotate, [".mp4"]),
            ("--preview", asked.preview, [".png", ".jpg"]),
            *(("--tracks", path, [".txt", ".csv", ""]) for path in self._track_files.values()),
        ):
            if path:
                check_suffix(flag, path, suffixes)
        for path, is_own in (
            (asked.passages, is_passages_file),
            (asked.annotate, _is_annotated),
            *((path, is_mot_tracks_file) for path in self._track_files.values()),
        ):
            if path and path.is_file() and path.stat().st_size and not is_own(path):
                raise UsageError(f"{path} exists, and fishway did not write it. Choose another name, or delete it.")

    def write_preview(self) -> None:
        if self._asked.preview and self._job.videos:
            recording, count = self._job.videos[0]
            self._write_preview(recording.video, count.scene)

    def write_live_preview(self, live: "LiveCamera") -> None:
        if self._asked.preview and (file := live.recorder.first_file):
            with suppress(InputError):  # the count names the fault
                video = live.spool.video(file)
                self._write_preview(video, live.settings.scene(video.width, video.height))

    def _write_preview(self, video: VideoFile, scene: Scene) -> None:
        assert self._asked.preview is not None
        write_preview(self._asked.preview, video, scene, self._masks)
        terminal.say(f"Check the line and the arrow in {self._asked.preview}.")
        self._asked = replace(self._asked, preview=None)

    def write_passages(self, counts: list[Count]) -> None:
        if self.passages:
            write_passages(self.passages, counts, self._zone)
            self.written.append(self.passages)

    def write_tracks(self) -> None:
        if not self._asked.tracks:
            return
        for recording, count in self._job.videos:
            times_s = frame_times(recording.video) if count.tracks else np.zeros(0)
            write_mot_tracks(self._track_files[count.path], boxes_by_frame(count.tracks, times_s))
        for sequence, count in self._job.sequences:
            times_s = np.arange(sequence.frame_count) / sequence.frame_rate
            write_mot_tracks(self._track_files[count.path], boxes_by_frame(count.tracks, times_s))
        self.written.append(self._asked.tracks)

    def write_annotated(self) -> None:
        job, drawn_s = self._job, 0.0
        if not self._asked.annotate or not job.videos or job.progress.stopping:
            return

        def keep_going(time_s: float) -> bool:
            nonlocal drawn_s
            drawn_s = time_s
            return not job.progress.stopping

        sources = [(recording.video, count) for recording, count in job.videos]
        with terminal.progress_bar("Annotating", sum(video.duration_s for video, _ in sources), lambda: drawn_s):
            write_annotated(self._asked.annotate, sources, self._masks, keep_going)
        self.written.append(self._asked.annotate)

    def _name_track_files(self, place: Path) -> dict[Path, Path]:
        sources = {count.path for count in self._job.counts}
        if len(sources) == 1 and not place.is_dir():
            return dict.fromkeys(sources, place)
        return {source: place / f"{name.lstrip('/')}.txt" for source, name in distinct_names(sources).items()}


def _is_annotated(path: Path) -> bool:
    try:
        return probe(path).is_own_output
    except InputError:
        return False
