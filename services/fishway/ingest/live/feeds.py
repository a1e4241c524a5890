"""A camera's compressed video, as it arrives."""

import time
from collections.abc import Generator
from pathlib import Path

import av
from av.video.stream import VideoStream

from fishway.core.addresses import StreamAddress
from fishway.core.errors import InputError
from fishway.video.excerpts import COPIED_CODECS
from fishway.video.files import QUICK_START, open_video, packets

CONNECT_TIMEOUT_S, READ_TIMEOUT_S = 8.0, 5.0
# Cameras sign their own certificates, which FFmpeg refuses by default.
RTSP_OPTIONS = {"rtsp_transport": "tcp", "allowed_media_types": "video", "tls_verify": "0", **QUICK_START}

Packets = Generator["av.Packet[VideoStream]"]


def feed(source: StreamAddress | Path) -> Packets:
    """It ends only with an InputError, which never holds the address."""
    for packet in _looped(source) if isinstance(source, Path) else _received(source):
        if (codec := stream_of(packet).codec_context.name) not in COPIED_CODECS:
            raise InputError(f"The camera sends {codec}. Set it to H.264 or H.265.")
        yield packet
    raise InputError("The camera ended the stream. Check its power and its network.")


def stream_of(packet: "av.Packet[VideoStream]") -> VideoStream:
    assert packet.stream is not None  # only a packet that was never in a container has none
    return packet.stream


def _received(address: StreamAddress) -> Packets:
    try:
        timeouts_s = CONNECT_TIMEOUT_S, READ_TIMEOUT_S
        with av.open(address.url, options=RTSP_OPTIONS, timeout=timeouts_s) as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise InputError("The stream has no video that FFmpeg knows. Set the camera to H.264 or H.265.")
            yield from (packet for packet in container.demux(container.streams.video[0]) if packet.size)
        return
    except av.FFmpegError as error:
        reason = _explain(error)
    raise InputError(reason)  # outside the handler, since PyAV's error repeats the password


def _explain(error: av.FFmpegError) -> str:
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return (
            "The camera refuses the username or the password. Check them. In an address, write a password's % as %25, "
            "or give the password apart with password_env."
        )
    if isinstance(error, av.HTTPNotFoundError):
        return "The camera has no stream at that path. Check the address against the camera's manual."
    if isinstance(error, av.ExitError | TimeoutError):
        return "The camera sent no video in time. Check its network, and that the port is its RTSP port."
    return f"The camera cannot be reached: {error.strerror}. Check its address, its power and its network."


def _looped(path: Path) -> Packets:
    """A file, played again and again at its own pace."""
    has_packets = True
    while has_packets:
        with open_video(path) as (container, stream):
            zero_s, has_packets = None, False
            for packet in packets(container, stream):
                if packet.dts is not None:
                    due_s = float(packet.dts * packet.time_base)
                    zero_s = time.monotonic() - due_s if zero_s is None else zero_s
                    time.sleep(min(max(zero_s + due_s - time.monotonic(), 0), READ_TIMEOUT_S))
                    has_packets = True
                yield packet
