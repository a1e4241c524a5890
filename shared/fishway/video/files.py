"""Opening a video file and learning what it holds."""

import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.format import Flags
from av.sidedata.sidedata import Type as SideDataType
from av.video.stream import VideoStream

from fishway.core.errors import InputError
from fishway.core.stages import LONGEST_SIDE_PX
from fishway.video.following import Follower

OWN_OUTPUT_COMMENT = "Annotated by fishway"
SHORTEST_SIDE_PX = 32
ASSUMED_RATE = 25.0  # what FFmpeg and players take where a stream says nothing
EARLIEST_REAL_YEAR = 2001  # unset clocks read 1904, 1970 or 2000
QUICK_START = {"probesize": "2048", "analyzeduration": "1", "fpsprobesize": "0"}  # or FFmpeg first reads for seconds
# FFmpeg also opens text, stills and playlists of other files as video.
NOT_VIDEO_FORMATS = ("tty", "bin", "image2", "concat", "hls", "dash")


@dataclass(frozen=True, slots=True)
class Orientation:
    """What a player does to the stored picture, in this order."""

    transposed: bool = False
    mirrored: bool = False
    upside_down: bool = False


@dataclass(frozen=True, slots=True)
class VideoFile:
    path: Path
    width: int  # as a player turns it
    height: int
    pixel_aspect: float  # a pixel's width over its height
    orientation: Orientation
    duration_s: float
    frame_s: float  # the declared time between frames, used only where timestamps fail
    origin_s: float  # the timestamp of the file's start
    steady_clock: bool  # its timestamps never jump back, so a time names one frame and the duration is exact
    created: datetime | None
    is_own_output: bool
    size_bytes: int
    is_growing: Callable[[], bool] | None = None  # set for a transport stream that may still be being written

    def shown_size(self, longest_side_px: int) -> tuple[int, int]:
        """With square pixels and even sides, and never enlarged."""
        width = self.width * self.pixel_aspect
        scale = min(longest_side_px / max(width, self.height), 1)
        return 2 * round(width * scale / 2), 2 * round(self.height * scale / 2)


@contextmanager
def open_video(
    path: Path, is_growing: Callable[[], bool] | None = None, hwaccel: HWAccel | None = None
) -> Iterator[tuple[InputContainer, VideoStream]]:
    closing = ExitStack()
    try:
        if is_growing:
            follower = closing.enter_context(Follower(path, is_growing))
            container = av.open(follower, "r", format="mpegts", options=QUICK_START, hwaccel=hwaccel)
        elif path.stat().st_size == 0:
            raise InputError("The file is empty. Copy it from the recorder again.")
        else:
            # With the prefix, a colon in the name is not read as a protocol.
            container = av.open(f"file:{path}", options={"protocol_whitelist": "file"}, hwaccel=hwaccel)
    except FileNotFoundError:
        raise InputError("There is no such file or folder. Check the path, and that its drive is plugged in.") from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}. Check its drive and permissions.") from None
    except av.FFmpegError:
        raise InputError(_why_unreadable(path)) from None
    with closing, container:
        streams = [s for s in container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        name = container.format.name
        if not streams or name in NOT_VIDEO_FORMATS or name.endswith("_pipe"):
            raise InputError("The file holds no video. Give a recording, such as an .mp4, .mkv or .avi file.")
        if streams[0].codec_context is None:
            raise InputError("The video's codec is not one that FFmpeg knows. Export it from the recorder as H.264.")
        streams[0].codec_context.thread_count = 1  # workers are the unit of parallel work
        yield container, streams[0]


def packets(container: InputContainer, stream: VideoStream) -> "Iterator[av.Packet[VideoStream]]":
    """The stream's packets, as far as the file can be read."""
    with suppress(av.FFmpegError, IndexError):  # PyAV raises IndexError when a new stream appears in mid-file
        yield from (packet for packet in container.demux(stream) if packet.size)


def probe(path: Path) -> VideoFile:
    with open_video(path) as (container, stream):
        first = _first_frame(container, stream)
        orientation, aspect = _orientation(first), float(stream.sample_aspect_ratio or 1)
        frame_s = 1 / float(stream.guessed_rate or stream.average_rate or ASSUMED_RATE)
        tick_s = float(stream.time_base or 0)
        origin_s = (stream.start_time if stream.start_time is not None else first.pts or 0) * tick_s
        declared_s = _declared_duration_s(container, stream, origin_s)
        loose_clock = Flags(container.format.flags) & (Flags.ts_discont | Flags.no_timestamps)
        return VideoFile(
            path,
            *((first.height, first.width) if orientation.transposed else (first.width, first.height)),
            pixel_aspect=1 / aspect if orientation.transposed else aspect,
            orientation=orientation,
            duration_s=declared_s or (1 + sum(1 for _ in packets(container, stream))) * frame_s,
            frame_s=frame_s,
            origin_s=origin_s,
            steady_clock=bool(declared_s) and first.pts is not None and not loose_clock,
            created=_creation_time(container.metadata.get("creation_time", "")),
            is_own_output=container.metadata.get("comment") == OWN_OUTPUT_COMMENT,
            size_bytes=path.stat().st_size,
        )


def probe_growing(path: Path, origin_s: float, is_growing: Callable[[], bool]) -> VideoFile:
    """From the first frame alone, so the answer is the same however much has been written."""
    with open_video(path, is_growing) as (container, stream):
        first = _first_frame(container, stream)
        aspect = float(stream.codec_context.sample_aspect_ratio or 1)
    size = first.width, first.height
    return VideoFile(
        path, *size, aspect, Orientation(), 0, 1 / ASSUMED_RATE, origin_s, False, None, False, 0, is_growing
    )


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        if file.read(8)[4:] == b"ftyp":
            return (
                "The file is cut off before its index, as when recording or copying is interrupted. "
                "Copy it from the recorder again, or rebuild the index with a repair tool."
            )
    return "The file is not a video, or its start is damaged. Check that a player opens it."


def _first_frame(container: InputContainer, stream: VideoStream) -> av.VideoFrame:
    for packet in packets(container, stream):
        with suppress(av.FFmpegError):
            for frame in stream.decode(packet):
                return _checked(frame)
    with suppress(av.FFmpegError):
        for frame in stream.decode(None):
            return _checked(frame)
    raise InputError("No frame of the video can be decoded: it is cut off, damaged or encrypted. Export it again.")


def _checked(frame: av.VideoFrame) -> av.VideoFrame:
    if not SHORTEST_SIDE_PX <= min(frame.width, frame.height) <= max(frame.width, frame.height) <= LONGEST_SIDE_PX:
        raise InputError(
            f"The picture is {frame.width} x {frame.height}. "
            f"Scale it so that each side has from {SHORTEST_SIDE_PX} to {LONGEST_SIDE_PX} pixels."
        )
    return frame


def _orientation(frame: av.VideoFrame) -> Orientation:
    matrix = frame.side_data.get(SideDataType.DISPLAYMATRIX)
    if matrix is None:
        return Orientation()
    x_to_x, x_to_y, _, y_to_x, y_to_y = struct.unpack_from("5i", bytes(matrix))
    if abs(x_to_y) > abs(x_to_x):
        return Orientation(True, y_to_x < 0, x_to_y < 0)
    return Orientation(False, x_to_x < 0, y_to_y < 0)


def _declared_duration_s(container: InputContainer, stream: VideoStream, origin_s: float) -> float:
    """Of the video alone, since the sound may run on. Zero where the file does not say."""
    if container.format.name == "avi" and stream.frames and stream.time_base:
        return float(stream.frames * stream.time_base)  # FFmpeg shortens the duration of an AVI that is cut off
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    with suppress(KeyError, ValueError):  # Matroska gives each stream's end as a tag
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
        return max(hours * 3600 + minutes * 60 + seconds - origin_s, 0)
    return max((container.duration or 0) / av.time_base - origin_s, 0)


def _creation_time(text: str) -> datetime | None:
    try:
        created = datetime.fromisoformat(text)
    except ValueError:
        return None
    return created.replace(tzinfo=created.tzinfo or UTC) if created.year >= EARLIEST_REAL_YEAR else None
