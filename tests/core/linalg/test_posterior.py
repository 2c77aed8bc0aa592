import numpy as np

from pcakit.linalg import decompose
from pcakit.linalg.posterior import fill_hidden


def test_filling_is_the_conditional_mean_of_the_gaussian():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 6)) @ rng.normal(size=(6, 6)) + 3
    basis, hidden = decompose(x, 3).basis, np.arange(6) % 3 == 0
    covariance = basis.axes.T * basis.variances @ basis.axes + 0.2 * np.eye(6)
    gain = np.linalg.solve(covariance[~hidden][:, ~hidden], covariance[~hidden][:, hidden])
    expected = x.copy()
    expected[:, hidden] = basis.mean[hidden] + (x - basis.mean)[:, ~hidden] @ gain
    np.testing.assert_allclose(
        fill_hidden(basis, np.where(hidden, np.nan, x), hidden, 0.2), expected
    )
