"""Pictures, clips and recordings as the page serves them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO

import av
import numpy as np
from PIL import Image

from entries import counted
from fishway.results.page.cache import FileCache
from footage import encode, wall


def in_order(api):
    return api.get("passages", params={"order": "time"}).json()


def frames_of(content):
    """The codec, and each frame's time and picture."""
    with av.open(BytesIO(content)) as container:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]
        return container.streams.video[0].codec_context.name, frames


def test_h264_is_served_as_it_is_and_in_ranges(season, api):
    key = in_order(api)[0]["id"]

    part = api.get(f"passages/{key}/clip", headers={"range": "bytes=100-199"})

    assert (part.status_code, part.content) == (206, season.media.clip(key).read_bytes()[100:200])


def test_h265_is_converted_once_with_its_times_kept(season, api, tmp_path):
    key = in_order(api)[-1]["id"]

    whole, part = (api.get(f"passages/{key}/clip", headers=own) for own in ({}, {"range": "bytes=10-19"}))

    (stored, before), (served, after) = frames_of(season.media.clip(key).read_bytes()), frames_of(whole.content)
    assert (stored, served) == ("hevc", "h264")
    assert np.allclose([time_s - before[0][0] for time_s, _ in before], [time_s for time_s, _ in after], atol=0.002)
    assert (part.content, part.headers["etag"]) == (whole.content[10:20], whole.headers["etag"])
    assert len(list((tmp_path / "data" / "page-cache").iterdir())) == 1


def test_a_recording_that_needs_converting_comes_in_pieces_that_join_up(season, api, tmp_path):
    pictures = ((n / 5, np.full_like(wall(), 2 * n)) for n in range(110))  # its brightness tells the time
    path = encode(tmp_path / "long.avi", pictures, "mjpeg", "yuvj420p", rate=5)
    season.record([replace(counted("long", length_s=22.0), path=str(path))])

    pieces = api.get("recordings/long").json()["pieces"]

    assert [(each["start_s"], each["end_s"]) for each in pieces] == [(0, 10), (10, 20), (20, 22)]
    shown = [
        (piece["zero_s"] + time_s, picture.mean() / 10)
        for piece in pieces
        for time_s, picture in frames_of(api.get(piece["url"].removeprefix("api/")).content)[1]
    ]
    assert len(shown) == 110
    assert np.allclose(*np.transpose(shown), atol=0.5)
    assert "no picture at that time" in api.get("recordings/long/video?piece=9").json()["error"]
    path.unlink()
    assert "Put it back" in api.get("recordings/long").json()["error"]


def test_an_added_fish_gets_its_clip_from_the_recording(api):
    place = {key: in_order(api)[0][key] for key in ("camera", "recording")}

    added = api.post("missed", json=place | {"offset_s": 5.0, "direction": "up"}).json()

    _, frames = frames_of(api.get(f"passages/{added['id']}/clip").content)
    assert (added["clip_start_s"], len(frames)) == (3, 60)


def test_the_enhanced_picture_has_more_contrast(api):
    path = f"passages/{in_order(api)[0]['id']}/picture"

    plain, enhanced = (np.asarray(Image.open(BytesIO(api.get(path + own).content))) for own in ("", "?enhanced=true"))

    assert enhanced.shape == plain.shape
    assert enhanced.std() > plain.std()


def test_a_cameras_frame_is_its_snapshot_or_else_from_a_clip_or_a_recording(season, api):
    from_clip = api.get("cameras/1/frame").content
    season.media.delete(each["id"] for each in in_order(api))
    from_recording = api.get("cameras/1/frame?back=1").content
    season.media.snapshot(1).parent.mkdir(parents=True, exist_ok=True)
    season.media.snapshot(1).write_bytes(b"the latest")

    assert [Image.open(BytesIO(each)).size for each in (from_clip, from_recording)] == [(320, 180)] * 2
    assert api.get("cameras/1/frame").content == b"the latest"


def test_the_cache_keeps_to_its_size_by_dropping_the_longest_unused(tmp_path):
    cache = FileCache(tmp_path, 250)

    for name in "abac":
        cache.get(name, lambda: bytes(100))

    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c"]


def test_a_file_that_several_want_at_once_is_made_once(tmp_path):
    cache, made, together = FileCache(tmp_path, 1000), [], threading.Barrier(6)

    def fetch(_):
        together.wait()
        return cache.get("clip", lambda: made.append(1) or b"video").read_bytes()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(fetch, range(6))) == [b"video"] * 6
    assert made == [1]
