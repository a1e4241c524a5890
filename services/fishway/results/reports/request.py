"""The user's choices for a report. The command line needs these before it loads anything heavy."""

import math
import re
from dataclasses import dataclass
from datetime import date, time
from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from fishway.core.errors import UsageError
from fishway.results.tally_options import DateOrder

MOST_EDGES = 50


class By(StrEnum):
    HOUR = "hour"
    DAY = "day"
    SEASON = "season"  # all of the chosen days together
    PASSAGE = "passage"


class Form(StrEnum):
    CSV = "csv"
    WIDE = "wide"
    XLSX = "xlsx"
    HTML = "html"


class Figure(StrEnum):
    UP = "up"
    DOWN = "down"
    NET = "net"


@dataclass(frozen=True, slots=True)
class Request:
    by: By = By.DAY
    site: str | None = None
    camera: str | None = None
    first_day: date | None = None  # count days, both included
    last_day: date | None = None
    total: bool = False  # each site's total in place of its cameras
    lengths_cm: tuple[float, ...] = ()  # the edges of length classes
    wide_figure: Figure = Figure.NET  # what a species' column holds
    water: Path | None = None
    water_dates: DateOrder | None = None
    day_starts: time | None = None  # in place of the site's

    def __post_init__(self) -> None:
        if self.day_starts and (self.day_starts.minute % 15 or self.day_starts.second):
            raise UsageError(f"A count day cannot start at {self.day_starts}. Give a quarter hour, such as 06:00.")
        if self.total and self.camera:
            raise UsageError("A report has either a site's total or one camera. Give --total or --camera.")
        edges = 0, *self.lengths_cm, math.inf
        if len(self.lengths_cm) > MOST_EDGES or not all(short < long for short, long in pairwise(edges)):
            raise UsageError(f"Give up to {MOST_EDGES} lengths in centimetres, above 0 and rising, as in 30,56.")

    def check_form(self, form: Form) -> None:
        if self.by == By.PASSAGE and form in (Form.WIDE, Form.HTML):
            raise UsageError("A list of passages comes as --csv or --xlsx. For the other forms, give --by day.")


def parse_lengths(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in re.split(r"[,;\s]+", text.lower().replace("cm", "")) if part)
    except ValueError:
        raise UsageError(f"--lengths cannot be {text}. Give the classes' edges in centimetres, as in 30,56.") from None
