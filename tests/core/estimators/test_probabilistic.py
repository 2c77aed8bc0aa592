import numpy as np
from sklearn.decomposition import PCA
from sklearn.utils.estimator_checks import parametrize_with_checks

from pcakit import ProbabilisticPCA


@parametrize_with_checks([ProbabilisticPCA(1)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_without_gaps_the_scores_are_those_of_pca():
    x = np.random.default_rng(0).normal(size=(80, 5)) * [5, 3, 1, 1, 1]
    np.testing.assert_allclose(ProbabilisticPCA(2).fit_transform(x), PCA(2).fit_transform(x))


def test_gaps_in_a_low_rank_table_are_recovered():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 2)) @ rng.normal(size=(2, 12)) + 7
    holed = np.where(rng.random(x.shape) < 0.15, np.nan, x)
    np.testing.assert_allclose(ProbabilisticPCA(2).fit(holed).impute(holed), x, atol=0.01)
