"""Counting error on real and generated video: the defaults, each part taken away or added, and the paper's system.

    python benchmarks/accuracy.py ../shared/data WORK_FOLDER [TABLE ...]

It needs Linux and the ffmpeg command. Altered and generated videos are kept in WORK_FOLDER for the next run.
"""

import argparse
import os
import subprocess
import tempfile
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cache, partial
from pathlib import Path

from fishway.cli.wiring import Wiring, make_observer
from fishway.core.settings import Settings
from fishway.ingest.archive import Archive
from fishway.ingest.inputs import find_inputs
from fishway.ingest.job import CountJob
from fishway.results.agreement import measure
from fishway.results.ledger.service import Ledger
from fishway.results.passages_csv import write_passages
from fishway.results.tally_comparison import compare_files
from fishway.results.tally_options import Options
from fishway.scenery.fish import read_cutouts
from rivers import make_river

ALTERATIONS = {  # FFmpeg filter, and the way upstream then lies
    "mirrored": ("hflip", "right"),
    "darkened to 40%": ("colorchannelmixer=rr=0.4:gg=0.4:bb=0.4", "left"),
    "grey": ("hue=s=0", "left"),
    "half the frame rate": ("framestep=2", "left"),
    "scaled to 720p": ("scale=1280:720,setsar=1", "left"),
}
CROWDINGS, MURKS = (1, 3, 6), (0.0, 0.4, 0.7)
RIVER_MINUTES, RIVERS_A_CELL = 1.5, 2
FIRST_SEED = 1000  # settings were chosen on seeds below this
PAPER_THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8)


@dataclass(frozen=True)
class Footage:
    videos: Path
    reference: Path
    upstream: str = "right"


@dataclass(frozen=True)
class Method:
    flags: tuple = ()
    without: str = ""


class BlindToBackground:
    """The same detector, given each picture as its own background."""

    def __init__(self, detector):
        self.detect, self._describe = detector.detect, detector.describe

    def describe(self, width, height):
        return replace(self._describe(width, height), uses_background=False)


def observer_without(part, settings):
    observer = make_observer(settings)
    if part == "background":
        return replace(observer, detector=BlindToBackground(observer.detector))
    if part == "gate":
        return replace(observer, every_frame=True)
    return replace(observer, embedder=None) if part == "re-ID" else observer


class Bench:
    def __init__(self, data, work, first_seed=FIRST_SEED):
        self.data, self.work, self.first_seed = data, work, first_seed
        self.ladder = Footage(data / "ladder-window/videos", data / "ladder-window", "left")
        self.river = Footage(data / "river-counter/videos", data / "river-counter")
        self.score = cache(self._score)
        work.mkdir(parents=True, exist_ok=True)

    def altered(self, name):
        graph, upstream = ALTERATIONS[name]
        folder = self.work / graph.partition("=")[0]
        folder.mkdir(exist_ok=True)
        for video in self.ladder.videos.iterdir():
            if not (folder / video.name).exists():
                encode = ["-vf", graph, "-an", "-pix_fmt", "yuv420p", "-preset", "veryfast", "-crf", "20"]
                subprocess.run(["ffmpeg", "-v", "error", "-i", video, *encode, folder / video.name], check=True)
        return Footage(folder, self.ladder.reference, upstream)

    def generated(self, crowdings=CROWDINGS, murks=MURKS):
        """Each murk shows the same fish doing the same things."""
        rivers = []
        for crowding in crowdings:
            for murk in murks:
                for seed in range(self.first_seed + 10 * crowding, self.first_seed + 10 * crowding + RIVERS_A_CELL):
                    folder = self.work / f"river-{seed}-{crowding}-{murk}"
                    if not (folder / "passages.csv").exists():
                        cutouts = read_cutouts(self.data / "fish-cutouts", held_out=True)
                        make_river(cutouts, seed, RIVER_MINUTES, crowding, murk).write(folder)
                    rivers.append(Footage(folder / "videos", folder))
        return rivers

    def _score(self, footage, method):
        settings = Settings.load({"upstream": footage.upstream, **dict(method.flags)})
        observer, wiring = partial(observer_without, method.without, settings), Wiring(settings)
        job = CountJob(find_inputs([str(footage.videos)]), settings, UTC, observer(), len(os.sched_getaffinity(0)))
        with tempfile.TemporaryDirectory() as scratch:
            archive = Archive(Ledger(Path(scratch)), wiring.embedder, wiring.models())
            job.run(observer, wiring.tracker, archive)
            write_passages(Path(scratch, "passages.csv"), job.counts, UTC)
            return measure(compare_files(Path(scratch, "passages.csv"), footage.reference, Options())).total

    def cell(self, sets, method=None):
        scores = [self.score(footage, method or Method()) for footage in sets]
        wrong, true = sum(round(score.nmae * score.true) for score in scores), sum(score.true for score in scores)
        return f"{wrong / true:.2f} ({wrong} in {true})"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def real(bench):
    heading("Footage", "Counted", "Error")
    sets = {"ladder-window": bench.ladder} | {f"ladder-window, {name}": bench.altered(name) for name in ALTERATIONS}
    for name, footage in (sets | {"river-counter": bench.river}).items():
        row(name, bench.score(footage, Method()).counted, bench.cell([footage]))


def generated(bench):
    heading("Fish in a school", *(f"Murk {murk}" for murk in MURKS))
    for crowding in CROWDINGS:
        row(crowding, *(bench.cell(bench.generated([crowding], [murk])) for murk in MURKS))


def ablation(bench):
    methods = {
        "Defaults": Method(),
        "With MSRCR": Method((("enhance", "msrcr"),)),
        "With MSRCP": Method((("enhance", "msrcp"),)),
        "Without the background channels": Method(without="background"),
        "Without re-ID": Method(without="re-ID"),
        "Every frame, with no gate": Method(without="gate"),
    }
    heading("Method", "ladder-window", "river-counter", "Generated, murk 0.4")
    for name, method in methods.items():
        row(name, *(bench.cell(sets, method) for sets in ([bench.ladder], [bench.river], bench.generated(murks=[0.4]))))


def paper(bench):
    heading("Method", "ladder-window", "river-counter")
    row("Defaults", bench.cell([bench.ladder]), bench.cell([bench.river]))
    for threshold in PAPER_THRESHOLDS:
        method = Method((("preset", "paper"), ("min_score", threshold)))
        row(
            f"`--preset paper --min-score {threshold}`",
            bench.cell([bench.ladder], method),
            bench.cell([bench.river], method),
        )


if __name__ == "__main__":
    tables = {table.__name__: table for table in (real, generated, ablation, paper)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(tables)}; all by default")
    given = parser.parse_args()
    bench = Bench(given.data, given.work)
    for name in given.tables or tables:
        tables[name](bench)
