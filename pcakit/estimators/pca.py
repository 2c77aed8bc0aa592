"""PCA as a scikit-learn estimator."""

from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pcakit.arrays import Array
from pcakit.linalg import decompose
from pcakit.linalg.solve import Rank, Solver


class PCA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Exact principal component analysis, by the smaller Gram matrix or the SVD."""

    def __init__(
        self, n_components: Rank = None, *, scale: bool = False, solver: Solver = "auto"
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.solver = solver

    def fit(self, X: Any, y: object = None) -> Self:
        fit = decompose(
            validate_data(self, X), self.n_components, scale=self.scale, solver=self.solver
        )
        self.basis_, self.solver_ = fit.basis, fit.solver
        self.mean_, self.components_ = fit.basis.mean, fit.basis.axes
        self.n_components_ = len(fit.basis.axes)
        self.explained_variance_ = fit.basis.variances
        self.explained_variance_ratio_ = fit.basis.shares
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.basis_.project(validate_data(self, X, reset=False))

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.basis_.rebuild(check_array(X))
