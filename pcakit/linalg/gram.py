"""Forming Gram matrices from blocks of rows."""

import numpy as np

from pcakit.arrays import Array, Matrix
from pcakit.linalg.blocks import fold, spans

DENSE_ENOUGH = 0.05
"""Above this share of non-zeros, BLAS on dense blocks beats a sparse product."""


def gram_spans(length: int, width: int) -> list[slice]:
    """Blocks long enough that adding up their products costs little beside forming them."""
    return spans(length, width, least=min(2048, 8 * width))


def square(block: Array) -> Array:
    return np.asarray(block.T @ block, np.float64)


def sparse_gram(rows: Matrix) -> Array:
    """``rows.T @ rows`` of a CSR matrix, in float64."""
    length, width = rows.shape
    if rows.nnz < DENSE_ENOUGH * length * width:
        rows = rows.astype(np.float64)
        return np.asarray((rows.T @ rows).toarray())
    return fold(
        lambda span: square(rows[span].astype(np.float64).toarray()), gram_spans(*rows.shape)
    )
