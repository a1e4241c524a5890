"""Values for commissioning. They are made here from the clock, so they have no way into the ledger."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from fishway.core.quality import Quality
from fishway.scada.board import SIMULATED, Snapshot
from fishway.v1 import common_pb2, counts_pb2

UP_EVERY_S, DOWN_EVERY_S = 2, 10
CYCLE_S, BAD_S = 60, 10  # the end of each cycle is bad, to try the alarm


class Simulation:
    def __init__(self, names: Iterable[str], species: Iterable[str]) -> None:
        self._names, self._species, self._began_s = list(names), list(dict.fromkeys(species)), time.monotonic()

    def snapshot(self) -> Snapshot:
        totals = {name: self.totals_at(name, time.monotonic() - self._began_s) for name in self._names}
        return Snapshot(totals, 0, time.monotonic(), is_simulated=True)

    def totals_at(self, name: str, elapsed_s: float) -> counts_pb2.Totals:
        is_bad, now = elapsed_s % CYCLE_S >= CYCLE_S - BAD_S, datetime.now(UTC)
        judged: dict[str, Any] = {"quality": Quality.BAD if is_bad else SIMULATED.quality, "reason": SIMULATED.reason}

        def count(length_s: float) -> counts_pb2.Count:
            up, down = int(length_s // UP_EVERY_S), int(length_s // DOWN_EVERY_S)
            return counts_pb2.Count(up=up, down=down, observed_s=length_s, **judged)

        whole, today, hour = count(elapsed_s), count(elapsed_s % 86_400), count(min(elapsed_s, 3600))
        totals = counts_pb2.Totals(name=name, up=whole.up, down=whole.down, today=today, last_hour=hour, **judged)
        totals.corrected_up, totals.corrected_down = whole.up, whole.down
        totals.source_time.FromDatetime(now)
        totals.counted_until_time.FromDatetime(now)
        for direction, number in ((common_pb2.DIRECTION_UP, whole.up), (common_pb2.DIRECTION_DOWN, whole.down)):
            for turn, species in enumerate(self._species):
                own = len(range(turn, number, len(self._species)))
                totals.species.add(
                    species=species, direction=direction, totaliser=own, live_totaliser=own, corrected=own
                )
        return totals
