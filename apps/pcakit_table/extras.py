"""What options add through scikit-learn: prediction against k, a curved view, and segments."""

import warnings
from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.folds import NEVER, held_out, stratified_folds
from pcakit.linalg import decompose

SAMPLE_ROWS = 5000
VIEW_ROWS = 1500
MAX_RANK = 200


@dataclass(frozen=True)
class Prediction:
    """Held-out ``quality`` at each of ``ranks``, one of which is ``rank_95``."""

    measure: str
    chance: float
    ranks: Array
    quality: Array
    rank_95: int


def predict_against_rank(
    x: Array, target: Array, scale: bool, rng: np.random.Generator
) -> Prediction | None:
    """Least squares on the first k scores, to the target or to its classes. None with too few rows."""
    from sklearn.metrics import balanced_accuracy_score, r2_score

    classes = target.dtype.kind != "f"
    rows = rng.permutation(np.flatnonzero(target != "" if classes else np.isfinite(target)))[
        :SAMPLE_ROWS
    ]
    x, target = x[rows], target[rows]
    folds = stratified_folds(target if classes else np.zeros(len(rows)), 5, rng)
    if (tested := folds != NEVER).sum() < 10 or len(names := np.unique(target[tested])) < 2:
        return None
    most = min(x.shape[1], int(0.6 * len(rows)), MAX_RANK)
    rank_95 = min(
        int(np.searchsorted(decompose(x, most, scale=scale).basis.shares.cumsum(), 0.95)) + 1, most
    )
    ranks = np.unique([*np.geomspace(1, most, 20).round().astype(int), rank_95])
    wanted = (target[:, None] == names).astype(float) if classes else target[:, None]
    guesses = np.zeros((len(ranks), *wanted.shape))
    for test in held_out(folds):
        terms = np.column_stack(
            [np.ones(len(x)), decompose(x[~test], most, scale=scale).basis.project(x)]
        )
        weights = (
            np.sqrt(wanted @ (1 / wanted.sum(axis=0)))[~test, None] if classes else 1
        )  # classes weigh alike
        for turn, rank in enumerate(ranks):
            fit = np.linalg.lstsq(terms[~test, : rank + 1] * weights, wanted[~test] * weights)[0]
            guesses[turn, test] = terms[test, : rank + 1] @ fit
    if classes:
        quality = [
            balanced_accuracy_score(target[tested], names[guess[tested].argmax(axis=1)])
            for guess in guesses
        ]
        return Prediction("balanced accuracy", 1 / len(names), ranks, np.array(quality), rank_95)
    return Prediction(
        "R2", 0, ranks, np.array([r2_score(wanted, guess) for guess in guesses]), rank_95
    )


def curved_view(scores: Array, kind: str, seed: int) -> Array:
    """Two coordinates (n, 2) for rows given by many principal scores."""
    from sklearn.decomposition import KernelPCA
    from sklearn.manifold import TSNE

    if kind == "tsne":
        return np.asarray(
            TSNE(perplexity=min(30, (len(scores) - 1) / 3), random_state=seed).fit_transform(scores)
        )
    kernel = KernelPCA(2, kernel="rbf", gamma=1 / scores.var(axis=0).sum(), random_state=seed)
    return np.asarray(kernel.fit_transform(scores))


def segment_centres(scores: Array, count: int, seed: int) -> Array:
    """k-means centres, from the largest segment to the smallest."""
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):  # about fewer distinct rows than segments
        means = KMeans(count, n_init=10, random_state=seed).fit(
            scores[:: -(-len(scores) // 50_000)]
        )
    return np.asarray(
        means.cluster_centers_[
            np.argsort(-np.bincount(means.labels_, minlength=count), kind="stable")
        ]
    )
