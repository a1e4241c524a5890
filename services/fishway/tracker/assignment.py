"""The best one-to-one pairing of two sets, by the method of Jonker and Volgenant."""

from collections.abc import Sequence

import lap  # importing scipy.optimize would take half a second
import numpy as np

Candidate = tuple[int, int, float]  # row, column, and the gain from pairing them, above 0


def best_pairs(candidates: Sequence[Candidate]) -> dict[int, int]:
    """The column of each paired row, for the greatest total gain. Any row or column may stay unpaired."""
    pairs = {row: column for row, column, _ in candidates}
    if len(set(pairs.values())) == len(candidates):
        return pairs

    rows = list(pairs)
    columns = list(dict.fromkeys(column for _, column, _ in candidates))
    row_index = {row: index for index, row in enumerate(rows)}
    column_index = {column: index for index, column in enumerate(columns)}
    gains = np.zeros((len(rows), len(columns)))
    for row, column, gain in candidates:
        gains[row_index[row], column_index[column]] = gain
    chosen = enumerate(lap.lapjv(-gains, extend_cost=True, return_cost=False)[0].tolist())
    return {rows[row]: columns[column] for row, column in chosen if column >= 0 and gains[row, column] > 0}
