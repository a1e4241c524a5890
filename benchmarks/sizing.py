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

from servers import Postgres, Redis, free_port, wait_until
from suite import Suite

# The clip, the number of cameras, and whether the bridge runs.
CASES = (("still", 1, False), ("weed", 1, False), ("busy", 1, False), ("busy", 4, False), ("busy", 1, True))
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


def measure(clip, cameras, has_bridge, folder):
    """A column of the table."""
    with Suite(folder) as suite:
        redis, postgres = suite.enter_context(Redis(folder / "redis")), suite.enter_context(Postgres(folder / "sql"))
        suite.variables |= {"FISHWAY_REDIS_URL": redis.url, "FISHWAY_DATABASE_URL": postgres.new_database()}
        stages = suite.start_stages()
        config = suite.configure({f"camera-{number}": {"loop": str(clip)} for number in range(cameras)})
        ingest = suite.start("run", "ingest", "--config", config)
        processes = {"ingest": ingest, **stages, "Redis": redis, "PostgreSQL": postgres}
        if has_bridge:
            processes["scada"] = suite.start(
                "run", "scada", "--config", config, FISHWAY_SCADA__OPCUA__LISTEN=free_port()
            )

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
    for name, cameras, has_bridge in CASES:
        with tempfile.TemporaryDirectory() as folder:
            title = f"{cameras} `{name}`" + ", with the bridge" * has_bridge
            columns[title] = measure(clips / f"{name}.mp4", cameras, has_bridge, Path(folder))
    print("| Cores, MB |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for row in max(columns.values(), key=len):
        print(f"| {row} |", " | ".join(column.get(row, "") for column in columns.values()), "|")


if __name__ == "__main__":
    main()
