"""What every service does for any gRPC client."""

import http.client
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import cv2
import grpc
import numpy as np
import pytest

from fishway.cli.wiring import cores
from fishway.core.addresses import Address
from fishway.core.choices import Device, Enhancement, Upstream
from fishway.core.detections import Detections, Frame, Observation
from fishway.core.errors import ServiceError
from fishway.core.geometry import Scene
from fishway.core.records import Evidence
from fishway.core.tracking import Batch, Opening
from fishway.detector.heatmap import SHIPPED_MODEL
from fishway.inference.model import Model
from fishway.rpc import clients
from fishway.rpc.channels import Link
from fishway.rpc.limits import MOST_STREAMS_A_CLIENT
from fishway.v1 import common_pb2, detector_pb2, detector_pb2_grpc, embedder_pb2, embedder_pb2_grpc
from footage import ROOT, film, swimmer, wall
from servers import program, wait_until
from suite import STAGES, Suite

PICTURE = next(film([swimmer(0)], 1).pictures())[1]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Suite(tmp_path_factory.mktemp("served")) as suite:
        yield suite.start("serve")


@pytest.fixture
def link(served):
    made = Link("suite", [Address.parse(served.address)], None, patience_s=5)
    yield made
    made.channel.close()


def test_the_contracts_are_clean_and_their_stubs_are_fresh(tmp_path):
    subprocess.run([program("buf"), "lint"], cwd=ROOT / "protos", check=True)
    subprocess.run([sys.executable, ROOT / "protos/generate.py", tmp_path], check=True)

    def described(folder):  # the generators' versions may differ; what they describe may not
        lines = {path.name: path.read_text().splitlines() for path in folder.glob("fishway/v1/*_pb2.py")}
        return {name: [line for line in own if "AddSerializedFile" in line] for name, own in lines.items()}

    assert described(tmp_path) == described(ROOT / "shared") != {}, "run `make protos`"


def test_reflection_and_health_name_every_service(served):
    def grpcurl(*words):
        return subprocess.run([program("grpcurl"), "-plaintext", *words], capture_output=True, text=True).stdout

    for contract in (f"fishway.v1.{name.title()}Service" for name in STAGES):
        assert "stream" in grpcurl(served.address, "describe", contract)
        health = grpcurl("-d", json.dumps({"service": contract}), served.address, "grpc.health.v1.Health/Check")
        assert json.loads(health) == {"status": "SERVING"}


@pytest.mark.parametrize("size", [(1920, 1080), (3840, 2160)])
def test_large_frames_pass_through_every_service(link, size):
    picture, background = cv2.resize(PICTURE, size), cv2.resize(wall(), size)

    (enhanced,) = clients.RemoteEnhancer(link, Enhancement.MSRCP).enhance([picture])
    (found,) = clients.RemoteDetector(link).detect([Frame(picture, background)])
    (vectors,) = clients.RemoteEmbedder(link).embed([[picture]])
    steps = [
        Observation(
            step / 10, Detections(found.boxes + np.array([1, 0, 1, 0]) * (step - 9) * size[0] / 25, found.scores)
        )
        for step in range(19)
    ]
    batch = Batch(Scene(*size, Upstream.RIGHT, (0.5, 0, 0.5, 1)), 2, tuple(steps), settles=True)
    _, tracked = clients.RemoteTracker(link).track(Opening(str(size), 1), [batch])
    clients.RemoteResults(link).record([Evidence("p" + "0" * 16, picture.tobytes())])

    assert (enhanced.shape, vectors.shape, len(tracked.passages)) == (picture.shape, (1, 64), 1)
    assert found.boxes[0, ::2] / size[0] == pytest.approx([0.375, 0.625], abs=0.02)


def test_any_number_of_crops_in_successive_frames_is_answered_in_step(link):
    numbers, waiting = [0, 1, 7, 2, 31, 3], SimpleQueue()
    replies = clients.RemoteEmbedder(link).embed(iter(waiting.get, None))

    for number in numbers:
        waiting.put([PICTURE[index : 60 + index, 100:220] for index in range(number)])
        assert next(replies).shape == (number, 64)
    waiting.put(None)


def test_cameras_are_batched_together_and_each_gets_its_own_answers(served, link):
    frames = [Frame(next(film([swimmer(0, y=y)], 1).pictures())[1], wall()) for y in np.linspace(0.2, 0.8, 12)]
    detector = clients.RemoteDetector(link)
    alone = [found.boxes.tolist() for found in detector.detect(frames)]

    with ThreadPoolExecutor(12) as pool:
        together = pool.map(lambda frame: [found.boxes.tolist() for found in detector.detect([frame] * 10)], frames)

    assert list(together) == [[boxes] * 10 for boxes in alone]
    pictures, batches = (
        served.metric(f"fishway_stage_batch_size_{part}", stage="detector") for part in ("sum", "count")
    )
    assert pictures > batches or cores() >= 12


def test_full_batches_as_on_a_gpu_give_each_input_its_own_output():
    model, rng = Model(SHIPPED_MODEL), np.random.default_rng(0)
    inputs = [rng.integers(256, size=(6, 64, width), dtype=np.uint8) for width in (64, 96, 64, 64, 96, 64, 64)]
    alone = model.run_each(inputs)

    model.batch_size = 4

    for one, other in zip(model.run_each(inputs), alone, strict=True):
        assert one == pytest.approx(other, abs=1e-3)


@pytest.mark.parametrize(
    ("tensor", "code", "message"),
    [
        ({"dtype": "uint8", "shape": (9000, 32, 3), "data": bytes(9000 * 96)}, "INVALID_ARGUMENT", "at most 8192"),
        ({"dtype": "uint8", "shape": (32, 32, 3), "data": bytes(5)}, "INVALID_ARGUMENT", "fill its shape"),
        ({"dtype": "object", "shape": (32, 32, 3)}, "INVALID_ARGUMENT", "must be uint8"),
        ({}, "INVALID_ARGUMENT", "must be uint8"),
        ({"dtype": "uint8", "shape": (5000, 5000, 3), "data": 75_000_000}, "RESOURCE_EXHAUSTED", "larger than max"),
    ],
    ids=["tall", "short data", "wrong type", "empty", "huge"],
)
def test_a_wrong_frame_is_refused_with_the_reason(link, tensor, code, message):
    request = detector_pb2.DetectRequest(pixels=common_pb2.Tensor(**tensor | {"data": bytes(tensor.get("data", 0))}))

    with pytest.raises(grpc.RpcError) as refusal:
        list(detector_pb2_grpc.DetectorServiceStub(link.channel).Detect(iter([request]), timeout=30))

    assert (refusal.value.code().name, message in refusal.value.details()) == (code, True)


def test_a_line_along_the_flow_is_refused_by_the_tracker(link):
    batch = Batch(Scene(320, 180, Upstream.RIGHT, (0, 0.5, 1, 0.5)), 1, (Observation(0),))

    with pytest.raises(ServiceError, match="runs along the flow"):
        list(clients.RemoteTracker(link).track(Opening("along", 1), [batch]))


def test_a_client_past_its_streams_is_refused_while_health_still_answers(link):
    stub, queues = embedder_pb2_grpc.EmbedderServiceStub(link.channel), []

    def opened():
        queues.append(SimpleQueue())
        queues[-1].put(embedder_pb2.EmbedRequest())
        call = stub.Embed(iter(queues[-1].get, None), timeout=120)
        next(call)
        return call

    calls = []
    with pytest.raises(grpc.RpcError, match="Too many streams"):
        for _ in range(MOST_STREAMS_A_CLIENT + 1):
            calls.append(opened())
    link.check("fishway.v1.EmbedderService")
    for queue in queues:
        queue.put(None)

    assert len(calls) == MOST_STREAMS_A_CLIENT
    assert [list(call) for call in calls] == [[]] * len(calls)
    opened().cancel()


def test_on_sigterm_a_replica_drains_and_its_streams_go_on_at_another(suite):
    replicas = [suite.start("run", "detector") for _ in range(2)]
    link = Link("detector", [Address.parse(each.address) for each in replicas], None)
    replies = clients.RemoteDetector(link).detect(Frame(PICTURE, wall()) for _ in range(60))
    first = next(replies)
    busy = next(each for each in replicas if each.metric("fishway_stage_latency_seconds_count"))

    assert busy.terminate() == 0
    assert [found.boxes.tolist() for found in replies] == [first.boxes.tolist()] * 59
    assert [json.loads(line)["message"] for line in busy.log.splitlines()] == ["Serving", "Stopped"]


def test_serve_also_serves_the_page(served):
    wait_until(lambda: '"Serving"' in served.log)
    connection = http.client.HTTPConnection(served.page, timeout=30)
    connection.request("GET", "/")

    assert b"<title>" in connection.getresponse().read()


def test_a_port_that_is_taken_is_an_error(served, suite):
    ran = suite.command("run", "embedder", "--listen", served.address)

    assert (ran.returncode, "Cannot listen on" in ran.stderr) == (2, True)


def test_cuda_that_is_missing_stops_the_start_and_status_names_the_device_in_use(served, suite):
    device = Model(SHIPPED_MODEL, Device.AUTO).device
    report = json.loads(suite.command("status", "--listen", served.address, "--json").stdout)

    assert {row["service"]: row["device"] for row in report["services"]}["detector"] == device
    assert served.metric("fishway_stage_device", stage="detector", device=device) == 1
    if device == Device.CPU:
        process = suite.service("run", "detector", "--device", "cuda").start(wait=False)
        assert (process.wait(), "CUDA was asked for" in process.log) == (2, True)
