"""What the axes mean, in FactoMineR's terms and in words, and how firmly the data holds them."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.findings import listed
from pcakit.linalg import Basis

NAMED = 0.6
"""A column is named for a component if it correlates this share as well as the best one."""
NAMES_A_SIDE = 4
"""More than a reader keeps in mind are only counted."""
RELATED = 0.15
"""A correlation below this is no reason to say that two columns move together."""
BOOTSTRAPS = 200
"""Enough to place the ninth decile of an angle within a few degrees."""


@dataclass(frozen=True)
class Loadings:
    """All (d, k). ``coordinates`` are the correlations if the columns were standardised."""

    coordinates: Array
    correlations: Array
    contributions: Array

    @property
    def cos2(self) -> Array:
        return self.correlations**2

    def best_shown(self, count: int, components: int) -> Array:
        """The columns that the first components render best, in the table's order."""
        quality = self.cos2[:, :components].sum(axis=1)
        return np.sort(np.argsort(-quality, kind="stable")[:count])


def loadings_of(spectrum: Basis, count: int) -> Loadings:
    """From every axis of a fit, whose variances together give each column's own."""
    every = spectrum.axes.T * np.sqrt(spectrum.variances * (1 - 1 / spectrum.rows))
    deviations = np.linalg.norm(every, axis=1, keepdims=True)
    correlations = every[:, :count] / np.where(deviations > 0, deviations, 1)
    return Loadings(every[:, :count], correlations, 100 * spectrum.axes[:count].T ** 2)


def varimax(loadings: Array) -> Array:
    """The rotation (k, k) that makes each axis's normalised loadings most unequal (Kaiser)."""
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


def sentences(columns: Array, correlations: Array) -> list[str]:
    """What each component measures, from the columns' correlations (d, k) with them."""
    return [_sentence(columns, correlations, axis) for axis in correlations.T]


def _sentence(columns: Array, correlations: Array, axis: Array) -> str:
    """An axis can blend unrelated columns, so it calls them related only if all the axes agree."""
    sizes = np.abs(axis)
    order = np.argsort(-sizes, kind="stable")
    named = order[sizes[order] >= NAMED * sizes.max()]
    rising, falling = (
        listed(columns[named[side]], NAMES_A_SIDE) for side in (axis[named] >= 0, axis[named] < 0)
    )
    directions = [f"higher {rising}"] * bool(rising) + [f"lower {falling}"] * bool(falling)
    meaning = f"high score means {', but '.join(directions)}."
    if len(named) == 1:
        return f"Mostly one column: a {meaning}"
    signed = correlations[named] * np.sign(axis[named, None])
    if (signed @ signed[:NAMES_A_SIDE].T).min() < RELATED:
        return f"A {meaning} Not all of these move that way with each other."
    if rising and falling:
        return f"A trade-off: a {meaning}"
    direction = "higher" if rising else "lower"
    return (
        f"{rising or falling} rise and fall together: a high score means that they are {direction}."
    )


def wobble(sample: Array, basis: Basis, count: int, rng: np.random.Generator) -> Array:
    """In degrees, how far each of the first axes turns in one bootstrap of ten.

    ``sample`` holds scores on all of ``basis``, whose later axes the first can turn towards. Its
    disturbance is scaled down to what all the fitted rows would give.
    """
    plain, shrink, cosines = np.cov(sample.T), np.sqrt(len(sample) / basis.rows), []
    for _ in range(BOOTSTRAPS):
        disturbance = np.cov(sample[rng.integers(len(sample), size=len(sample))].T) - plain
        axes = np.linalg.eigh(np.diag(basis.variances) + shrink * disturbance).eigenvectors
        cosines.append(np.abs(axes[:, ::-1].diagonal()[:count]))
    angles = np.degrees(np.arccos(np.minimum(cosines, 1)))
    return np.asarray(np.quantile(angles, 0.9, axis=0))
