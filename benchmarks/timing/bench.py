"""What every part needs: inputs that are made once, and the cost of a command or a call."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from suite import FISHWAY, environment

CORES = sorted(os.sched_getaffinity(0))


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def middle(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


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

    def scaled(self, usual):
        return max(round(usual * self.scale), 1)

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

    def seconds(self, work, cores=1):
        clock = time.process_time if self.by_cpu_time else time.perf_counter
        with on_cores(cores):
            began_s = clock()
            work()
            return clock() - began_s

    def command(self, *words, cores=1, **variables):
        """From start to exit, in an empty folder."""
        timed = [sys.executable, "-IS", Path(__file__).with_name("stopwatch.py"), *map(str, words)]
        with self.scratch() as folder, on_cores(cores):
            ran = subprocess.run(timed, cwd=folder, env=environment(**variables), capture_output=True, text=True)
        assert ran.returncode == 0, f"{words} failed:\n{ran.stderr}"
        wall_s, cpu_s, megabytes = map(float, ran.stdout.split())
        return Cost(cpu_s if self.by_cpu_time else wall_s, megabytes)

    def fishway(self, *words, cores=1, **variables):
        return self.command(*FISHWAY, *words, cores=cores, **{"FISHWAY_DEVICE": "cpu"} | variables)
