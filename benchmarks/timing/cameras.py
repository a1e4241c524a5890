"""Live RTSP cameras of 720p and 30 fps, each with a fish in view for a fifth of the time."""

import time
from contextlib import contextmanager

import numpy as np

from fishway.results.ledger import schema
from rig import SWIM_S, Rig, Run
from timing import peers
from timing.processes import cpu_s, memory_mb, peak_mb
from timing.tables import figure, growth, row, table

A_FIFTH = Run((1280, 720), 30, 15, 5 * SWIM_S)
MANY_CAMERAS, WARM_UP_S = 12, 17  # a new camera's background needs its first 16 s
FINAL_WITHIN_S = 12  # of crossing
MEMORY_CAMERAS, MEMORY_MINUTES = 3, 30
SERVE, APART = ("serve",), ("run", "ingest")


def live(bench):
    """`fishway serve` with one camera and with ten"""
    watch(bench, [(SERVE, number) for number in bench.sizes(1)], 15)


def cameras(bench):
    """12 cameras for three minutes, through `serve` and through the services with Redis and PostgreSQL"""
    watch(bench, [(APART, MANY_CAMERAS), (SERVE, MANY_CAMERAS)], 180)


def watch(bench, cases, seconds):
    video, before = A_FIFTH.video(bench.work), {}
    decoding_cores = A_FIFTH.rate / peers.rate(video, peers.grab, 450)
    delay = "From leaving to the ledger: median, longest"
    columns = "Cores", "MB", "Cores for decoding alone", "Greatest lag", "Fish counted", delay, "Growth: cores, memory"
    table("Live cameras", "Wiring", "Cameras", *columns)
    for command, number in cases:
        with rigged(bench, number) as rig:
            if command == APART:
                rig.start_stages(more=())
            rig.start_cameras(video, command)
            time.sleep(WARM_UP_S)
            release_in_turn(rig)
            cores, lag_s = load(rig, rig.processes[command[-1]], seconds)
            delays_s, scripted = delays(rig, time.time())
            megabytes = sum(map(peak_mb, rig.processes.values()))
        grown, before[command] = growth(before.get(command), (cores, megabytes)), (cores, megabytes)
        taken = ", ".join(f"{figure(each)} s" for each in np.percentile(delays_s, [50, 100]))
        fish = f"{figure(lag_s)} s", f"{len(delays_s)} of {scripted}", taken
        row(f"`{' '.join(command)}`", number, cores, megabytes, number * decoding_cores, *fish, grown)


def load(rig, ingest, seconds):
    """The cores in use, and the greatest lag."""
    began_s, before_s, lags_s = time.time(), cpu_s(*rig.processes.values()), []
    while time.time() - began_s < seconds:
        time.sleep(3)
        lines = ingest.metrics_text().splitlines()
        lags_s += [float(line.split()[-1]) for line in lines if line.startswith("fishway_lag_seconds")]
    return (cpu_s(*rig.processes.values()) - before_s) / (time.time() - began_s), max(lags_s)


def delays(rig, now_s):
    """Of the fish that should be final by now, and their number."""
    rig.wait_for(now_s)
    delays_s, scripted = [], 0
    for name, publisher in rig.publishers.items():
        rows = rig.rows(schema.passages, name)
        for time_s, way in A_FIFTH.fish(publisher.started_unix_s, now_s - FINAL_WITHIN_S):
            scripted += 1
            found = [each for each in rows if each.direction == way and abs(each.unix_s - time_s) < SWIM_S]
            delays_s += [each.stored_s - time_s - SWIM_S / 2 for each in found]
    return delays_s, scripted


def replica(bench):
    """how soon a second detector takes its share"""
    with rigged(bench, MANY_CAMERAS) as rig:
        rig.start_stages(more=("detector",))
        rig.start_cameras(Run((320, 180), 10, 60, 6).video(bench.work))
        release_in_turn(rig)
        time.sleep(10)
        began_s, detectors = time.time(), [rig.processes["detector"], rig.processes["detector 2"].start()]
        before = np.zeros(2)
        table("A second detector", "Seconds since it started", "Its share of the frames")
        for step in range(1, 7):
            time.sleep(max(began_s + 10 * step - time.time(), 0))
            served = np.array([each.metric("fishway_stage_latency_seconds_count") for each in detectors])
            row(10 * step, f"{(served - before)[1] / (served - before).sum():.0%}")
            before = served


def memory(bench):
    """each process's memory over 30 minutes"""
    with rigged(bench, MEMORY_CAMERAS) as rig:
        rig.start_stages(more=())
        rig.start_cameras(A_FIFTH.video(bench.work))
        release_in_turn(rig)
        table(f"Memory with {MEMORY_CAMERAS} cameras, in MB", "Minute", *rig.processes, "Passages")
        for minute in range(5, MEMORY_MINUTES + 1, 5):
            samples = []
            for _ in range(60):
                time.sleep(5)
                samples.append(list(map(memory_mb, rig.processes.values())))
            row(minute, *np.median(samples, axis=0), sum(len(rig.rows(schema.passages, name)) for name in rig.names))


@contextmanager
def rigged(bench, cameras):
    with bench.scratch() as folder, Rig(folder, cameras) as rig:
        yield rig


def release_in_turn(rig):
    """So that the cameras' fish do not all come at once."""
    for publisher in rig.publishers.values():
        publisher.release()
        time.sleep(A_FIFTH.every_s / len(rig.publishers))
