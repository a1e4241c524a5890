"""The videos that are timed. All but the clips are one drawn river, looped, from a seed that nothing was tuned on."""

import subprocess
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from fishway.scenery.fish import read_cutouts
from footage import SHARED, retake
from rivers import make_river

CLIPS = ("busy", "weed", "still")
BLINK_FRAMES = 3
SEED, RIVER_S, RIVER_RATE = 801, 30, 30
SMALL_FILE_S = 2


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def clip(bench, name):
    """A minute of real footage: 1280 x 720 H.264 at 30 fps."""
    folder = bench.cached("clips", lambda path: subprocess.run([SHARED / "tools/make_speed_clips", path], check=True))
    return folder / f"{name}.mp4"


def blink(bench):
    """So few frames that counting them is start-up alone."""
    still = clip(bench, "still")
    return bench.cached("blink.mp4", lambda path: ffmpeg("-i", still, "-frames:v", BLINK_FRAMES, "-c", "copy", path))


def river():
    cutouts = read_cutouts(SHARED / "data/fish-cutouts", held_out=True)
    film = make_river(cutouts, SEED, RIVER_S / 60, crowding=2, murk=0.3).film
    return replace(film, duration_s=RIVER_S, rate=RIVER_RATE)


@dataclass(frozen=True)
class Recorder:
    """It has no B-frames, and a key frame every 2 s, as cameras do."""

    height: int
    rate: int
    encoder: str  # and its options
    megabits: float
    loop_s: int

    def video(self, bench, seconds):
        def encode(path):
            drawn = bench.cached("river.mp4", lambda path: river().write(path))
            filters = f"fps={self.rate},scale=-2:{self.height}:flags=bilinear"
            options = f"-c:v {self.encoder} -bf 0 -g {2 * self.rate} -b:v {self.megabits}M".split()
            ffmpeg("-i", drawn, "-t", self.loop_s, "-vf", filters, *options, path)

        def repeat(path):
            loop = bench.cached(f"river-{self.height}p.mp4", encode)
            ffmpeg("-stream_loop", -1, "-i", loop, "-t", seconds, "-c", "copy", path)

        return bench.cached(f"river-{self.height}p-{seconds}s.mp4", repeat)


SMALL = Recorder(360, 15, "libx264 -preset veryfast -sc_threshold 0", 0.5, RIVER_S)
HD = Recorder(720, 30, "libx264 -preset veryfast", 2, RIVER_S)
FULL_HD = Recorder(1080, 25, "libx265 -preset ultrafast -x265-params log-level=none", 3, 8)
ULTRA_HD = Recorder(2160, 15, "libx264 -preset superfast", 12, 8)


def small_files(bench, number):
    """As a recorder that motion triggers leaves them: a minute apart, so that none continues another."""

    def make(folder):
        with bench.scratch() as scratch:
            cutting = "-c", "copy", "-f", "segment", "-segment_time", SMALL_FILE_S, "-reset_timestamps", 1
            ffmpeg("-i", SMALL.video(bench, RIVER_S), *cutting, scratch / "%03d.mp4")
            pieces = sorted(scratch.iterdir())[: RIVER_S // SMALL_FILE_S]
            for minute in range(number):
                start = datetime(2026, 5, 1) + timedelta(minutes=minute)
                retake(pieces[minute % len(pieces)], folder / f"ch01_{start:%Y%m%d%H%M%S}.mp4")

    return bench.cached(f"files-{number}", make)
