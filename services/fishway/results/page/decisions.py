"""What reviewers decide. Each decision names the revision that its author saw, so none overwrites another unseen."""

from datetime import datetime
from typing import Any, Self

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, NaiveDatetime, model_validator

from fishway.core.passages import UNKNOWN_SPECIES, Direction
from fishway.core.records import Camera
from fishway.results.ledger.corrections import MOST_DECISIONS, Review, Stale, Withdrawal, add_missed, correct
from fishway.results.page.cameras import Cameras
from fishway.results.page.describing import describe, rows_with_ids
from fishway.results.page.desk import OwnDesk
from fishway.results.page.fields import Key, Number, Seconds, Words
from fishway.results.page.signing_in import Author

router = APIRouter()


class Decision(BaseModel):
    """With no direction it was no passage. With no species, the passage goes back to the machine."""

    id: Key
    revision: Number
    direction: Direction | None
    species: Words | None

    def by(self, author: str) -> Review | Withdrawal:
        if self.species is None:
            return Withdrawal(self.id, author, self.revision)
        return Review(self.id, author, self.direction, self.species, self.revision)


class Decisions(BaseModel):
    decisions: list[Decision] = Field(min_length=1, max_length=MOST_DECISIONS)


class MissedFish(BaseModel):
    """It is in a recording, or else in a live camera's footage, where `time` is by the site's clock."""

    camera: Number
    recording: Key | None = None
    offset_s: Seconds | None = None
    time: NaiveDatetime | None = Field(None, gt=datetime(1971, 1, 1), lt=datetime(3000, 1, 1))
    direction: Direction
    species: Words = UNKNOWN_SPECIES

    @model_validator(mode="after")
    def _check_moment(self) -> Self:
        if (self.offset_s is None) == (self.time is None) or (self.recording and self.time):
            raise ValueError("give offset_s, or for a live camera a time")
        return self


@router.post("/decisions", response_model=None)
def decide(desk: OwnDesk, author: Author, given: Decisions) -> list[dict[str, Any]] | JSONResponse:
    """All are stored or none. A 409 gives as `changed` those that have moved on, and as `gone` those recounted."""
    seen = {each.id: each.revision for each in given.decisions}
    try:
        with desk.database.writing() as connection:
            decided = correct(connection, [each.by(author) for each in given.decisions])
            return describe(connection, [decided[key] for key in seen])
    except Stale as error:
        with desk.database.reading() as connection:
            rows = rows_with_ids(connection, seen)
            changed = describe(connection, [row for row in rows if row["revision"] != seen[row["id"]]])
        gone = sorted(seen.keys() - {row["id"] for row in rows})
        return JSONResponse({"error": str(error), "changed": changed, "gone": gone}, 409)


@router.post("/missed")
def add_missed_fish(desk: OwnDesk, author: Author, fish: MissedFish) -> dict[str, Any]:
    with desk.database.writing() as connection:
        site, camera = Cameras(connection)[fish.camera]
        source: Camera | str = fish.recording or camera.camera
        offset_s = fish.time.replace(tzinfo=site.calendar.zone).timestamp() if fish.time else fish.offset_s or 0
        return describe(connection, [add_missed(connection, source, offset_s, author, fish.direction, fish.species)])[0]
