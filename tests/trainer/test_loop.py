"""The training loop, on a network of three layers."""

from copy import deepcopy
from dataclasses import replace
from itertools import count

import pytest
import torch
from torch import nn

from fishway.core.errors import UsageError
from fishway.trainer.loop import Budget, Job, train


def toy():
    torch.manual_seed(0)
    network = nn.Sequential(nn.Sequential(nn.Conv2d(1, 4, 1), nn.BatchNorm2d(4)), nn.Conv2d(4, 1, 1))

    def draw(rng):
        planes = torch.from_numpy(rng.random((4, 1, 3, 3), "float32"))
        return planes, 2 * planes

    return Job("toy", network, draw, nn.functional.mse_loss, {})


def same(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))


def interrupt(out):
    def report(share, _):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(toy(), out, Budget(steps=20), 0, report)


def test_an_interrupted_run_goes_on_to_the_weights_of_an_unbroken_one(tmp_path):
    interrupt(tmp_path / "broken.onnx")
    shares = []

    resumed = train(toy(), tmp_path / "broken.onnx", Budget(steps=20), 0, lambda share, _: shares.append(share))

    assert len(shares) == 10
    assert same(resumed, train(toy(), tmp_path / "whole.onnx", Budget(steps=20), 0))
    assert not list(tmp_path.glob("*.checkpoint"))


def test_a_checkpoint_of_another_run_or_a_damaged_one_is_refused_and_kept(tmp_path):
    interrupt(out := tmp_path / "m.onnx")

    for job, seed in ((replace(toy(), recipe="other data"), 0), (toy(), 1)):
        with pytest.raises(UsageError, match="other data or options"):
            train(job, out, Budget(steps=20), seed)
    (checkpoint := tmp_path / "m.checkpoint").write_bytes(checkpoint.read_bytes()[:200])
    with pytest.raises(UsageError, match="damaged"):
        train(toy(), out, Budget(steps=20), 0)


def test_a_frozen_part_keeps_its_weights_and_its_statistics(tmp_path):
    job = toy()
    job.network[0].requires_grad_(False)

    trained = train(job, tmp_path / "m.onnx", Budget(steps=10), 0)

    assert same(trained[0], toy().network[0]) and not same(trained[1], toy().network[1])


def test_a_part_learns_only_from_its_thaw(tmp_path):
    job, first, unchanged = toy(), toy().network[0], []

    def report(*_):
        unchanged.append(same(deepcopy(job.network[0]).cpu(), first))

    train(replace(job, thaws={job.network[0]: 0.3}), tmp_path / "m.onnx", Budget(steps=10), 0, report)

    assert unchanged == [True] * 3 + [False] * 7


def test_minutes_are_those_of_the_clock_that_is_given(tmp_path):
    shares = []

    train(toy(), tmp_path / "m.onnx", Budget(1, clock=count(0, 15).__next__), 0, lambda share, _: shares.append(share))

    assert shares == [0.25, 0.5, 0.75, 1]
