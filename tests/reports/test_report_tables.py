import csv
import io
import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pytest

from entries import NOON_S, counted, decide, describe, live, passage
from fishway.core.gaps import Gap
from fishway.core.passages import NOT_A_FISH, Direction
from fishway.core.records import Camera
from fishway.results.ledger.corrections import Naming, Review, add_missed
from fishway.results.ledger.service import Ledger
from fishway.results.reports.forms import render
from fishway.results.reports.reading import read_report
from fishway.results.reports.request import By, Figure, Form, Request, parse_lengths

DAY_S, WEST = 86_400, Camera("weir", "west")


def filmed(name, fish, start_s=NOON_S, **more):
    return counted(name, [passage(*each, start_s=start_s, name=name) for each in fish], start_s, **more)


def download(ledger, form=Form.CSV, **choices):
    with ledger.database.reading() as connection:
        report = read_report(connection, Request(**choices))
    return render(report, form).content


def table(ledger, *columns, form=Form.CSV, **choices):
    rows = csv.DictReader(io.StringIO(download(ledger, form, **choices).decode("utf-8-sig")))
    return [tuple(row[column] for column in columns) for row in rows]


def test_time_not_watched_is_blank_and_watched_time_without_fish_is_zero(ledger):
    fish = [(1, "up"), (2, "down"), (3, "down")]
    ledger.record([filmed("a", fish), filmed("b", [], NOON_S + 2 * DAY_S), filmed("c", [(1, "up")], None, length_s=30)])

    assert table(ledger, "date", "species", "up", "down", "net", "basis", "observed_minutes", "period_minutes") == [
        ("2026-05-01", "unknown", "1", "2", "-1", "machine", "1", "1440"),
        ("2026-05-02", "unknown", "", "", "", "not observed", "0", "1440"),
        ("2026-05-03", "unknown", "0", "0", "0", "machine", "1", "1440"),
        ("undated", "unknown", "1", "0", "1", "machine", "0.5", ""),
    ]
    assert table(ledger, "date", "up", first_day=date(2026, 5, 3), last_day=date(2026, 5, 4)) == [
        ("2026-05-03", "0"),
        ("2026-05-04", ""),
        ("undated", "1"),
    ]


@pytest.mark.parametrize(("day", "hours", "at_one"), [(date(2026, 3, 8), 23, 1), (date(2026, 11, 1), 25, 2)])
def test_a_day_on_which_the_clocks_change_has_all_its_hours(ledger, day, hours, at_one):
    describe(ledger, timezone="America/Los_Angeles")
    start_s = datetime(day.year, day.month, day.day, tzinfo=ZoneInfo("America/Los_Angeles")).timestamp()
    live(ledger, start_s, start_s + hours * 3600, [passage(start_s + hour * 3600 + 5) for hour in range(hours)])

    by_hour = table(ledger, "time", "up", "observed_minutes", by=By.HOUR)

    assert table(ledger, "date", "up", "period_minutes") == [(str(day), str(hours), str(hours * 60))]
    assert [row[1:] for row in by_hour] == [("1", "60")] * hours
    assert len({time for time, _, _ in by_hour if "T01:00" in time}) == at_one


def test_a_fish_before_the_count_day_starts_belongs_to_the_day_before(ledger):
    describe(ledger, day_starts="12:30")
    ledger.record([filmed("a", [(1700, "up"), (1900, "down")], length_s=3600)])

    assert table(ledger, "date", "net") == [("2026-04-30", "1"), ("2026-05-01", "-1")]
    assert [row for row in table(ledger, "date", "time", "net", by=By.HOUR) if row[-1]] == [
        ("2026-04-30", "2026-05-01T12:00:00+00:00", "1"),
        ("2026-05-01", "2026-05-01T12:30:00+00:00", "-1"),
    ]


def test_every_camera_shows_and_a_total_adds_only_those_that_the_settings_name(ledger):
    ledger.record([filmed("a", [(1, "up")]), filmed("b", [(1, "up"), (9, "up")], camera=WEST, length_s=30)])

    assert table(ledger, "camera", "up") == [("east", "1"), ("west", "2")]
    assert table(ledger, "camera", "up", total=True) == [("east", "1")]
    describe(ledger, cameras=("east", "west"), total_of=["east", "west"])
    assert table(ledger, "camera", "up", "observed_minutes", total=True) == [("east + west", "3", "0.5")]


def test_a_camera_with_only_undated_footage_has_only_undated_rows(ledger):
    ledger.record([filmed("a", [(1, "up")]), filmed("b", [(1, "down")], None, camera=WEST)])

    assert table(ledger, "date", "camera", "net") == [("2026-05-01", "east", "1"), ("undated", "west", "-1")]


def test_each_figure_says_whose_it_is(ledger):
    species = ["carp", "eel", "eel", "otter", "pike", "unknown"]
    ledger.record([file := filmed("a", [(at_s, "up", name) for at_s, name in enumerate(species)])])
    _, eel, _, otter, pike, unknown = (each.passage_id for each in file.passages)
    decide(ledger, Review(eel, "Ana", Direction.DOWN, "eel"), Review(otter, "Ana", Direction.UP, NOT_A_FISH))
    decide(ledger, Review(pike, "Ana", Direction.UP, "pike"), Naming(unknown, "model", "carp", 0.8))
    with ledger.database.writing() as connection:
        add_missed(connection, "a", 30, "Ana", Direction.UP, "pike")

    assert table(ledger, "species", "up", "down", "basis", "machine_up", "reviewed_up") == [
        ("carp", "2", "0", "machine", "1", "0"),
        ("eel", "1", "1", "partly reviewed", "2", "0"),
        ("otter", "0", "0", "reviewed", "1", "0"),
        ("pike", "2", "0", "reviewed", "1", "2"),
        ("unknown", "0", "0", "machine", "1", "0"),
    ]
    assert table(ledger, "species", "machine_species", "basis", "confidence", by=By.PASSAGE)[-2:] == [
        ("carp", "unknown", "machine", "0.8"),
        ("pike", "", "reviewed", ""),
    ]
    assert table(ledger, "figure", "carp", "eel", "basis", form=Form.WIDE) == [("net", "2", "0", "partly reviewed")]


@pytest.mark.parametrize("seed", range(4))
def test_every_form_of_a_report_adds_up_to_the_same_fish(tmp_path, seed):
    rng, ledger = np.random.default_rng(seed), Ledger(tmp_path)
    zone = ["Asia/Kathmandu", "Australia/Lord_Howe", "Europe/Oslo", "America/Santiago"][seed]
    describe(ledger, timezone=zone, day_starts=f"{rng.integers(24):02}:{rng.integers(4) * 15:02}")
    start_s, end_s = NOON_S - 35 * DAY_S, NOON_S - 24 * DAY_S  # three of the four change their clocks
    fish = [
        passage(at_s, species=str(rng.choice(["eel", "carp"]))) for at_s in rng.uniform(start_s, end_s, 200).tolist()
    ]
    live(ledger, start_s, end_s, fish, [Gap(start_s + DAY_S, start_s + 3 * DAY_S, "black")])

    def sums(key="date", **choices):
        rows = table(ledger, key, "up", **choices)
        return Counter(name for name, up in rows for _ in range(int(up or 0)))

    assert sums().total() == 200
    assert sums() == sums(by=By.HOUR) == sums(lengths_cm=(30,))
    assert sums() == Counter(day for (day,) in table(ledger, "date", by=By.PASSAGE))
    wide = table(ledger, "eel", "carp", form=Form.WIDE, by=By.SEASON, wide_figure=Figure.UP)
    assert [tuple(str(sums("species", by=By.SEASON)[name]) for name in ("eel", "carp"))] == wide


def test_fish_are_counted_by_length_class_once_their_camera_has_a_scale(ledger):
    shares = [0.1, 0.29996, 0.559, 0.56, None]
    fish = [replace(passage(at_s, start_s=NOON_S), length_share=share) for at_s, share in enumerate(shares)]
    ledger.record([counted("a", fish)])
    assert table(ledger, "length_class", "up", lengths_cm=(30, 56))[-1] == ("unmeasured", "5")

    ledger.record([replace(counted("a", fish), recipe='{"width_cm": 100}')])

    assert table(ledger, "length_class", "up", lengths_cm=parse_lengths("30, 56 cm")) == [
        ("under 30 cm", "1"),
        ("30 to under 56 cm", "2"),
        ("56 cm and over", "1"),
        ("unmeasured", "1"),
    ]
    assert table(ledger, "length_cm", by=By.PASSAGE) == [("10.0",), ("30.0",), ("55.9",), ("56.0",), ("",)]
    assert table(ledger, "unknown, 56 cm and over", form=Form.WIDE, lengths_cm=(56,)) == [("1",)]


def test_a_recorder_with_a_reset_clock_adds_no_decades_of_blank_rows(ledger):
    ledger.record([filmed("a", [(1, "up")]), filmed("reset", [(1, "up")], 1_000_000_000.0)])

    assert table(ledger, "date", "up") == [("2001-09-09", "1"), ("2026-05-01", "1")]
    assert table(ledger, "first_date", "last_date", "up", by=By.SEASON) == [("2001-09-09", "2026-05-01", "2")]


def test_names_stay_text_in_every_form(tmp_path):
    names, ledger = ["=1+1", "<script>$x^$", "date", "拉萨裂腹鱼", "#N/A"], Ledger(tmp_path)
    ledger.record([filmed("a", [(at_s, "down", name) for at_s, name in enumerate(names)])])

    sheet = openpyxl.load_workbook(io.BytesIO(download(ledger, Form.XLSX)))["By day"]
    page = download(ledger, Form.HTML).decode()

    assert {cell.value for cell in sheet["D"] if cell.data_type == "s"} >= set(names)
    assert (sheet["A2"].value, sheet["G2"].value) == (datetime(2026, 5, 1), -1)
    assert ("'=1+1", "-1") in table(ledger, "species", "net")
    assert table(ledger, "date", "date (2)", "拉萨裂腹鱼", form=Form.WIDE) == [("2026-05-01", "-1", "-1")]
    assert "<script" not in page and "&lt;script&gt;$x^$" in page and "拉萨裂腹鱼" in page
    assert set(re.findall(r'(?:src|href)="([a-z]*)', page)) == {"data"}


def test_a_settings_file_or_a_flag_sets_the_count_day_and_leaves_the_ledger_as_it_is(fishway, tmp_path):
    Ledger(tmp_path / "fishway-data").record([filmed("a", [(1, "up")]), filmed("b", [(1, "up")], camera=WEST)])
    cameras = "{east: {loop: a.mp4}, west: {loop: b.mp4}}"
    (tmp_path / "site.yaml").write_text(
        f"upstream: left\nsites: {{weir: {{day_starts: '13:00', total_of: [east, west], cameras: {cameras}}}}}"
    )

    def row(*flags):
        assert fishway("report", "--total", "--csv", "out.csv", *flags).status == 0
        return (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()[1]

    assert row("--config", "site.yaml").startswith("2026-04-30,weir,east + west,unknown,2,")
    assert row("--day-starts", "12:15").startswith("2026-04-30,weir,east,unknown,1,")
    assert row().startswith("2026-05-01,weir,east,unknown,1,")


def test_the_command_writes_every_form_and_replaces_only_its_own_files(fishway, tmp_path):
    Ledger(tmp_path / "data").record([filmed("a", [(1, "up")])])
    (water := tmp_path / "water.csv").write_text("Date,Temp (C)\n2026-05-01,11.5\n")
    files = "--csv", "long.csv", "--wide", "wide.csv", "--xlsx", "all.xlsx", "--html", "out/all.html"
    openpyxl.Workbook().save(tmp_path / "mine.xlsx")

    assert [fishway("report", "--data", "data", "--water", water, *files).status for _ in range(2)] == [0, 0]
    assert (tmp_path / "wide.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "date,site,camera,observed_minutes,period_minutes,figure,basis,unknown,Temp (C)",
        "2026-05-01,weir,east,1,1440,net,machine,1,11.5",
    ]
    assert "2026-05-01" in fishway("report", "--data", "data").out
    for arguments, said in (
        (["--csv", water], "not a report"),
        (["--xlsx", "mine.xlsx"], "not a report"),
        (["--csv", water, "--water", water], "overwrite the input"),
        (["--csv", "data/ledger.sqlite"], "End the name with .csv"),
        (["--by", "passage", "--html", "a.html"], "--csv or --xlsx"),
        (["--lengths", "50,30"], "rising"),
        (["--site", "dam"], "The sites are weir"),
        (["--from", "2026-06-01", "--to", "2026-05-01"], "before the first"),
    ):
        ran = fishway("report", "--data", "data", *arguments)
        assert (ran.status, said in ran.err) == (2, True), ran.err
    assert "has no ledger" in fishway("report", "--data", "typo").err
    assert not (tmp_path / "typo").exists()
