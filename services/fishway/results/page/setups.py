"""A camera's line, upstream arrow, region and scale, as drawn on one of its frames."""

import math
import re
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from fishway.core.choices import Upstream
from fishway.core.digests import digest
from fishway.core.errors import UsageError
from fishway.core.geometry import Scene
from fishway.core.setting_types import Line, Region
from fishway.core.setups import Setup
from fishway.core.stages import LONGEST_SIDE_PX
from fishway.results.ledger.corrections import Stale
from fishway.results.ledger.setups import read_setup, save_setup
from fishway.results.page.cameras import Cameras, counted_geometry
from fishway.results.page.desk import Desk, OwnDesk
from fishway.results.page.fields import Number
from fishway.results.page.signing_in import Author

SHORTEST_SCALE = 0.02  # of the picture's width; on less, a slip of one pixel is several percent
Side = Annotated[int, Field(ge=1, le=LONGEST_SIDE_PX)]

router = APIRouter(prefix="/cameras/{camera}/setup")


class Drawing(BaseModel):
    """`width` and `height` are those of the frame that it was drawn on."""

    width: Side
    height: Side
    upstream: Upstream
    line: Line = None
    region: Region
    scale_line: Line = None
    scale_cm: float | None = Field(None, gt=0, le=10_000, allow_inf_nan=False)

    def as_setup(self) -> Setup:
        if self.line is None:
            raise UsageError("There is no counting line. Draw one across the flow.")
        if (self.scale_line is None) != (self.scale_cm is None):
            raise UsageError("A scale needs both its line and that line's real length. Give both, or clear it.")
        width_cm = None
        if self.scale_line and self.scale_cm:
            x1, y1, x2, y2 = self.scale_line
            if (widths := math.hypot(x2 - x1, (y2 - y1) * self.height / self.width)) < SHORTEST_SCALE:
                raise UsageError("The scale is too short to measure by. Draw it along something longer.")
            width_cm = self.scale_cm / widths
        return Setup(self.upstream, self.line, self.region, self.scale_line, self.scale_cm, width_cm)


class Change(BaseModel):
    """`version` is the one that its author was shown. With no drawing, the camera goes back to its settings."""

    version: str
    drawing: Drawing | None


@router.get("")
def show_setup(desk: OwnDesk, camera: Number) -> dict[str, Any]:
    with desk.database.reading() as connection:
        return _present(desk, connection, camera)


@router.put("")
def change_setup(desk: OwnDesk, author: Author, camera: Number, change: Change) -> dict[str, Any]:
    setup = change.drawing.as_setup() if change.drawing else None
    if change.drawing and setup:
        try:
            desk.check_line(
                Scene(change.drawing.width, change.drawing.height, setup.upstream, setup.line, setup.region)
            )
        except UsageError as error:  # its remedies are worded for the command line
            raise UsageError(re.sub(r", such as --line [\d.,]*\d|--", "", str(error))) from None
    with desk.database.writing() as connection:
        if _present(desk, connection, camera)["version"] != change.version:
            raise Stale("Someone else has changed this camera's set-up meanwhile. Reload it, and look at theirs.")
        save_setup(connection, Cameras(connection)[camera][1].camera, setup, author)
        return _present(desk, connection, camera)


def _present(desk: Desk, connection: Connection, camera: int) -> dict[str, Any]:
    """The saved set-up, or else the latest run's geometry, or else that of the settings."""
    named = Cameras(connection)[camera][1].camera
    own = desk.settings.for_camera(named) if named in dict(desk.settings.cameras()) else desk.settings
    geometry = {"upstream": own.upstream, "line": own.counting_line, "region": own.region, "masks": own.masks}
    geometry |= counted_geometry(connection, camera)
    saved = read_setup(connection, camera)
    drawn = asdict(saved) if saved else dict.fromkeys(("scale_line", "scale_cm", "width_cm"))
    return geometry | drawn | {"is_saved": bool(saved), "version": digest(drawn)}
