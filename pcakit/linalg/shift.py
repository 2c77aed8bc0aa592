"""Moving data near the origin before it is multiplied.

Sums of squares about a distant origin cancel: at an offset of 10,000, float32 keeps no digit of a
unit variance. About any point within a deviation or so of the mean, they keep nearly all (Chan,
Golub and LeVeque, 1983).
"""

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix

Precision = type[np.floating]

SAMPLE_ROWS = 9
"""The median of this many rows is within about 0.4 deviations of the middle."""


def precision_of(x: Matrix) -> Precision:
    """The type of results: float32 for single and half precision, else float64."""
    return np.float32 if x.dtype in (np.float16, np.float32) else np.float64


def typical_row(x: Matrix) -> Array:
    """Column medians of a few spread-out rows: safe from outliers, exact for a constant column."""
    return np.asarray(_sorted_sample(x)[SAMPLE_ROWS // 2])


def needed_shift(x: Array) -> Array:
    """`typical_row`, or zeros if the data is so near the origin that a shift would be wasted."""
    sample = _sorted_sample(x)
    middle = np.asarray(sample[SAMPLE_ROWS // 2])
    with np.errstate(over="ignore", invalid="ignore"):
        distance, spread = np.abs(middle), sample[-2] - sample[1]  # about two deviations
        near = distance.sum() <= 2 * spread.sum() and (distance <= 30 * spread).all()
    return np.zeros_like(middle) if near else middle


def _sorted_sample(x: Matrix) -> Array:
    sample = x[np.linspace(0, x.shape[0] - 1, SAMPLE_ROWS).astype(int)]
    return np.sort(np.asarray(sample.toarray() if sp.issparse(x) else sample, np.float64), axis=0)


def shift_sparse(x: Matrix) -> tuple[Matrix, Array]:
    """A sparse matrix as CSR less a shift, and that shift.

    Only columns that are over half full are shifted, which at most doubles their entries. In any
    other column the mean is below the deviation already.
    """
    x = sp.csr_array(x, dtype=precision_of(x))
    if not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    full = np.bincount(x.indices, minlength=x.shape[1]) > x.shape[0] / 2
    if not full.any():
        return x, np.zeros(x.shape[1])
    shift = np.where(full, typical_row(x), 0)
    ones = sp.csr_array(np.ones((x.shape[0], 1), x.dtype))
    return x - ones @ sp.csr_array(shift[None], dtype=x.dtype), shift
