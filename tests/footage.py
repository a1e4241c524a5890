"""Drawing the videos that tests count. Upstream is to the right, and the line is at x = 0.5."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from fishway.scenery.film import Actor, Film
from fishway.scenery.fish import draw_fish
from fishway.scenery.walls import clouds

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
needs_real_data = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="the real data is not beside the project")


@cache
def wall(width=320, height=180, seed=0):
    rng = np.random.default_rng(seed)
    light = 1 + 0.08 * clouds(rng, width, height, 3) + 0.03 * clouds(rng, width, height, 30)
    return (light[..., None] * (140, 165, 150)).clip(0, 255).astype(np.uint8)


@cache
def sprite(seed=2):
    return draw_fish(np.random.default_rng(seed))


def swimmer(crosses_s, direction="up", y=0.5, length=0.25, takes_s=3.0, seed=2, **looks):
    """A fish that swims straight through, with its middle on the line at `crosses_s`."""
    reach = (0.52 + length / 2) * (1 if direction == "up" else -1)
    route = [(crosses_s - takes_s / 2, 0.5 - reach, y), (crosses_s + takes_s / 2, 0.5 + reach, y)]
    return Actor(sprite(seed), route, length, direction == "up", **looks)


def film(actors, duration_s, **conditions):
    return Film(conditions.pop("wall", wall()), actors, duration_s, **conditions)


def two_up_one_down():
    return film([swimmer(2, y=0.3), swimmer(4.5, "down", y=0.7, seed=4), swimmer(7, y=0.45, seed=5)], 9)


def encode(path, pictures, codec="libx264", pixel_format="yuv420p", rate=15, size=None, container=None, **more):
    """Write (time, picture) pairs, with the first at time 0. `more`: options, muxer_options, metadata, rotation."""
    path.parent.mkdir(parents=True, exist_ok=True)
    quick = {
        "libx264": {"preset": "veryfast", "g": "30"},
        "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"},
    }
    options = quick.get(codec, {"qmin": "2", "qmax": "4"} if codec == "mjpeg" else {}) | more.get("options", {})
    with av.open(str(path), "w", format=container, options=more.get("muxer_options", {})) as output:
        output.metadata.update(more.get("metadata", {}))
        tick = Fraction(1, rate)
        stream = output.add_stream(codec, rate, options)
        encoder, first_s = stream.codec_context, None
        encoder.pix_fmt = pixel_format
        if "rotation" in more:
            stream.set_display_rotation(more["rotation"], hflip=more.get("mirrored", False))
        for time_s, picture in pictures:
            picture = np.ascontiguousarray(cv2.resize(picture, size) if size else picture)
            if first_s is None:
                first_s, (encoder.height, encoder.width) = time_s, picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = round((time_s - first_s) / tick), tick
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def between(scene, start_s, end_s):
    """The film's pictures in that span, as one of a recorder's files holds them."""
    return scene.pictures(np.arange(round(start_s * scene.rate), round(end_s * scene.rate)) / scene.rate)


def retake(mp4, path):
    """The same pictures in other bytes, so that it is another recording and not a copy."""
    path.parent.mkdir(parents=True, exist_ok=True)
    padding = str(path).encode()
    path.write_bytes(mp4.read_bytes() + (8 + len(padding)).to_bytes(4) + b"free" + padding)
    return path
