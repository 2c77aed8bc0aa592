"""Nested cross-validation, a permutation test, and baselines on the same folds.

The inner folds are the other outer folds. Shuffling labels within folds then leaves every split as
it was, so the test is exact and the label-free decompositions serve all shuffles.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from sklearn.linear_model import LogisticRegression

from pcakit.arrays import Array
from pcakit.diagnostics.folds import NEVER, held_out, stratified_folds
from pcakit.progress import track
from pcakit_cascade.ensemble import FOLDS, Grid, Trial, choose, probabilities
from pcakit_cascade.grid import fit_grid
from pcakit_cascade.views import Features, Training

REPEATS = 3
"""Dealings of the folds for a small table, whose accuracy depends on the deal."""
SMALL = 300
ENOUGH_EXCEEDANCES = 10
"""Shuffling stops once this many shuffles did as well as the real labels (Besag and Clifford, 1991)."""
CURVE_RANKS = (1, 2, 3, 5, 8, 12, 16, 25, 40, 80, 150, 300)
LIGHT_SHRINKAGE = 0.001
"""Plain LDA, but for what it takes to make the covariance invertible."""


@dataclass(frozen=True)
class Assessment:
    """``probabilities`` (n, C) and ``confusion`` (C, C) are held-out means over the repeats."""

    accuracy: float
    interval: tuple[float, float]
    probabilities: Array
    confusion: Array
    shuffled: Array
    p_value: float
    baselines: dict[str, float]
    ranks: Array
    by_rank: Array
    rank_95: float


class _Nest:
    """One dealing of the folds, with the training sets that leave out one fold or two."""

    def __init__(self, table: Features, grid: Grid, folds: Array) -> None:
        self.grid, self.folds = grid, folds
        self.names = [int(fold) for fold in np.unique(folds) if fold != NEVER]
        pairs = [
            p
            for p in combinations_with_replacement(self.names, 2)
            if p[0] == p[1] or not grid.textbook
        ]
        kept = {frozenset(pair): ~np.isin(folds, pair) for pair in pairs}
        self.trainings = {
            out: grid.training(table, rows) for out, rows in kept.items() if rows.any()
        }

    def predict(self, classes: Array) -> Array:
        """Held-out probabilities (n, C), and NaN for rows that are never held out."""
        trials = {
            out: Trial.of(training, self.grid, classes) for out, training in self.trainings.items()
        }
        found = np.full((len(classes), classes.max() + 1), np.nan)
        for fold in self.names:
            test = self.folds == fold
            inner = [
                (t, ~t.rows & ~test) for out, t in trials.items() if fold in out and len(out) == 2
            ]
            choice = choose(inner, self.grid, classes)
            found[test] = probabilities(trials[frozenset([fold])], choice, self.grid, classes, test)
        return found


def assess(
    table: Features,
    classes: Array,
    groups: Array,
    grid: Grid,
    permutations: int,
    rng: np.random.Generator,
) -> Assessment:
    predictions, rivals = [], []
    for _ in track(range(REPEATS if len(classes) <= SMALL else 1), "cross-validating"):
        nest = _Nest(table, grid, stratified_folds(classes, FOLDS, rng, groups))
        predictions.append(nest.predict(classes))
        rivals.append(_baselines(table, classes, nest.folds))
    tested = nest.folds != NEVER
    confusions = [_confusion(classes[tested], found[tested]) for found in predictions]
    confusion = np.mean(confusions, axis=0)
    shuffled = _shuffle_until_sure(
        nest, classes, groups, _balanced(confusions[-1]), permutations, rng
    )
    means = {name: np.mean([rival[name] for rival in rivals], axis=0) for name in rivals[0]}
    curve, rank_95 = means.pop("curve"), float(means.pop("rank"))
    shown = np.array(CURVE_RANKS) <= max(min(0.8 * len(classes), table.values.shape[1]), 1)
    return Assessment(
        accuracy=_balanced(confusion),
        interval=_interval(confusion, classes, groups, rng),
        probabilities=np.mean(predictions, axis=0),
        confusion=confusion,
        shuffled=shuffled,
        p_value=(1 + np.sum(shuffled >= _balanced(confusions[-1]) - 1e-9)) / (1 + len(shuffled)),
        baselines={name: float(value) for name, value in means.items()},
        ranks=np.array(CURVE_RANKS)[shown],
        by_rank=curve[shown],
        rank_95=rank_95,
    )


def _confusion(truth: Array, scores: Array) -> Array:
    counts = np.zeros((scores.shape[1],) * 2)
    np.add.at(counts, (truth, scores.argmax(axis=1)), 1)
    return counts


def recalls(confusion: Array) -> Array:
    """NaN for a class that was never tested."""
    sizes = confusion.sum(axis=1)
    return np.asarray(confusion.diagonal() / np.where(sizes > 0, sizes, np.nan))


def _balanced(confusion: Array) -> float:
    return float(np.nanmean(recalls(confusion)))


def _interval(
    confusion: Array, classes: Array, groups: Array, rng: np.random.Generator
) -> tuple[float, float]:
    """95% of the mean of each class's Jeffreys posterior. Replicates count as one observation."""
    draws = []
    for index, recall in enumerate(recalls(confusion)):
        if np.isfinite(recall):
            size = len(np.unique(groups[classes == index]))
            draws.append(rng.beta(recall * size + 0.5, (1 - recall) * size + 0.5, 4000))
    low, high = np.quantile(np.mean(draws, axis=0), [0.025, 0.975])
    return min(float(low), _balanced(confusion)), max(float(high), _balanced(confusion))


def _shuffle_until_sure(
    nest: _Nest, classes: Array, groups: Array, observed: float, most: int, rng: np.random.Generator
) -> Array:
    tested, scores = nest.folds != NEVER, []
    for _ in track(range(most), "shuffling labels"):
        shuffled = _shuffled(classes, groups, nest.folds, rng)
        scores.append(_balanced(_confusion(shuffled[tested], nest.predict(shuffled)[tested])))
        if np.sum(np.array(scores) >= observed - 1e-9) == ENOUGH_EXCEEDANCES:
            break
    return np.array(scores)


def _shuffled(classes: Array, groups: Array, folds: Array, rng: np.random.Generator) -> Array:
    """Swap labels among a fold's groups or, where groups hold several classes, within each group."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    pure = np.array_equal(classes[first][group_of], classes)
    labels, strata = (classes[first], folds[first]) if pure else (classes, group_of)
    swapped = np.empty_like(labels)
    swapped[np.argsort(strata, kind="stable")] = labels[
        np.lexsort((rng.random(len(labels)), strata))
    ]
    return swapped[group_of] if pure else swapped


def _baselines(table: Features, classes: Array, folds: Array) -> dict[str, Array]:
    """Balanced accuracies of simpler methods, of the plain cascade at each k, and the k of 95%."""
    count = classes.max() + 1
    confusions: dict[str, Array] = defaultdict(lambda: np.zeros((count, count)))
    ranks_95 = []
    for test in held_out(folds):
        view, scores = Training(table, ~test).view("all", classes)
        ranks_95.append(rank := int(np.searchsorted(np.cumsum(view.basis.shares), 0.95)) + 1)
        settings = {
            "PCA to 95% of the variance, then LDA": (rank, LIGHT_SHRINKAGE),
            "PCA alone: the nearest class mean": (rank, 1),
            "LDA alone: on every component": (scores.shape[1], LIGHT_SHRINKAGE),
        } | {str(k): (k, LIGHT_SHRINKAGE) for k in CURVE_RANKS}
        ranks, shrinkages = (np.array(part) for part in zip(*settings.values(), strict=True))
        logits = fit_grid(scores[~test], classes[~test], count, ranks, shrinkages).logits(
            scores[test]
        )
        for name, answer in zip(settings, logits, strict=True):
            confusions[name] += _confusion(classes[test], answer)
        guesses = np.full(test.sum(), classes[~test][0])
        if len(np.unique(classes[~test])) > 1:
            logistic = LogisticRegression(class_weight="balanced", max_iter=5000)
            guesses = logistic.fit(scores[~test], classes[~test]).predict(scores[test])
        confusions["Logistic regression"] += _confusion(classes[test], np.eye(count)[guesses])
    accuracies = {name: np.array(_balanced(confusion)) for name, confusion in confusions.items()}
    curve = np.array([accuracies.pop(str(k)) for k in CURVE_RANKS])
    return accuracies | {"curve": curve, "rank": np.median(ranks_95)}
