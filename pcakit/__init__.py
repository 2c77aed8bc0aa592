"""Principal component analysis that is right by default."""

from typing import TYPE_CHECKING

from pcakit.lazy import exports

if TYPE_CHECKING:
    from pcakit.estimators.pca import PCA

__all__ = ["PCA"]
__getattr__ = exports(__name__, PCA="estimators.pca")
