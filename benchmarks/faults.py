"""Fish pass live cameras while everything fails. The ledger must equal a count of the same footage without faults.

    PYTHONPATH=tests python benchmarks/faults.py WORK [--seed 1] [--faults 200] [--fish 1000]

The footage is what ingest spooled, since no count can hold what a dead camera or a dead ingest never recorded. That
time must be on record as unobserved, and every scripted fish outside it must be in the ledger once.
"""

import argparse
import random
import shutil
import socket
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from fishway.results.ledger import schema
from fishway.results.ledger.service import Ledger
from fishway.rpc.limits import LEASE_S, PING_S
from rig import SWIM_S, Rig, Run
from servers import HOST
from suite import Suite

RUN = Run((320, 180), 10, 60, 2.0)
FAULT_EVERY_S = 2.5
SAME_MOMENT_S = 0.9  # under half the time between fish
SETTLED_S = 8


@dataclass
class Outcome:
    faults: Counter = field(default_factory=Counter)
    passages: int = 0
    differences: list = field(default_factory=list)  # from the count without faults: passages, and observed spans
    scripted: int = 0  # fish that were in observed time from end to end
    missed: int = 0
    invented: int = 0  # or counted twice
    without_evidence: int = 0
    unobserved_s: float = 0.0
    unrecorded_downtimes: int = 0


class Faults:
    """Each method is one fault, which it also mends. `downtimes` are the camera, and when it could not be recorded."""

    def __init__(self, rig):
        self.rig, self.downtimes = rig, []
        stages = [name for name in rig.processes if name != "ingest"]
        links = [name for name in rig.links if name not in rig.names]
        self.menu = {  # how often, and which parts it may strike
            self.service_killed: (8, stages),
            self.tracker_paused_past_its_lease: (2, ["tracker", "tracker 2"]),
            self.redis_restarted: (2, ["Redis"]),
            self.redis_emptied: (2, ["Redis"]),
            self.postgresql_restarted: (2, ["PostgreSQL"]),
            self.link_cut: (3, links),
            self.link_silent: (2, links),
            self.ingest_killed: (1, ["ingest"]),
            self.camera_cut_off: (1, rig.names),
        }

    def plan(self, rng, number):
        """Every kind comes in each round, and each part takes its turn."""
        turns = {fault: rng.sample(parts, len(parts)) * number for fault, (_, parts) in self.menu.items()}
        planned = rng.sample(list(self.menu), len(self.menu))
        weighted = [fault for fault, (times, _) in self.menu.items() for _ in range(times)]
        while len(planned) < number:
            planned += rng.sample(weighted, len(weighted))
        return [(fault, turns[fault].pop(), rng.uniform(0.2, 3)) for fault in planned[:number]]

    def service_killed(self, name, seconds):
        self.rig.processes[name].kill()
        time.sleep(seconds / 2)
        self.rig.processes[name].start(wait=False)

    def tracker_paused_past_its_lease(self, name, seconds):
        self.rig.processes[name].pause()
        time.sleep(PING_S + LEASE_S + 1 + seconds)
        self.rig.processes[name].resume()

    def redis_restarted(self, *_):
        self.rig.redis.restart()

    def redis_emptied(self, *_):
        self.rig.redis.empty()

    def postgresql_restarted(self, *_):
        self.rig.postgres.restart()

    def link_cut(self, name, seconds):
        self.rig.links[name].cut()
        time.sleep(seconds)
        self.rig.links[name].mend()

    def link_silent(self, name, seconds):
        self.rig.links[name].silence()
        time.sleep(3 * seconds)
        self.rig.links[name].mend()

    def ingest_killed(self, name, seconds):
        self.rig.processes[name].kill()
        began_s = time.time()
        time.sleep(seconds)
        self.downtimes += [(camera, began_s, time.time()) for camera in self.rig.names]
        self.rig.processes[name].start(wait=False)

    def camera_cut_off(self, name, seconds):
        began_s = time.time()
        self.link_cut(name, seconds)
        self.downtimes.append((name, began_s, time.time()))

    def revive(self, name):
        """As a supervisor would. A service that cannot reach its store at the start exits."""
        if name in self.rig.processes and not self.rig.processes[name].running:
            self.rig.processes[name].start(wait=False)


def strike(rig, seed, number, length_s):
    """Faults overlap, but not on one part."""
    faults, done = Faults(rig), Counter()
    locks = {part: threading.Lock() for _, parts in faults.menu.values() for part in parts}

    def suffer(fault, part, seconds):
        with locks[part]:
            faults.revive(part)
            fault(part, seconds)
        done[fault.__name__.replace("_", " ")] += 1

    def revive_all():
        for name in rig.processes:
            if locks[name].acquire(blocking=False):
                faults.revive(name)
                locks[name].release()

    with ThreadPoolExecutor(8) as pool:
        struck = []
        for planned in faults.plan(random.Random(seed), number):
            struck.append(pool.submit(suffer, *planned))
            time.sleep(length_s / number)
            revive_all()
        for each in struck:
            each.result()
    while not all(_serves(process) for process in rig.processes.values()):
        revive_all()
        time.sleep(0.5)
    return done, faults.downtimes


def _serves(process):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, process.port)) == 0


def recount(rig, until_s):
    """One process with no servers, from the spooled video alone."""
    calm = rig.enter_context(Suite(rig.folder / "calm"))
    shutil.copytree(rig.suite.data / "spool", calm.data / "spool", ignore=shutil.ignore_patterns("*.seed", "lock"))
    calm.start("serve", "--config", rig.config)
    rig.wait_for(until_s, ledger := Ledger(calm.data), timeout_s=3600)
    return ledger


def compare(rig, calm, name, started_s, ended_s, downtimes, outcome):
    def contents(ledger):
        columns = ("id", "unix_s", "direction", "species", "confidence", "length_px", "track_id")
        passages = {tuple(getattr(row, key) for key in columns) for row in rig.rows(schema.passages, name, ledger)}
        return passages | {(row.start_s, row.end_s) for row in rig.rows(schema.spans, name, ledger) if not row.reason}

    passages, spans = rig.rows(schema.passages, name), rig.rows(schema.spans, name)
    observed = [(span.start_s, span.end_s) for span in spans if not span.reason]
    outcome.differences += [(name, each in contents(calm), each) for each in contents(rig.ledger) ^ contents(calm)]
    outcome.passages += len(passages)
    outcome.without_evidence += sum(not row.has_picture or row.clip_start_s is None for row in passages)
    outcome.unobserved_s += sum(
        max(min(span.end_s, ended_s) - max(span.start_s, started_s), 0) for span in spans if span.reason
    )
    outcome.unrecorded_downtimes += sum(
        any(min(end_s, until_s) - max(start_s, since_s) > SAME_MOMENT_S for start_s, end_s in observed)
        for camera, since_s, until_s in downtimes
        if camera == name
    )
    unmatched = {row.id: row for row in passages}
    for time_s, way in RUN.fish(started_s, ended_s + SWIM_S):
        found = next(
            (row for row in unmatched.values() if row.direction == way and abs(row.unix_s - time_s) < SAME_MOMENT_S),
            None,
        )
        unmatched.pop(found and found.id, None)
        if any(start_s < time_s - SWIM_S and time_s + SWIM_S < end_s for start_s, end_s in observed):
            outcome.scripted += 1
            outcome.missed += found is None
    outcome.invented += len(unmatched)


def fault_run(work, seed, faults, fish, cameras=4):
    length_s, outcome = max(faults * FAULT_EVERY_S, 1.25 * fish * RUN.every_s / cameras), Outcome()
    with tempfile.TemporaryDirectory(dir=work) as folder, Rig(Path(folder), cameras, linked=True) as rig:
        rig.start_stages()
        # With an enhancer in the path, its death matters too.
        rig.start_cameras(RUN.video(work), spool={"keep_minutes": 10_000}, enhance="msrcp")
        for publisher in rig.publishers.values():
            publisher.release()
        started_s = {name: publisher.started_unix_s for name, publisher in rig.publishers.items()}
        outcome.faults, downtimes = strike(rig, seed, faults, length_s)
        for publisher in rig.publishers.values():
            publisher.stop()
        ended_s = time.time()
        rig.wait_for(ended_s + SETTLED_S)
        assert rig.processes["ingest"].terminate() == 0
        calm = recount(rig, ended_s + SETTLED_S)
        for name in rig.names:
            compare(rig, calm, name, started_s[name], ended_s, downtimes, outcome)
        for process in rig.processes.values():
            shutil.copy(process.log_file, work)
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="for the clip and the services' logs")
    for flag, default in (("--seed", 1), ("--faults", 200), ("--fish", 1000)):
        parser.add_argument(flag, type=int, default=default)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    result = fault_run(arguments.work.resolve(), arguments.seed, arguments.faults, arguments.fish)
    for key, value in vars(result).items():
        print(f"{key}: {sorted(value, key=str)[:10] if key == 'differences' else value}")
    raise SystemExit(bool(result.differences or result.unrecorded_downtimes))
