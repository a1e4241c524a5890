"""Taking a crop apart into fish and wall. Nobody drew the outlines, so they are rough."""

import cv2
import numpy as np

from fishway.core.arrays import Floats, Pixels

SHRINK = 4  # outlines and walls are worked out at this much less than the crop's size
CORE, LIKELY, POSSIBLE = 0.35, 0.85, 1.2  # radii of ellipses about the middle; 1 touches the crop's sides


def fish_and_wall(crop: Pixels) -> tuple[Floats, Floats]:
    """How much of each pixel is fish (height, width, 1), and the crop with the fish painted out."""
    height, width = crop.shape[:2]
    small = cv2.resize(crop, (width // SHRINK, height // SHRINK), interpolation=cv2.INTER_AREA)
    radii = np.hypot(np.linspace(-1, 1, small.shape[0])[:, None], np.linspace(-1, 1, small.shape[1]))
    beliefs = np.array([cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD, cv2.GC_BGD], np.uint8)
    guess = beliefs[np.digitize(radii, [CORE, LIKELY, POSSIBLE])]
    cv2.setRNGSeed(0)
    cv2.grabCut(small, guess, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    fish = cv2.dilate(np.isin(guess, beliefs[:2]).astype(np.uint8), np.ones((3, 3), np.uint8))
    cover = cv2.resize(cv2.blur(fish.astype(np.float32), (2, 2)), (width, height))[..., None]
    behind = cv2.resize(cv2.inpaint(small, fish, 3, cv2.INPAINT_TELEA), (width, height))
    return np.asarray(cover, np.float32), np.asarray(cover * behind + (1 - cover) * crop, np.float32)
