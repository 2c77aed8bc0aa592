"""The two direct solvers: eigenvectors of the Gram matrix, and the SVD."""

import numpy as np

from pcakit.arrays import Array
from pcakit.linalg.blocks import fold, spans
from pcakit.linalg.spectrum import EPS, Spectrum, Wanted
from pcakit.linalg.standardised import Standardised

LAPACK_ROUNDING = 8 * EPS
"""LAPACK's error in an eigenvalue or a singular value, as a share of the largest one."""


def gram_spectrum(gram: Array, wanted: Wanted, rounding: Array) -> Spectrum:
    """Decompose a Gram matrix whose diagonal is uncertain by ``rounding``.

    Quick, but forming it squared the condition number: eigenvalues far below the largest are
    rounding noise, and their errors say so.
    """
    values, vectors = np.linalg.eigh(gram)
    values, vectors = values[::-1], vectors[:, ::-1]
    count = wanted.count(values)
    values, vectors = values[:count], vectors[:, :count]
    return Spectrum(values, vectors, rounding @ vectors**2 + LAPACK_ROUNDING * values[:1])


def triangle(a: Standardised) -> Array:
    """The factor R (short, short) of ``A = QR``, from one block of rows at a time."""
    blocks = spans(*a.shape, least=4 * a.shape[1])
    return fold(lambda span: stacked(a.block(span)), blocks, stacked)


def stacked(*parts: Array) -> Array:
    """The R factor of sets of rows together, given the rows or the factor of each."""
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))


def svd_spectrum(factor: Array, wanted: Wanted, length: int) -> Spectrum:
    """Decompose the R factor of a matrix ``length`` rows long. Nothing is squared before the end.

    A singular value that rounding alone could have made is returned as exactly zero.
    """
    _, singular, vectors = np.linalg.svd(factor, full_matrices=False)
    count = wanted.count(singular**2)
    noise = LAPACK_ROUNDING * singular[0]
    singular = np.where(singular > noise * np.sqrt(length), singular, 0)[:count]
    return Spectrum(singular**2, vectors[:count].T, 2 * noise * singular)
