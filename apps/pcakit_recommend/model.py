"""A fitted recommender: lists with their reasons, and similar items."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy.sparse as sp

from pcakit.arrays import Array, Matrix
from pcakit.linalg.blocks import fold
from pcakit_recommend.log import Log
from pcakit_recommend.ranking import NOTHING, batches, best_items, without
from pcakit_recommend.spectral import Batch, Factors, Recipe, factorise
from pcakit_recommend.tuning import eigenpairs

SUPPORT = 5
"""Users at which an item's similarities count half. Two items with one shared buyer are not twins."""
NO_SIGNAL = 1e-4
"""A best unseen score below this share of the best seen one is rounding, not a recommendation."""


@dataclass(frozen=True)
class Model:
    """``disliked`` (2, m) holds the users and items of rows below ``min_rating``."""

    users: Array
    items: Array
    titles: Array
    factors: Factors
    recipe: Recipe
    disliked: Array
    blocked: Array
    min_rating: float | None

    @cached_property
    def user_index(self) -> pd.Index:
        return pd.Index(self.users)

    @cached_property
    def item_index(self) -> pd.Index:
        return pd.Index(self.items)

    @cached_property
    def item_vectors(self) -> Array:
        return self.factors.item_vectors(self.recipe)

    @cached_property
    def _item_factors(self) -> Array:
        return self.factors.item_factors(self.recipe)

    @cached_property
    def _seen(self) -> Matrix:
        others = np.ones(self.disliked.shape[1], np.float32), tuple(self.disliked)
        return self.factors.liked + sp.csr_array(others, shape=self.factors.liked.shape)

    def known(self, users: Array) -> tuple[Matrix, Matrix]:
        """What users (indices) liked and saw. An index of -1, for a new user, gives empty rows."""
        found = np.flatnonzero(users >= 0)
        entries = np.ones(len(found), np.float32), (found, users[found])
        picks = sp.csr_array(entries, shape=(len(users), len(self.users)))
        return picks @ self.factors.liked, picks @ self._seen

    def codes_of(self, items: Iterable[object]) -> Array:
        """Indices of the items that the model knows."""
        codes = self.item_index.get_indexer([str(item) for item in items])
        return np.asarray(codes[codes >= 0])

    def lists(
        self, names: Array, liked: Matrix, seen: Matrix, top: int, blocked: Array
    ) -> pd.DataFrame:
        """Up to ``top`` unseen items for each row. Without a usable history, the most popular ones."""
        barred = np.concatenate(
            [self.blocked, blocked, np.flatnonzero(self.factors.popularity == 0)]
        )
        spans = batches(len(names), len(self.items)) or [slice(0, 0)]
        parts = fold(lambda rows: [self._lists(liked[rows], seen[rows], top, barred)], spans)
        lists, scores, reasons = map(np.concatenate, zip(*parts, strict=True))
        row, rank = np.nonzero(lists != NOTHING)
        item, reason = lists[row, rank], reasons[row, rank]
        columns = {"user": names.astype(object)[row], "rank": rank + 1, "item": self._ids[item]}
        columns |= {"score": scores[row, rank], "source": _SOURCES[(reason == NOTHING).astype(int)]}
        columns["because"] = self._ids[reason]
        if len(self.titles):
            columns |= {"title": self._titles[item], "because_title": self._titles[reason]}
        return pd.DataFrame(columns)

    @cached_property
    def _ids(self) -> Array:
        """With an empty last entry, which `NOTHING` picks."""
        return np.append(self.items.astype(object), "")

    @cached_property
    def _titles(self) -> Array:
        return np.append(self.titles.astype(object), "")

    def _lists(
        self, liked: Matrix, seen: Matrix, top: int, barred: Array
    ) -> tuple[Array, Array, Array]:
        scores = Batch(self.factors, liked).affinities(self.recipe) * self._item_factors
        floor = NO_SIGNAL * scores.max(axis=1)
        scores[:, barred] = -np.inf
        cold = without(scores, seen).max(axis=1) <= floor
        shares = self.factors.popularity / len(self.users)
        scores[cold] = np.where(scores[cold] > -np.inf, shares, -np.inf)
        lists = best_items(scores, top)
        reasons, weighted = np.full_like(lists, NOTHING), self.factors.normalised(liked)
        for row in np.flatnonzero(~cold):
            span = slice(liked.indptr[row], liked.indptr[row + 1])
            history = liked.indices[span]
            pulls = (
                self.item_vectors[lists[row]] @ self.item_vectors[history].T * weighted.data[span]
            )
            reasons[row] = history[pulls.argmax(axis=1)]
        return lists, np.take_along_axis(scores, lists, axis=1), reasons

    @cached_property
    def _directions(self) -> Array:
        support = self.factors.popularity / (self.factors.popularity + SUPPORT)
        lengths = np.maximum(np.linalg.norm(self.item_vectors, axis=1), 1e-12)
        return np.asarray(self.item_vectors * (np.sqrt(support) / lengths)[:, None])

    def similar(self, items: Array, top: int) -> pd.DataFrame:
        """For each of some items (indices), those most often liked by the same kinds of user."""

        def nearest(rows: slice) -> list[tuple[Array, Array]]:
            scores = self._directions[items[rows]] @ self._directions.T
            scores[np.arange(len(scores)), items[rows]] = scores[:, self.blocked] = -np.inf
            lists = best_items(scores, top)
            return [(lists, np.take_along_axis(scores, lists, axis=1))]

        lists, scores = map(
            np.concatenate, zip(*fold(nearest, batches(len(items), len(self.items))), strict=True)
        )
        row, rank = np.nonzero((lists != NOTHING) & (scores > NO_SIGNAL))
        other = lists[row, rank]
        columns = {"item": self._ids[items[row]], "rank": rank + 1, "similar": self._ids[other]}
        columns["score"] = scores[row, rank]
        if len(self.titles):
            columns |= {"title": self._titles[items[row]], "similar_title": self._titles[other]}
        return pd.DataFrame(columns)


_SOURCES = np.array(["model", "popularity"], object)


def fit_model(
    log: Log, recipe: Recipe, titles: Array, min_rating: float | None, seed: int
) -> Model:
    """Refit a recipe on every row."""
    powers = recipe.user_power, recipe.item_power
    factors = factorise(log.matrix(log.liked), powers[0], powers[1], eigenpairs(recipe), seed)
    disliked = np.stack([log.user[~log.liked], log.item[~log.liked]])
    return Model(
        log.users, log.items, titles, factors, recipe, disliked, np.empty(0, int), min_rating
    )
