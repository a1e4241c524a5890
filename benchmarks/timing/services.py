"""Each gRPC service alone, beside the same object in this process. A service's time includes its client's."""

import secrets
import time
from collections import deque
from functools import partial
from itertools import cycle, islice

import cv2
from box_scenes import SCENE, Thing, film, level

from entries import EAST, NOON_S, passage
from fishway.cli.wiring import Wiring
from fishway.core.choices import Enhancement
from fishway.core.detections import Frame
from fishway.core.records import Posting
from fishway.core.settings import Settings
from fishway.core.tracking import Batch, Opening
from suite import Suite
from timing import videos
from timing.bench import Cost, cpu_seconds
from timing.processes import cpu_s, peak_mb
from timing.tables import Costs

LOOKS_A_SECOND = 10


def services(bench):
    """each gRPC service alone, and `count` through them all"""
    table = Costs("The services")
    with bench.scratch() as folder, Suite(folder) as suite:
        stages = suite.start_stages()
        addresses = {name: each.address for name, each in stages.items()}
        here = Wiring(Settings.load({"data": folder / "own", "device": "cpu"}))
        there = Wiring(Settings.load({"services": addresses}))
        for name, unit, usual, prepare in (
            ("enhancer", "pictures", 100, enhancing),
            ("detector", "frames", 30, detecting),
            ("embedder", "pairs of fish", 60, embedding),
            ("tracker", "s of two fish", 10, tracking),
            ("results", "passages", 15, recording),
        ):
            for wiring in (here, there):
                prepare(wiring, 1)()
            for number in bench.sizes(usual):
                beside = {"in process": cpu_seconds(prepare(here, number))}
                table.add(name, f"{number:,} {unit}", served(stages[name], prepare(there, number)), beside)
        for length_s in bench.sizes(3):
            video, before_s = videos.HD.video(bench, length_s), cpu_s(*stages.values())
            cost = bench.fishway("count", video, "--camera", length_s, **suite.variables)
            cost = cost._replace(cpu_s=cost.cpu_s + cpu_s(*stages.values()) - before_s)
            beside = {"in process": bench.fishway("count", video).cpu_s}
            table.add("`count` through them", f"{length_s:,} s of 720p", cost, beside)


def served(server, work):
    before_s, began_s = cpu_s(server), time.perf_counter()
    own_s = cpu_seconds(work)
    return Cost(own_s + cpu_s(server) - before_s, time.perf_counter() - began_s, peak_mb(server))


def pictures(wiring, number):
    """At the detector's size."""
    wanted = wiring.described_detector()
    drawn = [cv2.resize(each, (wanted.width, wanted.height)) for _, each in videos.river().pictures(range(2, 7))]
    return list(islice(cycle(drawn), number))


def streaming(method, requests):
    return lambda: deque(method(iter(requests)), maxlen=0)


def enhancing(wiring, number):
    return streaming(wiring.enhancer(Enhancement.MSRCR).enhance, pictures(wiring, number))


def detecting(wiring, number):
    shown = pictures(wiring, number)
    return streaming(wiring.detector.detect, [Frame(each, shown[0]) for each in shown])


def embedding(wiring, number):
    return streaming(wiring.embedder.embed, [[each[:32, :96], each[-48:, -128:]] for each in pictures(wiring, number)])


def tracking(wiring, seconds):
    """In batches of a second."""
    paths = [level((at_s, -100), (at_s + 4, 1380), y=200 + 150 * (at_s % 3)) for at_s in range(0, seconds, 2)]
    seen = film(*map(Thing, paths), frame_rate=LOOKS_A_SECOND)
    parts = [tuple(seen[at_s * LOOKS_A_SECOND :][:LOOKS_A_SECOND]) for at_s in range(seconds)]
    batches = [Batch(SCENE, part[-1].time_s, part) for part in parts]
    return streaming(partial(wiring.tracker.track, Opening(secrets.token_hex(8), epoch=1)), batches)


def recording(wiring, number):
    """Each in a transaction of its own."""
    claim = wiring.results.claim(EAST, "", "{}")
    times_s = [max(claim.watermark_s, NOON_S) + second for second in range(number)]
    postings = [Posting(EAST, claim.epoch, at_s, at_s + 1, (passage(at_s),), ()) for at_s in times_s]
    return partial(wiring.results.record, postings)
