"""Network cameras on loopback: an RTSP server, files played into it live, and a camera that never answers."""

import base64
import hashlib
import itertools
import json
import socket
import threading
import time
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av

from servers import HOST, Process, free_port, program, wait_until

CLOCK = 90_000  # RTP's ticks a second


def _hashed(secret):
    """MediaMTX restricts the characters of plain credentials, but not of hashed ones."""
    return "sha256:" + base64.b64encode(hashlib.sha256(secret.encode()).digest()).decode()


class Rtsp(Process):
    """MediaMTX, with RTSP over TCP alone. Reading needs the credentials, if there are any. Publishing never does."""

    def __init__(self, folder, username=None, password=None):
        if ":" in (password or ""):
            raise ValueError("MediaMTX refuses every reader whose password holds a colon, even with a hashed password.")
        folder, port = Path(folder).resolve(), free_port()
        folder.mkdir(parents=True, exist_ok=True)
        reader = {"user": _hashed(username), "pass": _hashed(password or "")} if username else {"user": "any"}
        settings = dict.fromkeys(["api", "metrics", "pprof", "playback", "rtmp", "hls", "webrtc", "srt"], False) | {
            "rtspAddress": f"{HOST}:{port}",
            "rtspTransports": ["tcp"],
            "readTimeout": "1h",  # or it hangs up on a quiet publisher, and on its readers, after 10 s
            "writeQueueSize": 8192,
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                reader | {"permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings, indent=2))
        super().__init__([program("mediamtx"), "mediamtx.yml"], folder / "mediamtx.log", cwd=folder, port=port)

    def url(self, path):
        return f"rtsp://{HOST}:{self.port}/{path}"


class Publisher:
    """Plays an H.264 or H.265 file into an `Rtsp` as it is encoded, at the pace of its timestamps times `speed`.

    `alter(time_s, data, is_key)` returns the bytes to send for a packet, or None to drop it. `data` is as the file
    holds it, and `time_s`, like `played_s`, counts from the file's start and keeps rising across loops.
    """

    def __init__(self, rtsp, path, video_file, loop=True, speed=1.0, alter=None):
        self.url, self.video_file, self.loop, self.speed, self.alter = rtsp.url(path), video_file, loop, speed, alter
        self.started_unix_s, self.played_s, self.finished = None, 0.0, False
        self._held, self._quiet, self._stopping = False, False, threading.Event()
        self._thread, self._output, self._fault, self._retry_s = None, None, None, 0

    def __enter__(self):
        return self if self._thread else self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Returns once the stream can be read. After `stop()`, it plays from the file's start again."""
        assert not self._thread, "It has already started."
        self._stopping.clear()
        self.started_unix_s, self.played_s, self.finished = None, 0.0, False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        try:
            wait_until(lambda: self._output or self._quiet or not self._thread.is_alive(), what=self.url)
        finally:
            if self._fault or not (self._output or self._quiet):
                self.stop()
        return self

    def stop(self):
        """Hang up, and raise whatever went wrong in the thread, such as a fault in `alter`."""
        self._stopping.set()
        if self._thread:
            self._thread.join()
        self._thread, fault, self._fault = None, self._fault, None
        if fault:
            raise fault

    def hold(self):
        """Repeat the first key frame as a still picture. Call it before `start()` to send none of the footage."""
        self._held, self.started_unix_s = True, None
        return self

    def release(self):
        """Play from the file's start. Returns once `started_unix_s` is set."""
        self._held = False
        wait_until(lambda: self.started_unix_s or not (self._thread and self._thread.is_alive()), what="the release")

    def go_quiet(self):
        """Send nothing, with the socket open. The footage runs on unseen."""
        self._quiet = True

    def carry_on(self):
        self._quiet = False

    def _run(self):
        try:
            with av.open(str(self.video_file)) as file:
                self._play(file.streams.video[0], file.demux(video=0))
        except Exception as fault:
            self._fault = fault
        finally:
            self._hang_up()

    def _play(self, source, packets):
        packets = list(itertools.dropwhile(lambda packet: not packet.is_keyframe, filter(lambda p: p.size, packets)))
        shown = [round((packet.pts - packets[0].pts) * source.time_base * CLOCK) for packet in packets]
        # The nth packet is due at the nth picture's time: some containers give no decoding times.
        due = sorted(shown)
        step = due[-1] - due[-2] if len(due) > 1 else CLOCK // 15
        delay = max(sent - at for sent, at in zip(due, shown, strict=True))  # by which B-frames are late
        length, zero_s, base = due[-1] - due[0] + step, time.monotonic(), 0

        def reach(ticks):
            return not self._stopping.wait(max(0, zero_s + ticks / CLOCK / self.speed - time.monotonic()))

        while reach(base):
            if self._held:
                self.started_unix_s = None
                self._send(source, bytes(packets[0]), True, base + delay, base)
                base += step
                continue
            self.started_unix_s = time.time() - (time.monotonic() - zero_s - base / CLOCK / self.speed)
            first = base
            for number in itertools.count() if self.loop else range(len(packets)):
                lap, index = divmod(number, len(packets))
                at, sent = (lap * length + times[index] - due[0] for times in (shown, due))
                if not reach(first + sent):
                    return
                if self._held or self.started_unix_s is None:
                    base += delay
                    break
                data, is_key = bytes(packets[index]), packets[index].is_keyframe
                if self.alter and not self._quiet:
                    data = self.alter(at / CLOCK, data, is_key)
                self._send(source, data, is_key, first + at + delay, first + sent)
                self.played_s, base = sent / CLOCK, first + sent + step
            else:
                self._stopping.wait(0.5)  # MediaMTX discards what a reader has yet to get when the publisher leaves
                self.finished = True
                return

    def _send(self, source, data, is_key, pts, dts):
        if self._quiet or time.monotonic() < self._retry_s:
            return
        try:
            self._output = self._output or self._connect(source)
            if data:
                packet = av.Packet(data)
                packet.stream, packet.time_base = self._output.streams[0], Fraction(1, CLOCK)
                packet.pts, packet.dts, packet.is_keyframe = pts, dts, is_key
                self._output.mux(packet)
        except (av.FFmpegError, OSError):
            self._hang_up()
            self._retry_s = time.monotonic() + 0.2

    def _connect(self, source):
        output = av.open(self.url, "w", format="rtsp", options={"rtsp_transport": "tcp", "timeout": "2000000"})
        output.add_stream_from_template(source, opaque=True)
        output.start_encoding()
        return output

    def _hang_up(self):
        output, self._output = self._output, None
        if output:
            with suppress(av.FFmpegError, OSError):
                output.close()


class MuteCamera:
    """Accepts connections, once it is made, and sends nothing. `connections` has the `time.time()` of each."""

    def __init__(self):
        self.port, self.connections = free_port(), []
        self._listener, self._closing = socket.create_server((HOST, self.port)), threading.Event()
        self._listener.settimeout(0.1)
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def url(self, path):
        return f"rtsp://{HOST}:{self.port}/{path}"

    def close(self):
        self._closing.set()
        self._thread.join()

    def _accept(self):
        sockets = [self._listener]
        while not self._closing.is_set():
            with suppress(TimeoutError):
                sockets.append(self._listener.accept()[0])
                self.connections.append(time.time())
        for each in sockets:
            each.close()
