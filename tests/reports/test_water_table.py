from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from fishway.core.calendars import Calendar
from fishway.core.errors import UsageError
from fishway.results.reports.water import read_water
from fishway.results.tally_options import DateOrder

OSLO = Calendar(ZoneInfo("Europe/Oslo"))
MAY_2 = date(2026, 5, 2)


@pytest.fixture
def read(tmp_path):
    def water(text, calendar=OSLO, order=None):
        (path := tmp_path / "water.csv").write_text(text, encoding="utf-8")
        return read_water(path, calendar, order)

    return water


def day_means(water, day=MAY_2):
    return water.means((water.calendar.start_of(day), water.calendar.start_of(day + timedelta(1))))


@pytest.mark.parametrize(
    "text",
    [
        "date,temp,flow\n2026-05-02,11.5,1200\n",
        "Weir logger\n\nDatum;Temperatur;Abfluss\n02.05.2026;11,5;1.200,0\n13.05.2026;9;3\n",
        'Date,Temp,Flow,Notes\n5/2/2026,11.5 °C,"1,200",rain\n5/13/2026,n/a,980.5,\nAverage,11.5,1090\n',
        "日期,水温,流量\n2026年5月2日,11.5,1200\n",
        "Year,Month,Day,T,Q\n2026,5,2,11.5,1200\n",
        "Date,Time,T,Q\n,,°C,m3/s\n2026-05-02,06:00,11,1100\n,18:00,12,1300\n,19:00,-9999,\n",
        '#,"Date Time, GMT-07:00",T,Q\n1,2026-05-01 14:00,0,0\n2,2026-05-01 15:00,11.5,1200\n',
        "# gauge\nsite_no\tdatetime\tT\tT_cd\tQ\n15s\t20d\t14n\t10s\t14n\n1410\t2026-05-02\t11.5\tA\t1200\n",
        "time,T,Q\n2026-05-01T21:59:00Z,0,0\n2026-05-01T22:00:00Z,11.5,1.2e3\n",
    ],
)
def test_readings_are_read_as_people_and_loggers_save_them(read, text):
    assert day_means(read(text)) == [11.5, 1200]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("date,temp\n02/05/2026,11\n", "line 2.*--dates"),
        ('date,flow\n2026-05-02,"1,200"\n', "line 2.*decimals or thousands"),
        ("date,temp\n2026-05-02,11\n2026-05-03,1O.5\n2026-05-04,9\n", "line 3.*not a number"),
        ("date,temp\n2026-05-02,11\n,12\n", "line 3.*no date"),
        ("date,station,temp\n2026-05-02,A,11\n2026-05-02,B,12\n", "one place"),
        ("date,weather\n2026-05-02,rain\n", "no readings"),
        ("temp,flow\n11,12\n", "no header"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(read, text, said):
    with pytest.raises(UsageError, match=said):
        read(text)


def test_a_daily_reading_holds_for_its_count_day_and_no_other(read):
    calendar = Calendar(OSLO.zone, time(6))
    water, start_s = read("date,temp\n02/05/2026,11\n", calendar, DateOrder.DMY), calendar.start_of(MAY_2)

    hours = [water.means((start_s + hour * 3600, start_s + hour * 3600 + 3600)) for hour in (-1, 0, 23, 24)]

    assert hours == [[None], [11], [11], [None]]


def test_the_hour_that_the_clocks_show_twice_has_two_readings(read):
    water = read("time,temp\n" + "".join(f"2026-10-25 0{hour}:30,{n}\n" for n, hour in enumerate([0, 1, 2, 2, 3])))
    start_s = OSLO.start_of(date(2026, 10, 25))

    assert [water.means((start_s + n * 3600, start_s + n * 3600 + 3600)) for n in range(5)] == [[n] for n in range(5)]
