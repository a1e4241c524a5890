"""Short excerpts of footage, taken as compressed packets, since decoding costs a hundred times more."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import av
from av.video.stream import VideoStream

from fishway.core.arrays import Pixels
from fishway.video.decoding import CLOCK_RESET_S, LONGEST_PAUSE_S
from fishway.video.files import VideoFile, open_video, packets
from fishway.video.scaling import Scaler
from fishway.video.writing import TICK, write_video

COPIED_CODECS = ("h264", "hevc")
LARGEST_COPY_BYTES = 8_000_000
ENCODED_SIDE_PX = 640
MOST_PACKETS = 6000  # of footage with no key frame for longer, there is no excerpt


@dataclass(frozen=True, slots=True, eq=False)
class _Packet:
    time_s: float
    decoded_s: float  # no later packet is shown before this
    is_key: bool
    data: bytes
    stream: VideoStream


@dataclass(frozen=True, slots=True, eq=False)
class Excerpt:
    """It runs from the key frame before `start_s`, and is good until the next one is drawn."""

    video: VideoFile
    start_s: float
    packets: list[_Packet]

    def frames(self) -> Iterator[tuple[float, av.VideoFrame]]:
        """Those from `start_s` on."""
        decoder = self.packets[0].stream.codec_context
        decoder.flush_buffers()
        for packet in [*self.packets, None]:
            # A frame that is not wanted is decoded only if others rest on it.
            decoder.skip_frame = "NONREF" if packet and packet.time_s < self.start_s else "DEFAULT"
            with suppress(av.FFmpegError):
                for frame in decoder.decode(self._copy(packet) if packet else None):
                    if (time_s := self.packets[0].time_s + (frame.pts or 0) * float(TICK)) >= self.start_s:
                        yield time_s, frame

    def as_mp4(self, largest_copy_bytes: int = LARGEST_COPY_BYTES) -> tuple[float, bytes]:
        """The time at which the file starts, and the file."""
        file, stream = BytesIO(), self.packets[0].stream
        size_bytes = sum(len(packet.data) for packet in self.packets)
        if stream.codec_context.name not in COPIED_CODECS or size_bytes > largest_copy_bytes:
            write_video(file, self._small_pictures(), 1 / self.video.frame_s)
            return self.start_s, file.getvalue()
        # Frames that are shown before the key frame rest on the footage before it.
        copies = [self._copy(packet) for packet in self.packets if packet.time_s >= self.packets[0].time_s]
        shown = [copy.pts or 0 for copy in copies]
        in_order = [ticks + index for index, ticks in enumerate(sorted(shown))]  # no two may be equal
        delay = max(due - ticks for due, ticks in zip(in_order, shown, strict=True))
        with av.open(file, "w", format="mp4") as container:
            output = container.add_stream_from_template(stream, opaque=True)
            for copy, due in zip(copies, in_order, strict=True):
                copy.dts, copy.duration, copy.stream = due - delay, round(self.video.frame_s / TICK), output
                container.mux(copy)
        return self.packets[0].time_s, file.getvalue()

    def _small_pictures(self) -> Iterator[tuple[float, Pixels]]:
        scaler = Scaler(self.video.orientation, *self.video.shown_size(ENCODED_SIDE_PX))
        yield from ((time_s - self.start_s, scaler(frame)) for time_s, frame in self.frames())

    def _copy(self, packet: _Packet) -> "av.Packet[VideoStream]":
        copy: av.Packet[Any] = av.Packet(packet.data)
        copy.pts, copy.time_base = round((packet.time_s - self.packets[0].time_s) / TICK), TICK
        copy.is_keyframe = packet.is_key
        return copy


def excerpts(videos: Sequence[VideoFile], spans_s: Sequence[tuple[float, float]]) -> Iterator[tuple[int, Excerpt]]:
    """Each span's index with its excerpt, from one pass over videos that follow each other on one clock."""
    wanted = deque(sorted(range(len(spans_s)), key=lambda index: spans_s[index][1]))
    longest_s = max((end_s - start_s for start_s, end_s in spans_s), default=0)
    groups = deque[list[_Packet]]()  # each from one key frame to the next

    def due(time_s: float) -> Iterator[tuple[int, Excerpt]]:
        while wanted and spans_s[wanted[0]][1] + 1e-3 < time_s:
            start_s, end_s = spans_s[index := wanted.popleft()]
            first = max(sum(group[0].time_s <= start_s + 1e-3 for group in groups) - 1, 0)
            own = [packet for group in list(groups)[first:] for packet in group]
            last = max((place for place, packet in enumerate(own) if packet.time_s <= end_s + 1e-3), default=-1)
            if any(packet.time_s >= start_s - 1e-3 for packet in own[: last + 1]):
                yield index, Excerpt(videos[0], start_s - 1e-3, own[: last + 1])

    with ExitStack() as still_open:
        for packet in (packet for video in videos for packet in _timed_packets(video, still_open)):
            yield from due(packet.decoded_s)
            if not wanted:
                return
            if packet.is_key:
                groups.append([packet])
            elif groups and len(groups[-1]) < MOST_PACKETS:
                groups[-1].append(packet)
            while len(groups) > 1 and groups[1][0].time_s < packet.decoded_s - longest_s - 1e-3:
                groups.popleft()
        yield from due(math.inf)


def _timed_packets(video: VideoFile, still_open: ExitStack) -> Iterator[_Packet]:
    """Only decoding times always rise, so it is they that show where the clock was set."""
    container, stream = still_open.enter_context(open_video(video.path))
    tick_s, shift_s = float(stream.time_base or 0), -video.origin_s
    latest_s = decoded_s = -math.inf
    for packet in packets(container, stream):
        if packet.dts is not None:
            step_s = packet.dts * tick_s + shift_s - decoded_s
            if math.isfinite(step_s) and not -CLOCK_RESET_S < step_s < LONGEST_PAUSE_S:
                shift_s += video.frame_s - step_s
            decoded_s = packet.dts * tick_s + shift_s
        ticks = packet.dts if packet.pts is None else packet.pts
        time_s = max(latest_s + video.frame_s, 0) if ticks is None else ticks * tick_s + shift_s
        latest_s = max(latest_s, time_s)
        yield _Packet(time_s, time_s if ticks is None else decoded_s, packet.is_keyframe, bytes(packet), stream)
