"""Folds for cross-validation, as one fold number a row."""

import numpy as np

from pcakit.arrays import Array

NEVER = -1
"""The fold of a row that is always trained on."""


def stratified_folds(
    labels: Array, count: int, rng: np.random.Generator, groups: Array | None = None
) -> Array:
    """Deal each class's groups of rows out in turn, so that replicates stay together.

    A group that holds all of a class is `NEVER` held out, since none would be left to learn from.
    """
    rows = np.arange(len(labels))
    _, first, group_of = np.unique(
        rows if groups is None else groups, return_index=True, return_inverse=True
    )
    classes = np.unique(labels, return_inverse=True)[1]
    folds = np.empty(len(first), int)
    folds[np.lexsort((rng.random(len(first)), classes[first]))] = np.arange(len(first)) % count
    held_class, holder = np.unique([classes, group_of], axis=1)
    folds[holder[np.bincount(held_class)[held_class] == 1]] = NEVER
    return np.asarray(folds[group_of])


def contiguous_folds(rows: int, count: int) -> Array:
    """Unbroken stretches, for a series in which neighbours are too alike to test each other."""
    return np.arange(rows) * min(count, rows) // rows


def held_out(folds: Array) -> list[Array]:
    """A mask of each fold's rows."""
    return [folds == fold for fold in np.unique(folds) if fold != NEVER]
