"""A fitted set of principal axes: the value that models store, and the maps to and from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix
from pcakit.linalg.blocks import each, spans
from pcakit.linalg.columns import refuse_non_finite
from pcakit.linalg.shift import precision_of
from pcakit.linalg.standardised import MIN_PRODUCT_BLOCK

SIGN_TIE = 1e-3
"""Loadings this close in relative size count as equal, so rounding never decides a sign."""


@dataclass(frozen=True)
class Basis:
    """Orthonormal ``axes`` (k, d) of ``(x - mean) / scale``, and the ``variances`` (k,) along them.

    ``total_variance`` covers all d directions. Variances divide by ``rows - 1``.
    """

    mean: Array
    scale: Array
    axes: Array
    variances: Array
    total_variance: float
    rows: int

    @property
    def shares(self) -> Array:
        """Each axis's fraction of the total variance."""
        return self.variances / (self.total_variance or 1)

    @property
    def noise_variance(self) -> float:
        """The mean variance of the directions left out, of those that the rows could span."""
        left_out = min(self.rows, len(self.mean)) - len(self.axes)
        return max(self.total_variance - self.variances.sum(), 0) / left_out if left_out else 0.0

    def leading(self, count: int) -> Self:
        return replace(self, axes=self.axes[:count], variances=self.variances[:count])

    def project(self, x: Matrix) -> Array:
        """Scores (n, k) of rows (n, d), in the precision of the rows."""
        precision = precision_of(x)
        weights = (self.axes / self.scale).T
        if sp.issparse(x):
            scores = np.asarray(x @ weights - self.mean @ weights, precision)
        else:
            mean = self.mean.astype(precision)
            rest = ((self.mean - mean) @ weights).astype(precision)
            weights = np.ascontiguousarray(weights, precision)
            scores = np.empty((len(x), len(self.axes)), precision)

            def fill(span: slice) -> None:
                scores[span] = np.subtract(x[span], mean, dtype=precision) @ weights - rest

            each(fill, spans(len(x), len(mean), least=MIN_PRODUCT_BLOCK))
        if not np.isfinite(scores).all():
            with np.errstate(invalid="ignore"):
                refuse_non_finite(np.ravel(x.sum(axis=0, dtype=np.float64)))
        return scores

    def rebuild(self, scores: Array) -> Array:
        """Rows (n, d) from their first few scores (n, j)."""
        rows: Array = scores @ self.axes[: scores.shape[1]].astype(precision_of(scores), copy=False)
        rows *= self.scale
        rows += self.mean
        return rows


def oriented(axes: Array) -> Array:
    """The sign rule: each axis's largest loading is positive, and the first such one in a tie."""
    sizes = np.abs(axes)
    largest = np.argmax(sizes >= (1 - SIGN_TIE) * sizes.max(axis=1, keepdims=True), axis=1)
    return np.asarray(axes * np.sign(axes[np.arange(len(axes)), largest])[:, None])
