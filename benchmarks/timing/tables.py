"""Markdown tables, printed a row at a time."""

import numpy as np


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cell if isinstance(cell, str) else figure(cell) for cell in cells), "|", flush=True)


def figure(number):
    """To about three digits."""
    return f"{number:,.{0 if isinstance(number, int) or number >= 100 else 1 if number >= 10 else 2}f}"


def growth(before, after):
    """Of the time, which comes first, and of the memory, which comes last."""
    return f"{after[0] / before[0]:.1f}, {after[-1] / before[-1]:.1f}" if before else ""


class Costs:
    """A job is added again at ten times its size, and that row says how many times its time and memory grew.

    The first figure is the one compared, with the row before and with the peers and limits.
    """

    FIGURES, BESIDE = ("CPU s", "Wall s"), "CPU s"

    def __init__(self, title):
        beside = f"Peer or limit: {self.BESIDE} (fishway's multiple)"
        table(title, "Job", "Size", *self.FIGURES, "MB", beside, "Growth: time, memory")
        self._before = {}

    def add(self, job, size, cost, beside):
        """`beside` has the time of each peer or limit."""
        others = "; ".join(f"{name}: {figure(its)} ({figure(cost[0] / its)})" for name, its in beside.items())
        row(job, size, *cost, others, growth(self._before.get(job), cost))
        self._before[job] = cost


class Waits(Costs):
    FIGURES, BESIDE = ("Median, ms", "95%, ms"), "ms"

    def add(self, job, size, taken_ms, megabytes, beside):
        medians = {name: np.median(its_ms) for name, its_ms in beside.items()}
        super().add(job, size, (*np.percentile(taken_ms, [50, 95]), megabytes), medians)
