"""The enhancer beside Retinex computed directly, on one thread."""

import time
from itertools import repeat

import direct_retinex
import numpy as np

from fishway.enhancer.retinex import RetinexEnhancer
from timing.bench import waits_ms
from timing.tables import row, table


def enhancer(_):
    """Retinex on a pyramid beside its direct form"""
    table("The enhancer", "Method", "Size", "Pyramid, ms", "Direct, ms", "Mean difference, of 255")
    for method in ("msrcr", "msrcp"):
        for width, height in ((320, 180), (1280, 720)):
            row(method.upper(), f"{width} x {height}", *compare(method, direct_retinex.murky_picture(width, height)))


def compare(method, picture):
    enhanced = RetinexEnhancer(method).enhance(repeat(picture))
    ours_ms, began_s = np.median(waits_ms(lambda: next(enhanced), 40)), time.perf_counter()
    direct = getattr(direct_retinex, method)(picture)
    return ours_ms, 1000 * (time.perf_counter() - began_s), np.abs(next(enhanced).astype(int) - direct).mean()
