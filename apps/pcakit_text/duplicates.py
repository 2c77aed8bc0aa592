"""Documents that are nearly the same, found without comparing every pair (Broder, 1997)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from pcakit.arrays import Array, Matrix
from pcakit_text.space import entropy_weights, weighted

NEAR = 0.9
"""The cosine of the unreduced weights."""
BANDS, HASHES = 16, 3
"""Two documents that share 70% of their terms then meet in some band 999 times in 1,000."""


@dataclass(frozen=True)
class Duplicates:
    """``pairs`` (m, 2) with their ``likeness``, and a number in ``groups`` (n,) that linked ones share."""

    pairs: Array
    likeness: Array
    groups: Array


def find_duplicates(counts: Matrix, rng: np.random.Generator) -> Duplicates:
    filled = np.flatnonzero(np.diff(counts.indptr))
    candidates = [np.empty((0, 2), int)]
    for _ in range(BANDS):
        hashes = rng.integers(2**60, size=(HASHES, counts.shape[1]))
        keys = sum(
            np.minimum.reduceat(row[counts.indices], counts.indptr[filled]) for row in hashes
        )
        _, first, bucket = np.unique(keys, return_index=True, return_inverse=True)
        pairs = np.column_stack([filled[first][bucket], filled])
        candidates.append(pairs[pairs[:, 0] != pairs[:, 1]])
    pairs, rows = (
        np.unique(np.concatenate(candidates), axis=0),
        weighted(counts, entropy_weights(counts)),
    )
    parts = np.array_split(pairs, len(pairs) // 5000 + 1)
    likeness = np.concatenate([(rows[part[:, 0]] * rows[part[:, 1]]).sum(axis=1) for part in parts])
    pairs, likeness = pairs[likeness >= NEAR], np.minimum(likeness[likeness >= NEAR], 1)
    links = sp.coo_array((likeness, tuple(pairs.T)), shape=(counts.shape[0],) * 2)
    return Duplicates(pairs, likeness, connected_components(links, directed=False)[1])
