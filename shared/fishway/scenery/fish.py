"""Fish sprites: photographed cut-outs, and drawn shapes that those lack, such as salmon and eels."""

import zlib
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from fishway.core.arrays import Floats, Pixels
from fishway.core.errors import UsageError
from fishway.core.file_kinds import FileKind
from fishway.scenery.brush import Brush
from fishway.scenery.layers import as_sprite

HELD_OUT_SHARE = 0.1
CUTOUTS = FileKind("cut-out", frozenset({".png", ".webp"}))


def read_cutouts(folder: Path, held_out: bool) -> list[Pixels]:
    """The transparent pictures under a folder that training may see, or those that it may not.

    Names that differ only in a final number fall on the same side, since they may show the same fish.
    """
    sprites = []
    for path in sorted(CUTOUTS.under(folder, [])):
        family = path.stem.rstrip("0123456789")
        if (zlib.crc32(family.encode()) / 2**32 < HELD_OUT_SHARE) != held_out:
            continue
        picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED) if path.stat().st_size else None
        if picture is None or picture.shape[2:] != (4,) or not picture[..., 3].any():
            raise UsageError(f"{path} is not a fish on a transparent background. Remove it, or save it as RGBA.")
        picture = picture.astype(np.uint16) >> 8 if picture.dtype == np.uint16 else picture
        sprites.append(as_sprite(np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGRA2RGBA), np.uint8)))
    if not sprites:
        raise UsageError(f"{folder} holds too few cut-outs. Give a folder of .png or .webp fish with transparency.")
    return sprites


def draw_fish(rng: Generator) -> Pixels:
    """A river fish, from a slim salmonid to a deep bream. Some are plain, as fish are against a bright wall."""
    brush, depth = Brush(rng), rng.uniform(0.075, 0.17)
    back = _skin(rng)
    plain = rng.random() < 0.2
    belly = back if plain else back + (235 - back) * rng.uniform(0.1, 0.9)
    fin, fin_opacity = back * rng.uniform(0.6, 1.1), 1.0 if plain else rng.uniform(0.75, 1)
    root, wrist = rng.uniform(0.78, 0.86), depth * rng.uniform(0.15, 0.4)
    xs = np.linspace(0, 1, 40) ** 1.3
    outline = depth * np.sin(np.pi * xs ** rng.uniform(0.65, 1)).clip(0) ** rng.uniform(0.5, 0.9)
    outline = np.maximum(outline, wrist * (xs > 0.5))
    xs *= root

    spread, fork = rng.uniform(0.08, 0.15), rng.uniform(0, 0.09)
    tail = [(root - 0.05, -wrist * 0.6), (1, -spread), (1 - fork, 0), (1, spread), (root - 0.05, wrist * 0.6)]
    brush.polygon(tail, fin, fin_opacity)
    for start, side, span in ((rng.uniform(0.3, 0.45), -1, 0.17), (0.62, 1, 0.1), (0.42, 1, 0.07), (0.2, 1, 0.08)):
        if rng.random() < (0.4 if plain else 0.85):
            base, rise = float(np.interp(start, xs, outline)), rng.uniform(0.025, 0.08)
            fan = [(start, base * 0.8), (start + span * 0.5, base + rise), (start + span, base * 0.6)]
            brush.polygon(np.array(fan) * (1, side), fin, fin_opacity)
    for share in np.linspace(-1, 0.9, 14):
        shade = back + (belly - back) * np.clip(share + 0.5, 0, 1)
        brush.polygon(np.r_[np.c_[xs, outline * share], np.c_[xs, outline][::-1]], shade)
    if not plain:
        for _ in range(int(rng.choice([0, 0, 25, 80]))):
            x = rng.uniform(0.15, root)
            brush.oval(x, float(np.interp(x, xs, outline)) * rng.uniform(-0.85, 0.3), 0.005, 0.005, back * 0.45)
        gill = np.linspace(-0.6, 0.8, 8)
        brush.tube(np.c_[0.18 - 0.04 * gill**2, gill * depth * 0.7], [0.002, 0.003], back * 0.7)
    if rng.random() < 0.8:
        brush.oval(0.065, -depth * 0.15, 0.014, 0.014, belly)
        brush.oval(0.065, -depth * 0.15, 0.009, 0.009, back * 0.1)
    return brush.finish(0.0 if plain else 0.09, 0.0 if plain else rng.uniform(0.1, 0.6))


def draw_eel(rng: Generator) -> Pixels:
    """An eel or a lamprey, lying straight."""
    brush, skin, radius = Brush(rng), _skin(rng) * 0.8, rng.uniform(0.024, 0.042)
    spine = np.c_[np.linspace(0, 1, 60), np.zeros(60)]
    brush.tube(spine[22:], radius * np.array([0.9, 1.2, 1.25, 1.2, 1.1, 0.9, 0.3]), skin * 0.75)
    brush.tube(spine, radius * np.interp(spine[:, 0], [0, 0.03, 0.1, 0.55, 1], [0.3, 0.7, 1, 1, 0.2]), skin)
    brush.tube(spine[3:40] + np.array([0, radius / 2]), radius * np.array([0.2, 0.45, 0.4, 0.1]), skin * 1.4 + 15)
    brush.oval(0.035, -radius * 0.2, 0.006, 0.006, skin * 0.2)
    return brush.finish(0.04, rng.uniform(0.3, 0.7))


def _skin(rng: Generator) -> Floats:
    hues = [(1, 1, 1), (0.9, 1, 1.1), (1.05, 1, 0.7), (1.2, 0.95, 0.65), (0.9, 1, 0.85), (1.4, 0.75, 0.65)]
    return np.asarray(np.array(hues[rng.integers(len(hues))]) * rng.uniform(25, 170))
