"""Scoring recipes on held-out rows: many at once for tuning, and one in detail for the test."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

import numpy as np

from pcakit.arrays import Array, Matrix
from pcakit.linalg.blocks import fold
from pcakit_recommend.log import Log
from pcakit_recommend.ranking import batches, best_items, measure, without
from pcakit_recommend.spectral import Batch, Factors, Recipe

TUNING_LENGTH = 20
"""Lists are tuned at the length that the field reports, whatever length is asked for."""
JUDGED_USERS = 3000
"""Enough for a margin of about 0.01 in NDCG. Each costs a ranking of all items for each recipe."""


@dataclass(frozen=True)
class Task:
    """Some users' ``histories``, what they have ``seen``, and their ``relevant`` held-out items."""

    histories: Matrix
    seen: Matrix
    relevant: Matrix

    @classmethod
    def of(cls, log: Log, parts: Array, part: int, rng: np.random.Generator) -> Self:
        """Predicting the rows of one part from those of the parts before it."""
        earlier, held = parts < part, parts == part
        users = np.sort(rng.permutation(np.unique(log.user[held]))[:JUDGED_USERS])
        theirs = np.isin(log.user, users)
        masks = log.liked & earlier, earlier, held
        return cls(*(log.matrix(theirs & mask)[users] for mask in masks))

    @property
    def users(self) -> int:
        return int(self.relevant.shape[0])


@dataclass(frozen=True)
class Trial:
    """The validation NDCG of a recipe, and the share of all items that its lists reached."""

    recipe: Recipe
    ndcg: float
    coverage: float


@dataclass(frozen=True)
class Test:
    """The tested users' ``lists`` (users, top) and their ``metrics`` (users, 3)."""

    lists: Array
    metrics: Array


def try_recipes(factors: Factors, recipes: list[Recipe], task: Task) -> list[Trial]:
    """Adjacent recipes that differ only in their tilt share the costly product."""
    items = len(factors.vectors)
    scales = {recipe: factors.item_factors(recipe) for recipe in recipes}
    reached = np.zeros((len(recipes), items + 1), bool)  # the padding of lists marks the last

    def total_ndcg(users: slice) -> Array:
        batch = Batch(factors, task.histories[users])
        relevant = task.relevant[users].toarray() > 0
        totals = np.zeros(len(recipes))
        for untilted, tilted in groupby(enumerate(recipes), lambda pair: replace(pair[1], tilt=0)):
            affinities = without(batch.affinities(untilted), task.seen[users])
            for number, recipe in tilted:
                lists = best_items(affinities * scales[recipe], TUNING_LENGTH)
                reached[number, lists] = True
                totals[number] = measure(lists, relevant)[:, 0].sum()
        return totals

    ndcg = fold(total_ndcg, batches(task.users, items)) / task.users
    coverage = reached[:, :items].mean(axis=1)
    return list(map(Trial, recipes, ndcg.tolist(), coverage.tolist()))


def examine(factors: Factors, recipe: Recipe | None, task: Task, top: int) -> Test:
    """With no recipe, everyone is offered the most popular items."""
    lists, metrics = [], []
    for users in batches(task.users, len(factors.vectors)):
        histories = task.histories[users]
        if recipe:
            scores = Batch(factors, histories).affinities(recipe) * factors.item_factors(recipe)
        else:
            scores = np.tile(factors.popularity, (histories.shape[0], 1))
        lists.append(best_items(without(scores, task.seen[users]), top))
        metrics.append(measure(lists[-1], task.relevant[users].toarray() > 0))
    return Test(np.concatenate(lists), np.concatenate(metrics))
