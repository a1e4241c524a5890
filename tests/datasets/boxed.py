"""Folders of boxed pictures, as labelling tools write them."""

import json

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 200, 100
ROW = "0 0.3 0.4 0.4 0.4\n"
BOX = [0.1, 0.2, 0.5, 0.6]  # the box of that row


def put(folder, files):
    """None is a picture, a dictionary is JSON, and text and bytes are themselves."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (WIDTH, HEIGHT), (40, 90, 80)).save(path)
        else:
            text = json.dumps(content, indent=1) if isinstance(content, dict) else content
            path.write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def voc(*objects, size=(WIDTH, HEIGHT)):
    """Object number N, from 0, is on line N + 3."""
    rows = [
        f"<object><name>{name}</name>{''.join(more)}<bndbox><xmin>{left}</xmin><ymin>{top}</ymin>"
        f"<xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox></object>"
        for name, (left, top, right, bottom), *more in objects
    ]
    stated = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return "\n".join(["<annotation>", stated, *rows, "</annotation>"])


def coco(names, *annotations, categories=({"id": 7, "name": "eel"},)):
    return {
        "images": [{"id": at, "file_name": name, "width": WIDTH, "height": HEIGHT} for at, name in enumerate(names)],
        "categories": list(categories),
        "annotations": [{"image_id": 0, "category_id": 7, "bbox": [20, 20, 80, 40]} | each for each in annotations],
    }


def boxes_of(dataset, picture):
    """By class name, rounded."""
    names = [dataset.class_names[index] for index in picture.classes]
    return list(zip(names, np.round(picture.boxes, 4).tolist(), strict=True))
