"""The Python interface."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from pcakit.arrays import Array
from pcakit.estimators.conventions import seed_of
from pcakit_text.space import Space, fit_space
from pcakit_text.terms import count_terms


class LSA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Maps strings to unit vectors, whose products measure likeness of meaning.

    A small corpus gives fewer than ``n_components``. ``components_`` (k, t) weighs ``terms_`` (t,).
    """

    space_: Space

    def __init__(self, n_components: int = 100, *, random_state: Any = None) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: object = None) -> Array:
        if not isinstance(self.n_components, Integral) or self.n_components < 1:
            raise ValueError(f"n_components={self.n_components!r}. Give a whole number from 1.")
        counts, terms = count_terms(_documents(X))
        if not len(terms):
            raise ValueError("The documents hold no words.")
        self.space_, kept = fit_space(counts, terms, self.n_components, seed_of(self.random_state))
        self.terms_, self.components_ = self.space_.terms, self.space_.axes
        self._n_features_out = len(self.components_)
        return self.space_.embed(counts[:, kept])

    def transform(self, X: Iterable[str]) -> Array:
        check_is_fitted(self)
        return self.space_.embed(self.space_.count(_documents(X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _documents(texts: Any) -> list[str]:
    """A missing value is an empty document."""
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise ValueError("Give a list or a column of strings, one for each document.")
    return [_document(text) for text in texts]


def _document(text: Any) -> str:
    if isinstance(text, str):
        return text
    if pd.isna(text) is True:
        return ""
    raise ValueError(f"A document is of type {type(text).__name__}. Give each as one string.")
