"""Rules for how many components to keep. Each takes the whole spectrum, and may answer 0."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln

from pcakit.arrays import Array
from pcakit.linalg import Basis

NULL_QUANTILE = 0.95
NULL_OPERATIONS = 2e10
"""What the simulated null may cost. Large spectra vary little, so they need few draws."""


def parallel_analysis(basis: Basis, seed: int = 0) -> int:
    """The leading components that exceed what uncorrelated columns would give (Horn, 1965)."""
    spread = basis.variances @ basis.axes**2
    return leading_above(basis.variances, null_variances(spread, basis.rows, seed))


def leading_above(variances: Array, null: Array) -> int:
    """How many variances exceed the null, counting until the first that does not."""
    size = min(len(variances), len(null))
    return int(np.argmin([*(variances[:size] > null[:size] * (1 + 1e-9)), False]))


def null_variances(spread: Array, rows: int, seed: int = 0) -> Array:
    """The 95th percentile of each variance for independent columns with variances ``spread``."""
    rng = np.random.default_rng(seed)
    width, degrees = len(spread), max(rows - 1, 1)
    short = min(width, degrees)
    spectra = []
    for _ in range(int(np.clip(NULL_OPERATIONS / (short**2 * (width + 9 * short)), 3, 200))):
        # The R factor of a Gaussian matrix (Bartlett, 1933), whose cost does not grow with rows.
        factor = np.triu(rng.standard_normal((short, width)), 1)
        np.fill_diagonal(factor, np.sqrt(rng.chisquare(degrees - np.arange(short))))
        factor *= np.sqrt(spread) / np.linalg.norm(factor, axis=0)
        spectra.append(np.linalg.eigvalsh(factor @ factor.T)[::-1])
    return np.asarray(np.quantile(spectra, NULL_QUANTILE, axis=0))


def gavish_donoho(basis: Basis, seed: int = 0) -> int:
    """The optimal hard threshold on singular values under white noise (Gavish and Donoho, 2014)."""
    short, long = sorted((max(basis.rows - 1, 1), len(basis.mean)))
    factor = np.polyval([0.56, -0.95, 1.82, 1.43], short / long)
    singular = np.sqrt(basis.variances[:short])
    return int(np.sum(singular > factor * np.median(singular)))


def elbow(basis: Basis, seed: int = 0) -> int:
    """The components before the point of the scree plot that lies farthest below its chord."""
    variances = basis.variances[: max(basis.rows - 1, 1)]
    return int(np.argmax(np.linspace(variances[0], variances[-1], len(variances)) - variances))


def minka(basis: Basis, seed: int = 0) -> int:
    """The rank with the highest Laplace evidence under probabilistic PCA (Minka, 2000)."""
    values, rows, width = basis.variances, basis.rows, len(basis.mean)
    if rows < width:
        raise ValueError("n_components='mle' needs as many rows as columns. Use 'parallel'.")
    if not values.all() or width == 1:
        return int(np.count_nonzero(values))
    tiny = np.finfo(float).tiny
    evidence, prior, kept_pairs = [], 0.0, 0.0
    for k in range(1, width):
        last, noise = values[k - 1], values[k:].mean()
        prior += gammaln((width - k + 1) / 2) - (width - k + 1) / 2 * np.log(np.pi) - np.log(2)
        kept_pairs += np.log(np.maximum(last - values[k:], tiny)).sum()
        kept_pairs += np.log(np.maximum(1 / last - 1 / values[: k - 1], tiny)).sum()
        noise_pairs = (width - k) * np.log(np.maximum(1 / noise - 1 / values[:k], tiny)).sum()
        likelihood = -rows / 2 * (np.log(values[:k]).sum() + (width - k) * np.log(noise))
        parameters = width * k - k * (k + 1) / 2 + k
        volume = parameters / 2 * np.log(2 * np.pi / rows) - (kept_pairs + noise_pairs) / 2
        evidence.append(prior + likelihood + volume)
    return int(np.argmax(evidence)) + 1


RULES: dict[str, Callable[[Basis, int], int]] = {
    "parallel": parallel_analysis,
    "gavish-donoho": gavish_donoho,
    "elbow": elbow,
    "mle": minka,
}
