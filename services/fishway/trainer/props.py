"""The stock of walls and sprites that scenes are composed from."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from fishway.core.arrays import Pixels
from fishway.scenery import decoys
from fishway.scenery.fish import draw_eel, draw_fish
from fishway.scenery.walls import draw_wall

REDRAW_SHARE = 0.02  # drawing costs many times what reuse does
STOCK = 400
SLENDER = 0.4  # height over length: river fish are slimmer than most of the photographed ones


class Stock:
    """Drawn pictures of one kind, slowly replaced so that none is learned by heart."""

    def __init__(self, draw: Callable[[Generator], Pixels]) -> None:
        self._draw = draw
        self._pictures: list[Pixels] = []

    def __call__(self, rng: Generator) -> Pixels:
        if len(self._pictures) < 20 or rng.random() < REDRAW_SHARE:
            self._pictures = [*self._pictures[-STOCK:], self._draw(rng)]
            return self._pictures[-1]
        return self._pictures[rng.integers(len(self._pictures))]


class Props:
    def __init__(self, cutouts: list[Pixels], empty_photos: list[Pixels]) -> None:
        self._cutouts = cutouts + 2 * [sprite for sprite in cutouts if sprite.shape[0] < SLENDER * sprite.shape[1]]
        self._empty_photos = empty_photos
        self._walls = Stock(partial(draw_wall, width=384, height=256))
        self._drawn_fish = Stock(draw_fish)
        self.eel = Stock(draw_eel)
        self.weed = Stock(decoys.draw_weed)
        self.leaf = Stock(decoys.draw_leaf)
        self.clump = Stock(decoys.draw_clump)
        self.stick = Stock(decoys.draw_stick)
        self.turtle = Stock(decoys.draw_turtle)
        self.mammal = Stock(decoys.draw_mammal)

    def fish(self, rng: Generator) -> Pixels:
        return self._drawn_fish(rng) if rng.random() < 0.2 else self._best_fish(rng)

    def _best_fish(self, rng: Generator) -> Pixels:
        return self._cutouts[rng.integers(len(self._cutouts))] if self._cutouts else self._drawn_fish(rng)

    def retextured(self, rng: Generator, sprite: Pixels) -> Pixels:
        """With the light and shade of a photographed fish, so that looking drawn does not give a decoy away."""
        fish = self._best_fish(rng)
        rows, columns = fish.shape[:2]
        flank = fish[rows // 4 : rows * 3 // 4 + 1, columns // 5 : columns * 3 // 4 + 1, 1].astype(np.float32) + 20
        shade = cv2.resize((flank / flank.mean()) ** rng.uniform(0.6, 1.5), sprite.shape[1::-1])
        gains = cv2.merge([shade, shade, shade, np.ones_like(shade)])
        return np.asarray(cv2.multiply(sprite, gains, dtype=cv2.CV_8U), np.uint8)

    def wall(self, rng: Generator, width: int, height: int) -> Pixels:
        photographed = self._empty_photos and rng.random() < 0.2
        source = self._empty_photos[rng.integers(len(self._empty_photos))] if photographed else self._walls(rng)
        rows, columns = (int(side * rng.uniform(0.6, 1)) for side in source.shape[:2])
        top, left = rng.integers(source.shape[0] - rows + 1), rng.integers(source.shape[1] - columns + 1)
        wall = cv2.resize(source[top : top + rows, left : left + columns], (width, height))
        return np.asarray(cv2.flip(wall, 1) if rng.random() < 0.5 else wall, np.uint8)
