"""How often an audit's 95% intervals cover the truth, and how much watching it saves, on simulated seasons.

    python benchmarks/audit.py [--runs 1000] [--windows 30 200 1000] [--seed 100]

The draw and the intervals are the product's own. Only the fish and the counter's errors are simulated.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fishway.core.audit_windows import keep_probability
from fishway.results.audit import sampling
from fishway.results.audit.intervals import Sample, Stratum

DAYS, FISH = 60, 20_000
SHARES = np.outer([0.85, 0.14, 0.01], [0.9, 0.1]).ravel()  # three species, each up and down
KINDS = [f"{species} {way}" for species in ("common", "second", "rare") for way in ("up", "down")]
# The totals that are estimated, as sums of the kinds.
TOTALS = {"all up": [0, 2, 4], "all down": [1, 3, 5]} | {name: [kind] for kind, name in enumerate(KINDS)}
RUNS_A_SEASON = 25

Counter = Callable[[np.random.Generator, np.ndarray], np.ndarray]


def true_run(rng: np.random.Generator, days: int, fish: int) -> np.ndarray:
    """(minutes, kinds): a run with a peak, good and bad days, a daily rhythm, and schools."""
    day = np.arange(days * 1440) / 1440
    rate = np.exp(-(((day / days - 0.5) / 0.22) ** 2)) * (1.15 - np.cos(2 * np.pi * day))
    rate *= np.repeat(rng.lognormal(0, 0.5, days), 1440) * rng.gamma(0.3, size=len(day))
    return rng.poisson(np.outer(rate * fish / rate.sum(), SHARES))


def spells(rng: np.random.Generator, minutes: int, length: int, share: float) -> np.ndarray:
    """(minutes, 1): whether each lies in a spell."""
    return np.repeat(rng.random(minutes // length + 1) < share, length)[:minutes, None]


def near_perfect(rng, true):
    return rng.binomial(true, 0.995) + rng.poisson(0.003 * true)


def turbid_spells(rng, true):
    """For a fifth of the time, in spells of 12 hours, it misses 70% of the fish. Otherwise it misses 3%."""
    return rng.binomial(true, np.where(spells(rng, len(true), 720, 0.2), 0.3, 0.97))


def weed(rng, true):
    """For 2% of the time, in spells of half an hour, weed is counted as bursts of fish, mostly going down."""
    bursts = spells(rng, len(true), 30, 0.02) * rng.gamma(0.5, 6, (len(true), 1))
    return rng.binomial(true, 0.98) + rng.poisson(bursts * [0.25, 0.6, 0, 0.1, 0, 0.05])


def blind_spells(rng, true):
    """For 15% of the time, in spells of three hours, it detects nothing at all."""
    return true * ~spells(rng, len(true), 180, 0.15)


def unseen_species(rng, true):
    """It finds a tenth of the rare species and half of the second, wherever they swim."""
    return rng.binomial(true, [0.98, 0.98, 0.5, 0.5, 0.1, 0.1])


def confusion(rng, true):
    """It finds every fish, but calls 30% of the second species and 60% of the rare one common, and so on."""
    names = [[0.94, 0.05, 0.01], [0.3, 0.68, 0.02], [0.6, 0.1, 0.3]]
    named = sum(rng.multinomial(true[:, 2 * species : 2 * species + 2], names[species]) for species in range(3))
    return named.swapaxes(1, 2).reshape(true.shape)


def crowds(rng, true):
    """The more fish a minute has, the more of them hide behind others."""
    return rng.binomial(true, 1 / (1 + 0.1 * (true.sum(axis=1, keepdims=True) - 1).clip(0)))


COUNTERS: dict[str, Counter] = {
    each.__name__.replace("_", " "): each
    for each in (near_perfect, turbid_spells, weed, blind_spells, unseen_species, confusion, crowds)
}


@dataclass(frozen=True)
class Outcome:
    coverage: dict[str, float]  # of each total, and of the net
    # The rest are of all fish going up, as shares of the truth.
    counter_error: float
    bias: float
    error: float  # the root mean square, as are the other errors
    plain_error: float  # of DISCount's own estimate from the same windows, with no control variate
    width: float  # the median
    random_windows: float  # how many, drawn evenly and with no counter, would give the same error


def simulate(counter: Counter, sizes: list[int], runs: int, is_live: bool, seed=0, days=DAYS) -> dict[int, Outcome]:
    rng, found = np.random.default_rng(seed), {size: [] for size in sizes}
    for run in range(runs):
        if run % RUNS_A_SEASON == 0:
            true = true_run(rng, days, FISH * days // DAYS)
            counted = counter(rng, true)
            fish, places = counted.sum(axis=1), np.nonzero(counted)
            lengths_s = np.full(len(true), 60.0)
            weights = sampling.weigh(lengths_s, *np.repeat(places, counted[places], axis=1))
            strata = [Stratum(own.sum(), lengths_s[own].sum()) for own in (fish == 0, fish > 0)]
            kept = np.array([keep_probability(n) if is_live else 1.0 for n in range(fish.max() + 1)])[fish]
            seen, known = (np.array([each[:, own].sum(axis=1) for own in TOTALS.values()]) for each in (true, counted))
            truths, ledger, spread = seen.sum(axis=1), known.sum(axis=1), seen[0].std() * len(true)
        order, priorities = sampling.draw(weights, kept, rng.random(len(kept)) < kept, rng.integers(2**62))
        for size in sizes:
            drawn = order[:size]
            chances = sampling.inclusion(weights[drawn], kept[drawn], priorities[size] if size < len(order) else 0)
            sample = Sample.of(chances, lengths_s[drawn], fish[drawn], fish.sum(), *strata)
            totals = [sample.total(*own).whole() for own in zip(seen[:, drawn], known[:, drawn], ledger, strict=True)]
            pairs = zip([*totals, totals[0].minus(totals[1]).whole()], [*truths, truths[0] - truths[1]], strict=True)
            up, plain = totals[0], seen[0, drawn] @ (1 / chances)
            shares = np.array([ledger[0], up.value, plain, up.high - up.low, spread]) / truths[0]
            found[size].append([*shares, *(total.low <= truth <= total.high for total, truth in pairs)])
    return {size: _outcome(np.array(rows).T, days * 1440) for size, rows in found.items()}


def _outcome(columns: np.ndarray, minutes: int) -> Outcome:
    counted, estimated, plain, width, spread, *covered = columns
    counter_error, error, plain_error = (np.sqrt(np.mean((each - 1) ** 2)) for each in (counted, estimated, plain))
    coverage = {name: own.mean() for name, own in zip([*TOTALS, "net"], covered, strict=True)}
    random_windows = 1 / (error**2 / np.mean(spread**2) + 1 / minutes)
    return Outcome(coverage, counter_error, estimated.mean() - 1, error, plain_error, np.median(width), random_windows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--windows", type=int, nargs="+", default=[30, 200, 1000])
    parser.add_argument("--seed", type=int, default=100)
    arguments = parser.parse_args()
    titles = "Counter|Footage|Windows|Least coverage|Of|Counter's error|Bias|Error|Plain DISCount|Width|Even windows"
    print(f"|{titles}|\n{'|---' * (titles.count('|') + 1)}|")
    for seed, (name, counter) in enumerate(COUNTERS.items(), arguments.seed):
        for footage in ("recorded", "live"):
            for size, own in simulate(counter, arguments.windows, arguments.runs, footage == "live", seed).items():
                worst = min(own.coverage, key=own.coverage.get)
                shares = own.counter_error, own.bias, own.error, own.plain_error, own.width
                cells = name, footage, size, f"{own.coverage[worst]:.1%}", worst, *(f"{each:.1%}" for each in shares)
                print("", *cells, f"{own.random_windows:,.0f}", "", sep="|", flush=True)


if __name__ == "__main__":
    main()
