"""`fishway count` with its defaults, on two cores."""

from timing import peers, videos
from timing.bench import cpu_seconds
from timing.startup import COUNTING, importing_s
from timing.tables import Costs

PEER_FRAMES, PEER_FILES = 120, 15  # their time on these is multiplied up


def count(bench):
    """a short clip, 25 minutes, 1080p H.265 and 4K"""
    table, steps = Costs("`count`"), peer_steps(bench)
    for job, recorder, lengths_s in (
        ("720p H.264, 30 fps", videos.HD, bench.sizes(15, steps=3)),
        ("1080p H.265, 25 fps", videos.FULL_HD, bench.sizes(6)),
        ("4K H.264, 15 fps", videos.ULTRA_HD, bench.sizes(6)),
    ):
        sample = recorder.video(bench, recorder.loop_s)
        rates = {name: peers.rate(sample, step, PEER_FRAMES) for name, step in steps.items()}
        for length_s in lengths_s:
            video = recorder.video(bench, length_s)
            beside = {name: peers.frames_in(video) / rate for name, rate in rates.items()}
            table.add(job, f"{length_s:,} s", bench.fishway("count", video), beside)


def files(bench):
    """100 small files and 1,000, and the same command again"""
    table, steps = Costs(f"`count`, on files of {videos.SMALL_FILE_S} s at 640 x 360 and 15 fps"), peer_steps(bench)
    for number in bench.sizes(100):
        folder = videos.small_files(bench, number)
        sample = sorted(folder.iterdir())[:PEER_FILES]

        def each_file_s(work, sample=sample, number=number):
            return cpu_seconds(lambda: list(map(work, sample))) * number / len(sample)

        beside = {name: each_file_s(lambda path, step=step: peers.play(path, step)) for name, step in steps.items()}
        with bench.scratch() as data:
            table.add("A folder", f"{number:,} files", bench.fishway("count", folder, "--data", data), beside)
            beside = {"imports and opening them": importing_s(bench, COUNTING) + each_file_s(peers.open_video)}
            table.add("The same again", f"{number:,} files", bench.fishway("count", folder, "--data", data), beside)


def annotate(bench):
    """`count --annotate`"""
    table, (short_s, long_s) = Costs("`count --annotate`"), bench.sizes(3)
    encoding = "-c:v", "libx264", "-preset", "ultrafast", "out.mp4"
    encoding_s = bench.command("ffmpeg", "-i", videos.HD.video(bench, short_s), *encoding).cpu_s / short_s
    for length_s in (short_s, long_s):
        video = videos.HD.video(bench, length_s)
        beside = {"`count`, then x264 ultrafast": bench.fishway("count", video).cpu_s + encoding_s * length_s}
        table.add("720p H.264, 30 fps", f"{length_s:,} s", bench.fishway("count", video, "--annotate", "a.mp4"), beside)


def peer_steps(bench):
    return {"decoding": peers.grab, "tuned YOLO11n": peers.TUNED.step(bench)}
