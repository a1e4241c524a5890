"""A live stream's timestamps as times of day."""

import numpy as np
import pytest

from fishway.ingest.live.clock import StreamClock

DAWN_S = 1_777_600_000.0


def placed(stamps_s, arrivals_s):
    clock = StreamClock()
    return (
        np.array(
            [clock.place(stamp_s, DAWN_S + arrived_s) for stamp_s, arrived_s in zip(stamps_s, arrivals_s, strict=True)]
        )
        - DAWN_S
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_drifting_camera_stays_on_time_and_network_jitter_does_not_show(seed):
    rng, true_s = np.random.default_rng(seed), np.arange(0, 6 * 3600, 0.5)
    arrivals_s = np.maximum.accumulate(true_s + rng.exponential(0.1, len(true_s)))

    times_s = placed((true_s * (1 + rng.choice([-2e-4, 2e-4])) + 777).tolist(), arrivals_s.tolist())

    assert np.abs(times_s - true_s)[2000:].max() < 0.1  # uncorrected, it would be 4 s out
    assert np.diff(times_s) == pytest.approx(0.5, abs=0.003)


@pytest.mark.parametrize("jump_s", [-5000, 5000])
def test_timestamps_that_are_reset_do_not_move_the_time(jump_s):
    true_s = np.arange(0, 20, 0.1)

    assert placed((true_s + jump_s * (true_s > 9)).tolist(), true_s.tolist()) == pytest.approx(true_s, abs=0.01)


def test_a_pause_stays_a_pause_and_a_burst_keeps_its_spacing():
    true_s = np.r_[0:5:0.1, 9:14:0.1]

    assert placed(true_s.tolist(), (2 * np.ceil(true_s / 2)).tolist()) == pytest.approx(true_s, abs=0.01)


def test_this_computers_clock_being_set_forward_is_followed_within_a_minute():
    true_s = np.arange(0, 90, 0.1)

    assert placed(true_s.tolist(), (true_s + 3600 * (true_s > 10)).tolist())[-1] == pytest.approx(3689.9, abs=0.2)
