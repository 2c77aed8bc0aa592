"""What options add through scikit-learn: a curved view, and segments."""

import warnings

import numpy as np

from pcakit.arrays import Array

PERPLEXITY = 30
"""scikit-learn's default, which a small table lowers."""
SEGMENT_ROWS = 50_000
"""Enough to place the centres. Every row is then given to the nearest."""


def curved_view(scores: Array, kind: str, seed: int) -> Array:
    """Two coordinates (n, 2) for rows given by many principal scores."""
    from sklearn.decomposition import KernelPCA
    from sklearn.manifold import TSNE

    if kind == "tsne":
        view = TSNE(perplexity=min(PERPLEXITY, (len(scores) - 1) / 3), random_state=seed)
    else:
        variance = scores.var(axis=0).sum() or 1
        view = KernelPCA(2, kernel="rbf", gamma=1 / variance, random_state=seed)
    return np.asarray(view.fit_transform(scores))


def segment_centres(scores: Array, count: int, seed: int) -> Array:
    """k-means centres, from the largest segment to the smallest."""
    from sklearn.cluster import KMeans

    sample = np.random.default_rng(seed).permutation(len(scores))[:SEGMENT_ROWS]
    with warnings.catch_warnings(action="ignore"):  # about fewer distinct rows than segments
        means = KMeans(count, n_init=10, random_state=seed).fit(scores[sample])
    sizes = np.bincount(means.labels_, minlength=count)
    return np.asarray(means.cluster_centers_[np.argsort(-sizes, kind="stable")])
