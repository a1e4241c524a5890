"""The results stage."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    Posting,
    Survey,
    Tally,
)
from fishway.core.settings import ClipSettings
from fishway.results.ledger import files, live, schema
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
            if isinstance(entry, Evidence):
                self._attach(entry)
                continue
            for record in entry.passages:
                self.media.picture(record.passage_id)  # which refuses an id that is no file's name
            with self.database.writing() as connection:
                if isinstance(entry, Posting):
                    live.post(connection, entry)
                gone = files.store(connection, entry) if isinstance(entry, CountedFile) else []
            self.media.delete(gone)
            if entry.passages:
                self.database.position()  # for the witness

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

    def _attach(self, evidence: Evidence) -> None:
        """Without room, the passage goes on awaiting its evidence, and the count goes on."""
        own = passages.c.id == evidence.passage_id
        with self.database.reading() as connection:
            if not connection.scalar(select(exists().where(own, passages.c.awaits_evidence))):
                return
        try:
            self.media.write(evidence)
        except OSError as error:
            log.error("A passage's picture and clip cannot be stored", extra={"cause": str(error)})
            return
        kept = {"has_picture": bool(evidence.picture), "clip_start_s": evidence.clip_start_s if evidence.clip else None}
        with self.database.writing() as connection:
            connection.execute(passages.update().where(own).values(awaits_evidence=False, **kept))
