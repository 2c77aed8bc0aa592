"""What the estimators share in meeting scikit-learn's conventions."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, get_args

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from pcakit.arrays import Array, Matrix
from pcakit.linalg.columns import NonFiniteError
from pcakit.linalg.route import Solver

_SOLVERS: dict[str, Solver] = {"full": "svd", "covariance_eigh": "gram", "arpack": "lanczos"}
_SOLVERS |= {name: name for name in get_args(Solver)}


def checked(estimator: Any, X: Any, *, reset: bool) -> Matrix:
    """Validate without a copy or a pass over the values: the solvers' own sums reveal a NaN."""
    if np.ma.is_masked(X):
        X = X.astype(np.float64).filled(np.nan)
    for name, dtype in (
        getattr(X, "dtypes", {}).items() if hasattr(X, "iloc") and X.ndim == 2 else ()
    ):
        if dtype.kind not in "biuf" and X[[name]].infer_objects().dtypes.iloc[0].kind not in "biuf":
            raise ValueError(f"Column {name!r} holds {dtype}, not numbers. Drop it or encode it.")
    return validate_data(
        estimator, X, reset=reset, accept_sparse=("csr", "csc"), ensure_all_finite=False
    )


@contextmanager
def naming_columns(estimator: Any) -> Iterator[None]:
    """Report a column that is not finite by its name, if the estimator was given names."""
    try:
        yield
    except NonFiniteError as error:
        names = getattr(estimator, "feature_names_in_", None)
        raise NonFiniteError(error.column, None if names is None else names[error.column]) from None


@contextmanager
def new_rows(estimator: Any, X: Any) -> Iterator[Matrix]:
    """Rows checked against a fitted estimator, for a block whose errors name their columns."""
    check_is_fitted(estimator)
    with naming_columns(estimator):
        yield checked(estimator, X, reset=False)


def checked_with_gaps(estimator: Any, X: Any, *, reset: bool) -> Array:
    """Validate dense rows as float64, in which NaN is a gap."""
    x: Array = validate_data(
        estimator, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan"
    )
    return x


def solver_named(ours: str, scikit_learns: str) -> Solver:
    name = scikit_learns if ours == "auto" else ours
    if name not in _SOLVERS:
        raise ValueError(f"Unknown solver {name!r}. Choose from {', '.join(get_args(Solver))}.")
    return _SOLVERS[name]


def seed_of(random_state: Any) -> int:
    """Unlike in scikit-learn, None is a fixed seed: the same data gives the same answer."""
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31))


def sparse_and_single(tags: Any) -> Any:
    """Tag a transformer as accepting sparse input, and as answering float32 in float32."""
    tags.input_tags.sparse = True
    tags.transformer_tags.preserves_dtype = ["float64", "float32"]
    return tags
