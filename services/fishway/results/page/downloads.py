"""Reports as files."""

import base64
import re
import tempfile
import threading
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import Base64Bytes, BaseModel, Field

from fishway.core.errors import FishwayError, UsageError
from fishway.results.page.cameras import Cameras
from fishway.results.page.desk import OwnDesk
from fishway.results.page.fields import Day, Number, Words
from fishway.results.page.refusals import Refusal
from fishway.results.reports.forms import render
from fishway.results.reports.reading import read_report
from fishway.results.reports.request import By, Figure, Form, Request, parse_lengths
from fishway.results.tally_options import DateOrder

TURN_WAIT_S = 30
_making = threading.Lock()  # a season by the hour takes seconds and much memory

router = APIRouter()


class Upload(BaseModel):
    name: str
    content: Base64Bytes


class Choices(BaseModel):
    """A site without a camera gives its total; neither gives every camera."""

    form: Form
    by: By = By.DAY
    site: Words | None = None
    camera: Number | None = None
    first_day: Day | None = None
    last_day: Day | None = None
    lengths: str = Field("", max_length=1000)
    wide_figure: Figure = Figure.NET
    water: Upload | None = None
    water_dates: DateOrder | None = None


@router.post("/reports")
def make_report(desk: OwnDesk, choices: Choices) -> dict[str, Any]:
    """The file comes in base64, beside the notes that go with it."""
    if not _making.acquire(timeout=TURN_WAIT_S):
        raise Refusal(429, "Another report is being made. Try again in a moment.")
    try:
        with tempfile.TemporaryDirectory() as folder, desk.database.reading() as connection:
            site, camera = choices.site, None
            if choices.camera is not None:
                named = Cameras(connection)[choices.camera][1].camera
                site, camera = named.site, named.name
            days, lengths = (choices.first_day, choices.last_day), parse_lengths(choices.lengths)
            water = _saved(choices.water, Path(folder)) if choices.water else None
            is_total = bool(site) and not camera
            request = Request(
                choices.by, site, camera, *days, is_total, lengths, choices.wide_figure, water, choices.water_dates
            )
            request.check_form(choices.form)
            try:
                report = read_report(connection, request, forms=[choices.form])
            except FishwayError as error:
                raise UsageError(str(error).replace(str(water), water.name)) if water else error from None
        name, media_type, content = render(report, choices.form)
    finally:
        _making.release()
    return {"name": name, "media_type": media_type, "content": base64.b64encode(content), "notes": report.notes}


def _saved(upload: Upload, folder: Path) -> Path:
    """Under nearly its own name, which the report cites."""
    path = folder / (re.sub(r"[^\w.-]+", "_", upload.name)[-50:].strip(".") or "water.csv")
    path.write_bytes(upload.content)
    return path
