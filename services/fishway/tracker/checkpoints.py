"""A timeline's whole state, and stepping it through batches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from fishway.core.choices import Preset
from fishway.core.geometry import Scene
from fishway.core.packing import pack, unpack
from fishway.core.passages import Settled
from fishway.core.tracking import Batch
from fishway.tracker.line_check import check_line
from fishway.tracker.paper import Cascade, CascadeState
from fishway.tracker.settings import WindowSettings
from fishway.tracker.window import Window, WindowState


@dataclass(slots=True, eq=False)
class _State:
    """Ledgers keep it packed. So a new field, here or in what it holds, needs a default, and none may be renamed."""

    position_s: float = -math.inf
    scene: Scene | None = None
    window: WindowState | None = None
    cascade: CascadeState | None = None


class Timeline:
    def __init__(self, checkpoint: bytes, preset: Preset, least_score: float) -> None:
        self._state = unpack(checkpoint, _State) if checkpoint else _State()
        self._is_paper, self._least_score = preset == Preset.PAPER, least_score
        self._method = self._resume()

    @property
    def position_s(self) -> float:
        return self._state.position_s

    @property
    def open_since_s(self) -> float:
        return self._method.open_since_s if self._method else math.inf

    def checkpoint(self) -> bytes:
        return pack(self._state)

    def advance(self, batch: Batch) -> Iterator[Settled]:
        """Whatever the batch holds from before the position has been counted already."""
        state = self._state
        if batch.scene and (batch.scene != state.scene or self._is_paper != bool(state.cascade)):
            check_line(batch.scene)
            if self._method:
                yield self._method.finish()
            state.scene = batch.scene
            state.window, state.cascade = (None, CascadeState()) if self._is_paper else (WindowState(), None)
            self._method = self._resume()
        if self._method:
            yield from (self._method.step(seen) for seen in batch.observations if seen.time_s > state.position_s)
            if batch.settles:
                yield self._method.finish()
        state.position_s = batch.until_s

    def _resume(self) -> Window | Cascade | None:
        state = self._state
        if state.scene and state.cascade:
            return Cascade(state.scene, self._least_score, state.cascade)
        return Window(state.scene, WindowSettings(), state.window) if state.scene and state.window else None
