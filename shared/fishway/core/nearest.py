"""Exact nearest neighbours among unit vectors."""

import numpy as np

from fishway.core.arrays import Floats, Ints


def nearest(query: Floats, vectors: Floats, count: int) -> tuple[Ints, Floats]:
    """The rows of `vectors` (N, D) most like `query` (D,), best first, and their cosines. Keep `vectors` as float32."""
    scores = vectors @ query.astype(vectors.dtype)  # or numpy would convert the whole matrix
    rows = np.sort(np.argpartition(-scores, count)[:count]) if count < len(scores) else np.arange(len(scores))
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    return rows, scores[rows]
