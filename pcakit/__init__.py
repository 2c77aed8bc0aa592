"""Principal component analysis that is right by default."""

from typing import TYPE_CHECKING

from pcakit.lazy import exports

if TYPE_CHECKING:
    from pcakit.estimators.online import OnlinePCA
    from pcakit.estimators.pca import PCA
    from pcakit.estimators.truncated_svd import TruncatedSVD

__all__ = ["PCA", "OnlinePCA", "TruncatedSVD"]
__getattr__ = exports(
    __name__,
    PCA="estimators.pca",
    OnlinePCA="estimators.online",
    TruncatedSVD="estimators.truncated_svd",
)
