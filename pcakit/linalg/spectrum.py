"""What every solver is asked for, and what it answers."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array

EPS = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Wanted:
    """The leading ``most`` eigenvalues, or as few of them as add up to ``energy``."""

    most: int
    energy: float = np.inf

    def count(self, values: Array) -> int:
        """How many are wanted, given the leading ones. More than were given, if they fall short."""
        return min(
            int(np.searchsorted(np.cumsum(np.maximum(values, 0)), self.energy)) + 1, self.most
        )


@dataclass(frozen=True)
class Spectrum:
    """Leading eigenvalues (k,) of a Gram matrix, largest first, and eigenvectors (short, k).

    ``errors`` (k,) estimates how far off each eigenvalue may be.
    """

    values: Array
    vectors: Array
    errors: Array

    def leading(self, count: int) -> "Spectrum":
        return Spectrum(self.values[:count], self.vectors[:, :count], self.errors[:count])

    @property
    def error(self) -> float:
        """The worst relative error; infinite where an eigenvalue is lost in rounding."""
        doubtful = self.errors > 0
        if (self.values[doubtful] <= 0).any():
            return np.inf
        return float((self.errors[doubtful] / self.values[doubtful]).max(initial=0))
