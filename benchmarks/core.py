"""pcakit.PCA beside scikit-learn's default solver and its fastest accurate one."""

import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import scipy.sparse as sp
from measure import seconds, table
from sklearn import decomposition

import pcakit
from pcakit.arrays import Array, Matrix
from pcakit.linalg.iterative import Operator

SHAPES = [
    (500_000, 100, "float64", 10),
    (200_000, 500, "float32", 50),
    (20_000, 2000, "float32", 50),
    (400, 10_304, "float64", 50),
    (1000, 20_000, "float64", 0.95),
    (5000, 1500, "float64", 0.95),
    (6000, 5000, "float64", 50),
    (100_000, 20_000, "sparse", 100),
]


def matrix(rows: int, columns: int, kind: str) -> Matrix:
    """Dense: a decaying signal over noise and offsets. Sparse: counts of unevenly popular columns."""
    rng = np.random.default_rng(0)
    if kind == "sparse":
        where = (
            rng.integers(rows, size=30 * rows),
            (columns * rng.random(30 * rows) ** 4).astype(int),
        )
        return sp.csr_array((np.ones(30 * rows, np.float32), where), shape=(rows, columns))
    sizes = np.arange(1, min(rows, columns, 300) + 1) ** -0.75
    signal = rng.normal(size=(rows, len(sizes))) * sizes @ rng.normal(size=(len(sizes), columns))
    return rng.normal(signal + 5 * rng.random(columns), 0.3).astype(kind)


def true_variances(x: Matrix, count: int) -> Array:
    x = x.astype(np.float64)
    if min(x.shape) > 2000:
        return np.asarray(decomposition.PCA(count, svd_solver="arpack").fit(x).explained_variance_)
    x -= x.mean(axis=0)
    return np.linalg.eigvalsh(min(x, x.T, key=len) @ min(x, x.T, key=len).T)[::-1][:count] / (
        len(x) - 1
    )


def allocated(model: Any, x: Matrix) -> float:
    tracemalloc.start()
    model.fit(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def share_of_peak(model: pcakit.PCA, x: Matrix, time: float) -> str:
    """The operations that the solver needs in matrix products, over what BLAS could do meanwhile."""
    if sp.issparse(x):
        return "(memory-bound)"
    vectors, multiply = [], Operator.__call__
    Operator.__call__ = lambda self, rows: (vectors.append(len(rows)), multiply(self, rows))[1]
    model.fit(x)
    Operator.__call__ = multiply
    per_entry = 4 * sum(vectors) if model.solver_ == "lanczos" else min(x.shape)
    per_entry += 2 * model.n_components_ * (x.shape[0] < x.shape[1])
    square = np.ones((2000, 2000), x.dtype)
    return f"{per_entry * x.size / time / (2 * 2000**3 / seconds(lambda: square @ square)):.0%}"


def rivals(x: Matrix, k: float) -> Iterator[str]:
    """scikit-learn's other solvers, where they apply and could be the quickest."""
    if x.shape[1] <= 2000:
        yield "covariance_eigh"
    if k >= 1 and x.shape[1] > 500:
        yield "arpack"
    if x.shape[0] <= 1000:
        yield "full"


def race(rows: int, columns: int, kind: str, k: float, ratios: list[float]) -> list[str]:
    x, ours = matrix(rows, columns, kind), pcakit.PCA(k)
    truth = true_variances(x, ours.fit(x).n_components_)

    def measured(model: Any, rounds: int) -> tuple[float, float]:
        time = seconds(lambda: model.fit(x), rounds)
        count = min(len(truth), model.n_components_)
        return time, np.abs(model.explained_variance_[:count] / truth[:count] - 1).max()

    default = decomposition.PCA(k, random_state=0)
    (time, error), (default_time, default_error) = measured(ours, 3), measured(default, 2)
    others = {name: measured(decomposition.PCA(k, svd_solver=name), 1) for name in rivals(x, k)}
    others["default"] = default_time, default_error
    bar = 1e-4 if x.dtype == np.float32 else 1e-6
    best = min(((t, name) for name, (t, e) in others.items() if e <= bar), default=None)
    ratios.append(default_time / time)
    return [
        f"{rows:,} x {columns:,} {kind}, k = {k}",
        f"{time:.2f} s, {allocated(ours, x):.0f} MiB, {error:.0e} ({ours.solver_})",
        f"{default_time:.2f} s, {allocated(default, x):.0f} MiB, {default_error:.0e}",
        f"{best[0]:.2f} s ({best[1]})" if best else "none",
        f"{ratios[-1]:.1f}",
        share_of_peak(ours, x, time),
    ]


def streaming() -> None:
    x = matrix(100_000, 300, "float64")
    truth = true_variances(x, 20)

    def row(kind: Any) -> list[str]:
        def fed() -> Array:
            model = kind(20)
            for batch in np.array_split(x, 50):
                model.partial_fit(batch)
            return np.asarray(model.explained_variance_)

        return [kind.__name__, f"{seconds(fed):.2f} s", f"{np.abs(fed() / truth - 1).max():.0e}"]

    kinds = pcakit.PCA, decomposition.IncrementalPCA
    table(["100,000 x 300 in 50 batches", "Time", "Error"], map(row, kinds))


def from_disk() -> None:
    with TemporaryDirectory() as folder:
        path, part = Path(folder, "x"), matrix(50_000, 200, "float64")
        with path.open("wb") as file:
            for _ in range(100):
                part.tofile(file)
        x = np.memmap(path, np.float64, "r").reshape(-1, 200)
        time = seconds(lambda: pcakit.PCA(10).fit(x), 1)
        row = [
            f"{x.nbytes / 1e9:.0f} GB",
            f"{time:.1f} s",
            f"{allocated(pcakit.PCA(10), x):.0f} MiB",
        ]
    table(["Memory-mapped file, in the page cache", "Time", "Allocated"], [row])


ratios: list[float] = []
columns = ["Matrix", "pcakit", "scikit-learn's default", "Its fastest accurate solver"]
table([*columns, "Speed-up", "Share of peak"], (race(*shape, ratios) for shape in SHAPES))
print(f"\nGeometric mean of the speed-ups: {np.exp(np.mean(np.log(ratios))):.1f}.")
streaming()
from_disk()
