"""Latent semantic analysis (Deerwester et al., 1990), with log-entropy weights (Dumais, 1991)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix
from pcakit.linalg import decompose
from pcakit_text.terms import count_known

MAX_TERMS = 100_000
"""The commonest are kept. Rarer ones link too few documents to shape a dimension."""
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Space:
    """The ``terms`` (t,) with their ``weights``, and ``axes`` (k, t) with their ``shares`` of the whole."""

    terms: Array
    weights: Array
    axes: Array
    shares: Array

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms.tolist())}

    def count(self, texts: Iterable[str]) -> Matrix:
        return count_known(texts, self._numbers)

    def embed(self, counts: Matrix) -> Array:
        """Unit vectors (n, k), or zeros for a document with no known term."""
        return unit_rows(weighted(counts, self.weights) @ self.axes.T)


def fit_space(counts: Matrix, terms: Array, rank: int, seed: int) -> tuple[Space, Array]:
    """Also the indices of the terms that were kept: those in two documents or more, if any are."""
    documents = np.bincount(counts.indices, minlength=len(terms))
    shared = min(max(int(np.sum(documents > 1)), 0) or len(terms), MAX_TERMS)
    kept = np.sort(
        np.argsort(-documents, kind="stable")[
            : shared if shared >= rank else min(len(terms), MAX_TERMS)
        ]
    )
    counts = counts[:, kept]
    weights = entropy_weights(counts)
    rows = weighted(counts, weights)
    basis = decompose(
        rows, min(rank, *rows.shape), centre=False, tolerance=TOLERANCE, seed=seed
    ).basis
    axes = basis.axes * (basis.variances > 0)[:, None]
    return Space(terms[kept], weights, axes.astype(np.float32), basis.shares), kept


def entropy_weights(counts: Matrix) -> Array:
    """1 for a term in one document, falling to nearly 0 for one spread evenly over all."""
    shares = counts.data / np.bincount(counts.indices, counts.data)[counts.indices]
    entropy = -np.bincount(counts.indices, shares * np.log(shares), counts.shape[1])
    return np.asarray(1 - entropy / np.log(counts.shape[0] + 1), np.float32)


def weighted(counts: Matrix, weights: Array) -> Matrix:
    """Log counts times the terms' weights, in rows of unit length."""
    rows = sp.csr_array(
        (np.log1p(counts.data) * weights[counts.indices], counts.indices, counts.indptr),
        counts.shape,
    )
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return rows


def unit_rows(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 1e-6, lengths, np.inf))
