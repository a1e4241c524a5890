"""Video in a form that every browser plays: 8-bit H.264 in MP4. Anything else is converted."""

import math
from collections.abc import Iterator
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any

from fastapi.responses import FileResponse

from fishway.core.arrays import Pixels
from fishway.core.digests import digest
from fishway.core.errors import InputError
from fishway.results.page.cache import FileCache
from fishway.video.decoding import read_frames
from fishway.video.files import Orientation, VideoFile, open_video, probe
from fishway.video.scaling import PLANAR, Scaler
from fishway.video.writing import write_video

CONVERTED_SIDE_PX = 960
LONGEST_CONVERSION_S = 120
PIECE_S = 10  # of a long video that must be converted: short enough to wait for


def video_at(path: Path) -> VideoFile:
    return _probed(path, _version(path))


def plays_as_it_is(path: Path) -> bool:
    return _is_plain(path, _version(path))


def whole_file(cache: FileCache, path: Path) -> FileResponse:
    """It answers Range requests, as does `converted`."""
    return FileResponse(path, media_type="video/mp4") if plays_as_it_is(path) else converted(cache, path)


def converted(cache: FileCache, path: Path, start_s: float = 0, end_s: float = math.inf) -> FileResponse:
    """That part of the video, with `start_s` as its time 0."""
    end_s = min(end_s, start_s + LONGEST_CONVERSION_S)
    name = digest(str(path), _version(path), start_s, end_s) + ".mp4"
    return FileResponse(cache.get(name, lambda: _convert(video_at(path), start_s, end_s)), media_type="video/mp4")


def pieces(path: Path, address: str, length_s: float) -> list[dict[str, Any]]:
    """What a player fetches for a long video. `zero_s` is where in it each piece's own clock starts."""
    if plays_as_it_is(path):
        return [{"url": address, "zero_s": 0, "start_s": 0, "end_s": length_s}]
    number = max(math.ceil((length_s - 2 * video_at(path).frame_s) / PIECE_S), 1)  # so that the last is not empty
    return [
        {"url": f"{address}?piece={piece}", "zero_s": start_s, "start_s": start_s, "end_s": min(end_s, length_s)}
        for piece, (start_s, end_s) in enumerate(pairwise(range(0, (number + 1) * PIECE_S, PIECE_S)))
    ]


def piece_of(cache: FileCache, path: Path, piece: int | None) -> FileResponse:
    return whole_file(cache, path) if piece is None else converted(cache, path, piece * PIECE_S, (piece + 1) * PIECE_S)


def _convert(video: VideoFile, start_s: float, end_s: float) -> bytes:
    def pictures() -> Iterator[tuple[float, Pixels]]:
        scaler, is_first = Scaler(video.orientation, *video.shown_size(CONVERTED_SIDE_PX)), True
        for timed in read_frames(video, start_s, end_s):
            yield 0 if is_first else timed.time_s - start_s, scaler(timed.frame)
            is_first = False
        if is_first:
            raise InputError(f"{video.path.name} has no picture at that time. Choose another time.")

    write_video(file := BytesIO(), pictures(), 1 / video.frame_s, quick=True)
    return file.getvalue()


def _version(path: Path) -> tuple[int, int]:
    try:
        facts = path.stat()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Put it back, or plug in its drive.") from None
    return facts.st_size, facts.st_mtime_ns


@lru_cache(256)
def _probed(path: Path, _: tuple[int, int]) -> VideoFile:
    return probe(path)


@lru_cache(1024)
def _is_plain(path: Path, version: tuple[int, int]) -> bool:
    with open_video(path) as (container, stream):
        codec = stream.codec_context
        if "mp4" not in container.format.name or codec.name != "h264" or codec.pix_fmt not in PLANAR:
            return False
        # A browser gives up on a file whose sound it does not know.
        if any(sound.codec_context is None or sound.codec_context.name != "aac" for sound in container.streams.audio):
            return False
    video = _probed(path, version)
    return abs(video.origin_s) <= video.frame_s and video.orientation == Orientation()
