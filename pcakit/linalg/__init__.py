"""Solvers and mergeable moments, on NumPy and SciPy alone. `decompose` is the way in."""

from pcakit.linalg.basis import Basis
from pcakit.linalg.moments import Moments
from pcakit.linalg.solve import Decomposition, decompose, decompose_moments

__all__ = ["Basis", "Decomposition", "Moments", "decompose", "decompose_moments"]
