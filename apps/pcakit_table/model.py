"""The frozen steps from a row of the table to its scores: logarithm, screen, filling, PCA."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.linalg import Basis
from pcakit_table.filling import Filler
from pcakit_table.screen import Screen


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

    def restored(self, filled: Array, original: Array) -> Array:
        """The ``original`` rows, with their gaps as ``filled`` has them but in their own units."""
        if not len(self.columns):
            return filled
        rows, given = filled.copy(), original[:, self.columns]
        undone = np.exp(filled[:, self.columns]) - self.offsets
        rows[:, self.columns] = np.where(np.isnan(given), undone.clip(0), given)
        return rows


@dataclass(frozen=True)
class Projection:
    """Rows through a model: ``filled`` after the logarithm, and ``distances`` over their limits."""

    filled: Array
    scores: Array
    distances: Array


@dataclass(frozen=True)
class TableModel:
    """``basis`` has at least two axes, of which ``rank`` are kept."""

    id_name: str
    columns: Array
    logarithm: Logarithm
    screen: Screen
    filler: Filler
    basis: Basis
    rank: int
    rotation: Array | None
    centres: Array | None

    def project(self, values: Array) -> Projection:
        x = self.logarithm.of(values)
        filled = self.filler.filled(x)
        return Projection(filled, self.basis.project(filled), self.screen.distances(x))

    def rotated(self, scores: Array) -> Array:
        """Standardised scores (n, rank) on the varimax axes, if there are any."""
        if self.rotation is None:
            return scores[:, :0]
        return np.asarray((scores * self.basis.whitening)[:, : self.rank] @ self.rotation)

    def segments(self, scores: Array) -> Array | None:
        """The nearest centre's number, from 1."""
        if self.centres is None:
            return None
        nearness = 2 * scores @ self.centres.T - np.sum(self.centres**2, axis=1)
        return np.asarray(nearness.argmax(axis=1) + 1)
