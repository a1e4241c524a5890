"""The faults and guards that other tests rely on are real."""

from urllib.parse import quote

import av
import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from cameras import Publisher, Rtsp
from footage import encode, film
from servers import HOST, Link, Redis, wait_until


@pytest.fixture
def linked(tmp_path):
    """A Redis, a link to it, and a client on the far side that never retries."""
    with Redis(tmp_path) as server, Link(server.port) as link:
        yield server, link, redis.Redis(HOST, link.port, socket_timeout=0.5, retry=Retry(NoBackoff(), 0))


def test_a_reply_is_lost_after_the_whole_write_is_applied(linked):
    server, link, client = linked
    link.lose_next_reply(b"MULTI")
    assert client.incr("fish") == 1
    with pytest.raises(redis.ConnectionError):
        client.pipeline().set("picture", bytes(2_000_000)).incr("fish").execute()
    assert (server.client.get("fish"), link.lost_replies) == (b"2", 1)
    assert client.pipeline().incr("fish").execute() == [3]


def test_nothing_crosses_a_cut_or_silent_link(linked):
    server, link, client = linked
    client.ping()
    link.cut()
    with pytest.raises(redis.ConnectionError):
        client.incr("fish")
    link.mend()
    client.ping()
    link.silence()
    with pytest.raises(redis.TimeoutError):
        client.incr("fish")
    assert server.client.get("fish") is None
    link.mend()
    wait_until(lambda: server.client.get("fish") == b"1")


def test_reading_a_camera_needs_its_password(tmp_path):
    password, video = "p@ssw/or#d%41x", encode(tmp_path / "wall.mp4", film([], 1).pictures())
    with Rtsp(tmp_path, "viewer", password) as rtsp, Publisher(rtsp, "weir", video, speed=4):

        def read(credentials):
            url = rtsp.url("weir").replace("//", f"//{credentials}")
            with av.open(url, options={"rtsp_transport": "tcp"}, timeout=10) as stream:
                return next(stream.decode(video=0))

        assert read(f"viewer:{quote(password, safe='')}@").width == 320
        for credentials in ("", "viewer:wrong@"):
            with pytest.raises(av.HTTPUnauthorizedError):
                read(credentials)
