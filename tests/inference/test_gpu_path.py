"""What runs on a GPU. Its graph and its buffers are tested on the CPU too; the rest skips without a GPU."""

import numpy as np
import onnx
import onnxruntime
import pytest

from fishway.core.boxes import ious
from fishway.core.choices import Device
from fishway.core.detections import Frame
from fishway.detector.heatmap import SHIPPED_INT8_MODEL, SHIPPED_MODEL, HeatmapDetector
from fishway.embedder import appearance
from fishway.inference.cuda import gpu_graph
from fishway.inference.inputs import detector_input
from fishway.inference.model import Model
from fishway.video.decoding import nvdec, read_frames
from fishway.video.files import probe
from fishway.video.scaling import Scaler
from footage import film, swimmer, wall

HAS_CUDA = Model(SHIPPED_MODEL, Device.AUTO).device == Device.CUDA
needs_gpu = pytest.mark.skipif(not HAS_CUDA, reason="there is no GPU")


def frames(width, height):
    scene = film([swimmer(1, y=0.3), swimmer(1.3, "down", y=0.7, seed=4)], 2, wall=wall(width, height))
    return [Frame(picture, scene.wall) for _, picture in scene.pictures([0.8, 1.0, 1.4])]


def as_on_gpu(path):
    model = Model(path, Device.AUTO)
    if not HAS_CUDA:
        model.run_as_on_gpu()
    return model


@pytest.mark.parametrize("brightness", [6, 60, 256])
def test_the_graph_prepares_pictures_as_the_cpu_does(brightness):
    graph = onnx.load_from_string(gpu_graph(SHIPPED_MODEL, is_detector=True))
    graph.graph.output.append(onnx.ValueInfoProto(name="input/prepared"))
    session = onnxruntime.InferenceSession(graph.SerializeToString(), providers=["CPUExecutionProvider"])
    pairs = np.random.default_rng(brightness).integers(brightness, size=(3, 2, 64, 96, 3), dtype=np.uint8)

    (prepared,) = session.run(["input/prepared"], {session.get_inputs()[0].name: pairs})

    differences = np.abs(prepared.astype(int) - [detector_input(*pair) for pair in pairs])
    assert differences.max() <= 1 and differences.mean() < 0.02  # halves may round either way


@pytest.mark.parametrize("path", [SHIPPED_MODEL, SHIPPED_INT8_MODEL], ids=["half precision", "integers"])
def test_a_batch_from_cameras_of_two_shapes_gives_the_cpus_boxes(path):
    batch = [frame for pair in zip(frames(320, 192), frames(288, 224), strict=True) for frame in pair]
    detector, expected = HeatmapDetector(as_on_gpu(path)), list(HeatmapDetector(Model(SHIPPED_MODEL)).detect(batch))

    for found, wanted in zip([*detector.detect(batch[:2]), *detector.detect(batch[2:])], expected, strict=True):
        found, wanted = (each.select(each.scores > 0.5) for each in (found, wanted))
        assert len(found) == len(wanted) == 2
        assert ious(found.boxes, wanted.boxes).max(1).min() > (0.98 if path == SHIPPED_MODEL else 0.9)


def test_half_precision_gives_the_cpus_vectors():
    crops = [frame.pixels[30:90, 60:260] for frame in frames(320, 192)]

    (found,), (wanted,) = (
        appearance.AppearanceEmbedder(open_model(appearance.SHIPPED_MODEL)).embed([crops])
        for open_model in (as_on_gpu, Model)
    )

    assert (found * wanted).sum(1) == pytest.approx(1, abs=0.002)


def test_asking_for_nvdec_gives_the_cpus_pictures_with_or_without_it(clip):
    video = probe(clip)
    scaler = Scaler(video.orientation, 160, 96)

    for ours, theirs in zip(read_frames(video, 2, 4, on_gpu=True), read_frames(video, 2, 4), strict=True):
        assert (ours.time_s, ours.damaged) == (theirs.time_s, theirs.damaged)
        assert (ours.frame.format.name == "cuda") == bool(nvdec())
        assert np.abs(scaler(ours.frame).astype(int) - scaler(theirs.frame)).mean() < 2


def test_cuda_is_used_when_asked_for_or_refused_with_the_reason(count, clip):
    ran = count(clip, "--device", "cuda")

    if HAS_CUDA:
        assert ran.summary["device"] == "cuda"
    else:
        assert ran.status == 2
        assert "--device cpu" in ran.err


@needs_gpu
@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_cuda_gives_the_cpus_passages(count, clip, device):
    on_cpu, on_cuda = count(clip, "--device", "cpu", "--data", "cpu"), count(clip, "--device", device)

    assert (on_cuda.summary["device"], on_cuda.totals) == ("cuda", on_cpu.totals)
    assert on_cuda.offsets_s == pytest.approx(on_cpu.offsets_s, abs=0.1)
