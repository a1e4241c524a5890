"""The services on one machine, with real Redis, PostgreSQL and RTSP cameras. It needs Linux.

export PYTHONPATH=tests
python benchmarks/suite_load.py WORK rate CLIP...   frames for each CPU second, through the services and alone
python benchmarks/suite_load.py WORK live           12 cameras: lag, and the delay from a fish to the ledger
python benchmarks/suite_load.py WORK replica        how soon a second detector takes its share
python benchmarks/suite_load.py WORK memory         each process's memory over 30 minutes
"""

import resource
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from fishway.results.ledger import schema
from fishway.video.decoding import frame_times
from fishway.video.files import probe
from rig import SWIM_S, Rig, Run
from suite import Suite

A_FIFTH = Run((1280, 720), 30, 60, 5 * SWIM_S)
LIVE_CAMERAS, LIVE_S, WARM_UP_S = 12, 180, 30
MEMORY_CAMERAS, MEMORY_MINUTES = 3, 30
REPEATS = 3


@contextmanager
def rigged(work, cameras):
    with tempfile.TemporaryDirectory(dir=work) as folder, Rig(Path(folder), cameras) as rig:
        yield rig


def cpu_s(processes):
    every = [
        each for process in processes for root in [psutil.Process(process.pid)] for each in (root, *root.children())
    ]
    return sum(sum(each.cpu_times()[:4]) for each in every)


def rate(work, *clips):
    """The services' own CPU time counts, and so do Redis's and PostgreSQL's."""
    print("| Clip | Alone | Through the services | Share |\n" + "| --- " * 4 + "|")
    with rigged(work, 0) as rig, Suite(rig.folder / "alone") as alone:
        rig.start_stages(more=())
        servers = [*rig.processes.values(), rig.redis, rig.postgres]

        def cost_s(suite, clip, turn):
            before_s = cpu_s(servers) * (suite is rig.suite) + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            # Another line each time, or the ledger would give the last count back.
            ran = suite.command("count", Path(clip).resolve(), "--workers", 1, "--line", f"0.50{turn},0,0.5,1")
            assert ran.returncode == 0, ran.stderr
            return (
                cpu_s(servers) * (suite is rig.suite) + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s
            )

        for clip in clips:
            rounds = [[cost_s(suite, clip, turn) for suite in (alone, rig.suite)] for turn in range(REPEATS)]
            here, there = (
                len(frame_times(probe(Path(clip)))) / statistics.median(each) for each in zip(*rounds, strict=True)
            )
            print(f"| `{Path(clip).stem}` | {here:.0f} | {there:.0f} | {there / here:.0%} |")


def release_in_turn(rig):
    """So that the cameras' fish do not all come at once."""
    for publisher in rig.publishers.values():
        publisher.release()
        time.sleep(A_FIFTH.every_s / len(rig.publishers))


def live(work):
    print("| Wiring | Cores used | Greatest lag | Fish counted | Delay: median, 99%, longest |\n" + "| --- " * 5 + "|")
    for command in (("run", "ingest"), ("serve",)):
        with rigged(work, LIVE_CAMERAS) as rig:
            if command != ("serve",):
                rig.start_stages(more=())
            rig.start_cameras(A_FIFTH.video(work), command)
            time.sleep(WARM_UP_S)  # a new camera's background needs its first 16 s
            release_in_turn(rig)
            ingest, began_s, before_s, lags_s = (
                rig.processes[command[-1]],
                time.time(),
                cpu_s(rig.processes.values()),
                [],
            )
            while time.time() - began_s < LIVE_S:
                time.sleep(5)
                lines = ingest.metrics_text().splitlines()
                lags_s += [float(line.split()[-1]) for line in lines if line.startswith("fishway_lag_seconds")]
            cores, ended_s = (cpu_s(rig.processes.values()) - before_s) / (time.time() - began_s), time.time()
            rig.wait_for(ended_s + 12)
            delays_s, scripted = [], 0
            for name, publisher in rig.publishers.items():
                rows = rig.rows(schema.passages, name)
                for time_s, way in A_FIFTH.fish(publisher.started_unix_s, ended_s):
                    scripted += 1
                    found = [row for row in rows if row.direction == way and abs(row.unix_s - time_s) < SWIM_S]
                    delays_s += [row.stored_s - time_s - SWIM_S / 2 for row in found]
            delays = ", ".join(f"{each:.1f} s" for each in np.percentile(delays_s, [50, 99, 100]))
            counted = f"{len(delays_s)} of {scripted}"
            print(f"| `{' '.join(command)}` | {cores:.2f} | {max(lags_s):.1f} s | {counted} | {delays} |")


def replica(work):
    with rigged(work, LIVE_CAMERAS) as rig:
        rig.start_stages(more=("detector",))
        rig.start_cameras(Run((320, 180), 10, 60, 6).video(work))
        release_in_turn(rig)
        time.sleep(10)
        began_s, detectors = time.time(), [rig.processes["detector"], rig.processes["detector 2"].start()]
        before = np.zeros(2)
        for step in range(1, 7):
            time.sleep(max(began_s + 10 * step - time.time(), 0))
            served = np.array([each.metric("fishway_stage_latency_seconds_count") for each in detectors])
            share = (served - before)[1] / (served - before).sum()
            print(f"By {10 * step} s the new replica takes {share:.0%} of the frames.")
            before = served


def memory(work):
    with rigged(work, MEMORY_CAMERAS) as rig:
        rig.start_stages(more=())
        rig.start_cameras(A_FIFTH.video(work))
        release_in_turn(rig)
        print(f"| Minute | {' | '.join(rig.processes)} |\n" + "| --- " * (1 + len(rig.processes)) + "|")
        for minute in range(5, MEMORY_MINUTES + 1, 5):
            samples = []
            for _ in range(60):
                time.sleep(5)
                samples.append([psutil.Process(each.pid).memory_info().rss / 1e6 for each in rig.processes.values()])
            print(f"| {minute} | {' | '.join(f'{each:.0f}' for each in np.median(samples, axis=0))} |", flush=True)
        print(f"{sum(len(rig.rows(schema.passages, name)) for name in rig.names)} passages")


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[2] not in (
        parts := {part.__name__: part for part in (rate, live, replica, memory)}
    ):
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    parts[sys.argv[2]](Path(sys.argv[1]).resolve(), *sys.argv[3:])
