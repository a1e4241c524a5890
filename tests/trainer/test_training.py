"""Training the detector and the embedder, on a few drawn pictures. Nothing is fetched."""

import csv

import cv2
import numpy as np
import pytest
import torch

from fishway.core.boxes import ious
from fishway.core.detections import Frame
from fishway.detector.heatmap import SHIPPED_INT8_MODEL, SHIPPED_MODEL, HeatmapDetector, decode_cells
from fishway.inference.detector_traits import DetectorTraits
from fishway.inference.inputs import detector_input
from fishway.inference.model import Model
from fishway.scenery.fish import read_cutouts
from fishway.trainer.datasets.reading import read_dataset
from fishway.trainer.detector_job import Options, detector_job
from fishway.trainer.exported_weights import exported_traits, load_exported
from fishway.trainer.loop import Budget, train
from fishway.trainer.networks import DetectorNetwork
from footage import film, sprite, swimmer, wall

COLOURS = {"red": (200, 40, 40), "蓝": (40, 40, 200)}


def disc(seed):
    """A picture of one disc, its class and its box."""
    rng, picture = np.random.default_rng(seed), wall(96, 96, seed).copy()
    x, y = rng.integers(20, 76, 2).tolist()
    cv2.circle(picture, (x, y), 14, list(COLOURS.values())[seed % 2], -1)
    return picture, seed % 2, np.array([x - 14, y - 14, x + 15, y + 15])


@pytest.fixture
def data(tmp_path):
    for folder in ("cutouts", "photos/images", "photos/labels"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "photos/classes.txt").write_text("\n".join(COLOURS), encoding="utf-8")
    for index, name in enumerate("abcdefghijklmnopqrstuvwxyz"):
        picture, named, box = disc(index)
        cv2.imwrite(str(tmp_path / f"cutouts/{name}.png"), sprite(index))
        cv2.imwrite(str(tmp_path / f"photos/images/{name}.jpg"), picture[..., ::-1])
        label = " ".join(map(str, np.r_[(box[:2] + box[2:]) / 2, box[2:] - box[:2]] / 96))
        (tmp_path / f"photos/labels/{name}.txt").write_text(f"{named} {label}\n")
    return tmp_path


def planes_of_fish():
    scene = film([swimmer(1, y=0.3), swimmer(1.5, y=0.7, seed=4)], 2, wall=wall(320, 192))
    return np.stack([detector_input(picture, scene.wall) for _, picture in scene.pictures([0.7, 1.3])])


def test_stills_of_two_classes_give_a_model_that_names_them_and_that_count_takes(fishway, count, clip, data):
    ran = fishway("train", "detector", "photos", "--out", "m.onnx", "--steps", 150, "--size", 96, "--freeze", 1)

    assert ran.status == 0
    detector = HeatmapDetector(Model(data / "m.onnx"))
    described = detector.describe(640, 640)
    assert (described.width, described.class_names, described.uses_background) == (96, tuple(COLOURS), False)
    for picture, named, box in map(disc, range(100, 106)):
        (found,) = detector.detect([Frame(picture)])
        best = found.scores.argmax()
        assert found.classes[best] == named and ious(found.boxes, box[None])[best] > 0.5
    with (data / "m.curves.csv").open() as file:
        curve = list(csv.DictReader(file))
    assert float(curve[-1]["loss"]) < float(curve[0]["loss"]) and float(curve[-1]["ap50"]) > 0.8
    assert cv2.imread("m.curves.png") is not None and not (data / "m.checkpoint").exists()
    assert count(clip, "--detector", "m.onnx").status == 0


def test_the_shipped_weights_are_read_back_exactly():
    network, planes = DetectorNetwork(False, DetectorTraits()), planes_of_fish()

    load_exported(network, SHIPPED_MODEL, torch.from_numpy(planes))

    (shipped,) = Model(SHIPPED_MODEL).run(planes)
    for mode in (network.eval, network.train):  # so thawing its batch norms does not jolt it
        ours = mode()(torch.from_numpy(planes)).detach().numpy()
        for own, true in zip(map(decode_cells, ours), map(decode_cells, shipped), strict=True):
            assert len(true) and own.boxes == pytest.approx(true.boxes, abs=0.05 if mode == network.eval else 1)


def test_a_model_with_every_option_is_exported_as_it_is_and_can_be_read_back(data):
    dataset, planes = read_dataset(data / "photos"), planes_of_fish()
    options = Options(SHIPPED_MODEL, frozen_share=0.5, side=96, rcem=True, hard_examples=True, grouped_head=True)

    network = train(
        detector_job(dataset.class_names, dataset.training, options, []), data / "m.onnx", Budget(steps=4), 0
    )

    (exported,) = Model(data / "m.onnx").run(planes)
    again = DetectorNetwork(False, exported_traits(data / "m.onnx"))
    load_exported(again, data / "m.onnx", torch.from_numpy(planes))
    for each in (network, again):
        assert exported == pytest.approx(each(torch.from_numpy(planes)).detach().numpy(), rel=2e-3, abs=2e-3)


def test_with_cutouts_the_model_uses_a_background_and_an_unreadable_picture_is_named(fishway, data):
    for name in "abcdefghijklm":
        (path := data / f"photos/images/{name}.jpg").write_bytes(path.read_bytes()[:700])
    flags = "--cutouts", "cutouts", "--steps", 1, "--no-pretrained"

    ran = fishway("train", "detector", "photos", "--out", "m.onnx", *flags)

    assert ran.status == 1 and "The picture is damaged" in ran.err
    assert exported_traits(data / "m.onnx").uses_background


def test_the_embedder_trains(fishway, data):
    flags = "--cutouts", "cutouts", "--minutes", 0.01, "--no-pretrained"

    assert fishway("train", "embedder", "photos", "--out", "e.onnx", *flags).status == 0

    assert Model(data / "e.onnx").output_shapes[0][1] == 64
    assert (
        "not one of fishway's own" in fishway("train", "detector", "photos", "--out", "m.onnx", "--from", "e.onnx").err
    )


@pytest.mark.parametrize(
    ("label", "flags", "cause"),
    [
        ("0 0.5 0.5 0.3 0.2\nfish 1 2\n", [], "a.txt, line 2"),
        ("", [], "No training picture has a box"),
        ("0 0.5 0.5 0.3 0.2", ["--from", "absent.onnx"], "absent.onnx does not exist"),
        ("0 0.5 0.5 0.3 0.2", ["--from", SHIPPED_INT8_MODEL], "is in integers"),
        ("0 0.5 0.5 0.3 0.2", ["--from", "m.onnx"], "would overwrite"),
        ("0 0.5 0.5 0.3 0.2", ["--minutes", "inf"], "--minutes must be a number"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_its_cause(fishway, data, label, flags, cause):
    for path in data.glob("photos/labels/*"):
        path.write_text(label)

    ran = fishway("train", "detector", "photos", "--out", "m.onnx", *flags)

    assert ran.status == 2 and cause in ran.err


def test_held_out_cutouts_are_never_trained_on(data):
    seen, unseen = ({fish.tobytes() for fish in read_cutouts(data / "cutouts", held_out)} for held_out in (False, True))

    assert len(seen) + len(unseen) == 26
    assert not seen & unseen
