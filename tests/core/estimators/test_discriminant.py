import numpy as np
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from pcakit.estimators.discriminant import ClassScatter


def test_without_a_ridge_the_discriminants_are_scikit_learns():
    x, y = load_wine(return_X_y=True)
    ours = x @ ClassScatter.of(x, y).discriminants(ridge=0)
    theirs = LinearDiscriminantAnalysis().fit_transform(x, y)
    np.testing.assert_allclose(np.abs(np.corrcoef(ours.T, theirs.T)[:2, 2:]), np.eye(2), atol=1e-8)


def test_classes_of_one_member_can_be_whitened():
    np.testing.assert_allclose(
        ClassScatter.of(np.eye(3), np.arange(3)).whitener(0.25), 2 * np.eye(3)
    )
