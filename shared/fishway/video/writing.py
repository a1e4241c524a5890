"""Writing H.264 that any player opens."""

from collections.abc import Iterable
from fractions import Fraction
from io import BytesIO
from pathlib import Path

import av

from fishway.core.arrays import Pixels

TICK = Fraction(1, 90_000)
FAITHFUL = {"preset": "veryfast", "crf": "20"}
# It takes a quarter of the time, and the tools that are turned back on keep the file as small.
QUICK = {"preset": "ultrafast", "crf": "23", "x264-params": "cabac=1:deblock=0,0:8x8dct=1"}


def write_video(
    file: Path | BytesIO,
    pictures: Iterable[tuple[float, Pixels]],
    rate: float,
    comment: str = "",
    quick: bool = False,
) -> None:
    """Write each picture at its time in seconds. All have one size, with even sides. `quick` is for watching."""
    with av.open(f"file:{file}" if isinstance(file, Path) else file, "w", format="mp4") as container:
        container.metadata["comment"] = comment
        options = QUICK if quick else FAITHFUL
        stream = container.add_stream("libx264", Fraction(rate).limit_denominator(1001), options, time_base=TICK)
        last_tick = -1
        for time_s, picture in pictures:
            if last_tick < 0:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts = last_tick = max(round(time_s / TICK), last_tick + 1)
            frame.time_base = TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
