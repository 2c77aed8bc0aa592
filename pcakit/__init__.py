"""Principal component analysis that is right by default."""

from typing import TYPE_CHECKING

from pcakit.lazy import exports

if TYPE_CHECKING:
    from pcakit.estimators.online import OnlinePCA
    from pcakit.estimators.pca import PCA
    from pcakit.estimators.probabilistic import ProbabilisticPCA
    from pcakit.estimators.robust import RobustPCA
    from pcakit.estimators.truncated_svd import TruncatedSVD

__all__ = ["PCA", "OnlinePCA", "ProbabilisticPCA", "RobustPCA", "TruncatedSVD"]
__getattr__ = exports(
    __name__,
    PCA="estimators.pca",
    OnlinePCA="estimators.online",
    ProbabilisticPCA="estimators.probabilistic",
    RobustPCA="estimators.robust",
    TruncatedSVD="estimators.truncated_svd",
)
