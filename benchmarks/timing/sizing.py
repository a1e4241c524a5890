"""What each service and store costs in cores and memory, while the clips play in real time as cameras."""

import time

from servers import Postgres, Redis, free_port, wait_until
from suite import Suite
from timing import videos
from timing.processes import cpu_s, memory_mb
from timing.tables import row, table

# The clip, the number of cameras, and whether the bridge runs.
CASES = (("still", 1, False), ("weed", 1, False), ("busy", 1, False), ("busy", 4, False), ("busy", 1, True))
WARM_S, MEASURED_S, KEEPING_UP_S = 10, 60, 5


def sizing(bench):
    """each process's cores and memory, for docs/operating.md"""
    columns = {}
    for name, cameras, has_bridge in CASES:
        with bench.scratch() as folder:
            title = f"{cameras} `{name}`" + ", with the bridge" * has_bridge
            columns[title] = measure(videos.clip(bench, name), cameras, has_bridge, folder)
    table("Sizing", "Cores, MB", *columns)
    for process in max(columns.values(), key=len):
        row(process, *(column.get(process, "") for column in columns.values()))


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
