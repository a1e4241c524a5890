"""One segment's footage through the enhancer, the detector and the embedder, to observations."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from fishway.core.arrays import Flags, Pixels
from fishway.core.boxes import ious
from fishway.core.detections import NO_DETECTIONS, Detections, Frame, Observation
from fishway.core.stages import Detector, DetectorInput, Embedder, Enhancer
from fishway.ingest.blindness import Stillness, is_lit
from fishway.ingest.coverage import Watched
from fishway.ingest.looks import Effort, Footage, Look
from fishway.ingest.pace import NEAR_IOU, SURE_SCORE
from fishway.ingest.segments import Segment
from fishway.ingest.sieve import Sieve
from fishway.ingest.streams import through
from fishway.ingest.watcher import Glance, Watcher
from fishway.video.files import VideoFile
from fishway.video.scaling import Scaler

EMBED_INTERVAL_S = 0.5
FOLLOWED_IOU = 0.3


@dataclass(frozen=True, slots=True)
class Sighting:
    entry: int  # which of the timeline's files
    observation: Observation  # timed in that file


@dataclass(frozen=True, slots=True, eq=False)
class Carry:
    """What a live segment hands to the next, which has no time to look ahead."""

    background: Pixels | None = None
    stillness: Stillness | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Watch:
    """A segment that is observed as `sightings` is drawn."""

    sightings: Iterator[Sighting]
    footage: Footage
    watcher: Watcher

    @property
    def carry(self) -> Carry:
        return Carry(self.watcher.background, self.footage.coverage[-1].stillness)


@dataclass(frozen=True, slots=True)
class Observer:
    """`every_frame` turns off all that saves time: the gate, the choice of frames and the choice of boxes to embed."""

    detector: Detector
    embedder: Embedder | None
    enhancer: Enhancer | None = None
    sieve: Sieve = field(default_factory=Sieve)
    every_frame: bool = False
    decodes_on_gpu: bool = False

    def wanted_input(self, video: VideoFile) -> DetectorInput:
        left, top, right, bottom = self.sieve.region
        width, height = video.width * video.pixel_aspect * (right - left), video.height * (bottom - top)
        return self.detector.describe(round(width), round(height))

    def observe(self, segment: Segment, keep_going: Callable[[float], bool]) -> Iterator[Sighting | Watched]:
        """The sightings in order, then what became of each part."""
        watch = replace(self, sieve=segment.sieve or self.sieve).watch(segment, keep_going, Carry(), Effort())
        yield from watch.sightings
        yield from (coverage.watched for coverage in watch.footage.coverage)

    def watch(self, segment: Segment, keep_going: Callable[[float], bool], carry: Carry, effort: Effort) -> Watch:
        wanted = self.wanted_input(segment.parts[0].video)
        if carry.background is not None and carry.background.shape[:2] != (wanted.height, wanted.width):
            carry = Carry()
        scaler_for = cache(lambda orientation: Scaler(orientation, wanted.width, wanted.height, self.sieve.region))
        footage = Footage(
            segment,
            lambda video: scaler_for(video.orientation),
            keep_going,
            carry.stillness,
            effort,
            self.decodes_on_gpu,
        )
        watcher = Watcher(self.sieve.masked(wanted.width, wanted.height), self.every_frame, carry.background)
        embedded = self._embedded(self._detected(footage, watcher, wanted))
        return Watch(self._in_source(embedded, segment.size, wanted), footage, watcher)

    def _in_source(
        self, embedded: Iterator[tuple[Look, Detections]], size: tuple[int, int], wanted: DetectorInput
    ) -> Iterator[Sighting]:
        start_px, end_px = np.reshape(self.sieve.region, (2, 2)) * size
        scale, shift = np.tile((end_px - start_px) / (wanted.width, wanted.height), 2), np.tile(start_px, 2)
        for look, found in embedded:
            in_source = replace(found, boxes=(found.boxes * scale + shift).astype(np.float32)) if len(found) else found
            yield Sighting(look.entry, Observation(look.time_s, in_source))

    def _detected(self, footage: Footage, watcher: Watcher, wanted: DetectorInput) -> Iterator[tuple[Look, Detections]]:
        looks, lead_in = footage.looks(), footage.lead_in()
        if self.enhancer:
            lead_in = list(self.enhancer.enhance(lead_in))
            enhanced = through(self.enhancer.enhance, looks, lambda look: None if look.blind else look.picture)
            looks = (look if picture is None else replace(look, picture=picture) for look, picture in enhanced)
        picture_px = np.array([0.0, 0, wanted.width, wanted.height])
        glances = watcher.glances(looks, lead_in, footage.pace)

        def request(glance: Glance) -> Frame | None:
            if not watcher.is_worth_detecting(glance):
                footage.effort.gated += 1
                return None
            picture = glance.look.picture
            return Frame(
                picture,
                watcher.background_for(picture) if wanted.uses_background else None,
                self.sieve.flows_vertically,
            )

        for glance, found in through(self.detector.detect, glances, request):
            found = found and self.sieve.unmasked(found, picture_px)
            if found and glance.look.blind:
                found = found.select(np.array([is_lit(crop) for crop in _crops(glance.look.picture, found)]))
            watcher.learn(glance, found)
            if found is not None or not glance.after_fish:
                yield glance.look, self.sieve.confident(found) if found else NO_DETECTIONS

    def _embedded(self, detected: Iterator[tuple[Look, Detections]]) -> Iterator[tuple[Look, Detections]]:
        if self.embedder is None:
            yield from detected
            return
        replies = through(
            self.embedder.embed,
            self._choose_boxes(detected),
            lambda item: _crops(item[0].picture, item[1].select(item[2])) if item[2].any() else None,
        )
        for (look, found, chosen), vectors in replies:
            if vectors is not None:
                every = np.zeros((len(found), vectors.shape[1]), np.float32)
                every[chosen] = vectors
                found = replace(found, vectors=every)
            yield look, found

    def _choose_boxes(self, detected: Iterator[tuple[Look, Detections]]) -> Iterator[tuple[Look, Detections, Flags]]:
        """Appearance matters for a box that is new or near another. The rest are refreshed now and then."""
        previous, refreshed_s = NO_DETECTIONS, -math.inf
        for look, found in detected:
            chosen = np.ones(len(found), bool)
            if self.every_frame or look.clock_s - refreshed_s >= EMBED_INTERVAL_S:
                refreshed_s = look.clock_s
            elif found:
                is_new = ious(found.boxes, previous.boxes).max(1, initial=0) < FOLLOWED_IOU
                is_near = np.count_nonzero(ious(found.boxes, found.boxes) > NEAR_IOU, axis=1) > 1
                chosen = (is_new | is_near) & (found.scores >= SURE_SCORE)
            yield look, found, chosen
            previous = found


def _crops(picture: Pixels, found: Detections) -> list[Pixels]:
    starts = np.minimum(found.boxes[:, :2].astype(int), np.array(picture.shape[1::-1]) - 1)
    ends = np.maximum(np.ceil(found.boxes[:, 2:]).astype(int), starts + 1)
    return [picture[top:bottom, left:right] for (left, top), (right, bottom) in zip(starts, ends, strict=True)]
