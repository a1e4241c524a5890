"""`fishway demo --live`: the demo's clip as three cameras, through all the services."""

import time
from pathlib import Path
from typing import NoReturn

from rich.table import Table

from fishway.cli import standing, terminal
from fishway.cli.node import Node
from fishway.cli.serve import SERVE_PORT, own_services
from fishway.core.addresses import Address
from fishway.core.settings import Settings

REFRESH_S = 2.0


def run_live_demo(settings: Settings, config: Path, duration_s: float) -> NoReturn:
    node = Node(settings, own_services(settings), settings.listen or Address("127.0.0.1", SERVE_PORT), None)
    terminal.say(
        f"Three cameras play it again and again, as {config} says. The first counts take 20 s. Ctrl-C ends it."
    )
    terminal.say(f"The page is at {node.page} In another terminal, try: fishway status --config {config}")

    def table() -> Table:
        live = [each for each in node.wiring.results.survey().cameras if each.watermark_s]
        return standing.camera_table(standing.camera_rows(settings, live))

    end_s = time.monotonic() + duration_s
    with terminal.updating(table()) as update:
        while not node.stopping.wait(REFRESH_S) and time.monotonic() < end_s:
            update(table())
        node.finish_counting()
        update(table())
    terminal.say(f"Each passage's picture and clip are in {settings.data / 'clips'}.")
    node.stop()
