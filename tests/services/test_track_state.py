"""The tracker's state in Redis and in memory: fencing, lost replies, restarts, and the outbox."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from entries import EAST, totals
from fishway.core.choices import Preset, Upstream
from fishway.core.detections import Detections, Observation
from fishway.core.errors import Fenced, ServiceError, Unavailable
from fishway.core.geometry import Scene
from fishway.core.records import Camera
from fishway.core.tracking import Batch, Opening
from fishway.ingest.tracking import Rewound, Tracking
from fishway.results.ledger.service import Ledger
from fishway.rpc.messages import from_message, to_message
from fishway.tracker.checkpoints import Timeline
from fishway.tracker.redis_store import RedisStore
from fishway.tracker.service import TimelineTracker
from fishway.tracker.stores import MemoryStore
from fishway.v1 import tracker_pb2
from servers import Link, Redis

SCENE = Scene(1000, 600, Upstream.RIGHT, (0.5, 0, 0.5, 1), class_names=("trout", "eel"))


def batches(crossings_s, length_s=30, seed=0, missed=0.0):
    """A second each. Every fish swims upstream in three seconds."""
    rng, observations = np.random.default_rng(seed), []
    looks = rng.normal(size=(len(crossings_s), 8)).astype(np.float32)
    for time_s in (np.arange(length_s * 10) / 10).tolist():
        seen = [n for n, at_s in enumerate(crossings_s) if abs(time_s - at_s) < 1.3 and rng.random() >= missed]
        middles = np.array([[500 + 400 * (time_s - crossings_s[n]), 100 + n % 4 * 130] for n in seen]).reshape(-1, 2)
        boxes = (np.tile(middles, 2) + np.array([-100, -30, 100, 30]) + rng.normal(0, 2, (len(seen), 4))).clip(0, 1000)
        found = Detections(boxes.astype(np.float32), np.full(len(seen), 0.9, np.float32), np.array(seen, int) % 2)
        observations.append(Observation(time_s, replace(found, vectors=looks[seen]) if rng.random() < 0.5 else found))
    return [
        Batch(SCENE, observations[at + 9].time_s, tuple(observations[at : at + 10]))
        for at in range(0, len(observations), 10)
    ]


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(params=["Redis", "memory"])
def store(request):
    return RedisStore(request.getfixturevalue("redis").url) if request.param == "Redis" else MemoryStore()


@pytest.fixture
def results(tmp_path):
    return Ledger(tmp_path)


def tracking(store, results, camera=EAST):
    def opening():
        claim = results.claim(camera, "", "{}")
        return Opening(
            f"{claim.ledger}:{camera}", claim.epoch, checkpoint=claim.checkpoint, camera=camera, ledger=claim.ledger
        )

    return Tracking(TimelineTracker(store, lambda: results), opening, patience_s=20)


def passages(results, camera=EAST):
    return results.read_camera(camera, 0).passages


@pytest.mark.parametrize("preset", Preset)
@pytest.mark.parametrize("seed", range(4))
def test_packing_the_state_and_sending_each_batch_changes_nothing(preset, seed):
    footage = batches(np.random.default_rng(seed).uniform(2, 20, 14).tolist(), seed=seed, missed=0.15)
    kept, checkpoint, straight, repacked = Timeline(b"", preset, 0), b"", [], []

    for batch in footage:
        straight += [passage for settled in kept.advance(batch) for passage in settled.passages]
        revived, sent = Timeline(checkpoint, preset, 0), from_message(Batch, to_message(tracker_pb2.Batch, batch))
        repacked += [passage for settled in revived.advance(sent) for passage in settled.passages]
        checkpoint = revived.checkpoint()

    assert repacked == straight
    assert len(straight) >= 10


def test_a_checkpoint_that_a_release_stored_still_opens():
    footage = batches([4, 5, 9])
    timeline = Timeline(bytes.fromhex(Path(__file__).with_name("checkpoint-0.2.hex").read_text()), Preset.DEFAULT, 0)

    assert timeline.position_s == footage[8].until_s
    found = [passage for batch in footage[9:] for settled in timeline.advance(batch) for passage in settled.passages]
    assert [passage.crossed_s for passage in found] == pytest.approx([4, 5, 9], abs=0.1)


def test_a_lost_reply_from_redis_and_a_batch_sent_twice_add_exactly_one(redis, results):
    with Link(redis.port) as link:
        stream = tracking(RedisStore(redis.url.replace(str(redis.port), str(link.port))), results)
        for batch in batches([5], 15):
            link.lose_next_reply(b"EVALSHA")
            stream.send(batch)
            stream.send(batch)

        assert link.lost_replies >= 14
    assert totals(results) == (1, 0)


def test_two_cameras_on_one_store_stay_apart_through_restarts_and_a_loss(redis, results, tmp_path):
    west, store = Camera("weir", "west"), RedisStore(redis.url)
    footage, calm = {EAST: batches([3, 9, 10, 16]), west: batches([3, 9])}, Ledger(tmp_path / "calm")
    streams = {camera: tracking(store, results, camera) for camera in footage}

    for second in range(30):
        for camera, stream in streams.items():
            stream.send(footage[camera][second])
            if second % 3 == 0:
                stream.close()  # as when the tracker is restarted
        if second in (9, 17):
            redis.empty()
    for camera, own in footage.items():
        list(map(tracking(MemoryStore(), calm, camera).send, own))

    assert (totals(results), totals(results, west)) == ((4, 0), (2, 0))
    assert [passages(results, camera) for camera in footage] == [passages(calm, camera) for camera in footage]
    assert len({each.passage_id for camera in footage for each in passages(results, camera)}) == 6


def test_a_stream_resumes_from_the_store_and_fences_off_the_one_before(store, results):
    footage, old, new = batches([3]), tracking(store, results), tracking(store, results)
    list(map(old.send, footage[:4]))

    standing = new.open()

    assert (standing.position_s, standing.safe_s) == (footage[3].until_s, -math.inf)
    with pytest.raises(Fenced):
        old._exchange(footage[4])


def test_passages_wait_in_the_outbox_while_the_ledger_is_away(store, results, monkeypatch):
    footage, stream = batches([9, 12]), tracking(store, results)
    list(map(stream.send, footage[:7]))

    def away(entries):
        raise Unavailable("away")

    with monkeypatch.context() as patch:
        patch.setattr(results, "record", away)
        list(map(stream.send, footage[7:25]))
    assert totals(results) == (0, 0)

    successor = tracking(store, results)  # it has none of the footage
    assert successor.open().position_s == footage[24].until_s
    successor.send(footage[25])
    assert totals(results) == (2, 0)


def test_a_restart_and_then_the_loss_of_redis_sends_ingest_back_to_the_spool(redis, results):
    footage, store = batches([8]), RedisStore(redis.url)
    list(map(tracking(store, results).send, footage[:10]))
    restarted = tracking(store, results)
    standing = restarted.open()
    assert standing.safe_s < 7 < 9 < standing.position_s  # the fish is in Redis alone

    redis.empty()

    with pytest.raises(Rewound):
        restarted.send(footage[10])


def test_a_tracker_that_writes_to_another_ledger_refuses(results):
    with pytest.raises(ServiceError, match="another ledger"):
        next(TimelineTracker(MemoryStore(), lambda: results).track(Opening("a", 1, camera=EAST, ledger="other"), []))
