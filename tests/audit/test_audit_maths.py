from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import audit as simulation
from entries import EAST, NOON_S
from fishway.core import audit_windows
from fishway.results.audit import sampling
from fishway.results.audit.intervals import Sample, Stratum


@pytest.mark.parametrize(
    ("name", "is_live"), [*((name, False) for name in simulation.COUNTERS), ("weed", True), ("blind spells", True)]
)
def test_the_interval_covers_the_truth_in_at_least_93_of_100_runs(name, is_live):
    outcome = simulation.simulate(simulation.COUNTERS[name], [100], 200, is_live, seed=1, days=10)[100]

    assert min(outcome.coverage.values()) >= 0.93
    assert abs(outcome.bias) < 0.04
    assert outcome.error < outcome.plain_error
    assert outcome.random_windows > 200


def test_weighted_by_their_chances_the_drawn_windows_add_up_to_the_whole():
    rng = np.random.default_rng(0)
    weights, kept, values = rng.lognormal(size=60), rng.uniform(0.3, 1, 60), rng.poisson(3, 60)
    sums = []
    for seed in range(4000):
        order, priorities = sampling.draw(weights, kept, rng.random(60) < kept, seed)
        drawn = order[:15]
        sums.append(values[drawn] @ (1 / sampling.inclusion(weights[drawn], kept[drawn], priorities[15])))

    assert np.mean(sums) == pytest.approx(values.sum(), rel=0.03)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(1e-4, 1), st.integers(0, 30), st.integers(0, 30)), max_size=12), st.integers(0, 999)
)
def test_an_interval_holds_its_estimate_and_every_fish_that_was_seen(windows, others):
    chances, seen, counted = np.reshape(windows, (-1, 3)).T
    strata = [Stratum(own, 60.0 * own) for own in ((counted == 0).sum() + 50, (counted > 0).sum() + others)]
    whole = int(counted.sum()) + others

    total = Sample.of(chances, np.full(len(seen), 60.0), counted, whole, *strata).total(seen, counted, whole)

    assert seen.sum() <= total.low <= total.value < total.high < np.inf


@pytest.mark.parametrize("passages", [0, 1, 40])
def test_a_live_camera_keeps_windows_as_often_as_it_says(passages):
    starts_s = audit_windows.windows_ended(NOON_S, NOON_S + 14 * 86_400)
    expected = len(starts_s) * audit_windows.keep_probability(passages)

    kept = sum(audit_windows.is_kept(EAST, start_s, passages) for start_s in starts_s)

    assert abs(kept - expected) < 4 * expected**0.5


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.floats(0, 1000), min_size=1))
def test_each_window_ends_once_however_time_is_cut(cuts_s):
    cuts_s = [0, *sorted(cuts_s), 1000]

    ended = [start_s for pair in pairwise(cuts_s) for start_s in audit_windows.windows_ended(*pair)]

    assert ended == list(range(0, 960, 60))
