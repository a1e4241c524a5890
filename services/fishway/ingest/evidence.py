"""Cutting each passage's best picture and its clip from the footage."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import av
import cv2
import numpy as np

from fishway.core.passages import CLIP_REACH_S, View
from fishway.core.records import Evidence, PassageRecord
from fishway.video.background import around
from fishway.video.excerpts import Excerpt, excerpts
from fishway.video.files import VideoFile
from fishway.video.scaling import WHOLE_PICTURE, Scaler

VIEW_REACH_S = 0.2  # for a picture whose time is not a frame's
LONGEST_SIDE_PX = 1920  # of the frame that a picture is cut from


def cut_evidence(
    videos: Sequence[VideoFile], span_s: tuple[float, float], passages: Sequence[PassageRecord], with_clips: bool
) -> Iterator[Evidence]:
    """One for each passage. `span_s` is what the videos hold; a fish's best view may lie outside it."""
    views = [
        next((view for view in each.views if span_s[0] <= view.time_s < span_s[1]), View(each.offset_s, WHOLE_PICTURE))
        for each in passages
    ]
    spans_s = [(view.time_s, view.time_s + VIEW_REACH_S) for view in views]
    spans_s += [(each.offset_s - CLIP_REACH_S, each.offset_s + CLIP_REACH_S) for each in passages if with_clips]
    unfinished, cuts = dict(enumerate(Evidence(each.passage_id) for each in passages)), Counter[int]()
    for index, excerpt in excerpts(videos, spans_s):
        is_clip, own = divmod(index, len(passages))
        with suppress(av.FFmpegError):  # damaged footage gives what it can
            if is_clip:
                start_s, clip = excerpt.as_mp4()
                unfinished[own] = replace(unfinished[own], clip=clip, clip_start_s=start_s)
            else:
                unfinished[own] = replace(unfinished[own], picture=_picture(excerpt, views[own]))
        cuts[own] += 1
        if cuts[own] == 1 + with_clips:
            yield unfinished.pop(own)
    yield from unfinished.values()


def _picture(excerpt: Excerpt, view: View) -> bytes:
    """As the camera gave it, with a margin."""
    size = excerpt.video.shown_size(LONGEST_SIDE_PX)
    for _, frame in excerpt.frames():
        crop = Scaler(excerpt.video.orientation, *size)(frame)[around(np.multiply(view.box, size * 2))]
        return cv2.imencode(".jpg", cv2.cvtColor(crop, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
    return b""
