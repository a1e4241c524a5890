"""`fishway report` on a year of two cameras, beside Python's own SQLite and CSV modules."""

import csv
import sqlite3
from contextlib import closing
from functools import partial

from fishway.results.ledger.database import FILE_NAME
from timing.bench import cpu_seconds
from timing.ledgers import filled
from timing.startup import LEDGER, importing_s
from timing.tables import Costs

SUMS = "SELECT CAST(unix_s / {} AS INT), camera_id, species, direction, count(*) FROM passages GROUP BY 1, 2, 3, 4"
LIST = """SELECT date(unix_s, 'unixepoch'), datetime(unix_s, 'unixepoch'), camera_id, id, corrected_direction,
corrected_species, length_share, confidence, direction, species FROM passages ORDER BY camera_id, unix_s"""
JOBS = (
    ("day", "csv", SUMS.format(86_400)),
    ("day", "html", SUMS.format(86_400)),
    ("day", "xlsx", SUMS.format(86_400)),
    ("hour", "csv", SUMS.format(3600)),
    ("passage", "csv", LIST),
)


def reports(bench):
    """`fishway report` with 20,000 passages and 200,000"""
    table = Costs("`report`")
    for number in bench.sizes(20_000):
        with bench.scratch() as data, filled(data, number):
            for by, form, query in JOBS:
                cost = bench.fishway("report", "--data", data, "--by", by, f"--{form}", f"report.{form}")
                least_s = importing_s(bench, LEDGER) + cpu_seconds(partial(export, data, query))
                table.add(f"By {by}, as {form}", f"{number:,} passages", cost, {"imports and one query": least_s})


def export(data, query):
    with closing(sqlite3.connect(data / FILE_NAME)) as database, (data / "plain.csv").open("w", newline="") as file:
        csv.writer(file).writerows(database.execute(query))
