"""Cutting each passage's best pictures and its clip from the footage, and naming the fish from the pictures."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import av
import numpy as np

from fishway.core.jpeg import from_jpeg, to_jpeg
from fishway.core.passages import CLIP_REACH_S, UNKNOWN_SPECIES, View
from fishway.core.records import Evidence, PassageRecord
from fishway.core.stages import Embedder
from fishway.video.background import around
from fishway.video.excerpts import Excerpt, excerpts
from fishway.video.files import VideoFile
from fishway.video.scaling import WHOLE_PICTURE, Scaler

VIEWS_WITHIN_S = 1.5  # of the best one, so that one short decoding gives them all
LATE_FRAME_S = 0.2  # for a view whose time is not a frame's
LONGEST_SIDE_PX = 1920  # of the frame that a picture is cut from


def portray(
    videos: Sequence[VideoFile], span_s: tuple[float, float], passages: Sequence[PassageRecord], embedder: Embedder
) -> list[Evidence]:
    """Each passage's pictures and identity. `span_s` is what the videos hold; a fish's views may lie outside it."""
    views = [_views_within(span_s, each) for each in passages]
    spans_s = [(min(own).time_s, max(own).time_s + LATE_FRAME_S) for own in views]
    pictures = {index: cut for index, excerpt in excerpts(videos, spans_s) if (cut := _pictures(excerpt, views[index]))}
    # From the pictures as they are stored, so that applying the model to them later gives the same.
    identities = embedder.identify(list(map(from_jpeg, own)) for own in pictures.values())
    evidence = [Evidence(each.passage_id) for each in passages]
    for (index, (best, *others)), identity in zip(pictures.items(), identities, strict=True):
        if identity.species == UNKNOWN_SPECIES != passages[index].species:  # a detector with classes has named it
            identity = replace(identity, species=None)
        evidence[index] = replace(evidence[index], picture=best, other_pictures=tuple(others), identity=identity)
    return evidence


def with_clips(
    videos: Sequence[VideoFile], passages: Sequence[PassageRecord], evidence: Sequence[Evidence]
) -> Iterator[Evidence]:
    """One at a time, since a clip takes a megabyte or two."""
    waiting = dict(enumerate(evidence))
    spans_s = [(each.offset_s - CLIP_REACH_S, each.offset_s + CLIP_REACH_S) for each in passages]
    for index, excerpt in excerpts(videos, spans_s):
        with suppress(av.FFmpegError):  # damaged footage gives what it can
            start_s, clip = excerpt.as_mp4()
            yield replace(waiting.pop(index), clip=clip, clip_start_s=start_s)
    yield from waiting.values()


def _views_within(span_s: tuple[float, float], passage: PassageRecord) -> list[View]:
    held = [view for view in passage.views if span_s[0] <= view.time_s < span_s[1]]
    held = held or [view for view in passage.trail if passage.offset_s <= view.time_s < span_s[1]][:1]
    near = [view for view in held if abs(view.time_s - held[0].time_s) <= VIEWS_WITHIN_S]
    return near or [View(passage.offset_s, WHOLE_PICTURE)]


def _pictures(excerpt: Excerpt, views: list[View]) -> list[bytes]:
    """As the camera gave them, with a margin, and the best first."""
    size, cut = excerpt.video.shown_size(LONGEST_SIDE_PX), dict[View, bytes]()
    scaler, due = Scaler(excerpt.video.orientation, *size), sorted(views)
    for time_s, frame in excerpt.frames():
        if time_s > due[0].time_s - 1e-3:
            view = due.pop(0)
            with suppress(av.FFmpegError):
                cut[view] = to_jpeg(scaler(frame)[around(np.multiply(view.box, size * 2))])
            if not due:
                break
    return [cut[view] for view in views if view in cut]
