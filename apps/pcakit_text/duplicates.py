"""Documents that are nearly the same, found without comparing every pair (Broder, 1997)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from pcakit.arrays import Array, Matrix
from pcakit.linalg.rows import in_batches
from pcakit_text.space import entropy_weights, weighted

NEAR = 0.9
"""The cosine of the unreduced weights."""
BANDS, HASHES = 16, 3
"""Two documents that share 70% of their terms then meet in some band 999 times in 1,000."""
BLOCK = 5000
"""Pairs compared at once, which bounds the memory."""


@dataclass(frozen=True)
class Duplicates:
    """``pairs`` (m, 2) with their ``likeness``, and a number in ``groups`` (n,) that linked ones share."""

    pairs: Array
    likeness: Array
    groups: Array

    @property
    def originals(self) -> Array:
        """The first row of each group."""
        return np.sort(np.unique(self.groups, return_index=True)[1])


def find_duplicates(counts: Matrix, rng: np.random.Generator) -> Duplicates:
    candidates = np.unique(np.concatenate([_band(counts, rng) for _ in range(BANDS)]), axis=0)
    cosines = _cosines(weighted(counts, entropy_weights(counts)), candidates)
    pairs, likeness = candidates[cosines >= NEAR], cosines[cosines >= NEAR]
    links = sp.coo_array((likeness, tuple(pairs.T)), shape=(counts.shape[0],) * 2)
    return Duplicates(pairs, likeness, connected_components(links, directed=False)[1])


def _band(counts: Matrix, rng: np.random.Generator) -> Array:
    """Pairs (m, 2) that join each document to the first with the same least hashes of its terms."""
    filled = np.flatnonzero(np.diff(counts.indptr))
    keys = np.zeros(len(filled), np.int64)
    for hashes in rng.integers(2**60, size=(HASHES, counts.shape[1])):
        keys += np.minimum.reduceat(hashes[counts.indices], counts.indptr[filled])
    _, first, bucket = np.unique(keys, return_index=True, return_inverse=True)
    leaders = filled[first[bucket]]
    return np.asarray(np.column_stack([leaders, filled])[leaders != filled])


def _cosines(rows: Matrix, pairs: Array) -> Array:
    blocks = in_batches(pairs, BLOCK)
    products = [(rows[block[:, 0]] * rows[block[:, 1]]).sum(axis=1) for block in blocks]
    return np.asarray(np.minimum(np.concatenate(products), 1))
