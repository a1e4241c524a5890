"""What `fishway count` tells a person before and after. Only the totals go to standard output."""

from collections import defaultdict
from datetime import timedelta, tzinfo
from pathlib import Path
from typing import Any

from rich.table import Table

from fishway.cli.terminal import duration, say, show, table
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.ingest.job import CountJob

MOST_LINES = 20  # of one kind of note; --json has them all
SHORTEST_TOLD_GAP_S = 0.5
PLACES = {"right": "to the right", "left": "to the left", "up": "at the top", "down": "at the bottom"}


def show_plan(job: CountJob, zone: tzinfo) -> None:
    """What was made of the files' names, so that a wrong reading is seen before the wait."""
    by_camera = defaultdict(list)
    for recording, _ in job.videos:
        by_camera[recording.camera].append(recording)
    for camera, recordings in by_camera.items():
        footage = duration(sum(recording.video.duration_s for recording in recordings))
        spans = [(r.start, r.start + timedelta(seconds=r.video.duration_s)) for r in recordings if r.start]
        line = f"Camera {camera}: {_plural(len(recordings), 'file')}, {footage}"
        if spans:
            first, last = min(spans)[0].astimezone(zone), max(end for _, end in spans).astimezone(zone)
            line += f", {first:%Y-%m-%d %H:%M:%S} to {last:%Y-%m-%d %H:%M:%S}, time zone {zone}"
        if unknown := len(recordings) - len(spans):
            line += f"; {_plural(unknown, 'file')} with no start time" + (", counted separately" if unknown > 1 else "")
        say(line)
    for sequence, count in job.sequences:
        say(f"Camera {count.camera}: a MOT sequence of {duration(sequence.duration_s)}")
    _say_some(list(dict.fromkeys(job.warnings)))
    _say_some([f"{path} only repeats another file, and is passed over." for path in job.repeats])


def show_summary(summary: dict[str, Any], written: list[Path], totals: bool) -> None:
    if totals and summary["cameras"]:
        show(_table("Camera", summary["cameras"], summary if len(summary["cameras"]) > 1 else None))
        if set(summary["species"]) - {UNKNOWN_SPECIES}:
            show(_table("Species", summary["species"], None))
        place = PLACES.get(summary["upstream"], "as each camera's settings say")
        say(f"Upstream was taken to be {place}. --upstream changes that.", stderr=False)
    longest_first = sorted(summary["unobserved"], key=lambda gap: gap["start_s"] - gap["end_s"])
    _say_some(
        [
            f"Not observed: {gap['source']} from {gap['start_s']:.1f} s to {gap['end_s']:.1f} s ({gap['reason']})"
            for gap in longest_first
            if gap["end_s"] - gap["start_s"] >= SHORTEST_TOLD_GAP_S
        ]
    )
    for failure in summary["failed"]:
        say(f"Failed: {failure['input']}: {failure['reason']}")
    if summary["not_fish"]:
        say(f"Left out as not a fish: {summary['not_fish']}.")
    if summary["reused"]:
        say(f"The ledger already held the count of {_plural(summary['reused'], 'input')}.")
    if summary["interrupted"]:
        say("Stopped early. The passages found so far are kept, and the same command resumes.")
    for path in written:
        say(f"Wrote {path}")


def _table(heading: str, rows: dict[str, dict[str, Any]], total: dict[str, Any] | None) -> Table:
    watched = "observed_s" in next(iter(rows.values()))
    cells = [
        [name, row["up"], row["down"], row["net"], *([duration(row["observed_s"])] if watched else [])]
        for name, row in [*rows.items(), *([("All", total)] if total else [])]
    ]
    return table([heading], cells, ["Up", "Down", "Net", *(["Observed"] if watched else [])])


def _say_some(lines: list[str]) -> None:
    for line in lines[:MOST_LINES]:
        say(line)
    if len(lines) > MOST_LINES:
        say(f"... and {len(lines) - MOST_LINES} more like these.")


def _plural(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
