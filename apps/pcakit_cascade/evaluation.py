"""Nested cross-validation, a permutation test, and baselines on the same folds.

The inner folds are the other outer folds. Shuffling labels within folds then leaves every split as
it was, so the test is exact and the label-free decompositions serve all shuffles.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from pcakit.arrays import Array
from pcakit.diagnostics.folds import NEVER, stratified_folds
from pcakit.progress import track
from pcakit_cascade.baselines import CURVE_RANKS, baselines
from pcakit_cascade.ensemble import FOLDS, Grid, Trial, choose, probabilities
from pcakit_cascade.metrics import balanced, confusion_of, interval_of
from pcakit_cascade.views import Features

REPEATS = 3
"""Dealings of the folds for a small table, whose accuracy depends on the deal."""
SMALL = 300
"""Samples. In a larger table one dealing is steady enough."""
ENOUGH_EXCEEDANCES = 10
"""Shuffling stops once this many shuffles did as well as the real labels (Besag and Clifford, 1991)."""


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
        rivals.append(baselines(table, classes, nest.folds))
    tested = nest.folds != NEVER
    confusions = [confusion_of(classes[tested], found[tested]) for found in predictions]
    confusion = np.mean(confusions, axis=0)
    shuffled = _shuffle_until_sure(
        nest, classes, groups, balanced(confusions[-1]), permutations, rng
    )
    means = {name: np.mean([r.methods[name] for r in rivals]) for name in rivals[0].methods}
    curve = np.mean([rival.by_rank for rival in rivals], axis=0)
    shown = np.array(CURVE_RANKS) <= max(min(0.8 * len(classes), table.values.shape[1]), 1)
    return Assessment(
        accuracy=balanced(confusion),
        interval=interval_of(confusion, classes, groups, rng),
        probabilities=np.mean(predictions, axis=0),
        confusion=confusion,
        shuffled=shuffled,
        p_value=(1 + np.sum(shuffled >= balanced(confusions[-1]) - 1e-9)) / (1 + len(shuffled)),
        baselines={name: float(value) for name, value in means.items()},
        ranks=np.array(CURVE_RANKS)[shown],
        by_rank=curve[shown],
        rank_95=float(np.mean([rival.rank_95 for rival in rivals])),
    )


def _shuffle_until_sure(
    nest: _Nest, classes: Array, groups: Array, observed: float, most: int, rng: np.random.Generator
) -> Array:
    tested, scores = nest.folds != NEVER, []
    for _ in track(range(most), "shuffling labels"):
        shuffled = _shuffled(classes, groups, nest.folds, rng)
        scores.append(balanced(confusion_of(shuffled[tested], nest.predict(shuffled)[tested])))
        if np.sum(np.array(scores) >= observed - 1e-9) == ENOUGH_EXCEEDANCES:
            break
    return np.array(scores)


def _shuffled(classes: Array, groups: Array, folds: Array, rng: np.random.Generator) -> Array:
    """Swap labels among a fold's groups of one class, and within each group that holds several."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    pure = np.bincount(group_of, classes != classes[first][group_of]) == 0
    labels = classes[first]
    labels[pure] = _permuted_within(labels[pure], folds[first][pure], rng)
    shuffled, mixed = labels[group_of], ~pure[group_of]
    shuffled[mixed] = _permuted_within(classes[mixed], group_of[mixed], rng)
    return np.asarray(shuffled)


def _permuted_within(labels: Array, strata: Array, rng: np.random.Generator) -> Array:
    permuted, order = np.empty_like(labels), np.lexsort((rng.random(len(labels)), strata))
    permuted[np.argsort(strata, kind="stable")] = labels[order]
    return permuted
