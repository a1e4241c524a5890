"""The one training loop: a budget, an average of the weights, checkpoints, and ONNX at the end."""

import io
import math
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.random import Generator
from torch import Tensor, nn

from fishway.core.digests import digest
from fishway.core.safe_files import write_whole
from fishway.inference.inputs import KIND_KEY
from fishway.trainer.checkpoints import Checkpoint
from fishway.trainer.curves import Point, write_curves
from fishway.trainer.learner import Learner

PEAK_RATE = 2e-3
WARM_UP_SHARE = 0.02
CHECKPOINT_S = 30
CURVE_POINTS, VALIDATIONS = 100, 10
VALIDATING_SHARE = 0.05  # of the time, at most


@dataclass(frozen=True, slots=True)
class Job:
    """Parameters that need no gradient stay as they are, and so do the statistics of their batch norms."""

    kind: str
    network: nn.Module
    draw_batch: Callable[[Generator], tuple[Tensor, ...]]  # the network's input, then what the loss needs
    loss: Callable[..., Tensor]  # of the network's output and the rest of the batch
    free_axes: dict[int, str]  # of the input
    metadata: Mapping[str, str] = field(default_factory=dict)  # kept in the ONNX file
    peak_rate: float = PEAK_RATE
    thaws: Mapping[nn.Module, float] = field(default_factory=dict)  # parts that are frozen until a share of the budget
    paces: Mapping[nn.Module, float] = field(default_factory=dict)  # parts that learn at so many times the rate
    recipe: str = ""  # names the data and the options, so that another run's checkpoint is refused
    validate: Callable[[Path], float | None] | None = None  # an exported model's AP50; with it, curves are written


@dataclass(frozen=True, slots=True)
class Budget:
    """Training ends when either is used. Steps alone give the same weights on every run."""

    minutes: float = math.inf
    steps: float = math.inf
    clock: Callable[[], float] = time.monotonic  # benchmarks count CPU time with time.process_time

    def share(self, used_s: float, steps: int) -> float:
        return min(max(used_s / (self.minutes * 60), steps / self.steps), 1)


def train(
    job: Job, out: Path, budget: Budget, seed: int, report: Callable[[float, float], None] = lambda *_: None
) -> nn.Module:
    """Train, going on from the checkpoint of an interrupted run, and return the network that was exported.

    `report` is given the share done and the recent loss.
    """
    checkpoint = Checkpoint(out, digest(job.kind, job.recipe, sorted(job.metadata.items()), seed, job.network))
    learner = Learner(job.network, job.loss, job.thaws, job.paces)
    progress = checkpoint.restore(learner.parts)
    started = budget.clock() - progress.used_s
    saved_s = validation_due_s = progress.used_s
    share = validated_share = noted_share = budget.share(progress.used_s, progress.steps)
    batch = job.draw_batch(np.random.default_rng([seed, progress.steps]))
    example = batch[0][:1]
    try:
        while share < 1:
            loss = learner.step(batch, share, job.peak_rate * min(share / WARM_UP_SHARE + 0.01, 1.01 - share))
            batch = job.draw_batch(np.random.default_rng([seed, progress.steps + 1]))  # while a GPU is still at work
            progress.note_step(loss.item(), budget.clock() - started)
            share = budget.share(progress.used_s, progress.steps)
            report(share, progress.loss)
            if noted_share + 1 / CURVE_POINTS <= share < 1:
                score, noted_share = None, share
                if job.validate and share >= validated_share + 1 / VALIDATIONS and progress.used_s >= validation_due_s:
                    with tempfile.TemporaryDirectory() as folder:
                        export(job, learner.averaged(), example, Path(folder, out.name))
                        score, validated_share = job.validate(Path(folder, out.name)), share
                    validation_due_s = progress.used_s + (budget.clock() - started - progress.used_s) / VALIDATING_SHARE
                progress.curve.append(Point(progress.steps, progress.used_s, progress.loss, score))
            if progress.used_s - saved_s > CHECKPOINT_S:
                checkpoint.save(learner.parts, progress)
                saved_s = progress.used_s
        export(job, network := learner.averaged(), example, out)
    except (KeyboardInterrupt, SystemExit):
        checkpoint.save(learner.parts, progress)
        raise
    checkpoint.path.unlink(missing_ok=True)
    if job.validate:
        write_curves(out, [*progress.curve, Point(progress.steps, progress.used_s, progress.loss, job.validate(out))])
    return network


def export(job: Job, network: nn.Module, example: Tensor, out: Path) -> None:
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.cpu().eval(),
            (example.cpu(),),
            exported,  # type: ignore[arg-type]
            input_names=["planes"],
            output_names=["output"],
            dynamic_axes={"planes": job.free_axes},
            opset_version=17,
            dynamo=False,  # the newer exporter records the paths of the source files in the model
        )
    model = onnx.load_from_string(exported.getvalue())
    onnx.helper.set_model_props(model, {KIND_KEY: job.kind, **job.metadata})
    write_whole(out, model.SerializeToString())
