"""What the axes mean, in FactoMineR's terms and in words, and how firmly the data holds them."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import listed
from pcakit.linalg import Basis

NAMED = 0.6
"""A column is named for a component if it correlates at least this share as well as the best one."""
BOOTSTRAPS = 200
BOOTSTRAP_ROWS = 5000


@dataclass(frozen=True)
class Loadings:
    """All (d, k). ``coordinates`` are the correlations themselves if the columns were standardised."""

    coordinates: Array
    correlations: Array
    contributions: Array

    @property
    def cos2(self) -> Array:
        return self.correlations**2


def loadings_of(spectrum: Basis, count: int) -> Loadings:
    """From every axis of a fit, whose variances together give each column's own."""
    every = spectrum.axes.T * np.sqrt(spectrum.variances * (1 - 1 / spectrum.rows))
    deviations = np.linalg.norm(every, axis=1, keepdims=True)
    correlations = every[:, :count] / np.where(deviations > 0, deviations, 1)
    return Loadings(every[:, :count], correlations, 100 * spectrum.axes[:count].T ** 2)


def varimax(loadings: Array) -> Array:
    """The rotation (k, k) that makes each axis's loadings most unequal (Kaiser, 1958), rows normalised."""
    rows = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)
    rotation = np.eye(loadings.shape[1])
    for _ in range(1000):
        turned = rows @ rotation
        left, _, right = np.linalg.svd(rows.T @ (turned**3 - turned * np.mean(turned**2, axis=0)))
        rotation, previous = left @ right, rotation
        if np.allclose(rotation, previous, atol=1e-9):
            break
    turned = loadings @ rotation
    signs = np.sign(turned[np.abs(turned).argmax(axis=0), np.arange(len(rotation))])
    return np.asarray((rotation * signs)[:, np.argsort(-np.sum(turned**2, axis=0))])


def sentence(columns: Array, correlations: Array) -> str:
    """What a high score on one component says of a row."""
    order = np.argsort(-np.abs(correlations), kind="stable")[:6]
    order = order[np.abs(correlations[order]) >= NAMED * np.abs(correlations).max()]
    sides = {"high": order[correlations[order] >= 0], "low": order[correlations[order] < 0]}
    phrases = [f"{word} {listed(columns[side])}" for word, side in sides.items() if len(side)]
    return f"Rows that score high have {', with '.join(phrases)}."


def wobble(scores: Array, variances: Array, count: int, rng: np.random.Generator) -> Array:
    """In degrees, how far each of the first axes turns in one bootstrap of ten.

    ``scores`` (n, q) include later axes, towards which those can turn. A long table is sampled, and
    the disturbance scaled down to what all its rows would give.
    """
    sample = scores[rng.permutation(len(scores))[:BOOTSTRAP_ROWS]]
    plain, angles = np.cov(sample.T), []
    for _ in range(BOOTSTRAPS):
        disturbance = np.cov(sample[rng.integers(len(sample), size=len(sample))].T) - plain
        axes = np.linalg.eigh(
            np.diag(variances) + disturbance * np.sqrt(len(sample) / len(scores))
        ).eigenvectors
        angles.append(np.arccos(np.minimum(np.abs(axes[:, ::-1].diagonal()[:count]), 1)))
    return np.asarray(np.degrees(np.quantile(angles, 0.9, axis=0)))
