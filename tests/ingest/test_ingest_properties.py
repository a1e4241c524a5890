"""Seeded properties of the parts that decide what is looked at."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from queue import SimpleQueue

import numpy as np
import pytest

from fishway.cli.wiring import make_observer
from fishway.core.gaps import Gap, merge_gaps
from fishway.core.settings import Settings
from fishway.ingest.fingerprints import fingerprint_of
from fishway.ingest.gate import Gate
from fishway.ingest.recordings import Recording
from fishway.ingest.segments import Part, Segment, cut_segments
from fishway.ingest.streams import IN_FLIGHT, through
from fishway.ingest.timelines import Entry, Timeline
from fishway.video.background import exposure_gain, median_scene
from fishway.video.decoding import frame_times, read_frames
from fishway.video.files import probe
from footage import encode, film, swimmer


@pytest.mark.parametrize("seed", range(20))
def test_segments_cover_every_file_once_in_order(clip, seed):
    rng, video = np.random.default_rng(seed), probe(clip)
    videos = [replace(video, duration_s=10 ** rng.uniform(0.5, 3.5)) for _ in range(rng.integers(1, 12))]
    entries = [
        Entry(Recording(video, fingerprint_of(clip), "weir", None, (clip, "")), skip_s=rng.choice([0, 3]))
        for video in videos
    ]

    segments = cut_segments(Timeline(entries))

    parts = [part for segment in segments for part in segment.parts]
    assert [part.entry for part in parts] == sorted(part.entry for part in parts)
    for index, entry in enumerate(entries):
        own = [part for part in parts if part.entry == index]
        assert (own[0].start_s, own[-1].end_s) == (entry.skip_s, math.inf)
        assert all(before.end_s == after.start_s for before, after in pairwise(own))
    assert max(segment.length_s for segment in segments) < 240
    assert all(0 <= time_s <= video.duration_s for segment in segments for video, time_s in segment.lead_in)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi"])
def test_a_file_read_in_pieces_gives_each_frame_once(tmp_path, name):
    video = probe(encode(tmp_path / name, film([swimmer(4)], 9).pictures()))
    cuts_s = [0, *sorted(np.random.default_rng(0).uniform(0, 9, 6)), math.inf]

    pieces = [timed.time_s for start_s, end_s in pairwise(cuts_s) for timed in read_frames(video, start_s, end_s)]

    assert pieces == pytest.approx(frame_times(video))
    assert np.diff(pieces) == pytest.approx([1 / 15] * 134, abs=2e-3)


@pytest.mark.parametrize("seed", range(20))
def test_merged_gaps_cover_the_same_time_once(seed):
    rng = np.random.default_rng(seed)
    gaps = [Gap(int(start), int(start + rng.integers(9)), str(rng.integers(2))) for start in rng.integers(50, size=8)]

    merged = merge_gaps(gaps, 50)

    lost = {second for gap in gaps for second in range(gap.start_s, min(gap.end_s, 50))}
    assert [second for gap in merged for second in range(gap.start_s, gap.end_s)] == sorted(lost)


def test_a_stage_that_reads_ahead_on_its_own_thread_gives_the_same_feedback():
    def lazy(requests):
        return (request * 2 for request in requests)

    def eager(requests):
        replies = SimpleQueue()
        pool.submit(lambda: [replies.put(request * 2) for request in requests])
        return iter(replies.get, None)

    def run(stage):
        seen = []
        for item, reply in through(stage, range(30), lambda item: None if item % 3 else len(seen)):
            seen.append((item, reply))
        return seen

    with ThreadPoolExecutor() as pool:
        assert run(eager) == run(lazy) == [(n, None if n % 3 else 2 * max(n - IN_FLIGHT, 0)) for n in range(30)]


def test_the_gate_spares_the_detector_on_empty_footage(tmp_path):
    video = probe(encode(tmp_path / "empty.mp4", film([], 40, noise_levels=5).pictures()))
    observer, asked = make_observer(Settings.load({})), []

    class Counted:
        describe = observer.detector.describe

        def detect(self, frames):
            return observer.detector.detect(asked.append(frame) or frame for frame in frames)

    list(
        replace(observer, detector=Counted()).observe(
            Segment((Part(0, video, 0, math.inf),), (), (320, 180)), lambda _: True
        )
    )

    assert 15 <= len(asked) <= 40  # of 600 frames


@pytest.mark.parametrize("number", [1, 2, 7, 15])
def test_the_seed_is_each_pixels_median(number):
    rng = np.random.default_rng(number)
    pictures = np.full((number, 48, 64, 3), 100, np.uint8)
    pictures[:, :10] = rng.integers(256, size=(number, 10, 64, 3))

    assert (median_scene(list(pictures)) == np.sort(pictures, axis=0)[number // 2]).all()


@pytest.mark.parametrize("width", [256, 288, 320, 384])
def test_a_mirrored_view_gives_the_mirrored_change(width):
    pair = np.random.default_rng(width).integers(100, 110, size=(2, 192, width, 3), dtype=np.uint8)
    gate = Gate(np.zeros((192, width), np.uint8))

    plain, mirrored = (gate.change(*map(gate.cells, each)) for each in (pair, pair[:, :, ::-1].copy()))

    assert np.array_equal(plain, mirrored[:, ::-1])
    assert np.array_equal(exposure_gain(*pair), exposure_gain(*pair[:, :, ::-1]))
