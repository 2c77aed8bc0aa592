"""How much of the labels k dimensions keep, on documents that the space never saw."""

from dataclasses import dataclass

import numpy as np

from pcakit.arrays import Array, Matrix
from pcakit.diagnostics.folds import NEVER, held_out, stratified_folds
from pcakit.progress import track
from pcakit_text.corpus import Corpus
from pcakit_text.space import fit_space, unit_rows, weighted

RANKS = (2, 5, 10, 25, 50, 100, 200, 400)
MAX_DOCUMENTS = 10_000
MAX_CLASSES = 100


@dataclass(frozen=True)
class Quality:
    """Macro-F1 at each of ``ranks``, and with the ``unreduced`` weights."""

    ranks: Array
    f1: Array
    unreduced: float


def cross_validate(
    corpus: Corpus, groups: Array, rank: int, rng: np.random.Generator
) -> Quality | None:
    """One of each group of near-duplicates is used. None without two classes of several documents."""
    rows = np.sort(np.unique(groups, return_index=True)[1])
    rows = rows[(corpus.labels[rows] != "") & (np.diff(corpus.counts.indptr)[rows] > 0)]
    rows = np.sort(rng.permutation(rows)[:MAX_DOCUMENTS])
    counts, labels = corpus.counts[rows], corpus.labels[rows]
    if len(rows) < 10 or len(set(labels)) > MAX_CLASSES:
        return None
    folds = stratified_folds(labels, 5, rng)
    if len(set(labels[tested := folds != NEVER])) < 2:
        return None
    from sklearn.metrics import f1_score

    ranks = np.unique(np.minimum([*RANKS, rank], rank))
    guesses = np.empty((len(ranks) + 1, len(rows)), labels.dtype)
    for test in track(held_out(folds), "cross-validating"):
        space, kept = fit_space(counts[~test], corpus.terms, rank, seed=0)
        vectors = space.embed(known := counts[:, kept])
        for turn, features in enumerate(
            [*(unit_rows(vectors[:, :k]) for k in ranks), weighted(known, space.weights)]
        ):
            guesses[turn, test] = _classify(features, labels, test)
    scores = [f1_score(labels[tested], guess[tested], average="macro") for guess in guesses]
    return Quality(ranks, np.array(scores[:-1]), float(scores[-1]))


def _classify(features: Matrix, labels: Array, test: Array) -> Array:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=10, max_iter=1000, tol=1e-3).fit(features[~test], labels[~test])
    return np.asarray(model.predict(features[test]))
