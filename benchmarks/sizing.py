"""What each service and store costs for live cameras, in cores and memory. It needs `make programs`.

    python benchmarks/sizing.py CLIPS

CLIPS is as for speed.py. Each clip plays in real time as a camera, through the services as separate processes.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from servers import Postgres, Redis, wait_until
from suite import Suite

CASES = (("still", 1), ("weed", 1), ("busy", 1), ("busy", 4))  # the clip, and the number of cameras
WARM_S, MEASURED_S, KEEPING_UP_S = 10, 60, 5


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_s(process):
    return sum(sum(member.cpu_times()[:4]) for member in family(process))


def memory_mb(process):
    """PostgreSQL's processes share most of theirs, so each child adds only its own."""
    parent, *children = family(process)
    return (parent.memory_info().rss + sum(child.memory_full_info().uss for child in children)) / 1e6


def measure(clip, cameras, folder):
    """A column of the table."""
    with Suite(folder) as suite:
        redis, postgres = suite.enter_context(Redis(folder / "redis")), suite.enter_context(Postgres(folder / "sql"))
        suite.variables |= {"FISHWAY_REDIS_URL": redis.url, "FISHWAY_DATABASE_URL": postgres.new_database()}
        stages = suite.start_stages()
        config = suite.configure({f"camera-{number}": {"loop": str(clip)} for number in range(cameras)})
        ingest = suite.start("run", "ingest", "--config", config)
        processes = {"ingest": ingest, **stages, "Redis": redis, "PostgreSQL": postgres}

        def reading():
            """At a moment without a backlog, so that the CPU time is for all the footage so far."""
            wait_until(lambda: (ingest.metric("fishway_lag_seconds") or 0) < KEEPING_UP_S * cameras, 300, "the lag")
            return time.monotonic(), {name: cpu_s(process) for name, process in processes.items()}

        time.sleep(WARM_S)
        began_s, before = reading()
        time.sleep(MEASURED_S)
        ended_s, after = reading()
        cores = {name: (after[name] - before[name]) / (ended_s - began_s) for name in processes}
        memory = {name: memory_mb(process) for name, process in processes.items()}
        cores["All"], memory["All"] = sum(cores.values()), sum(memory.values())
        if clips := list(suite.data.glob("clips/*/*.mp4")):
            size_mb = sum(path.stat().st_size for path in suite.data.glob("clips/*/*")) / 1e6
            print(f"{clip.stem} x {cameras}: {size_mb / len(clips):.2f} MB of evidence for each of {len(clips)} fish")
        return {name: f"{cores[name]:.3f}, {memory[name]:.0f}" for name in cores}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", type=Path)
    clips, columns = parser.parse_args().clips.resolve(), {}
    for name, cameras in CASES:
        with tempfile.TemporaryDirectory() as folder:
            columns[f"{cameras} `{name}`"] = measure(clips / f"{name}.mp4", cameras, Path(folder))
    print("| Cores, MB |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for row in next(iter(columns.values())):
        print(f"| {row} |", " | ".join(column[row] for column in columns.values()), "|")


if __name__ == "__main__":
    main()
