"""The uncentred decomposition, for counts and other data whose zero means something."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from pcakit.arrays import Array
from pcakit.estimators import conventions
from pcakit.linalg import decompose
from pcakit.linalg.columns import Columns


class TruncatedSVD(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The leading singular vectors, in singular-value order, on the solvers of `PCA`.

    ``solver``, ``tol`` and the attributes ``solver_`` and ``accuracy_`` are as there. ``algorithm``
    is scikit-learn's name for the solver, and its ``n_iter`` and ``power_iteration_normalizer``
    are accepted without effect.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        solver: str = "auto",
        tol: float = 0.0,
        algorithm: str = "auto",
        n_oversamples: int = 10,
        random_state: Any = None,
        n_iter: int = 5,
        power_iteration_normalizer: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.solver = solver
        self.tol = tol
        self.algorithm = algorithm
        self.n_oversamples = n_oversamples
        self.random_state = random_state
        self.n_iter = n_iter
        self.power_iteration_normalizer = power_iteration_normalizer

    def fit(self, X: Any, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Array:
        x = conventions.checked(self, X, reset=True)
        with conventions.naming_columns(self):
            fit = decompose(
                x,
                self.n_components,
                centre=False,
                solver=conventions.solver_named(self.solver, self.algorithm),
                tolerance=self.tol,
                oversamples=self.n_oversamples,
                seed=conventions.seed_of(self.random_state),
            )
        self.basis_, self.solver_, self.accuracy_ = fit.basis, fit.solver, fit.error
        scores = fit.basis.project(x)
        self.components_ = fit.basis.axes.astype(scores.dtype, copy=False)
        self.singular_values_ = fit.basis.singular_values.astype(scores.dtype)
        # As in scikit-learn, these are about the mean, so they need not decrease.
        squares = Columns.of(scores).squares
        self.explained_variance_ = squares / len(scores)
        self.explained_variance_ratio_ = squares / (Columns.of(x).squares.sum() or np.inf)
        self._n_features_out = scores.shape[1]
        return scores

    def transform(self, X: Any) -> Array:
        with conventions.new_rows(self, X) as x:
            return self.basis_.project(x)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.basis_.rebuild(check_array(X))

    def __sklearn_tags__(self) -> Any:
        return conventions.sparse_and_single(super().__sklearn_tags__())
