"""The rows of a matrix: picking some, taking them in batches, and scaling each to unit length."""

from math import ceil

import numpy as np

from pcakit.arrays import Array


def evenly_spaced(count: int, most: int) -> Array:
    """At most ``most`` of the indices below ``count``, from the first to the last."""
    return np.unique(np.linspace(0, count - 1, most).astype(int))


def sampled(indices: Array, most: int, rng: np.random.Generator) -> Array:
    """A sorted random choice of ``most`` indices, or all of them if they are that few."""
    if len(indices) <= most:
        return indices
    return np.sort(rng.choice(indices, most, replace=False))


def in_batches(rows: Array, most: int) -> list[Array]:
    """Views of nearly equal length, none over ``most``. No rows give one empty batch."""
    return np.array_split(rows, max(ceil(len(rows) / most), 1))


def unit_rows(rows: Array, negligible: float = 0.0) -> Array:
    """Rows (n, d) over their lengths. One no longer than ``negligible`` becomes zero."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > negligible, lengths, np.inf))
