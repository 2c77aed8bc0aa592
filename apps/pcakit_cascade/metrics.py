"""Balanced accuracy, and how well it is known."""

import numpy as np

from pcakit.arrays import Array

DRAWS = 4000
"""From the posterior: enough to fix the ends of an interval to half a point."""


def confusion_of(truth: Array, scores: Array) -> Array:
    counts = np.zeros((scores.shape[1],) * 2)
    np.add.at(counts, (truth, scores.argmax(axis=1)), 1)
    return counts


def recalls(confusion: Array) -> Array:
    """NaN for a class that was never tested."""
    sizes = confusion.sum(axis=1)
    return np.asarray(confusion.diagonal() / np.where(sizes > 0, sizes, np.nan))


def balanced(confusion: Array) -> float:
    return float(np.nanmean(recalls(confusion)))


def interval_of(
    confusion: Array, classes: Array, groups: Array, rng: np.random.Generator
) -> tuple[float, float]:
    """95% of the mean of each class's Jeffreys posterior. Replicates count as one observation."""
    draws = []
    for index, recall in enumerate(recalls(confusion)):
        if np.isfinite(recall):
            size = len(np.unique(groups[classes == index]))
            draws.append(rng.beta(recall * size + 0.5, (1 - recall) * size + 0.5, DRAWS))
    low, high = np.quantile(np.mean(draws, axis=0), [0.025, 0.975])
    return min(float(low), balanced(confusion)), max(float(high), balanced(confusion))
