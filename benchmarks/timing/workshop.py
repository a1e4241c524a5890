"""Making and using models of one's own."""

import shutil
import sys
from itertools import cycle, islice
from random import Random

import cv2

from fishway.cli.wiring import Wiring
from fishway.core.detections import Frame
from fishway.core.settings import Settings
from fishway.embedder.species import SpeciesModel
from fishway.inference.detector_traits import DetectorTraits
from fishway.inference.viewing import view
from footage import SHARED
from timing import peers, videos
from timing.bench import cpu_seconds
from timing.startup import COUNTING, MODELS, importing_s
from timing.tables import Costs

PHOTOS, NOISES, CROPS = (SHARED / "data" / name for name in ("fish-photos", "ship-noise", "species-crops"))
PLANES = 6  # of the detector's input
SAMPLED = 6  # steps or pictures, whose time is multiplied up


def training(bench):
    """`train detector` on one core"""
    table, step_s = Costs("Training, on one core"), bare_step_s()
    imports_s = bench.command(sys.executable, "-c", "import onnx, timm, torch", cores=1).cpu_s
    photos = boxed_photos(bench, 40)
    for steps in bench.sizes(6):
        cost = bench.fishway("train", "detector", photos, "--out", "a.onnx", "--steps", steps, "--freeze", 0, cores=1)
        table.add("`train detector`", f"{steps:,} steps", cost, {"imports and bare steps": imports_s + steps * step_s})


def bare_step_s():
    """Forward, backward and AdamW, on batches that are ready and with no loss to speak of."""
    import torch

    from fishway.trainer.detector_job import STILL_SHAPES
    from fishway.trainer.networks import DetectorNetwork

    torch.set_num_threads(1)
    network = DetectorNetwork(False, DetectorTraits()).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)

    def step(batch):
        optimiser.zero_grad()
        network(batch).mean().backward()
        optimiser.step()

    batches = [torch.randn(size, PLANES, height, width) for width, height, size in STILL_SHAPES]
    batches = [each.contiguous(memory_format=torch.channels_last) for each in batches]
    list(map(step, batches))
    return cpu_seconds(lambda: list(map(step, islice(cycle(batches), SAMPLED)))) / SAMPLED


def boxed_photos(bench, number):
    def make(folder):
        for part in ("images", "labels"):
            (folder / part).mkdir(parents=True)
        for index, photo in enumerate(Random(0).choices(sorted(PHOTOS.glob("images/*.jpg")), k=number)):
            shutil.copy(photo, folder / f"images/{index}.jpg")
            shutil.copy(PHOTOS / f"labels/{photo.stem}.txt", folder / f"labels/{index}.txt")

    return bench.cached(f"photos-{number}", make)


def datasets(bench):
    """`dataset` and `evaluate detector`"""
    table, wiring = Costs("Datasets"), Wiring(Settings.load({"device": "cpu"}))
    for length_s in bench.sizes(4):
        video = videos.HD.video(bench, length_s)
        least_s = importing_s(bench, COUNTING) + peers.frames_in(video) / peers.rate(video, keep_a_fifth, 120)
        cost = bench.fishway("dataset", video, "--out", "dataset")
        table.add("`dataset`", f"{length_s:,} s of 720p", cost, {"imports, decoding and JPEG": least_s})

    def detect(photo):
        picture = cv2.imread(str(photo))
        wanted = wiring.detector.describe(*picture.shape[1::-1])
        small = cv2.resize(picture, (wanted.width, wanted.height))
        return list(wiring.detector.detect([Frame(small, small)]))

    for number in bench.sizes(40):
        folder = boxed_photos(bench, number)
        least_s = importing_s(bench, MODELS) + number * each_s(detect, sorted(folder.glob("images/*")))
        cost = bench.fishway("evaluate", "detector", wiring.detector_model.path, folder)
        table.add("`evaluate detector`", f"{number:,} photos", cost, {"imports and the detector": least_s})


def keep_a_fifth(capture, number):
    peers.grab(capture, number)
    if number % 5 == 0:
        cv2.imencode(".jpg", capture.retrieve()[1])


def each_s(work, items):
    work(items[0])
    return cpu_seconds(lambda: list(map(work, items[:SAMPLED]))) / len(items[:SAMPLED])


def sound(bench):
    """`sound classify`"""
    table = Costs("Sound")
    model = bench.cached("vessels", lambda path: bench.fishway("sound", "train", NOISES, "--out", path, "--steps", 1))
    for length_s in bench.sizes(300):
        looping = "-stream_loop", -1, "-i", min(NOISES.glob("*/*.flac")), "-t", length_s, "-ar", 48_000
        file = bench.cached(f"noise-{length_s}s.wav", lambda path, looping=looping: videos.ffmpeg(*looping, path))
        decoding_s = bench.command("ffmpeg", "-i", file, "-ar", 8000, "-f", "null", "-").cpu_s
        beside = {"imports and decoding": importing_s(bench, f"{MODELS}, av") + decoding_s}
        table.add(
            "`sound classify`", f"{length_s:,} s at 48 kHz", bench.fishway("sound", "classify", model, file), beside
        )


def species(bench):
    """`species learn` and `species identify`"""
    table, labels = Costs("Species"), sorted(path for path in CROPS.iterdir() if path.is_dir())[:2]
    for number in bench.sizes(5):
        with bench.scratch() as scratch:
            folder, model = scratch / "crops", scratch / "species"
            for label in labels:
                (folder / label.name).mkdir(parents=True)
                for index, crop in enumerate(islice(cycle(sorted(label.glob("*.jpg"))), number)):
                    shutil.copy(crop, folder / label.name / f"{index}.jpg")
            learning = bench.fishway("species", "learn", folder, "--out", model)
            network, crops = SpeciesModel(model).model, sorted(folder.glob("*/*"))
            crop_s = each_s(lambda crop, network=network: view(network, cv2.imread(str(crop))), crops)
            beside = {"imports and the network": importing_s(bench, MODELS) + len(crops) * crop_s}
            table.add("`species learn`", f"{len(crops):,} crops", learning, beside)
            naming = bench.fishway("species", "identify", model, folder)
            table.add("`species identify`", f"{len(crops):,} crops", naming, beside)
