"""Sorting what shows in unlabelled footage into fish, what is surely not fish, and what nothing is taught about.

A fish travels. Weed and ripples change one place again and again. Whatever else is boxed or moves is doubtful.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from fishway.core.arrays import Flags, Floats, Pixels
from fishway.core.boxes import centres, ious
from fishway.core.detections import Detections, Frame
from fishway.core.stages import Detector
from fishway.trainer.samples import Photo
from fishway.trainer.site_footage import Burst
from fishway.video.background import around, match_exposure

FAINTEST_SCORE, FISH_SCORE, SURE_SCORE = 0.12, 0.45, 0.7
LINKING_IOU, FEWEST_LINKS = 0.1, 3
LEAST_TRAVEL = 0.25  # of the picture's width
CELL_PX = 4
LEAST_CHANGE = 0.04  # of the scene's brightness
UNUSUAL_FACTOR = 2.0
SWAY_CELLS = 5  # weed reaches a little beyond where it usually is
RESTLESS_SHARE = 0.75  # of the cells that change in a box of weed
FEWEST_CELLS = 4


def label_site(detector: Detector, bursts: Sequence[Burst]) -> list[list[Photo]]:
    """The photos of each burst."""
    frames = [[Frame(picture, match_exposure(picture, burst.scene)) for picture in burst.pictures] for burst in bursts]
    found = [[each.select(each.scores >= FAINTEST_SCORE) for each in detector.detect(own)] for own in frames]
    travels = [_travelling(own, burst.scene.shape[1]) for own, burst in zip(found, bursts, strict=True)]
    changes = [
        [_change(frame, each.boxes[scores > 0]) for frame, each, scores in zip(*own, strict=True)]
        for own in zip(frames, found, travels, strict=True)
    ]
    # What most bursts show for much of their time. A fish that lingers through a few of them does not count.
    usual = np.median([np.percentile(own, 70, axis=0) for own in changes], axis=0)
    usual = np.asarray(cv2.dilate(usual, np.ones((SWAY_CELLS, SWAY_CELLS), np.uint8)), np.float32)
    return [
        [_photo(*each, usual) for each in zip(*own, strict=True)]
        for own in zip(frames, found, travels, changes, strict=True)
    ]


def _travelling(found: Sequence[Detections], width: int) -> list[Floats]:
    """For each box, the mean score of its chain of boxes if that goes somewhere, and otherwise 0."""
    chains: list[list[tuple[int, int]]] = []
    latest: dict[int, list[tuple[int, int]]] = {}
    for index, detections in enumerate(found):
        overlaps, before, latest = ious(detections.boxes, found[index - 1].boxes), latest, {}
        for row in range(len(detections)):
            best = max(before, key=overlaps[row].__getitem__, default=None)
            if best is None or overlaps[row, best] < LINKING_IOU:
                chains.append(chain := [])
            else:
                chain = before.pop(best)
            chain.append((index, row))
            latest[row] = chain
    scores: list[Floats] = [np.zeros(len(detections)) for detections in found]
    for chain in chains:
        middles = centres(np.array([found[index].boxes[row] for index, row in chain]))
        if len(chain) >= FEWEST_LINKS and np.ptp(middles, axis=0).max() > LEAST_TRAVEL * width:
            mean = np.mean([found[index].scores[row] for index, row in chain])
            for index, row in chain:
                scores[index][row] = mean
    return scores


def _change(frame: Frame, travelling: Floats) -> Floats:
    """(rows, columns): each cell's difference from the scene, in units of the least that matters."""
    assert frame.background is not None
    picture, scene = (_cells(each) for each in (frame.pixels, frame.background))
    change: Floats = np.abs(picture - scene).mean(2) / (LEAST_CHANGE * scene.mean() + 1)
    for box in travelling / CELL_PX:
        change[around(box)] = 0
    return change


def _cells(picture: Pixels) -> Floats:
    return np.asarray(cv2.resize(picture, None, None, 1 / CELL_PX, 1 / CELL_PX, cv2.INTER_AREA), np.float32)


def _photo(frame: Frame, found: Detections, travel_scores: Floats, change: Floats, usual: Floats) -> Photo:
    assert frame.background is not None
    unusual = change > np.maximum(UNUSUAL_FACTOR * usual, 1)
    is_weed = np.array([_is_weed(box / CELL_PX, change > 1, (usual > 1) & ~unusual) for box in found.boxes], bool)
    is_weed &= (travel_scores == 0) & (found.scores < SURE_SCORE)
    is_fish = travel_scores >= FISH_SCORE
    _, _, patches, _ = cv2.connectedComponentsWithStats(unusual.view(np.uint8))
    corners, sides = np.hsplit(patches[1:][patches[1:, 4] >= FEWEST_CELLS, :4] * CELL_PX, 2)
    doubtful = np.r_[found.boxes[~is_fish & ~is_weed], np.c_[corners, corners + sides]]
    classes = np.zeros(len(found), np.int64) if found.classes is None else found.classes
    return Photo(frame.pixels, frame.background, found.boxes[is_fish], classes[is_fish], doubtful)


def _is_weed(box: Floats, changed: Flags, restless: Flags) -> bool:
    """A box in which nothing changes may be a resting fish."""
    own = restless[around(box)][changed[around(box)]]
    return len(own) >= FEWEST_CELLS and bool(own.mean() > RESTLESS_SHARE)
