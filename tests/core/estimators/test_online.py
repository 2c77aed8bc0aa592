import pickle

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from pcakit import PCA, OnlinePCA


def stream(rows, seed, noise):
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(2000, 3))).Q
    signal = rng.normal(size=(rows, 3)) * [9, 6, 4] @ axes.T
    return signal + seed + noise * rng.normal(size=signal.shape), axes


def test_it_is_exact_on_a_low_rank_stream_in_batches_of_any_size():
    x, _ = stream(120, seed=5, noise=0)
    online = OnlinePCA(3)
    for batch in np.split(x, [1, 2, 50]):
        online.partial_fit(batch)
    exact = PCA(3).fit(x)
    np.testing.assert_allclose(online.explained_variance_ratio_, exact.explained_variance_ratio_)
    np.testing.assert_allclose(online.transform(x), exact.transform(x), atol=1e-8)


def test_forgetting_follows_a_change_in_little_memory():
    (old, _), (new, axes) = stream(500, seed=0, noise=0.05), stream(900, seed=1, noise=0.05)
    quick, slow = (OnlinePCA(3, forgetting=f).fit(old).partial_fit(new) for f in (0.98, 1))
    assert subspace_angles(quick.components_.T, axes).max() < 0.15
    assert subspace_angles(slow.components_.T, axes).max() > 1
    assert len(pickle.dumps(quick)) < 2000 * 8 * 40


def test_negative_oversampling_cannot_cost_a_component():
    with pytest.raises(ValueError, match="n_oversamples=-1"):
        OnlinePCA(2, n_oversamples=-1).fit(np.eye(3))
