"""The one training loop: a time budget, an average of the weights, checkpoints, and ONNX at the end."""

import math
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
from torch.optim.swa_utils import AveragedModel

from fishway.inference.inputs import KIND_KEY

PEAK_RATE = 2e-3
WARM_UP_SHARE = 0.02
CHECKPOINT_S = 120
AVERAGED_STEPS = 300


@dataclass(frozen=True, slots=True)
class Job:
    kind: str
    network: nn.Module
    draw_batch: Callable[[Generator], tuple[Tensor, ...]]  # the network's input, then what the loss needs
    loss: Callable[..., Tensor]  # of the network's output and the rest of the batch
    free_axes: dict[int, str]  # of the input
    metadata: Mapping[str, str] = field(default_factory=dict)  # kept in the ONNX file
    peak_rate: float = PEAK_RATE


@dataclass(frozen=True, slots=True)
class Budget:
    """Training ends when either is used. Steps alone give the same weights on every run."""

    minutes: float = math.inf
    steps: float = math.inf

    def share(self, used_s: float, steps: int) -> float:
        return min(max(used_s / (self.minutes * 60), steps / self.steps), 1)


def train(
    job: Job, out: Path, budget: Budget, seed: int, report: Callable[[float, float], None] = lambda *_: None
) -> nn.Module:
    """Train, going on from the checkpoint beside `out` if there is one, and return the network that was exported.

    `report` is given the share done and the recent loss.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = job.network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = AveragedModel(network, avg_fn=_recent_average, use_buffers=True)
    groups = [
        {"params": [weights for weights in network.parameters() if weights.ndim > 1], "weight_decay": 0.03},
        {"params": [weights for weights in network.parameters() if weights.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, job.peak_rate, fused=True)
    checkpoint, used_s = out.with_suffix(".checkpoint"), 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, device)
        network.load_state_dict(saved["network"])
        average.load_state_dict(saved["average"])
        optimiser.load_state_dict(saved["optimiser"])
        used_s = saved["used_s"]

    rng = np.random.default_rng([seed, int(used_s)])
    half_precision = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    started, saved_s, recent_loss, done = time.monotonic() - used_s, used_s, math.nan, False
    while not done:
        share = budget.share(used_s, int(average.n_averaged))
        for group in optimiser.param_groups:
            group["lr"] = job.peak_rate * min(share / WARM_UP_SHARE + 0.01, 1.01 - share)
        planes, *targets = (tensor.to(device) for tensor in job.draw_batch(rng))
        with torch.autocast(device.type, torch.bfloat16, enabled=half_precision):
            outputs = network(planes.contiguous(memory_format=torch.channels_last))
        loss = job.loss(outputs, *targets)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 10, foreach=True)
        optimiser.step()
        average.update_parameters(network)

        recent_loss = loss.item() if math.isnan(recent_loss) else 0.99 * recent_loss + 0.01 * loss.item()
        used_s = time.monotonic() - started
        share = budget.share(used_s, int(average.n_averaged))
        done = share == 1
        report(share, recent_loss)
        if done or used_s - saved_s > CHECKPOINT_S:
            parts = {"network": network, "average": average, "optimiser": optimiser}
            partial = checkpoint.with_suffix(".partial")
            torch.save({name: part.state_dict() for name, part in parts.items()} | {"used_s": used_s}, partial)
            partial.replace(checkpoint)
            saved_s = used_s
    export(job, average.module, planes[:1], out)
    return average.module


def export(job: Job, network: nn.Module, example: Tensor, out: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.cpu().eval(),
            (example.cpu(),),
            out,
            input_names=["planes"],
            output_names=["output"],
            dynamic_axes={"planes": job.free_axes},
            opset_version=17,
            dynamo=False,  # the newer exporter records the paths of the source files in the model
        )
    model = onnx.load(out)
    onnx.helper.set_model_props(model, {KIND_KEY: job.kind, **job.metadata})
    onnx.save(model, out)


def _recent_average(average: Tensor, current: Tensor, steps: Tensor | int) -> Tensor:
    if not average.is_floating_point():
        return current
    return average.lerp(current, max(1 / AVERAGED_STEPS, 9 / (int(steps) + 9)))
