"""The results stage."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import exists, select

from fishway.core.errors import UsageError
from fishway.core.passages import Direction
from fishway.core.records import (
    Camera,
    CameraLog,
    CameraStanding,
    Claim,
    CountedFile,
    Entry,
    Evidence,
    KeptWindow,
    Posting,
    Snapshot,
    Survey,
    Tally,
)
from fishway.core.safe_files import write_whole
from fishway.core.settings import ClipSettings
from fishway.results.ledger import files, live, naming, rows, schema
from fishway.results.ledger.database import Database
from fishway.results.ledger.media import Media
from fishway.results.ledger.schema import passages, tallies

PRUNED_AT_ONCE = 500  # so that other writers get their turn

log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, data: Path, url: str | None = None) -> None:
        try:
            data.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot write {data}: {error.strerror}. Give --data a folder you may write to.") from None
        self.database, self.media = Database(data, url), Media(data)

    def record(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            match entry:
                case Evidence():
                    self._attach(entry)
                case Snapshot():
                    self._show(entry)
                case KeptWindow():
                    self._keep(entry)
                case _:
                    self._count(entry)

    def claim(self, camera: Camera, source: str, recipe: str) -> Claim:
        with self.database.writing() as connection:
            return live.claim(connection, camera, source, recipe)

    def find_counted(self, ids: Iterable[str]) -> Iterator[CountedFile | None]:
        for recording in ids:
            with self.database.reading() as connection:
                found = files.find(connection, recording)
            yield found

    def read_camera(self, camera: Camera, since_s: float, awaiting_evidence: bool = False) -> CameraLog:
        with self.database.reading() as connection:
            return live.read(connection, camera, since_s, awaiting_evidence)

    def survey(self, cameras: bool = True) -> Survey:
        with self.database.reading() as connection:
            identity = connection.execute(select(schema.ledger.c.identity)).scalar_one()
            if not cameras:
                return Survey(identity, ())
            by_camera = defaultdict(list)
            for row in connection.execute(select(tallies).order_by(*tallies.primary_key)):
                if row.machine or row.totaliser:
                    tally = Tally(row.species, Direction(row.direction), row.machine, row.is_live, row.totaliser)
                    by_camera[row.camera_id].append(tally)
            standings = [
                CameraStanding(Camera(row.site, row.name), row.watermark_s, row.fault, tuple(by_camera[row.id]))
                for row in connection.execute(select(schema.cameras))
            ]
        return Survey(identity, tuple(sorted(standings, key=lambda standing: standing.camera)))

    def prune_clips(self, retention: ClipSettings) -> None:
        """Pictures stay. So does the clip of a passage that awaits review, unless the settings say otherwise."""
        expired = passages.c.stored_s < time.time() - retention.keep_days * 86_400
        query = select(passages.c.id).where(passages.c.clip_start_s.is_not(None), expired)
        if not retention.delete_unreviewed:
            query = query.where(passages.c.is_reviewed)
        while True:
            with self.database.reading() as connection:
                due = list(connection.scalars(query.limit(PRUNED_AT_ONCE)))
            if not due:
                return
            for passage in due:
                self.media.clip(passage).unlink(missing_ok=True)
            with self.database.writing() as connection:
                connection.execute(passages.update().where(passages.c.id.in_(due)).values(clip_start_s=None))

    def _count(self, entry: Posting | CountedFile) -> None:
        for record in entry.passages:
            self.media.picture(record.passage_id)  # which refuses an id that is no file's name
        with self.database.writing() as connection:
            if isinstance(entry, Posting):
                live.post(connection, entry)
            gone = files.store(connection, entry) if isinstance(entry, CountedFile) else []
        self.media.delete(gone)
        if entry.passages:
            self.database.position()  # for the witness

    def _attach(self, evidence: Evidence) -> None:
        """Without room, the passage is named, and goes on awaiting its pictures."""
        own, is_written = passages.c.id == evidence.passage_id, False
        with self.database.reading() as connection:
            awaits = connection.scalar(select(exists().where(own, passages.c.awaits_evidence)))
        if awaits:
            with _sparing_the_count("A passage's pictures and clip"):
                self.media.write(evidence)
                is_written = True
        kept = {"has_picture": bool(evidence.picture), "clip_start_s": evidence.clip_start_s if evidence.clip else None}
        with self.database.writing() as connection:
            if is_written:
                connection.execute(passages.update().where(own).values(awaits_evidence=False, **kept))
            naming.name(connection, {evidence.passage_id: evidence.identity})

    def _show(self, snapshot: Snapshot) -> None:
        with self.database.reading() as connection:
            row = rows.camera_row(connection, snapshot.camera)
        if row:
            with suppress(OSError):
                write_whole(self.media.snapshot(row["id"]), snapshot.picture)

    def _keep(self, window: KeptWindow) -> None:
        from fishway.results.audit.footage import keep_window

        with _sparing_the_count("Footage for audits"):
            keep_window(
                self, window.camera, window.start_s, window.end_s, window.probability, window.clip, window.clip_start_s
            )


@contextmanager
def _sparing_the_count(subject: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.error("%s cannot be stored", subject, extra={"cause": str(error)})
