"""A tiny backbone with random weights, and pictures that even it can tell apart."""

import csv

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

WIDTH = 64


def write_backbone(folder):
    rng = np.random.default_rng(0)
    shapes = {
        "embeddings.cls_token": (1, 1, WIDTH),
        "embeddings.mask_token": (1, WIDTH),
        "embeddings.position_embeddings": (1, 17, WIDTH),
        "embeddings.patch_embeddings.projection.weight": (WIDTH, 3, 4, 4),
        "embeddings.patch_embeddings.projection.bias": (WIDTH,),
    }
    ones = ["layernorm.weight"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        ones += [f"{layer}.{part}" for n in "12" for part in (f"norm{n}.weight", f"layer_scale{n}.lambda1")]
        attention = [f"attention.{part}" for part in ("attention.query", "attention.key", "attention.value")]
        for part in (*attention, "attention.output.dense", "mlp.fc1", "mlp.fc2"):
            shapes |= {f"{layer}.{part}.weight": (WIDTH, WIDTH), f"{layer}.{part}.bias": (WIDTH,)}
    shapes |= {name.replace("weight", "bias"): (WIDTH,) for name in ones if name.endswith("weight")}
    weights = {name: rng.normal(0, 0.1, shape) for name, shape in shapes.items()} | dict.fromkeys(ones, np.ones(WIDTH))
    folder.mkdir()
    save_file({name: values.astype(np.float32) for name, values in weights.items()}, folder / "model.safetensors")
    return folder


def picture(colour, seed):
    """A body of this colour in grey water."""
    rng = np.random.default_rng(seed)
    pixels, left = rng.normal(120, 8, (40, 80, 3)), rng.integers(4, 16)
    pixels[6:34, left : left + 60] += np.subtract(colour, 120)
    return pixels.clip(0, 255).astype(np.uint8)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def write_folder(folder, colours, fish=3, views=2):
    rows = ["file,group"]
    for label, colour in colours.items():
        for number in range(fish * views):
            save(folder / label / f"{number}.jpg", picture(colour, len(rows)))
            rows.append(f"{label}/{number}.jpg,{label} {number // views}")
    (folder / "groups.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
