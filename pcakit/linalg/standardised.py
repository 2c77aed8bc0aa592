"""A matrix that is centred and scaled as it is used, and never copied whole.

Solvers always see it as tall. Wide data is presented transposed, so ``A'A`` is the smaller Gram
matrix either way.
"""

from typing import Protocol

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix
from pcakit.linalg.blocks import each, fold, spans, threads
from pcakit.linalg.columns import Standard
from pcakit.linalg.moments import MIN_GRAM_BLOCK
from pcakit.linalg.shift import Precision, shift_sparse

MIN_PRODUCT_BLOCK = 128
"""Rows in a block, below which BLAS spends its time on repacking the other factor."""


class Standardised(Protocol):
    """The tall matrix A, of ``shape`` (long, short), multiplied in ``precision``."""

    shape: tuple[int, int]
    precision: Precision

    def block(self, span: slice) -> Array:
        """Some rows of A, dense."""

    def times(self, vectors: Array) -> Array:
        """``A @ vectors``."""

    def gram_times(self, vectors: Array) -> Array:
        """``A.T @ A @ vectors``."""

    def gram(self) -> Array:
        """``A.T @ A``, in float64."""


def standardised(x: Matrix, standard: Standard, precision: Precision) -> Standardised:
    kind = _Sparse if sp.issparse(x) else _Dense
    return kind(x, standard, precision)


def is_wide(x: Matrix) -> bool:
    return bool(x.shape[0] < x.shape[1])


class _Dense:
    """Standardises each block while it is in cache, so an offset costs no accuracy."""

    def __init__(self, x: Array, standard: Standard, precision: Precision) -> None:
        self.shape = max(x.shape), min(x.shape)
        self.precision = precision
        self._x = x
        self._mean = standard.mean.astype(precision)
        rest = standard.mean - self._mean  # what rounding the mean to float32 left over
        felt = (
            standard.rows * (rest / standard.scale) ** 2 > np.finfo(precision).eps * standard.energy
        )
        self._rest = rest.astype(precision) if felt.any() else None
        self._factor = (
            (1 / standard.scale).astype(precision) if (standard.scale != 1).any() else None
        )

    def block(self, span: slice) -> Array:
        rows, columns = (slice(None), span) if is_wide(self._x) else (span, slice(None))
        block: Array = np.subtract(
            self._x[rows, columns], self._mean[columns], dtype=self.precision
        )
        if self._rest is not None:
            block -= self._rest[columns]
        if self._factor is not None:
            block *= self._factor[columns]
        return block.T if is_wide(self._x) else block

    def times(self, vectors: Array) -> Array:
        vectors = np.ascontiguousarray(vectors, self.precision)
        product = np.empty((self.shape[0], vectors.shape[1]), self.precision)

        def fill(span: slice) -> None:
            np.matmul(self.block(span), vectors, out=product[span])

        each(fill, spans(*self.shape, least=max(MIN_PRODUCT_BLOCK, vectors.shape[1])))
        return product

    def gram_times(self, vectors: Array) -> Array:
        vectors = np.ascontiguousarray(vectors, self.precision)

        def there_and_back(span: slice) -> Array:
            block = self.block(span)
            return np.asarray(block.T @ (block @ vectors), np.float64)

        return fold(there_and_back, spans(*self.shape, least=MIN_PRODUCT_BLOCK))

    def gram(self) -> Array:
        def square(span: slice) -> Array:
            block = self.block(span)
            return np.asarray(block.T @ block, np.float64)

        return fold(square, spans(*self.shape, least=min(MIN_GRAM_BLOCK, 4 * self.shape[1])))


class _Sparse:
    """Keeps A as a sparse matrix less a rank-one term: ``S - outer(left, right)``."""

    def __init__(self, x: Matrix, standard: Standard, precision: Precision) -> None:
        self.shape = max(x.shape), min(x.shape)
        self.precision = precision
        shifted, shift = shift_sparse(x) if standard.centred else (sp.csr_array(x), 0)
        scaled = sp.csr_array(shifted, dtype=precision)
        if (standard.scale != 1).any():
            scaled.data = scaled.data / standard.scale.astype(precision)[scaled.indices]
        ones: Array = np.ones(x.shape[0], precision)
        mean: Array = ((standard.mean - shift) / standard.scale).astype(precision)
        self._sparse, self._left, self._right = (
            (scaled.T.tocsr(), mean, ones) if is_wide(x) else (scaled, ones, mean)
        )
        shares = spans(self.shape[0], width=2**30, least=-(-self.shape[0] // threads()))
        self._parts = [(span, _rows_of(self._sparse, span)) for span in shares]

    def block(self, span: slice) -> Array:
        return np.asarray(self._sparse[span].toarray() - np.outer(self._left[span], self._right))

    def times(self, vectors: Array) -> Array:
        vectors = np.ascontiguousarray(vectors, self.precision)
        return np.asarray(self._sparse @ vectors - np.outer(self._left, self._right @ vectors))

    def gram_times(self, vectors: Array) -> Array:
        vectors = np.ascontiguousarray(vectors, self.precision)
        offsets = self._right @ vectors

        def there_and_back(part: tuple[slice, Matrix]) -> Array:
            span, rows = part
            there = rows @ vectors
            there -= np.outer(self._left[span], offsets)
            return np.asarray(rows.T @ there - np.outer(self._right, self._left[span] @ there))

        return fold(there_and_back, self._parts)

    def gram(self) -> Array:
        sparse = self._sparse.astype(np.float64)
        left, right = self._left.astype(np.float64), self._right.astype(np.float64)
        cross = np.outer(sparse.T @ left - (left @ left) / 2 * right, right)
        return np.asarray((sparse.T @ sparse).toarray() - cross - cross.T)


def _rows_of(matrix: Matrix, span: slice) -> Matrix:
    """Consecutive rows of a CSR matrix that share its entries; slicing would copy them."""
    starts = matrix.indptr[span.start : span.stop + 1]
    entries = slice(starts[0], starts[-1])
    parts = matrix.data[entries], matrix.indices[entries], starts - starts[0]
    return sp.csr_array(parts, shape=(len(starts) - 1, matrix.shape[1]))
