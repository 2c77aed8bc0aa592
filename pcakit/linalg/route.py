"""Which solvers to try, in which order: a rough model of their cost.

Costs are in float64 operations at the rate of a large matrix product. The constants were fitted by
timing, and only their ratios matter.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp

from pcakit.arrays import Matrix
from pcakit.linalg.shift import Precision, precision_of

Solver = Literal["auto", "svd", "gram", "lanczos", "randomized"]

EIGH_COST = 9
"""Of a full symmetric eigendecomposition, per cube of its size."""
THIN_PRODUCT_COST = 6
"""Of one vector's trip there and back through a dense matrix, per entry."""
SPARSE_PRODUCT_COST = 60
"""The same through a sparse matrix, per stored entry."""
SPARSE_GRAM_COST = 400
"""Of a sparse Gram matrix, per pair of entries that share a row."""
NEGLIGIBLE = 1e6
"""Under a millisecond, where the sturdiest solver may as well go first."""
MAX_DIRECT_SIDE = 12_000
"""Beyond this short side a direct solver needs many gigabytes, so it is never a fallback."""


@dataclass(frozen=True)
class Step:
    """An iterative solver gives up after ``budget`` products: when the next would be cheaper."""

    solver: Solver
    precision: Precision
    budget: float = np.inf


def expected_products(count: int) -> int:
    """Vectors that Lanczos multiplies to find ``count`` eigenpairs of a decaying spectrum."""
    return 3 * count + 130


def explicit_budget(size: int, count: int | None) -> float:
    """Products worth spending on Lanczos over a Gram matrix in memory; 0 if eigh is cheaper."""
    budget = size / 2
    return budget if 1.2 * expected_products(count or size // 10) < budget else 0


def route(x: Matrix, count: int | None, solver: Solver) -> list[Step]:
    """From the cheapest solver, or the one asked for, to the sturdiest.

    ``count`` is None when a share of the variance decides it.
    """
    long, short = max(x.shape), min(x.shape)
    # One entry each of float32 and float64 data, or just the latter.
    precisions = list(dict.fromkeys([precision_of(x), np.float64]))
    speed = 2 if len(precisions) == 2 else 1
    per_vector, forming = THIN_PRODUCT_COST * long * short / speed, long * short**2 / speed
    if sp.issparse(x):
        per_vector = SPARSE_PRODUCT_COST * x.nnz
        forming = min(SPARSE_GRAM_COST * x.nnz**2 / long, long * short**2)
    products = expected_products(count or short // 10)
    upkeep = 12 * short * products / speed  # of reorthogonalising one vector
    solving = EIGH_COST * short**3
    if explicit_budget(short, count):
        solving = products * (THIN_PRODUCT_COST * short**2 + upkeep)
    gram_cost = forming + solving
    budget = max(gram_cost / (per_vector + upkeep), 2 * products)
    direct = [Step("gram", precision) for precision in precisions] + [Step("svd", np.float64)]
    if short > MAX_DIRECT_SIDE and products < short and solver not in ("svd", "gram"):
        direct, budget = [], 100 * products
    iterative = [Step("lanczos", precision, budget) for precision in precisions]
    if solver == "auto":
        cheaper = products < short and products * (per_vector + upkeep) < gram_cost
        solver = "svd" if long * short**2 < NEGLIGIBLE else "lanczos" if cheaper else "gram"
    if solver == "randomized" and count:
        return [Step("randomized", precisions[0], 20 * products), *iterative, *direct]
    return {"svd": direct[-1:], "gram": direct or iterative}.get(solver, iterative + direct)
