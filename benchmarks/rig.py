"""The whole suite on loopback, with real stores and real RTSP cameras that play a scripted run of fish."""

import time
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from cameras import Publisher, Rtsp
from fishway.results.ledger import schema
from fishway.results.ledger.service import Ledger
from footage import encode, film, swimmer, wall
from servers import Link, Postgres, Redis, wait_until
from suite import STAGES, Suite, environment

SWIM_S = 3.0


@dataclass(frozen=True)
class Run:
    """A clip to be looped, in which a fish crosses every so often. Every fourth goes down."""

    size: tuple
    rate: int
    length_s: int
    every_s: float

    @property
    def crossings(self):
        times_s = np.arange(SWIM_S / 2 + 0.2, self.length_s - SWIM_S / 2, self.every_s).tolist()
        return [(time_s, "down" if number % 4 == 3 else "up") for number, time_s in enumerate(times_s)]

    def video(self, folder):
        path = folder / f"run-{self.size[0]}-{self.rate}-{self.length_s}-{self.every_s}.mp4"
        if not path.exists():
            fish = [
                swimmer(time_s, way, 0.2 + 0.3 * (number % 3), 0.2, SWIM_S, seed=(2, 4, 5)[number % 3])
                for number, (time_s, way) in enumerate(self.crossings)
            ]
            # As the paper's camera sends it: no B-frames, and 2 Mbit/s at 720p.
            options = {"bf": "0", "g": str(2 * self.rate), "b": str(max(self.size[0] ** 2 * 5 // 4, 400_000))}
            scene = film(fish, self.length_s, rate=self.rate, wall=wall(*self.size))
            encode(path.with_suffix(".part.mp4"), scene.pictures(), rate=self.rate, options=options).rename(path)
        return path

    def fish(self, started_s, ended_s):
        """The time and the direction of each crossing, for a camera that started playing then."""
        laps_s = np.arange(started_s, ended_s, self.length_s).tolist()
        return [(lap_s + at_s, way) for lap_s in laps_s for at_s, way in self.crossings if lap_s + at_s < ended_s]


class Rig(ExitStack):
    """With `linked`, every connection runs through a link that can be cut. There are two trackers."""

    def __init__(self, folder, cameras, linked=False):
        super().__init__()
        self.folder, self.names, self.linked, self.links = folder, [f"camera-{n}" for n in range(cameras)], linked, {}
        self.suite = self.enter_context(Suite(folder / "suite"))
        self.rtsp = self.enter_context(Rtsp(folder / "rtsp"))
        self.publishers, self.processes = {}, {}

    def via(self, name, server, address):
        if not self.linked:
            return address
        self.links[name] = self.enter_context(Link(server.port))
        return address.replace(f":{server.port}", f":{self.links[name].port}")

    def start_stages(self, more=("tracker",)):
        """Each of `more` gets a second replica."""
        suite = self.suite
        self.redis, self.postgres = map(
            self.enter_context, (Redis(self.folder / "redis"), Postgres(self.folder / "pg"))
        )
        suite.variables["FISHWAY_REDIS_URL"] = self.via("Redis", self.redis, self.redis.url)
        suite.variables["FISHWAY_DATABASE_URL"] = self.via("PostgreSQL", self.postgres, self.postgres.url)
        self.processes = {
            name: suite.service("run", name.split()[0]) for name in (*STAGES, *(f"{each} 2" for each in more))
        }
        addresses = {name: self.via(name, each, each.address) for name, each in self.processes.items()}
        for stage in STAGES:
            own = (address for name, address in addresses.items() if name.split()[0] == stage)
            suite.variables[f"FISHWAY_SERVICES__{stage.upper()}"] = ",".join(own)
        for name, process in self.processes.items():
            process.env = environment(**suite.variables)
            if name != "detector 2":
                process.start()
        self.ledger = Ledger(suite.data, self.postgres.url)

    def start_cameras(self, video, command=("run", "ingest"), **settings):
        """They hold a still picture until each is released."""
        urls = {name: self.via(name, self.rtsp, self.rtsp.url(name)) for name in self.names}
        self.publishers = {name: self.enter_context(Publisher(self.rtsp, name, video).hold()) for name in self.names}
        self.config = self.suite.configure(urls, **settings)
        self.processes[command[-1]] = process = self.suite.start(*command, "--config", self.config)
        wait_until(lambda: process.log.count("A camera is connected") >= len(urls), 60, "the cameras")
        if command == ("serve",):
            self.ledger = Ledger(self.suite.data)

    def wait_for(self, time_s, ledger=None, timeout_s=900):
        def is_counted():
            watermarks_s = [each.watermark_s or 0 for each in (ledger or self.ledger).survey().cameras]
            return len(watermarks_s) == len(self.names) and min(watermarks_s) > time_s

        wait_until(lambda: is_counted() or time.sleep(0.5), timeout_s, "the ledger to catch up")

    def rows(self, table, name, ledger=None):
        own = select(table).join(schema.cameras).where(schema.cameras.c.name == name)
        with (ledger or self.ledger).database.reading() as connection:
            return connection.execute(own).all()
