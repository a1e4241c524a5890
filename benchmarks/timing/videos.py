"""The videos that are timed."""

import subprocess

from footage import SHARED

CLIPS = ("busy", "weed", "still")
BLINK_FRAMES = 3


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def clip(bench, name):
    """A minute of real footage: 1280 x 720 H.264 at 30 fps."""
    folder = bench.cached("clips", lambda path: subprocess.run([SHARED / "tools/make_speed_clips", path], check=True))
    return folder / f"{name}.mp4"


def blink(bench, video):
    """Its first frames, so few that counting them is start-up alone."""
    return bench.cached(
        f"blink-{video.name}", lambda path: ffmpeg("-i", video, "-frames:v", BLINK_FRAMES, "-c", "copy", path)
    )
