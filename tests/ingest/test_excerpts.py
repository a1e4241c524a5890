"""Excerpts hold the frames that decoding the whole file shows at those times."""

import io

import av
import numpy as np
import pytest

from fishway.video.decoding import read_frames
from fishway.video.excerpts import excerpts
from fishway.video.files import probe
from footage import encode, film, swimmer


@pytest.mark.parametrize("rate", [1, 10])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "reset.ts"])
def test_any_span_gives_its_own_frames(tmp_path, name, rate):
    length_s, rng = 120 / rate, np.random.default_rng(rate)
    pictures = film([swimmer(length_s / 2, takes_s=length_s)], length_s, rate=rate).pictures()
    path = encode(tmp_path / name, pictures, rate=rate, options={"g": "20"})
    if name == "reset.ts":  # the clock goes back where the second copy starts
        path.write_bytes(path.read_bytes() * 2)
    video = probe(path)
    whole = [(timed.time_s, timed.frame.to_ndarray()) for timed in read_frames(video)]
    spans = [(first, first + int(rng.integers(25))) for first in rng.integers(len(whole) - 25, size=8).tolist()]
    spans = [(first, last) for first, last in spans if not first - 20 < 120 <= last]

    seen = []
    for index, excerpt in excerpts([video], [(whole[first][0], whole[last][0]) for first, last in spans]):
        first, last = spans[index]
        frames = [frame.to_ndarray() for _, frame in excerpt.frames()]
        assert np.array_equal(frames[: last + 1 - first], [picture for _, picture in whole[first : last + 1]])
        start_s, mp4 = excerpt.as_mp4()
        with av.open(io.BytesIO(mp4)) as clip:
            shown = {round(start_s + frame.time, 2): frame.to_ndarray() for frame in clip.decode(video=0)}
        assert np.array_equal(shown[round(whole[first][0], 2)], whole[first][1])
        seen.append(index)

    assert sorted(seen) == list(range(len(spans)))
