"""How much of each component another variable explains."""

import numpy as np

from pcakit.arrays import Array


def r_squared(scores: Array, variable: Array) -> Array:
    """For each column of ``scores`` (n, k), the R2 on numbers or on categories, less what chance gives.

    Rows where a number is missing are left out.
    """
    if variable.dtype.kind in "fiu":
        known = np.isfinite(variable)
        scores, variable = scores[known], variable[known]
    rows = len(scores)
    if rows < 3:
        return np.zeros(scores.shape[1])
    centred = scores - scores.mean(axis=0, dtype=np.float64)
    if variable.dtype.kind in "fiu":
        line = variable - variable.mean()
        explained, terms = (line @ centred) ** 2 / (line @ line or np.inf), 1
    else:
        _, codes, sizes = np.unique(variable, return_inverse=True, return_counts=True)
        explained = np.array(
            [np.sum(np.bincount(codes, column) ** 2 / sizes) for column in centred.T]
        )
        terms = len(sizes) - 1
    if terms >= rows - 1:  # a category for every row explains everything, and so nothing
        return np.zeros(scores.shape[1])
    total = np.sum(centred**2, axis=0)
    share = explained / np.where(total > 0, total, np.inf)
    return np.asarray(np.maximum(1 - (1 - share) * (rows - 1) / (rows - 1 - terms), 0))
