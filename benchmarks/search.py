"""Retrieval and recognition on a labelled folder, beside two networks trained from nothing.

python benchmarks/search.py ../shared/data/ship-photos
"""

import sys
import time
import timeit
from pathlib import Path

import numpy as np

from fishway.cli.wiring import cores
from fishway.core.nearest import nearest
from fishway.core.pictures import read_picture
from fishway.embedder.folder_vectors import vectors_of
from fishway.embedder.search_model import search_backbone
from fishway.inference.dinov2 import DEFAULT_BACKBONE
from fishway.inference.viewing import Reading
from fishway.trainer.species_folder import read_folder
from fishway.trainer.species_job import prepare
from fishway.trainer.species_validation import validate, verdicts
from ship_networks import edges, plain_cnn, shrunk, three_hidden_layers, train_and_test


def retrieval(files, lessons):
    vectors = np.array(list(vectors_of(files, search_backbone(), Reading(cores())).values()))
    hits = []
    for vector, label, group in zip(vectors, lessons.labels, lessons.groups, strict=True):
        others = lessons.groups != group
        hits.append(lessons.labels[others][nearest(vector, vectors[others], 5)[0]] == label)
    print(f"Among other groups: precision at 5 {np.mean(hits):.3f}, at 1 {np.mean(hits, axis=0)[0]:.3f}")
    many = np.random.default_rng(0).standard_normal((100_000, vectors.shape[1]), np.float32)
    seconds = timeit.repeat(lambda: nearest(vectors[0], many, 20), timer=time.process_time, number=1, repeat=20)
    print(f"The 20 nearest of {len(many):,} vectors: {np.median(seconds) * 1000:.0f} ms")


def recognition(files, lessons):
    taught = lessons.folds(2) == 0  # the paper trains on half
    part = lessons.only(taught)
    named = verdicts(validate(part, part.folds())[0], lessons.answer(taught, ~taught))
    right = np.array(lessons.names)[lessons.labels[~taught]] == [each.species for each in named]
    print(f"Taught {taught.sum()} pictures and tested on {len(right)}. fishway: {right.mean():.1%}")
    pictures = list(map(read_picture, files))
    train_and_test("The paper's pipeline", edges, three_hidden_layers, pictures, lessons.labels, taught)
    train_and_test("A plain CNN", shrunk, plain_cnn, pictures, lessons.labels, taught)


if __name__ == "__main__":
    started = time.process_time()
    lessons, features = prepare(read_folder(Path(sys.argv[1])).examples, DEFAULT_BACKBONE, Reading(cores()))
    print(f"fishway: {(time.process_time() - started) / len(features.files) * 1000:.0f} ms a picture")
    retrieval(features.files, lessons)
    recognition(features.files, lessons)
