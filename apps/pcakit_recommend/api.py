"""The Python interface. Ids may be of any type, and come back as text."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike

from pcakit.app.runner import load_model
from pcakit.arrays import Array
from pcakit_recommend.app import APP, Method
from pcakit_recommend.log import Log
from pcakit_recommend.model import Model, fit_model
from pcakit_recommend.tuning import tune


class Recommender:
    """Tunes itself on held-out rows, then refits on all. Lists are tables like recommendations.csv."""

    model_: Model

    def __init__(
        self, method: Method = "tuned", n_components: int | None = None, *, random_state: int = 0
    ) -> None:
        self.method = method
        self.n_components = n_components
        self.random_state = random_state

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """The model that ``pcakit-recommend run`` saved."""
        model: Model = load_model(APP, Path(folder))
        recommender = cls(model.recipe.kind, model.recipe.rank)
        recommender.model_ = model
        return recommender

    def fit(self, users: ArrayLike, items: ArrayLike, times: ArrayLike | None = None) -> Self:
        """From one user, one item and optionally one time for each interaction."""
        (user, user_ids), (item, item_ids) = _coded(users), _coded(items)
        if len(user) != len(item) or not len(user) or min(user.min(), item.min()) < 0:
            raise ValueError("Give one user and one item for each interaction, with none missing.")
        order = None if times is None else pd.Series(np.asarray(times)).rank().to_numpy()
        log = Log.of(user_ids, item_ids, user, item, np.ones(len(user), bool), order)
        tuned = tune(
            log, self.method, self.n_components, None, np.random.default_rng(self.random_state)
        )
        self.model_ = fit_model(log, tuned.recipe, np.empty(0, str), None, self.random_state)
        return self

    def recommend(
        self, users: object, top: int = 10, *, block: Iterable[object] = ()
    ) -> pd.DataFrame:
        """Unseen items for one user or several. An unknown user gets the most popular ones."""
        names = np.atleast_1d(np.asarray(users)).astype(str)
        liked, seen = self.model_.known(self.model_.user_index.get_indexer(names))
        return self.model_.lists(names, liked, seen, top, self.model_.codes_of(block))

    def for_basket(
        self, items: Iterable[object], top: int = 10, *, block: Iterable[object] = ()
    ) -> pd.DataFrame:
        """Items for someone who is known only by these. Unknown ones are ignored."""
        codes = np.unique(self.model_.codes_of(items))
        entries = np.ones(len(codes), np.float32), codes, [0, len(codes)]
        basket = sp.csr_array(entries, shape=(1, len(self.model_.items)))
        return self.model_.lists(
            np.array([""]), basket, basket, top, self.model_.codes_of(block)
        ).drop(columns="user")

    def similar(self, item: object, top: int = 10) -> pd.DataFrame:
        if not len(codes := self.model_.codes_of([item])):
            raise KeyError(f"The model has no item {item!r}.")
        return self.model_.similar(codes, top)


def _coded(ids: ArrayLike) -> tuple[Array, Array]:
    codes, names = pd.factorize(np.asarray(ids))
    return codes, np.asarray(names).astype(str)
