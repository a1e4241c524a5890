"""How soon each command can work, beside importing the libraries that it cannot do without."""

import sys
import time
from functools import cache

from servers import Process, free_port
from suite import FISHWAY, environment
from timing import videos
from timing.bench import Cost, middle
from timing.ledgers import filled
from timing.processes import cpu_s, peak_mb
from timing.tables import row, table

LEDGER = "typer, pydantic_settings, numpy, sqlalchemy"
MODELS = "typer, pydantic_settings, cv2, onnxruntime"
COUNTING = f"{MODELS}, av, sqlalchemy"


def startup(bench):
    """each command's start, beside importing its libraries"""
    table("Start-up", "Command", "CPU s", "Wall s", "MB", "Its libraries", "Their CPU s", "fishway's multiple")
    with bench.scratch() as data, filled(data, 1000):
        for words, run, libraries in (
            (["--help"], bench.fishway, "typer"),
            (["count", videos.blink(bench)], bench.fishway, COUNTING),
            (["report", "--by", "season", "--data", data], bench.fishway, LEDGER),
            (["review", "--data", data], listening(data), f"{LEDGER}, fastapi, uvicorn"),
            (["run", "detector"], listening(data), f"{MODELS}, grpc"),
            (["run", "results", "--data", data], listening(data), f"{LEDGER}, grpc"),
        ):
            ours = middle(run(*words) for _ in range(bench.rounds))
            theirs_s = importing_s(bench, libraries)
            name = " ".join(words[: 2 if words[0] == "run" else 1])
            row(f"`{name}`", *ours, libraries, theirs_s, ours.cpu_s / theirs_s)


@cache
def importing_s(bench, libraries):
    return middle(bench.command(sys.executable, "-c", f"import {libraries}") for _ in range(bench.rounds)).cpu_s


def listening(folder):
    """For a server, the cost until its port is open."""

    def run(*words):
        port, began_s = free_port(), time.perf_counter()
        with Process([*FISHWAY, *words, "--listen", port], folder / "log", environment(), folder, port) as server:
            return Cost(cpu_s(server), time.perf_counter() - began_s, peak_mb(server))

    return run
