"""A window's footage: cut from its recording, or kept from a live camera."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from fishway.core.audit_windows import MARGIN_S, WINDOW_S, window_start
from fishway.core.digests import digest
from fishway.core.errors import InputError, UsageError
from fishway.core.records import Camera, Evidence
from fishway.results.audit.store import Window
from fishway.results.ledger import rows
from fishway.results.ledger.audit_schema import kept_windows
from fishway.results.ledger.schema import recordings
from fishway.results.ledger.service import Ledger


class FootageMissing(InputError):
    """The window stays in the sample until it is counted, or marked as uncountable."""

    def __init__(self, window: Window, cause_and_remedy: str) -> None:
        super().__init__(
            f"Window {window.number} cannot be shown. {cause_and_remedy} "
            "If the footage is lost for good, mark the window as uncountable."
        )


@dataclass(frozen=True, slots=True)
class Footage:
    """The fish to count are those that cross the line between `from_s` and `until_s` of the file."""

    mp4: bytes
    from_s: float
    until_s: float


def keep_window(
    ledger: Ledger, camera: Camera, start_s: float, end_s: float, probability: float, clip: bytes, clip_start_s: float
) -> None:
    """Raises OSError if the disk has no room. Times are from 1970."""
    if start_s % WINDOW_S or end_s - start_s != WINDOW_S or not 0 < probability <= 1 or not clip:
        raise UsageError("A kept window needs its footage, a whole minute of the clock, and a probability up to 1.")
    with ledger.database.writing() as connection:
        own = {"camera_id": rows.camera_id(connection, camera), "start_s": int(start_s)}
        if connection.execute(select(kept_windows).filter_by(**own)).first():
            return
        ledger.media.write(Evidence(_media_id(camera, start_s), clip=clip))
        connection.execute(kept_windows.insert().values(probability=probability, clip_start_s=clip_start_s, **own))


def window_footage(ledger: Ledger, window: Window) -> Footage:
    zero_s, mp4 = _kept(ledger, window) if window.path is None else _cut(ledger, window, window.path)
    return Footage(mp4, max(window.start_s - zero_s, 0), window.end_s - zero_s)


def _kept(ledger: Ledger, window: Window) -> tuple[float, bytes]:
    own = {"camera_id": window.camera_id, "start_s": window_start(window.start_s)}
    with ledger.database.reading() as connection:
        zero_s = connection.scalar(select(kept_windows.c.clip_start_s).filter_by(**own))
    if zero_s is None:
        raise FootageMissing(window, f"The footage of {window.camera} was not kept, as when the disk is full.")
    path = ledger.media.clip(_media_id(window.camera, window.start_s))
    try:
        return zero_s, path.read_bytes()
    except OSError as error:
        raise FootageMissing(window, f"{path}: {error.strerror}. Restore it from a backup.") from None


def _cut(ledger: Ledger, window: Window, drawn_path: str) -> tuple[float, bytes]:
    import av

    from fishway.video.excerpts import excerpts
    from fishway.video.files import probe

    with ledger.database.reading() as connection:  # counting a file again notes where it has moved
        query = select(recordings.c.path, recordings.c.size_bytes).filter_by(id=window.recording_id)
        path, size_bytes = connection.execute(query).first() or (drawn_path, 0)
    moved = "If it has moved, run `fishway count` on it where it is now."
    try:
        if (video := probe(Path(path))).size_bytes < size_bytes:
            raise InputError("It is shorter than the file that was counted.")
        span_s = max(window.start_s - MARGIN_S, 0), window.end_s + MARGIN_S
        for _, excerpt in excerpts([video], [span_s]):
            return excerpt.as_mp4()
        raise InputError("It has no pictures at that time.")
    except (InputError, av.FFmpegError) as error:
        raise FootageMissing(window, f"{path}: {error} {moved}") from None


def _media_id(camera: Camera, start_s: float) -> str:
    """In the form of a passage's, so that the media folder and backups treat its clip as any other."""
    return "p" + digest("audit", camera.site, camera.name, window_start(start_s), size=8)
