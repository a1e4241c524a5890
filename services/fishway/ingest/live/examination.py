"""A short look at a camera, for a person who is setting it up."""

import time
from contextlib import closing, suppress
from pathlib import Path

import av

from fishway.core.addresses import StreamAddress
from fishway.core.errors import InputError
from fishway.ingest.blindness import is_black
from fishway.ingest.live.feeds import feed, stream_of
from fishway.video.files import Orientation
from fishway.video.scaling import Scaler

LOOK_S, LONGEST_WAIT_S = 2.0, 20.0
LEAST_RATE = 4.0  # frames a second


def examine(source: StreamAddress | Path) -> str:
    """What it sends. Raises InputError if fish could not be counted from that."""
    size_bytes, number, began_s = 0, 0, time.monotonic()
    first_s, span_s, last = None, 0.0, None
    with closing(feed(source)) as packets:
        for packet in packets:
            codec, size_bytes = stream_of(packet).codec_context.name, size_bytes + packet.size * bool(number)
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    if frame.time is not None:
                        first_s = frame.time if first_s is None else first_s
                        span_s, last, number = frame.time - first_s, frame, number + 1
            if span_s >= LOOK_S:
                break
            if time.monotonic() - began_s > LONGEST_WAIT_S:
                raise InputError(f"No picture came in {LONGEST_WAIT_S:.0f} s. Set a shorter key frame interval.")
    assert last is not None
    rate = (number - 1) / span_s
    found = (
        f"{codec}, {last.width} x {last.height}, {rate:.0f} frames a second, {size_bytes * 8 / span_s / 1e6:.1f} Mbit/s"
    )
    if is_black(Scaler(Orientation(), 64, 36)(last)):
        raise InputError(f"{found}, but the picture is black. Check its lights.")
    if rate < LEAST_RATE:
        raise InputError(f"{found}, at which fast fish pass unseen. Set it to 10 frames a second or more.")
    return found
