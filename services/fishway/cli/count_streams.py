"""`fishway count rtsp://...`: the live pipeline, until the user or the camera ends it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from fishway.cli.cameras import start_counting
from fishway.cli.wiring import USUAL_SIZE, Wiring
from fishway.core.addresses import StreamAddress
from fishway.core.counts import Count, Failure
from fishway.core.errors import UsageError
from fishway.core.gaps import Gap
from fishway.core.patience import patiently
from fishway.core.records import Camera
from fishway.ingest.live.camera import LiveCamera
from fishway.ingest.live.spool import STOPPED
from fishway.tracker.line_check import check_line

FIRST_CONTACT_S, GONE_AFTER_S = 4.0, 30.0
POLL_S = 0.1


class StreamJob:
    def __init__(self, addresses: Sequence[StreamAddress], wiring: Wiring) -> None:
        settings = wiring.settings
        self._wiring = wiring
        self._addresses = {Camera(settings.site, settings.camera or each.camera_name): each for each in addresses}
        if settings.camera and len(set(addresses)) > 1:
            raise UsageError("--camera names one stream. Leave it out, or list the cameras for `fishway serve`.")
        check_line(settings.scene(*USUAL_SIZE))
        self.counts: list[Count] = []
        self.failures: list[Failure] = []

    def run(self, duration_s: float, is_stopping: Callable[[], bool], on_picture: Callable[[LiveCamera], None]) -> None:
        """`on_picture` is told of each camera once it has sent some video."""
        wiring, began_s = self._wiring, time.time()
        cameras = [LiveCamera(camera, address, wiring.settings) for camera, address in self._addresses.items()]
        watched, lost = list(cameras), {}
        while watched:
            time.sleep(POLL_S)
            for live in list(watched):
                recorder, first = live.recorder, live.recorder.first_file
                if first and not live.counter:
                    start_counting(wiring, live)
                    on_picture(live)
                silent_s = time.time() - max(recorder.heard_s, began_s)
                if (first and silent_s > GONE_AFTER_S) or (
                    not first and recorder.failure and silent_s > FIRST_CONTACT_S
                ):
                    lost[live] = recorder.failure
                elif live.spool.is_full and not first:
                    lost[live] = f"The disk of {wiring.settings.data} is full. Free some space."
                if (
                    live in lost
                    or live.failure
                    or is_stopping()
                    or (first and time.time() - first.start_s > duration_s)
                ):
                    live.finish()
                    watched.remove(live)
        for live in cameras:
            self._collect(live, lost.get(live))

    def _collect(self, live: LiveCamera, failure: str | None) -> None:
        source, first = str(self._addresses[live.camera]), live.recorder.first_file
        if first is None or live.counter is None:
            live.spool.close()
            self.failures.append(Failure(source, failure or live.recorder.failure or "No video came before the stop."))
            return
        while not live.counted.wait(POLL_S):
            pass
        start_s = first.start_s
        found = patiently(lambda: self._wiring.results.read_camera(live.camera, start_s))
        until_s = max(found.watermark_s - start_s, 0)
        gaps = [
            Gap(max(gap.start_s - start_s, 0), gap.end_s - start_s, gap.reason)
            for gap in found.gaps
            if gap.end_s > start_s and gap.reason != STOPPED
        ]
        passages = [replace(each, offset_s=round(each.offset_s - start_s, 3)) for each in found.passages]
        width_cm = live.settings.with_setup(found.setup).width_cm
        self.counts.append(
            Count(source, live.camera.name, 0, until_s, gaps, passages, live.failure or failure, width_cm)
        )
