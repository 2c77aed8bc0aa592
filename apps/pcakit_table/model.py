"""The frozen steps from a row of the table to its scores: logarithm, gaps, outlier map, PCA."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.robust import RobustFit
from pcakit.linalg import Basis
from pcakit.linalg.gaps import GapModel

GROSS = 3.0
"""Times a robust limit, beyond which a row is no ordinary tail."""


@dataclass(frozen=True)
class Logarithm:
    """``log(x + offsets)`` of some ``columns``. An offset is 1 for a column with zeros, else 0."""

    columns: Array
    offsets: Array

    def of(self, x: Array) -> Array:
        """A value with no logarithm becomes a gap."""
        if not len(self.columns):
            return x
        x, shifted = x.copy(), x[:, self.columns] + self.offsets
        x[:, self.columns] = np.log(np.where(shifted > 0, shifted, np.nan))
        return x

    def undone(self, x: Array) -> Array:
        x = x.copy()
        x[:, self.columns] = np.exp(x[:, self.columns]) - self.offsets
        return x


@dataclass(frozen=True)
class Screen:
    """A robust fit to ``(x - centre) / spread``, which says how far out each row lies."""

    centre: Array
    spread: Array
    gaps: GapModel
    fit: RobustFit

    def distances(self, x: Array) -> Array:
        """Score and orthogonal distances (n, 2), as multiples of their limits."""
        blocks = np.array_split(x, -(-x.size // 2**22))
        standard = (self.gaps.filled((block - self.centre) / self.spread) for block in blocks)
        return np.concatenate([self.fit.distances(block) for block in standard]) / self.fit.limits


@dataclass(frozen=True)
class TableModel:
    """``basis`` has at least two axes, of which ``rank`` are kept. ``gaps`` is in units of ``deviations``."""

    columns: Array
    logarithm: Logarithm
    screen: Screen
    deviations: Array
    gaps: GapModel
    basis: Basis
    rank: int
    rotation: Array | None = None
    centres: Array | None = None

    def filled(self, x: Array) -> Array:
        """Rows after the logarithm, with expected values in their gaps."""
        return fill(x, self.gaps, self.deviations)

    def rotated(self, scores: Array) -> Array:
        """Standardised scores (n, rank) on the varimax axes, if there are any."""
        if self.rotation is None:
            return scores[:, :0]
        return np.asarray((scores * self.basis.whitening)[:, : self.rank] @ self.rotation)

    def segments(self, scores: Array) -> Array | None:
        """The nearest centre's number, from 1."""
        if self.centres is None:
            return None
        nearness = 2 * scores[:, : self.centres.shape[1]] @ self.centres.T - np.sum(
            self.centres**2, axis=1
        )
        return np.asarray(nearness.argmax(axis=1) + 1)


def fill(x: Array, gaps: GapModel, deviations: Array) -> Array:
    holed = np.flatnonzero(np.isnan(x).any(axis=1))
    if not len(holed):
        return x
    x = x.copy()
    for rows in np.array_split(holed, -(-len(holed) * x.shape[1] // 2**22)):
        x[rows] = np.where(
            np.isnan(x[rows]), gaps.filled(x[rows] / deviations) * deviations, x[rows]
        )
    return x
