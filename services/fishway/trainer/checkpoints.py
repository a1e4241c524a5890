"""What an interrupted run leaves beside its model, so that the same command can go on."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from fishway.core.errors import UsageError
from fishway.core.safe_files import write_whole
from fishway.trainer.curves import Point

LOSS_STEPS = 100  # the recent loss is a mean over about this many, and over fewer at first


@dataclass(slots=True)
class Progress:
    steps: int = 0
    used_s: float = 0.0
    loss: float = 0.0
    curve: list[Point] = field(default_factory=list)

    def note_step(self, loss: float, used_s: float) -> None:
        if math.isfinite(loss):  # half precision overflows now and then, and that step is skipped
            self.loss += (loss - self.loss) * max(1 / LOSS_STEPS, 9 / (self.steps + 9))
        self.steps, self.used_s = self.steps + 1, used_s


def checkpoint_path(out: Path) -> Path:
    return out.with_suffix(".checkpoint")


class Checkpoint:
    def __init__(self, out: Path, run: str) -> None:
        """`run` is text that differs wherever two runs do."""
        self.path, self._run = checkpoint_path(out), run

    def save(self, parts: Mapping[str, Any], progress: Progress) -> None:
        states, content = {name: part.state_dict() for name, part in parts.items()}, io.BytesIO()
        plain = progress.steps, progress.used_s, progress.loss, list(map(tuple, progress.curve))
        torch.save(states | {"run": self._run, "progress": plain}, content)
        write_whole(self.path, content.getvalue())

    def restore(self, parts: Mapping[str, Any]) -> Progress:
        if not self.path.exists():
            return Progress()
        try:
            saved = torch.load(self.path, "cpu", weights_only=True)
            run = saved.get("run")
        except Exception:  # torch's errors share no base class
            raise UsageError(f"{self.path} is damaged, or is not a checkpoint. Delete it to start afresh.") from None
        if run != self._run:
            raise UsageError(
                f"{self.path} is from a run with other data or options. "
                "Repeat that command to finish it, delete the file to start afresh, or choose another --out."
            )
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        steps, used_s, loss, curve = saved["progress"]
        return Progress(steps, used_s, loss, [Point(*point) for point in curve])
