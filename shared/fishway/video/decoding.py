"""Frames by their timestamps, through damage and clocks that jump."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise

import av
import numpy as np
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.video.stream import VideoStream

from fishway.core.arrays import Floats
from fishway.video.files import VideoFile, open_video, packets

CLOCK_RESET_S = 1.0  # a smaller step back is frames out of order
LONGEST_PAUSE_S = 24 * 3600  # a larger step forward is a clock that was set
# A fifth of decoding goes to smoothing block edges. Shrinking hides them, unless the compression is coarse.
UNFILTERED_SHRINK, UNFILTERED_BITS = 3.5, 0.05
SEEK_SLACK_S = 0.5  # containers seek by decoding time, which runs ahead of the time shown


@dataclass(frozen=True, slots=True, eq=False)
class TimedFrame:
    time_s: float  # from the file's start, always rising
    frame: av.VideoFrame
    damaged: bool  # it rests on data that was lost, so the decoder has guessed part of it


def read_frames(
    video: VideoFile, start_s: float = 0, end_s: float = math.inf, shrunk_by: float = 1, on_gpu: bool = False
) -> Iterator[TimedFrame]:
    """The frames from `start_s` up to but not including `end_s`, for a caller who shrinks each side so many times."""
    with open_video(video.path, video.is_growing, nvdec() if on_gpu else None) as (container, stream):
        bits_a_pixel = (container.bit_rate or 0) * video.frame_s / (video.width * video.height)
        if stream.codec_context.name == "h264" and shrunk_by >= UNFILTERED_SHRINK and bits_a_pixel >= UNFILTERED_BITS:
            stream.codec_context.options = {"skip_loop_filter": "all"}
        if video.steady_clock and start_s > SEEK_SLACK_S:
            _seek(container, stream, video.origin_s + start_s - SEEK_SLACK_S)
        for timed in _timed(video, container, stream):
            if timed.time_s >= end_s:
                return
            if timed.time_s >= start_s:
                yield timed


@cache
def nvdec() -> HWAccel | None:
    """The GPU's decoder, where there is one. Frames stay on the GPU, and only those that are scaled are fetched."""
    # FFmpeg refuses to share the context that ONNX Runtime has opened.
    decoder = HWAccel("cuda", allow_software_fallback=True, options={"primary_ctx": "0"}, is_hw_owned=True)
    try:
        decoder.create(av.Codec("h264"))
    except (av.FFmpegError, NotImplementedError):  # no driver, or an FFmpeg without CUDA
        return None
    return decoder


def key_frame_near(video: VideoFile, time_s: float) -> av.VideoFrame | None:
    """A frame from about that time, at the cost of decoding one."""
    with open_video(video.path) as (container, stream):
        _seek(container, stream, video.origin_s + time_s)
        return next((frame for frame, damaged in _decoded(container, stream) if not damaged), None)


def key_packets(video: VideoFile, start_s: float) -> Iterator[bytes]:
    """The still compressed key frames from about that time on."""
    with open_video(video.path) as (container, stream):
        if start_s > 0:
            _seek(container, stream, video.origin_s + start_s)
        yield from (bytes(packet) for packet in packets(container, stream) if packet.is_keyframe)


def frame_times(video: VideoFile) -> Floats:
    """The time of every frame, as `read_frames` gives it."""
    if video.steady_clock:
        with open_video(video.path) as (container, stream):
            shown = [packet.pts for packet in packets(container, stream) if not packet.is_discard]
            if None not in shown and container.format.name != "avi":
                return np.sort(np.array(shown, float) * float(stream.time_base or 0) - video.origin_s)
    return np.array([timed.time_s for timed in read_frames(video)])


def _seek(container: InputContainer, stream: VideoStream, timestamp_s: float) -> None:
    with suppress(av.FFmpegError):  # without an index, reading from the start gets there too
        container.seek(int(timestamp_s / (stream.time_base or 1)), stream=stream)


def _decoded(container: InputContainer, stream: VideoStream) -> Iterator[tuple[av.VideoFrame, bool]]:
    damaged = False
    for packet in chain(packets(container, stream), [None]):
        try:
            frames = stream.decode(packet)
        except av.FFmpegError:
            damaged = True
            continue
        for frame in frames:
            damaged = frame.is_corrupt or (damaged and not frame.key_frame)
            yield frame, damaged


def _timed(video: VideoFile, container: InputContainer, stream: VideoStream) -> Iterator[TimedFrame]:
    tick_s, is_avi = float(stream.time_base or 0), container.format.name == "avi"

    def stamp_s(frame: av.VideoFrame) -> float:
        # AVI stores only the order of decoding, which FFmpeg hands on with the frames in the order shown.
        ticks = frame.dts if is_avi else frame.pts
        return math.nan if ticks is None else ticks * tick_s - video.origin_s

    last_s, shift_s = -math.inf, 0.0
    stamped = ((stamp_s(frame), frame, damaged) for frame, damaged in _decoded(container, stream))
    for (raw_s, frame, damaged), (next_raw_s, _, _) in pairwise(chain(stamped, [(math.nan, None, False)])):
        assert frame is not None
        time_s, expected_s = raw_s + shift_s, max(last_s + video.frame_s, 0)
        if math.isnan(time_s) or last_s < next_raw_s + shift_s < time_s - CLOCK_RESET_S:
            time_s = expected_s  # no timestamp, or a single wild one
        elif math.isfinite(last_s) and not -CLOCK_RESET_S < time_s - last_s < LONGEST_PAUSE_S:
            shift_s += expected_s - time_s
            time_s = expected_s
        last_s = max(time_s, last_s + 1e-4, 0)
        yield TimedFrame(last_s, frame, damaged)
