"""A user's table of water temperature, flow or other readings, as means over a report's periods."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from statistics import fmean

from fishway.core.calendars import Calendar
from fishway.core.errors import UsageError
from fishway.core.moments import Clock, MomentReader, has_date, read_zone
from fishway.core.sheets import Row, Sheet, folded, read_sheet
from fishway.results.tally_options import DateOrder
from fishway.results.tally_words import SUMMARY

_MOMENTS = ("datetime", "timestamp", "dateandtime", "datetimelocal", "日期时间", "监测时间", "datumzeit", "fechahora")
_DATES = ("date", "sampledate", "obsdate", "readingdate", "日期", "datum", "fecha", "data", "dato")
_TIMES = ("time", "hour", "localtime", "timeofday", "时间", "时刻", "zeit", "uhrzeit", "heure", "hora")
# Loggers put their zone in the title, as in "Date Time, GMT-07:00".
_ZONES = [
    "",
    *(
        base + hour
        for base in ("gmt", "utc")
        for hour in ("", *(f"{n:02}{m}" for n in range(15) for m in ("00", "30")))
    ),
]
SYNONYMS = {
    "date": {title + zone for title in (*_MOMENTS, *_DATES) for zone in _ZONES},
    "time": {title + zone for title in _TIMES for zone in _ZONES},
    "year": {"year", "yr", "年"},
    "month": {"month", "mon", "月"},
    "day": {"day", "日"},
    "station": {"site", "siteno", "siteid", "station", "stationid", "location", "logger", "站点", "测站"},
    "row's number": {"#", "no", "id", "index", "record", "row", "序号"},
}
READING = re.compile(r"temp|flow|discharge|level|stage|turbid|温|流量|水位|浊度", re.IGNORECASE)
MISSING = {"", "na", "nan", "null", "none", "nd", "nodata", "missing", "ice", "eqp", "ssn", "bkw", "#na", "缺测"}
MISSING_NUMBERS = (-999, -9999, -99999, -999999, -999.9, -999.99, -99.9, -99)
NUMBER = re.compile(r"(?P<digits>[-+]?[.,]?\d[\d.,' ]*?)(?P<power>e[-+]?\d\d?)? ?(°? ?[cf]|°|cfs|cms|m3/s|m|ft|ntu)?")
GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ",."}

Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Readings:
    title: str
    moments_s: list[float]  # rising. A whole day's reading stands at the start of its count day
    values: list[float]


@dataclass(frozen=True, slots=True)
class Water:
    path: Path
    calendar: Calendar
    is_daily: bool
    columns: list[Readings]

    def means(self, span_s: Span | None) -> list[float | None]:
        """One for each column. A day's reading holds for each of its hours; nothing else is filled in."""
        if span_s is None:
            return [None] * len(self.columns)
        start_s = self.calendar.start_of(self.calendar.day_of(span_s[0])) if self.is_daily else span_s[0]
        within = (
            each.values[bisect_left(each.moments_s, start_s) : bisect_left(each.moments_s, span_s[1])]
            for each in self.columns
        )
        return [round(fmean(values), 3) if values else None for values in within]

    def notes_on(self, days_s: Iterable[Span | None]) -> Iterator[str]:
        yield f"{', '.join(each.title for each in self.columns)}: the mean of the readings in {self.path.name}."
        days = set(filter(None, days_s))
        if bare := sum(all(mean is None for mean in self.means(day_s)) for day_s in days):
            yield f"{self.path.name} has no reading for {bare} of the report's {len(days)} days."


def read_water(path: Path, calendar: Calendar, order: DateOrder | None = None) -> Water:
    """Every column of numbers is taken. Times are the site's, unless a cell or the title gives an offset."""
    sheet = read_sheet(path, SYNONYMS, _is_header, "the date and each reading, as in: date, temperature, flow")
    timed = _timed_rows(sheet, calendar, order)
    rows = [row for row, _, _ in timed]
    if len(stations := {row.cell(sheet.column("station")) for row in rows} - {""}) > 1:
        raise UsageError(f"{path} has readings from {', '.join(sorted(stations)[:5])}. Keep one place's rows.")
    columns = []
    for column, (title, meaning) in enumerate(zip(sheet.header.cells, sheet.meanings, strict=True)):
        if title and not meaning and (numbers := _numbers(sheet, column, rows)):
            pairs = sorted(
                (at_s, value) for (_, at_s, _), value in zip(timed, numbers, strict=True) if value is not None
            )
            columns.append(Readings(" ".join(title.split()), [at_s for at_s, _ in pairs], [each for _, each in pairs]))
    if not columns:
        raise UsageError(f"{path} has no readings. Give it a column of numbers beside the dates, with a title.")
    return Water(path, calendar, not any(has_clock for _, _, has_clock in timed), columns)


def _is_header(meanings: set[str]) -> bool:
    return bool(meanings & {"date", "time", "day"})


def _timed_rows(sheet: Sheet, calendar: Calendar, order: DateOrder | None) -> list[tuple[Row, float, bool]]:
    """Each with its moment, and whether it gave a time of day."""
    dates, clocks = sheet.column("date"), sheet.column("time")
    parts = [sheet.column(name) for name in ("year", "month", "day")]
    if dates is None and None in parts:
        dates, clocks = (clocks, None) if parts[2] is None else (parts[2], clocks)
    cells = ["-".join(map(row.cell, parts)).strip("-") if dates is None else row.cell(dates) for row in sheet.rows]
    reader = MomentReader(cells, order == DateOrder.DMY if order else None, ", or give --dates dmy or --dates mdy")
    stated = re.search(r"(utc|gmt) ?([-+][\d:]+)?", f"{sheet.header.cell(dates)} {sheet.header.cell(clocks)}".lower())
    found, day, seen = [], None, set[float]()
    for row, cell in zip(sheet.rows, cells, strict=True):
        is_remark = not has_date(cell) and not any(map(_number, row.cells))  # such as a row of units
        if is_remark or (not has_date(cell) and any(SUMMARY.search(each.casefold()) for each in row.cells[:2] if each)):
            continue
        with sheet.reading(row):
            own_day, clock = reader.read(cell)
            clock = reader.read(row.cell(clocks))[1] or clock
            if (day := own_day or (day if clock else None)) is None:  # people write a date once, beside its first time
                raise ValueError("the row has no date. Write dates as 2024-05-31, or remove the row.")
            zone = (clock and clock.zone) or read_zone(stated and stated[0]) or calendar.zone
        moment = (clock or Clock(timedelta())).on(day).replace(tzinfo=zone)
        # When the clocks go back, the second reading at one time is an hour after the first.
        seen.add(at_s := moment.replace(fold=moment.timestamp() in seen).timestamp())
        found.append((row, at_s, day, bool(clock and clock.since_midnight)))
    if any(has_clock for *_, has_clock in found):
        return [(row, at_s, True) for row, at_s, _, _ in found]
    return [(row, calendar.start_of(day), False) for row, _, day, _ in found]


def _number(cell: str) -> re.Match[str] | None:
    return NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).lower().replace("\u2212", "-").replace("\u2019", "'"))


def _numbers(sheet: Sheet, column: int, rows: list[Row]) -> list[float | None]:
    """Empty for a column of words. The whole column settles whether a comma is a decimal mark."""
    title = sheet.header.cells[column]
    matches = {row.line: _number(row.cell(column)) for row in rows if folded(row.cell(column)) not in MISSING}
    digits = {line: re.sub("[' ]", "", match["digits"]) for line, match in matches.items() if match}
    if not matches or (2 * len(digits) <= len(matches) and not (READING.search(title) and digits)):
        return []
    decimals = {
        mark for text in digits.values() for mark in re.findall("[.,]", text)[-1:] if not GROUPED[mark].fullmatch(text)
    }
    values: list[float | None] = []
    for row in rows:
        if row.line not in matches:
            values.append(None)
            continue
        cell, match, text = row.cell(column), matches[row.line], digits.get(row.line, "")
        if "," in text and not decimals:
            raise sheet.fault(row, f"the comma in {cell!r} may mark decimals or thousands. Write 1.234 or 1234.")
        decimal, group = ",." if decimals == {","} else ".,"
        whole = text.partition(decimal)[0]
        if not match or text.count(decimal) > 1 or (group in text and not GROUPED[group].fullmatch(whole)):
            raise sheet.fault(row, f"{cell!r} under {title!r} is not a number. Write it as 12.5, or leave it blank.")
        value = float(text.replace(group, "").replace(decimal, ".") + (match["power"] or ""))
        values.append(None if value in MISSING_NUMBERS else value)
    return values
