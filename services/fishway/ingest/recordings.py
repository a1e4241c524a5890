"""Each video with its camera and its start time."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from fishway.core.counts import Failure
from fishway.core.digests import digest
from fishway.core.errors import InputError
from fishway.core.records import Camera, CountedFile, Fingerprint
from fishway.core.settings import Settings
from fishway.ingest.fingerprints import fingerprint_of
from fishway.ingest.inputs import Inputs
from fishway.ingest.names import Labeller, camera_folder
from fishway.video.files import VideoFile, probe

FindCounted = Callable[[list[str]], list[CountedFile | None]]


@dataclass(frozen=True, slots=True)
class Recording:
    video: VideoFile
    fingerprint: Fingerprint
    camera: str
    start: datetime | None  # in UTC, with the clock's offset applied
    series: tuple[Path, str]  # its folder and its name's form, which files from one recorder share
    site: str | None = None  # as the ledger has it, unless the settings name one
    timezone: str = ""


@dataclass(frozen=True, slots=True)
class Catalogue:
    recordings: list[Recording]
    copies: list[Path]
    failures: list[Failure]
    warnings: list[str]


def catalogue(inputs: Inputs, settings: Settings, zone: tzinfo, threads: int, find_counted: FindCounted) -> Catalogue:
    """What neither the settings nor a file's name state is as the ledger has it, so a copy joins its original."""
    labeller = Labeller(settings.name_pattern, settings.start_times)
    folder_names = distinct_names(set(map(camera_folder, inputs.videos)))
    with ThreadPoolExecutor(threads) as pool:
        probed = list(pool.map(_probe_or_failure, inputs.videos))
    found = Catalogue([], [], [each for each in probed if isinstance(each, Failure)], [])
    videos = [each for each in probed if not isinstance(each, Failure)]
    counted = dict(zip((video.path for video, _ in videos), find_counted([own.id for _, own in videos]), strict=True))
    filed_under = defaultdict[Path, set[Camera]](set)
    for path, file in counted.items():
        filed_under[camera_folder(path)].update([file.camera] if file else [])
    by_content = defaultdict[str, list[tuple[Recording, str | None]]](list)
    for video, fingerprint in videos:
        # An annotated copy that was left beside the recordings would count every fish twice.
        if video.is_own_output and video.path not in inputs.named:
            continue
        label, folder, before = labeller.label(video.path), camera_folder(video.path), counted[video.path]
        if label.warning:
            found.warnings.append(label.warning)
        own_zone = ZoneInfo(before.timezone) if before and before.timezone and not settings.timezone else zone
        if start := label.start or video.created:
            start = start.replace(tzinfo=start.tzinfo or own_zone).astimezone(UTC)
            start += timedelta(seconds=settings.clock_offset)
        if before and before.start_s is not None and not label.start and not (start and settings.clock_offset):
            start = datetime.fromtimestamp(before.start_s, UTC)
        known = before.camera if before else next(iter(filed_under[folder])) if len(filed_under[folder]) == 1 else None
        camera = settings.camera or label.channel or (known.name if known else folder_names[folder])
        site = known.site if known and "site" not in settings.model_fields_set else None
        # Two recordings may open alike, as with a recorder's logo, but not from one camera at one time.
        when = start.timestamp() if start else video.path.name
        placed = replace(fingerprint, opening=digest(fingerprint.opening, camera, when))
        recording = Recording(video, placed, camera, start, (folder, label.series), site, getattr(own_zone, "key", ""))
        by_content[fingerprint.content].append((recording, label.channel))
    for alike in by_content.values():
        _sort_copies(alike, found)
    found.warnings.extend(_doubts(found.recordings))
    return found


def _sort_copies(alike: list[tuple[Recording, str | None]], found: Catalogue) -> None:
    """Files with the same bytes are one recording, unless their names give one start and different channels."""

    def originality(pair: tuple[Recording, str | None]) -> tuple[object, ...]:
        recording, path = pair[0], pair[0].video.path
        return recording.start is None, pair[1] is None, recording.start, len(path.parts), len(str(path)), path

    (first, first_channel), *others = sorted(alike, key=originality)
    found.recordings.append(first)
    cameras = {first.camera}
    for other, channel in others:
        if channel and first_channel and other.start == first.start and other.camera not in cameras:
            cameras.add(other.camera)
            own = replace(other.fingerprint, id=digest(other.fingerprint.content, channel))
            found.recordings.append(replace(other, fingerprint=own))
        else:
            found.copies.append(other.video.path)


def _doubts(recordings: list[Recording]) -> Iterator[str]:
    """What only the user can settle: files that claim one start."""
    alike: dict[object, Recording] = {}
    for recording in recordings:
        other = alike.setdefault((recording.camera, recording.start), recording)
        if recording.start and other is not recording:
            both = f"{recording.video.path} and {other.video.path}"
            yield f"{both} share a camera and a start. --start-times corrects it."


def distinct_names(paths: set[Path]) -> dict[Path, str]:
    """Each path's last part, with as many parts before it as tell it from the others."""
    names, pending, depth = {}, {path: Path(os.path.abspath(path)) for path in paths}, 1  # noqa: PTH100 - links keep their names
    while pending:
        sharing = defaultdict(list)
        for path, full in pending.items():
            sharing["/".join(full.parts[-depth:])].append(path)
        for name, group in sharing.items():
            if len({pending[path] for path in group}) == 1:
                for path in group:
                    names[path] = name
                    del pending[path]
        depth += 1
    return names


def _probe_or_failure(path: Path) -> tuple[VideoFile, Fingerprint] | Failure:
    try:
        return probe(path), fingerprint_of(path)
    except InputError as error:
        return Failure(str(path), str(error))
