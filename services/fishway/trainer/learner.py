"""One step of training, on the best device and in the precision that is fastest there."""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

AVERAGED_STEPS = 300
WEIGHT_DECAY = 0.03
LONGEST_GRADIENT = 10


class Learner:
    def __init__(
        self,
        network: nn.Module,
        loss: Callable[..., Tensor],
        thaws: Mapping[nn.Module, float],
        paces: Mapping[nn.Module, float],
    ) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._network = network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._loss, self._thaws = loss, thaws
        self._average = copy.deepcopy(network)
        self._average.register_buffer("averaged_steps", torch.tensor(0))
        groups, pace_of = defaultdict(list), {each: paces[part] for part in paces for each in part.parameters()}
        for each in network.parameters():
            groups[pace_of.get(each, 1), WEIGHT_DECAY if each.ndim > 1 else 0.0].append(each)
        self._optimiser = torch.optim.AdamW(
            [{"params": own, "pace": pace, "weight_decay": decay} for (pace, decay), own in groups.items()], fused=True
        )
        on_gpu = self._device.type == "cuda"
        self._precision = torch.float16 if on_gpu else torch.bfloat16  # older GPUs lack bfloat16
        self._mixed = on_gpu or torch.cpu._is_avx512_bf16_supported()
        self._scaler = torch.GradScaler(self._device.type, enabled=on_gpu)
        self._next_thaw = -math.inf
        self._pairs = _floats(self._average), _floats(network)

    @property
    def parts(self) -> dict[str, Any]:
        """What a checkpoint keeps."""
        parts = {"network": self._network, "average": self._average, "optimiser": self._optimiser}
        return parts | ({"loss": self._loss} if isinstance(self._loss, nn.Module) else {})

    def step(self, batch: Sequence[Tensor], share: float, rate: float) -> Tensor:
        if share >= self._next_thaw:
            self._thaw(share)
        for group in self._optimiser.param_groups:
            group["lr"] = rate * group["pace"]
        planes, *targets = (tensor.to(self._device) for tensor in batch)
        with torch.autocast(self._device.type, self._precision, enabled=self._mixed):
            outputs = self._network(planes.contiguous(memory_format=torch.channels_last))
        loss = self._loss(outputs.float(), *targets)
        self._optimiser.zero_grad()
        self._scaler.scale(loss).backward()  # type: ignore[no-untyped-call]
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._network.parameters(), LONGEST_GRADIENT, foreach=True)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        steps = self._average.get_buffer("averaged_steps")
        torch._foreach_lerp_(*self._pairs, max(1 / AVERAGED_STEPS, 9 / (int(steps) + 9)))
        steps += 1
        return loss.detach()

    def averaged(self) -> nn.Module:
        """A copy of the network, with the average of its recent weights."""
        network = copy.deepcopy(self._average)
        del network.averaged_steps
        return network

    def _thaw(self, share: float) -> None:
        for part, start in self._thaws.items():
            part.requires_grad_(share >= start)
        self._next_thaw = min((start for start in self._thaws.values() if start > share), default=math.inf)
        for module in self._network.train().modules():
            if isinstance(module, _BatchNorm) and module.affine and not module.weight.requires_grad:
                module.eval()


def _floats(network: nn.Module) -> list[Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]
