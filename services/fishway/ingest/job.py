"""A whole count of files: everything that the user named, planned and then counted."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import tzinfo
from functools import cache, partial
from itertools import accumulate, chain
from pathlib import Path

from fishway.core.counts import Failure, SourceCount
from fishway.core.digests import digest
from fishway.core.errors import InputError
from fishway.core.patience import patiently
from fishway.core.records import Camera, CountedFile, Results
from fishway.core.settings import Settings
from fishway.core.stages import Tracker
from fishway.core.tracking import Opening
from fishway.ingest.archive import Archive, storable
from fishway.ingest.counting import TimelineCount
from fishway.ingest.coverage import Watched
from fishway.ingest.inputs import Inputs
from fishway.ingest.mot import Sequence, read_sequence
from fishway.ingest.observer import Observer, Sighting
from fishway.ingest.recipes import counting_recipe, upstream_of
from fishway.ingest.recordings import Recording, catalogue, distinct_names
from fishway.ingest.segments import Segment, cut_segments
from fishway.ingest.sieve import Sieve
from fishway.ingest.sources import Source, Stretch, cut_stretches, mark_apart, share_out, with_own_bases
from fishway.ingest.timelines import Timeline, join_timelines
from fishway.ingest.workers import Progress, observe_here, observe_in_workers

WORTH_WORKERS_S = 30.0  # less footage is counted sooner than workers can start


class CountJob:
    """Making one reads only the files' headers and joins. `run` fills in `videos` and `sequences`."""

    def __init__(
        self,
        inputs: Inputs,
        settings: Settings,
        zone: tzinfo,
        observer: Observer,
        workers: int,
        ledger: Results | None = None,
    ) -> None:
        """`ledger` knows where footage was filed before, and the set-ups that people have drawn."""
        self._settings, self._observer, self._workers, self._ledger = settings, observer, workers, ledger
        self._settings_of = cache(self._find_settings)
        found = catalogue(inputs, settings, zone, workers, self._find_counted)
        self.failures, self.warnings = inputs.failures + found.failures, found.warnings
        timelines = join_timelines(found.recordings)
        self.repeats = found.copies + [each.video.path for timeline in timelines for each in timeline.repeats]
        self.videos: list[tuple[Recording, SourceCount]] = []
        self._timelines = list(map(self._cut, timelines))
        index, shards = settings.shard
        stretches = [cut_stretches(sources, segments, "") for sources, segments in self._timelines]
        self._shares = share_out(stretches, index, shards)
        self._others = {
            source.count
            for every, own in zip(stretches, self._shares, strict=True)
            for stretch in (*every[: own.start], *every[own.stop :])
            for source in stretch.sources
        }
        self.videos = [(recording, count) for recording, count in self.videos if count not in self._others]
        self._sequences = self._read_sequences(inputs.sequences)[index::shards]
        self.sequences = [(sequence, source.count) for sequence, source in self._sequences]

        segments = [segment for _, own in self._timelines for segment in own]
        self._video_s = sum(segment.length_s for segment in segments)
        self.length_s = self._video_s + sum(each.duration_s for each, _ in self.sequences)
        self.progress = Progress(len(segments) + len(self.sequences))
        self.reused = 0  # inputs

    @property
    def counts(self) -> list[SourceCount]:
        return [count for _, count in chain(self.videos, self.sequences)]

    def run(
        self, make_observer: Callable[[], Observer], tracker: Tracker, archive: Archive, keep_tracks: bool = False
    ) -> None:
        """`make_observer` is called in each worker, so it must pickle. Keeping tracks rules out reuse."""
        settings, progress = self._settings, self.progress
        opening = Opening(preset=settings.preset, least_score=settings.least_score, wants_tracks=keep_tracks)
        filmed = [source for sources, _ in self._timelines for source in sources]
        mark_apart(filmed)
        filmed = [source for source in filmed if source.count not in self._others]
        archive.look_up(filmed + [source for _, source in self._sequences])

        def plan(stretches: list[Stretch], own: range) -> tuple[TimelineCount | None, slice]:
            """What is left to count, and its segments. A shard also counts a stretch on each side, and drops it."""
            stretches = with_own_bases(stretches[: own.stop + 1], own.start)
            reused = 0 if keep_tracks else archive.reuse(stretches[own.start :], len(own), self._workers)
            self.reused += sum(len(stretch.sources) for stretch in stretches[own.start :][:reused])
            if reused == len(own):
                return None, slice(0)
            first = own.start + reused if reused else max(own.start - 1, 0)
            ends = [0, *accumulate(stretch.segments for stretch in stretches)]
            return TimelineCount(stretches, first, opening, tracker), slice(ends[first], ends[-1])

        def store(source: Source, basis: str) -> None:
            if source.count not in self._others:
                archive.store(source, basis, self._workers)

        counts, segments = [], list[Segment]()
        for (sources, every), own in zip(self._timelines, self._shares, strict=True):
            rest, left = plan(cut_stretches(sources, every, counting_recipe(sources[0].settings, archive.models)), own)
            counts += [rest] if rest else []
            segments += every[left]
        progress.skipped_s = self._video_s - sum(segment.length_s for segment in segments)
        workers = min(self._workers, len(segments))
        if workers > 1 and sum(segment.length_s for segment in segments) > WORTH_WORKERS_S:
            observed = observe_in_workers(segments, make_observer, progress, workers)
        else:
            observed = observe_here(segments, self._observer, progress)
        with closing(observed):
            for count in counts:
                count.run(observed, store, lambda: progress.stopping)
        for index, (sequence, source) in enumerate(self._sequences, len(segments)):
            basis = digest(counting_recipe(source.settings, archive.models), source.fingerprint.id)
            if rest := plan([Stretch([source], 1, basis)], range(1))[0]:
                rest.run(iter([self._replay(sequence, source, index)]), store, lambda: progress.stopping)

    def _find_counted(self, ids: list[str]) -> list[CountedFile | None]:
        ledger = self._ledger
        found = patiently(lambda: list(ledger.find_counted(ids))) if ledger else [None] * len(ids)
        self._counted_upstream = {file.fingerprint.id: upstream_of(file.recipe) for file in found if file}
        return list(found)

    def _find_settings(self, name: str, site: str | None) -> Settings:
        own = (self._settings.model_copy(update={"site": site}) if site else self._settings).for_recordings_of(name)
        if self._ledger is None:
            return own
        return own.with_setup(
            patiently(partial(self._ledger.read_camera, Camera(own.site, storable(name)), math.inf, True)).setup
        )

    def _cut(self, timeline: Timeline) -> tuple[list[Source], list[Segment]]:
        settings, sources, before_s = self._settings_of(timeline.last.camera, timeline.last.site), [], 0.0
        observer = replace(self._observer, sieve=Sieve.of(settings))
        for entry in timeline.entries:
            recording, video = entry.recording, entry.recording.video
            scene = settings.scene(video.width, video.height, observer.wanted_input(video).class_names)
            count = SourceCount(
                str(video.path), recording.camera, entry.skip_s, entry.skip_s, width_cm=settings.width_cm, scene=scene
            )
            start_s = recording.start.timestamp() if recording.start else None
            advance_s = before_s + entry.gap_s - entry.skip_s
            sources.append(
                Source(count, recording.fingerprint, settings, video, start_s, advance_s, recording.timezone)
            )
            if (before := self._counted_upstream.get(recording.fingerprint.id)) not in (None, settings.upstream):
                self.warnings.append(
                    f"This count replaces one of camera {recording.camera} in which upstream was {before}. "
                    f"If that was right, run it again with --upstream {before}."
                )
            self.videos.append((recording, count))
            before_s = video.duration_s
        return sources, cut_segments(timeline, observer.sieve)

    def _read_sequences(self, paths: list[Path]) -> list[tuple[Sequence, Source]]:
        found: dict[str, tuple[Sequence, Source]] = {}
        for path, name in sorted(distinct_names(set(paths)).items()):
            try:
                sequence = read_sequence(path)
            except InputError as error:
                self.failures.append(Failure(str(path), str(error)))
                continue
            settings = self._settings_of(camera := self._settings.camera or name, None)
            scene = settings.scene(sequence.width, sequence.height, sequence.class_names)
            source = Source(
                SourceCount(str(path), camera, width_cm=settings.width_cm, scene=scene), sequence.fingerprint, settings
            )
            if found.setdefault(source.fingerprint.id, (sequence, source))[1] is not source:
                self.repeats.append(path)
        return list(found.values())

    def _replay(self, sequence: Sequence, source: Source, index: int) -> Iterator[Sighting | Watched]:
        until_s = 0.0
        for seen in Sieve.of(source.settings).sift(sequence.observations(), source.count.scene.view_px):
            if not self.progress.keep_going(index, seen.time_s):
                break
            until_s = seen.time_s + 1 / sequence.frame_rate
            yield Sighting(0, seen)
        yield Watched(0, 0, until_s)
