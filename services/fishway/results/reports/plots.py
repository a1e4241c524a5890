"""A report's plots, as SVG. They hold no user's text: the page around them does, in a browser's fonts."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from io import BytesIO

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from fishway.core.calendars import Calendar
from fishway.results.reports.cells import Period

UP, DOWN, UNOBSERVED, WATER = "#0072b2", "#d55e00", "#dddddd", "#009e73"
Values = NDArray[np.float64]


def run_plot(days: Sequence[Period], hours: Sequence[Period], calendar: Calendar, species: str | None) -> bytes:
    """Run timing beside time of day. Both take dated periods only."""
    figure, (by_day, by_hour) = _figure(2.7)
    edges, fish = _day_edges(days, calendar), _fish(days, species)
    _draw_fish(by_day, edges, fish, [day.observed_s / (day.span_s[1] - day.span_s[0]) for day in days if day.span_s])
    _date_axis(by_day, edges)
    by_day.set(title="Run timing", ylabel="Fish a day")
    by_day.yaxis.set_major_locator(MaxNLocator(5, integer=True))

    clock = [datetime.fromtimestamp(hour.span_s[0], calendar.zone).hour for hour in hours if hour.span_s]
    observed_h = np.bincount(clock, [hour.observed_s / 3600 for hour in hours], 24)
    sums = np.array([np.bincount(clock, way, 24) for way in _fish(hours, species)])
    rates = np.divide(sums, observed_h, out=np.zeros_like(sums), where=observed_h > 0)
    _draw_fish(by_hour, np.arange(25.0), rates, observed_h / np.bincount(clock, minlength=24).clip(1))
    by_hour.set(title="Time of day", ylabel="Fish an observed hour", xticks=range(0, 25, 6), xlim=(0, 24))
    by_hour.xaxis.set_major_formatter("{x:02.0f}:00")
    figure.legend(*by_day.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return _svg(figure)


def water_plot(days: Sequence[Period], calendar: Calendar, means: Sequence[float | None]) -> bytes:
    figure, (axes, spare) = _figure(1.6)
    spare.set_axis_off()
    edges = _day_edges(days, calendar)
    axes.plot((edges[:-1] + edges[1:]) / 2, np.array(means, float), ".-", color=WATER, markersize=3, linewidth=1)
    axes.set(ylabel="Daily mean")
    _date_axis(axes, edges)
    return _svg(figure)


def _figure(height: float) -> tuple[Figure, list[Axes]]:
    """The margins are fixed, so that the dates of one plot lie under those of the last."""
    figure, foot = Figure(figsize=(11, height)), min(0.26, 0.45 / height + 0.1 * (height > 2))
    axes = [
        figure.add_axes((left, foot, width, 1 - foot - 0.3 / height)) for left, width in ((0.07, 0.57), (0.72, 0.26))
    ]
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _fish(periods: Sequence[Period], species: str | None) -> Values:
    """(2, N): up and down."""
    return np.array([cell.corrected if (cell := each.total(species)) else [0, 0] for each in periods], float).T


def _day_edges(days: Sequence[Period], calendar: Calendar) -> Values:
    """Each day's bar is centred on its date."""
    named = [calendar.day_of(day.span_s[0]) for day in days if day.span_s]
    return np.asarray(dates.date2num([*named, named[-1] + timedelta(1)]) - 0.5)  # type: ignore[no-untyped-call]


def _draw_fish(axes: Axes, edges: Values, fish: Values, observed_shares: Sequence[float] | Values) -> None:
    """Grey hangs from the top, as far down as the share of the time that was not observed."""
    shares, label, height = np.clip(observed_shares, 0, 1), "share of the time not observed", axes.get_xaxis_transform()
    axes.stairs(shares, edges, baseline=1, fill=True, color=UNOBSERVED, label=label, transform=height)
    axes.stairs(fish[0], edges, fill=True, color=UP, label="up")
    axes.stairs(-fish[1], edges, fill=True, color=DOWN, label="down")
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set_ylim(-1.08 * fish[1].max(), 1.08 * fish[0].max() or max(0.1 * fish[1].max(), 1))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):,g}"))


def _date_axis(axes: Axes, edges: Values) -> None:
    axes.set_xlim(edges[0], edges[-1])
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(dates.DateFormatter("%Y-%m-%d"))  # type: ignore[no-untyped-call]


def _svg(figure: Figure) -> bytes:
    figure.savefig(file := BytesIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return file.getvalue()
