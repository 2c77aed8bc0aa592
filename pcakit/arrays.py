"""Names for the kinds of array that functions take. Docstrings give the shapes."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Matrix: TypeAlias = Any
"""A two-dimensional NumPy array or SciPy sparse matrix; the two share no base class."""
