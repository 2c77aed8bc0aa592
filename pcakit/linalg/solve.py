"""Principal axes to a stated tolerance: try the cheapest solver, then sturdier ones as needed."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pcakit.arrays import Array, Matrix
from pcakit.linalg.basis import Basis, oriented
from pcakit.linalg.columns import Columns, Standard
from pcakit.linalg.exact import gram_spectrum, svd_spectrum, triangle
from pcakit.linalg.moments import PRODUCT_ROUNDING, Moments
from pcakit.linalg.shift import precision_of
from pcakit.linalg.spectrum import EPS, Spectrum, Wanted
from pcakit.linalg.standardised import is_wide, standardised

Solver = Literal["auto", "svd", "gram"]
Rank = int | float | None
"""A count, a fraction of the variance, or None for all."""

TOLERANCE = {np.float64: 1e-6, np.float32: 1e-4}


@dataclass(frozen=True)
class Decomposition:
    """A basis, the solver that gave it, and the worst relative error of its variances."""

    basis: Basis
    solver: str
    error: float


def decompose(
    x: Matrix,
    rank: Rank = None,
    *,
    centre: bool = True,
    scale: bool = False,
    solver: Solver = "auto",
) -> Decomposition:
    """The leading principal axes of ``x`` (n, d), which is never changed or copied whole."""
    if isinstance(rank, int) and rank > min(x.shape):
        raise ValueError(f"n_components={rank}, but this data allows at most {min(x.shape)}.")
    standard = Columns.of(x).standard(centre=centre, scale=scale)
    a = standardised(x, standard, np.float64)
    energy = standard.energy.sum()
    most = rank if isinstance(rank, int) else min(x.shape)
    wanted = Wanted(
        min(most, standard.max_rank), rank * energy if isinstance(rank, float) else np.inf
    )
    spectrum, used = None, "gram"
    if solver != "svd":
        gram = a.gram() if is_wide(x) else Moments.of(x).gram(standard)
        spectrum = gram_spectrum(gram, wanted, PRODUCT_ROUNDING * EPS * gram.diagonal())
    if spectrum is None or spectrum.error > TOLERANCE[precision_of(x)]:
        spectrum, used = svd_spectrum(triangle(a), wanted, a.shape[0]), "svd"
    axes = np.linalg.qr(a.times(spectrum.vectors)).Q if is_wide(x) else spectrum.vectors
    count = max(len(spectrum.values), 1) if isinstance(rank, float) else most
    return Decomposition(_basis(standard, spectrum, axes, count), used, spectrum.error)


def _basis(standard: Standard, spectrum: Spectrum, axes: Array, count: int) -> Basis:
    """Directions beyond the data's rank have no variance, and any orthonormal ones will do."""
    missing = count - axes.shape[1]
    spare = np.random.default_rng(0).standard_normal((len(axes), missing))
    for _ in range(2):
        spare = np.linalg.qr(spare - axes @ (axes.T @ spare)).Q
    degrees = max(standard.rows - 1, 1)
    variances = np.pad(spectrum.values, (0, missing)) / degrees
    total = float(standard.energy.sum()) / degrees
    axes = oriented(np.hstack([axes, spare]).T)
    return Basis(standard.mean, standard.scale, axes, variances, total, standard.rows)
