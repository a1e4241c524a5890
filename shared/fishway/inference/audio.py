"""Reading a recording of any rate, depth and channels as blocks at one rate."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from fishway.core.arrays import Floats
from fishway.core.errors import InputError
from fishway.core.file_kinds import FileKind

RECORDINGS = FileKind("recording", frozenset({".wav", ".flac", ".w64", ".aif", ".aiff", ".mp3", ".ogg"}))
FORMATS = "wav,flac,w64,aiff,mp3,ogg"  # FFmpeg would also follow a playlist to other files
RATE = 8000
BLOCK_S = 16
LOWEST_RATE = 100


def read_audio(path: Path) -> Iterator[Floats]:
    """Blocks of (channels, samples) at RATE."""
    resampler = av.AudioResampler("dbl", rate=RATE, frame_size=BLOCK_S * RATE)
    with _open(path) as container:
        try:
            for frame in _frames(container):
                for block in resampler.resample(frame):
                    yield np.nan_to_num(block.to_ndarray().reshape(block.samples, -1).T, posinf=0, neginf=0)
        except (av.FFmpegError, ValueError) as error:  # PyAV raises the second when the format changes in mid-file
            raise InputError("The recording is damaged. Copy it from the recorder again.") from error


def _open(path: Path) -> InputContainer:
    try:
        if path.stat().st_size == 0:
            raise InputError("The file is empty. Copy it from the recorder again.")
        # With the prefix, a colon in the name is not read as a protocol.
        return av.open(f"file:{path}", options={"protocol_whitelist": "file", "format_whitelist": FORMATS})
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}. Check its path and permissions.") from None
    except av.FFmpegError:
        raise InputError("It is not a recording that fishway reads. Save it as WAV or FLAC, or remove it.") from None


def _frames(container: InputContainer) -> Iterator[av.AudioFrame | None]:
    """Ending with None, which empties the resampler."""
    stream = next(iter(container.streams.audio), None)
    if stream is None or stream.codec_context is None or stream.codec_context.rate < LOWEST_RATE:
        raise InputError(f"The file holds no sound at {LOWEST_RATE} Hz or more. Save it as WAV or FLAC, or remove it.")
    stream.codec_context.thread_count = 1
    fault = None
    for packet in container.demux(stream):
        if fault and packet.size:  # only the last packet may be bad, as when a recorder loses its power
            raise fault
        try:
            yield from packet.decode()
        except av.FFmpegError as error:
            fault = error
    yield None
