"""Copying a camera's video to its spool. It waits for nothing else, so no other fault loses footage."""

import logging
import math
import random
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import av
from av.video.stream import VideoStream

from fishway.core.addresses import StreamAddress
from fishway.core.errors import InputError
from fishway.core.records import Camera
from fishway.ingest.live.clock import StreamClock
from fishway.ingest.live.feeds import feed, stream_of
from fishway.ingest.live.spool import FULL, LEAD_S, STOPPED, UNREACHABLE, Spool, SpoolFile
from fishway.video.decoding import CLOCK_RESET_S
from fishway.video.writing import TICK

FILE_S = 20.0  # what is decoded again after a restart, and how soon a new detector replica gets a share
FILES_A_SPOOL = 8  # at least
LONGEST_FILE_S = 600.0  # a camera that sends no key frame for this long is asked again, or its spool could not be freed
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.5, 10.0
STEADY_AFTER_S = 10.0
_TS_PACKET_BYTES = 188

log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, camera: Camera, source: StreamAddress | Path, spool: Spool) -> None:
        self._camera, self._source, self._spool = camera, source, spool
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._writer: _Writer | None = None
        self.failure: str | None = None  # while the camera gives nothing
        self.heard_s = -math.inf  # when the last packet came
        self.first_file: SpoolFile | None = None
        self.dropped_frames = self.connections = 0

    def run(self) -> None:
        pause_s = FIRST_PAUSE_S
        while not self._stopped.is_set():
            began_s = time.monotonic()
            try:
                self._record()
            except Exception as error:  # whatever it was, the camera is tried again
                failure = str(error) if isinstance(error, InputError) else f"Recording failed ({type(error).__name__})."
                if failure != self.failure:
                    log.warning("A camera gives no video", extra={"camera": self._camera, "cause": failure})
                with self._lock:
                    self._end(STOPPED if self._stopped.is_set() else UNREACHABLE)
                was_steady = self.failure is None and time.monotonic() - began_s > STEADY_AFTER_S
                self.failure, pause_s = failure, FIRST_PAUSE_S if was_steady else pause_s
            self._stopped.wait(pause_s * random.uniform(0.8, 1))
            pause_s = min(2 * pause_s, LONGEST_PAUSE_S)

    def stop(self) -> None:
        """At once, though the thread may be waiting for a silent camera."""
        with self._lock:
            self._stopped.set()
            self._end(STOPPED)

    def _record(self) -> None:
        clock = StreamClock()
        self.connections += 1
        with closing(feed(self._source)) as packets:
            for packet in packets:
                with self._lock:
                    if self._stopped.is_set():
                        return
                    if self.failure or self.heard_s == -math.inf:
                        log.info("A camera is connected", extra={"camera": self._camera})
                    self.failure, self.heard_s = None, time.time()
                    if packet.is_keyframe or self._writer:
                        self._keep(packet, clock)
                    else:
                        self.dropped_frames += self._spool.is_full

    def _keep(self, packet: "av.Packet[VideoStream]", clock: StreamClock) -> None:
        time_s = clock.place(None if packet.pts is None else packet.pts * float(packet.time_base), self.heard_s)
        try:
            if packet.is_keyframe:
                time_s = self._at_key_frame(stream_of(packet), time_s, clock)
            elif self._writer and time_s - self._writer.file.start_s > LONGEST_FILE_S:
                raise InputError("The camera sends no key frames. Set its key frame interval to a few seconds.")
            if self._writer:
                self._spool.note_written(self._writer.write(packet, time_s), time_s)
        except OSError as error:
            self._overflow(error.strerror or "")
        self.dropped_frames += self._writer is None

    def _at_key_frame(self, stream: VideoStream, time_s: float, clock: StreamClock) -> float:
        writer, spool = self._writer, self._spool
        if not spool.has_room():
            self._overflow("Uncounted footage has reached spool.limit_gb, or the disk is nearly full")
        elif (
            not writer
            or time_s - writer.file.start_s >= FILE_S
            or writer.size_bytes > spool.limit_bytes / FILES_A_SPOOL
        ):
            if writer:
                writer.close()
            self._writer = _Writer(spool.begin(time_s), stream)
            self.first_file = self.first_file or self._writer.file
            clock.put_forward(early_s := max(self._writer.file.start_s - time_s, 0))
            time_s += early_s
        return time_s

    def _overflow(self, cause: str) -> None:
        if not self._spool.is_full:
            log.error("The spool is full, so footage is lost", extra={"camera": self._camera, "cause": cause})
        self._end(FULL)

    def _end(self, reason: str) -> None:
        if self._writer:
            with suppress(OSError, av.FFmpegError):
                self._writer.close()
        self._writer = None
        self._spool.fall_silent(reason)


class _Writer:
    def __init__(self, file: SpoolFile, template: VideoStream) -> None:
        self.file, self.size_bytes = file, 0
        options = {"flush_packets": "1", "mpegts_copyts": "1"}
        self._container = av.open(f"file:{file.path}", "w", format="mpegts", options=options)
        self._stream = self._container.add_stream_from_template(template, opaque=True)
        self._decoded = 0

    def write(self, packet: "av.Packet[VideoStream]", time_s: float) -> int:
        """Gives about the bytes that it took. RTSP carries no decoding times, so they are made up."""
        shown = math.ceil((time_s - self.file.start_s + LEAD_S) / TICK)
        self._decoded = max(self._decoded + 1, shown - round(1.5 * CLOCK_RESET_S / TICK))
        size_bytes = (packet.size // (_TS_PACKET_BYTES - 4) + 2) * _TS_PACKET_BYTES
        packet.stream, packet.time_base, packet.duration = self._stream, TICK, 0
        packet.pts, packet.dts = max(shown, self._decoded), self._decoded
        self._container.mux_one(packet)
        self.size_bytes += size_bytes
        return size_bytes

    def close(self) -> None:
        self._container.close()
