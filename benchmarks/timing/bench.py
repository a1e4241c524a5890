"""What every part needs: inputs that are made once, and the cost of a command or a call."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suite import FISHWAY, environment

CORES = sorted(os.sched_getaffinity(0))


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    megabytes: float  # the peak of the largest process


def middle(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def cpu_seconds(work):
    began_s = time.process_time()
    work()
    return time.process_time() - began_s


def waits_ms(call, times):
    call()
    return 1000 * np.array(timeit.repeat(call, number=1, repeat=times))


@contextmanager
def on_cores(number):
    """For this thread, and for the processes that it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[-number:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@dataclass(frozen=True)
class Bench:
    work: Path
    scale: float = 1
    rounds: int = 3
    by_cpu_time: bool = False

    def sizes(self, usual, steps=2):
        """Each is ten times the one before."""
        return [max(round(usual * self.scale), 1) * 10**step for step in range(steps)]

    def cached(self, name, make):
        """The file or folder of that name, which `make(path)` writes if it is missing."""
        path = self.work / name
        if not path.exists():
            print(f"Making {name}", file=sys.stderr)
            with self.scratch() as folder:
                make(folder / name)
                shutil.move(folder / name, path)
        return path

    @contextmanager
    def scratch(self):
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=self.work) as folder:
            yield Path(folder)

    def command(self, *words, cores=2, **variables):
        """From start to exit, in an empty folder."""
        timed = [sys.executable, "-IS", Path(__file__).with_name("stopwatch.py"), *map(str, words)]
        with self.scratch() as folder, on_cores(cores):
            ran = subprocess.run(timed, cwd=folder, env=environment(**variables), capture_output=True, text=True)
        assert ran.returncode == 0, f"{words} failed:\n{ran.stderr}"
        return Cost(*map(float, ran.stdout.split()))

    def fishway(self, *words, cores=2, **variables):
        return self.command(*FISHWAY, *words, cores=cores, **{"FISHWAY_DEVICE": "cpu"} | variables)
