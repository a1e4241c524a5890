import csv
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fishway.core import sheets
from fishway.core.errors import UsageError
from fishway.core.moments import MomentReader


def read(path):
    synonyms = {"file": {"file", "clip"}, "count": {"count"}}
    return sheets.read_sheet(path, synonyms, lambda found: "file" in found, "a file column")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.tuples(st.text('a鱼,;"é', min_size=1), st.integers(0, 99).map(str)), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_cells_survive_any_separator_with_titles_and_footnotes(tmp_path_factory, rows, separator, encoding):
    path = tmp_path_factory.mktemp("sheet") / "table.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        lines = [["Weir, spring; 2024"], ["Clip:", "all"], [], [" CLIP ", "Count (fish)"], *rows, [], ["By A. Smith"]]
        csv.writer(file, delimiter=separator).writerows(lines)
    sheet = read(path)

    assert sheet.meanings == ["file", "count"]
    assert [(row.line, tuple(row.cells)) for row in sheet.rows] == list(enumerate(rows, 5))


def workbook_of(path, **tables):
    workbook = openpyxl.Workbook()
    for title, rows in tables.items():
        worksheet = workbook.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    workbook.save(path)
    return path


def test_the_table_is_found_among_other_worksheets_but_two_are_refused(tmp_path):
    rows = [["file", "count"], ["a", 2.0]]

    assert read(workbook_of(tmp_path / "a.xlsx", notes=[["Cold day"]], may=rows)).rows[0].cells == ["a", "2"]
    with pytest.raises(UsageError, match="sheets may, june"):
        read(workbook_of(tmp_path / "b.xlsx", may=rows, june=rows))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "file\n鱼\n".encode("gbk"), "CSV UTF-8"),
        ("a.csv", b"", "no header"),
        ("a.csv", b"a,1\n", "Name a file column"),
        ("a.xlsx", b"file,count\n", "Save it again"),
        ("a.xls", b"", "Save it as .xlsx"),
        ("a.csv", None, "Cannot read"),
        pytest.param("a.csv", b"file\n" * 300_000, "limit", id="too large"),
    ],
)
def test_a_file_that_is_no_table_is_refused_with_a_remedy(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(sheets, "MAX_MEGABYTES", 1)
    if content is not None:
        (tmp_path / name).write_bytes(content)

    with pytest.raises(UsageError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-05-31T14:30",
        "2024/5/31 14:30:00",
        "31.05.2024 14.30",
        "5/31/24 2:30 PM",
        "31-May-24 1430",
        "Friday, May 31st, 2024 at 2:30 p.m.",
        "2024年5月31日 14时30分",
        "20240531143000",
        "45443.6041666667",
    ],
)
def test_moments_are_read_as_people_type_them(cell):
    day, clock = MomentReader([cell]).read(cell)

    assert clock.on(day) == datetime(2024, 5, 31, 14, 30)


def test_other_cells_settle_the_order_of_day_and_month():
    assert MomentReader(["13/02/2024"]).read("01/02/2024")[0].month == 2
    assert MomentReader(["02/13/2024"]).read("01/02/2024")[0].month == 1
    with pytest.raises(ValueError, match="day or the month first"):
        MomentReader(["13/02/2024", "02/13/2024"]).read("01/02/2024")


@pytest.mark.parametrize("rest", ["c.mp4,3,\nd.mp4,4,\n", 'c.mp4,3,"\nd.mp4,4,\n'])
def test_a_stray_quote_never_swallows_rows_silently(tmp_path, rest):
    (tmp_path / "table.csv").write_text(f'file,count,notes\na.mp4,1,murky\nb.mp4,2,"\n{rest}')

    with pytest.raises(UsageError, match="line 3: a quotation mark"):
        read(tmp_path / "table.csv")
