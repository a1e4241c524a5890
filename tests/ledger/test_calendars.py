"""A site's hours and count days."""

from datetime import date, datetime, time
from itertools import islice
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from pydantic import ValidationError

from fishway.core.calendars import Calendar, edges_until
from fishway.core.sites import SiteSettings


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Europe/Oslo", date(2026, 3, 29), 23),
        ("Europe/Oslo", date(2026, 10, 25), 25),
        ("America/Santiago", date(2026, 9, 6), 23),  # which has no midnight
        ("Australia/Lord_Howe", date(2026, 10, 4), 23.5),
        ("Asia/Kathmandu", date(2026, 3, 29), 24),
    ],
)
def test_a_day_is_as_long_as_the_clocks_make_it(zone, day, hours):
    calendar = Calendar(ZoneInfo(zone))

    start_s, end_s = islice(calendar.day_edges(calendar.start_of(day) + 1), 2)

    assert (end_s - start_s) / 3600 == hours
    assert len(list(edges_until(calendar.hour_edges(start_s), end_s))) == int(hours) + 1


@pytest.mark.parametrize("zone", ["America/St_Johns", "Pacific/Chatham", "Australia/Lord_Howe", "Pacific/Apia"])
def test_every_moment_is_in_the_day_and_the_hour_that_it_is_given(zone):
    rng = np.random.default_rng(0)
    for moment_s in [*rng.uniform(1.3e9, 1.9e9, 300), *np.arange(1_325_100_000, 1_325_400_000, 3000.0)]:
        calendar = Calendar(ZoneInfo(zone), time(rng.integers(24), 15 * rng.integers(4)))
        day_s, hour_s = (list(islice(walk(moment_s), 2)) for walk in (calendar.day_edges, calendar.hour_edges))

        assert day_s[0] == calendar.start_of(calendar.day_of(moment_s)) <= moment_s < day_s[1]
        assert hour_s[0] <= moment_s < hour_s[1] <= hour_s[0] + 5400
        assert datetime.fromtimestamp(hour_s[0], calendar.zone).minute == 0


@pytest.mark.parametrize(
    ("keys", "remedy"), [({"day_starts": "06:10"}, "quarter hour"), ({"total_of": ["west"]}, "cameras are east")]
)
def test_a_wrong_count_day_or_total_is_refused(keys, remedy):
    with pytest.raises(ValidationError, match=remedy):
        SiteSettings(cameras={"east": {"loop": "clip.mp4"}}, **keys)
