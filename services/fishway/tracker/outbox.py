"""What a live camera has counted that the ledger does not hold yet."""

import math
from dataclasses import dataclass, field

from fishway.core.gaps import Gap, merge_gaps
from fishway.core.passages import Passage
from fishway.core.records import Camera, PassageRecord, passage_id
from fishway.core.tracking import Batch

POSTED_EVERY_S = 5.0  # when no fish pass


@dataclass(slots=True)
class Outbox:
    """It starts at the ledger's watermark, or before it if the ledger's last answer was lost."""

    from_s: float = -math.inf
    passages: list[PassageRecord] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    is_first: bool = False  # of its camera, so it needs nothing before it

    def add(self, camera: Camera, batch: Batch, passages: list[Passage]) -> None:
        if self.from_s == -math.inf:  # a new camera's record starts with the first thing known of it
            times_s = [*(seen.time_s for seen in batch.observations[:1]), *(gap.start_s for gap in batch.gaps)]
            self.from_s, self.is_first = min(times_s, default=batch.until_s), True
        self.passages += [PassageRecord.of(each, passage_id(each, str(camera), 0), 0, 0) for each in passages]
        self.gaps = merge_gaps([*self.gaps, *batch.gaps], batch.until_s)

    def is_due(self, batch: Batch) -> bool:
        return bool(self.passages) or batch.settles or batch.until_s - self.from_s >= POSTED_EVERY_S
