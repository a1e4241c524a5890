"""The short form of benchmarks/faults.py."""

from faults import fault_run


def test_after_every_kind_of_fault_the_ledger_equals_a_calm_count(tmp_path):
    outcome = fault_run(tmp_path, seed=3, faults=20, fish=30, cameras=2)

    assert (len(outcome.faults), outcome.faults.total()) == (9, 20)
    assert (outcome.differences, outcome.unrecorded_downtimes, outcome.without_evidence) == ([], 0, 0)
    assert outcome.passages >= 20
    assert outcome.unobserved_s > 1
