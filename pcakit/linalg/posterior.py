"""What probabilistic PCA expects of the entries that were not seen (Tipping and Bishop, 1999)."""

import numpy as np

from pcakit.arrays import Array
from pcakit.linalg.basis import Basis


def fill_hidden(basis: Basis, rows: Array, hidden: Array, noise_variance: float) -> Array:
    """``rows`` (n, d) with the ``hidden`` (d,) columns replaced by their posterior mean.

    A row is ``W z`` plus white noise, with z standard normal. Given the visible part y and the
    matching rows V of W, the mean of z is ``(V'V + noise I)^-1 V' y``.
    """
    loadings = basis.axes.T * np.sqrt(basis.variances, dtype=np.float64)
    visible = loadings[~hidden]
    seen = (rows[:, ~hidden] - basis.mean[~hidden]) / basis.scale[~hidden]
    precision = visible.T @ visible + noise_variance * np.eye(len(basis.axes))
    latent = np.linalg.solve(precision, (seen @ visible).T)
    filled = np.array(rows, np.float64)
    filled[:, hidden] = (loadings[hidden] @ latent).T * basis.scale[hidden] + basis.mean[hidden]
    return filled
