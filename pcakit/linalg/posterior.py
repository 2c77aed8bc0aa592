"""A basis read as a Gaussian model: probabilistic PCA (Tipping and Bishop, 1999)."""

from typing import Literal

import numpy as np

from pcakit.arrays import Array, Matrix
from pcakit.linalg.basis import Basis
from pcakit.linalg.spectrum import EPS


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


def log_likelihood(basis: Basis, x: Matrix) -> Array:
    """The log-density (n,) of rows (n, d), without forming the d x d covariance."""
    variances, noise = _model_variances(basis)
    width, left_out = len(basis.mean), len(basis.mean) - len(variances)
    distances = basis.project(x).astype(np.float64) ** 2 @ (1 / variances)
    if left_out:
        distances += basis.squared_residuals(x) / noise
    volume = np.log(variances).sum() + left_out * np.log(noise) + 2 * np.log(basis.scale).sum()
    return np.asarray(-(distances + volume + width * np.log(2 * np.pi)) / 2)


def covariance_power(basis: Basis, power: Literal[1, -1]) -> Array:
    """The model's covariance (d, d) in the input's units, or its inverse."""
    variances, noise = _model_variances(basis)
    rest = noise**power if len(variances) < len(basis.mean) else 0
    matrix = basis.axes.T * (variances**power - rest) @ basis.axes + rest * np.eye(len(basis.mean))
    return np.asarray(matrix * np.outer(basis.scale, basis.scale) ** power)


def _model_variances(basis: Basis) -> tuple[Array, float]:
    """Along the axes and across them. Zero is raised to rounding level, so that densities exist."""
    floor = EPS * (basis.total_variance or 1)
    return np.where(basis.variances > 0, basis.variances, floor), max(basis.noise_variance, floor)
