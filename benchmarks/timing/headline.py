"""`fishway count` with its defaults, on one core, beside the peers."""

import statistics

from timing import peers, videos
from timing.bench import middle
from timing.tables import row, table


def headline(bench):
    """`count` on one core beside YOLOv5s, YOLO11n and decoding"""
    others = {  # each with the number of frames on which it is timed
        "YOLOv5s, 608 x 352": (peers.Yolo("yolov5s", 608, 352).step(bench), 8),
        "YOLO11n, 640 x 384": (peers.Yolo("yolo11n", 640, 384).step(bench), 20),
        "Tuned YOLO11n": (peers.TUNED.step(bench), 240),
        "OpenCV decoding": (peers.read, 600),
    }
    clips = {name: videos.clip(bench, name) for name in videos.CLIPS}
    blink = videos.blink(bench)
    bench.fishway("count", blink, cores=1)  # so that the libraries are read from memory in every round
    columns = ("fishway", "Without start-up", *others, "Times tuned", "Times decoding", "MB")
    table("One core, in frames a second", "Clip", *columns)
    for name, clip in clips.items():
        wholes, starts, rates = [], [], []
        for _ in range(bench.rounds):
            starts.append(bench.fishway("count", blink, cores=1))
            wholes.append(bench.fishway("count", clip, cores=1))
            rates.append([peers.rate(clip, step, frames) for step, frames in others.values()])
        frames, whole, start = peers.frames_in(clip), middle(wholes), middle(starts)
        whole_s, start_s = (each.cpu_s if bench.by_cpu_time else each.wall_s for each in (whole, start))
        ours, running = frames / whole_s, (frames - videos.BLINK_FRAMES) / (whole_s - start_s)
        *_, tuned, decoding = theirs = list(map(statistics.median, zip(*rates, strict=True)))
        row(f"`{name}`", ours, running, *theirs, ours / tuned, ours / decoding, whole.megabytes)
