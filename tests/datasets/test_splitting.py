from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fishway.trainer.datasets.labels import Labelled
from fishway.trainer.datasets.splitting import split


def recordings(sizes):
    """From each one's number of pictures, and of boxes a picture."""
    return [
        Labelled(Path(f"{group}-{frame}"), np.zeros((boxes, 4)), np.zeros(boxes, int), str(group))
        for group, (frames, boxes) in enumerate(sizes)
        for frame in range(frames)
    ]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 20), st.integers(0, 4)), min_size=2, max_size=8), st.integers(0, 9))
def test_no_recording_is_cut_and_both_sides_get_some(sizes, seed):
    pictures = recordings(sizes)
    training, validation = split(pictures, seed)

    assert training and validation
    assert sorted(map(id, training + validation)) == sorted(map(id, pictures))
    assert {each.group for each in training}.isdisjoint(each.group for each in validation)
    assert split(pictures, seed) == (training, validation)
    assert set(split(pictures[::-1], seed)[1]) == set(validation)


def test_a_fifth_of_the_pictures_and_of_the_boxes_is_set_aside():
    pictures = recordings(np.random.default_rng(0).integers(1, (60, 12), (25, 2)))
    _, validation = split(pictures)

    assert len(validation) / len(pictures) == pytest.approx(0.2, abs=0.015)
    boxes = [sum(len(each.boxes) for each in part) for part in (validation, pictures)]
    assert boxes[0] / boxes[1] == pytest.approx(0.2, abs=0.015)


def test_an_empty_recording_is_not_the_whole_validation():
    _, validation = split(recordings([(20, 0), (40, 1), (40, 1)]))

    assert any(len(each.boxes) for each in validation)


def test_a_lone_recording_is_not_split():
    assert split(recordings([(30, 1)]))[1] == ()
