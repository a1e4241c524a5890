"""What each cell of the detector should say, and what it costs to say otherwise."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fishway.core.arrays import Floats
from fishway.inference.detector_traits import BOX_PLANES
from fishway.inference.inputs import DETECTOR_STRIDE
from fishway.trainer.samples import ANY_CLASS, Sample

BOX_LOSS_WEIGHT = 2.5
FIRST_THRESHOLD, LONGEST_MEMORY, MEMORY_STEPS = 0.5, 0.999, 2000
HEAT_POWER, GOOD_IOU = 0.3, 0.8
BAND, HARD_WEIGHT = 0.1, 2.0


def cell_targets(sample: Sample) -> Floats:
    """(8, rows, columns): each cell's heat, the heat's weight, the box's weight, its class and its edge distances.

    The heat is flat over the middle of a fish, since no one cell of a large fish is more right than the next.
    """
    rows, columns = (side // DETECTOR_STRIDE for side in sample.picture.shape[:2])
    xs, ys = (np.arange(columns) + 0.5) * DETECTOR_STRIDE, (np.arange(rows)[:, None] + 0.5) * DETECTOR_STRIDE
    targets = np.zeros((8, rows, columns), np.float32)
    heat, heat_weight, box_weight, classes = targets[:4]
    heat_weight[:] = targets[4:] = 1
    half_cell = DETECTOR_STRIDE / 2
    for left, top, right, bottom in sample.doubtful:
        heat_weight[
            (xs > left - half_cell) & (xs < right + half_cell) & (ys > top - half_cell) & (ys < bottom + half_cell)
        ] = 0
    for (left, top, right, bottom), named in zip(sample.boxes, sample.classes, strict=True):
        across = (xs - (left + right) / 2) / max(0.13 * (right - left), 3)
        down = (ys - (top + bottom) / 2) / max(0.15 * (bottom - top), 3)
        bump = np.exp(-(across**2 + down**2) / 2)
        bump = np.minimum(1.3 * bump / bump.max(), 1)
        own = (bump > heat) & (bump > 0.08)
        heat[own], classes[own] = bump[own], named
        heat_weight[own] = 1 / np.sqrt(bump.sum())
        box_weight[own] = bump[own] / bump.sum()
        for edge, distance in zip(targets[4:], (xs - left, ys - top, right - xs, bottom - ys), strict=True):
            np.copyto(edge, distance, where=own, casting="same_kind")
    return targets


class HardExamples(nn.Module):
    """The paper's adaptive weights for the box loss, about a threshold that follows the mean IoU."""

    threshold: Tensor
    updates: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("threshold", torch.tensor(FIRST_THRESHOLD))
        self.register_buffer("updates", torch.tensor(0))

    def forward(self, ious: Tensor) -> Tensor:
        self.updates += 1
        decay = LONGEST_MEMORY * (1 - torch.exp(-self.updates / MEMORY_STEPS))
        self.threshold = decay * self.threshold + (1 - decay) * ious.mean()
        beyond = (ious - self.threshold) / BAND
        easing = 1 + (HARD_WEIGHT - 1) * 2 * torch.sigmoid(-beyond)
        # Far below the threshold lie the outliers and the wrong labels, which get no extra weight.
        return torch.where(beyond < -1, 1.0, torch.where(beyond < 0, HARD_WEIGHT, easing))


class DetectionLoss(nn.Module):
    """Quality focal loss on the heat, GIoU loss on the boxes, and cross-entropy on the classes.

    With `rates_boxes`, a cell's heat is to say how good its own box is. That ranks the boxes of a short run better.
    """

    def __init__(self, hard_examples: bool = False, rates_boxes: bool = False) -> None:
        super().__init__()
        self._rates_boxes = rates_boxes
        self.hard_examples = HardExamples() if hard_examples else None

    def forward(self, cells: Tensor, targets: Tensor) -> Tensor:
        heat, heat_weight, box_weight = targets[:, 0], targets[:, 1], targets[:, 2]
        own = box_weight > 0
        found, true, weights = cells.permute(0, 2, 3, 1)[own], targets.permute(0, 2, 3, 1)[own], box_weight[own]
        edges, true_edges = found[:, 1:BOX_PLANES], true[:, 4:]
        shared, hull = _area(torch.minimum(edges, true_edges)), _area(torch.maximum(edges, true_edges))
        union = _area(edges) + _area(true_edges) - shared
        costs = BOX_LOSS_WEIGHT * (1 - shared / union + (hull - union) / hull)
        ious = (shared / union).detach()
        if self._rates_boxes:
            heat = heat.masked_scatter(own, heat[own] ** HEAT_POWER * (ious / GOOD_IOU).clamp(max=1))
        if self.hard_examples and len(costs):
            emphasis = self.hard_examples(ious)
            costs = costs * emphasis * weights.sum() / (emphasis * weights).sum()  # boxes weigh no more in all
        if found.shape[1] > BOX_PLANES:
            costs = costs + functional.cross_entropy(
                found[:, BOX_PLANES:], true[:, 3].long(), ignore_index=ANY_CLASS, reduction="none"
            )
        logits = cells[:, 0]
        focal = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
        focal = focal * (logits.sigmoid() - heat).square() * heat_weight
        return (focal.sum() + (costs * weights).sum()) / weights.sum().clamp(min=4)


def _area(edges: Tensor) -> Tensor:
    return (edges[:, :2] + edges[:, 2:]).clamp(min=1e-3).prod(1)
