import numpy as np
import pytest

from fishway.core.detections import Detections
from fishway.ingest.pace import Pace


def after(seconds, score, size_px, speed_px_s):
    pace = Pace(192, 320)
    for time_s in np.arange(0, seconds + 0.01, 0.1):
        left = 20 + speed_px_s * time_s
        box = [left, 100, left + size_px, 100 + size_px / 2]
        pace.note(Detections(np.array([box], np.float32), np.array([score], np.float32)), time_s)
    return pace


def test_a_doubtful_speck_that_keeps_its_place_is_still_boxed_but_no_longer_a_fish():
    assert after(1.5, 0.5, 20, 0).has_fish(1.5)
    assert not after(5, 0.5, 20, 0).has_fish(5)
    assert after(5, 0.5, 20, 0).has_boxes(5)


@pytest.mark.parametrize("thing", [(0.7, 20, 0), (0.4, 80, 0), (0.4, 13, 20)], ids=["sure", "large", "swimming"])
def test_anything_else_stays_a_fish(thing):
    assert after(10, *thing).has_fish(10)
