import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

from pcakit import PCA

X = np.random.default_rng(0).normal(size=(3000, 8)) * np.arange(1, 9) + 1e6


def test_two_worker_processes_give_the_answer_of_one():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        model = PCA(3, whiten=True)
        scores = model.fit_transform(da.from_array(X, chunks=(130, 5)))
        assert isinstance(scores, da.Array)
        np.testing.assert_allclose(
            scores.compute(), PCA(3, whiten=True).fit_transform(X), atol=1e-7
        )


def test_a_filter_may_leave_chunks_empty_and_of_unknown_length():
    kept = (np.arange(len(X)) > 1000) & (X[:, 0] > 1e6)
    lazy = da.from_array(X, chunks=(500, 8))[da.from_array(kept, chunks=500)]
    np.testing.assert_allclose(
        PCA(2).fit_transform(lazy).compute(), PCA(2).fit_transform(X[kept]), atol=1e-7
    )


def test_nan_in_a_chunk_is_refused():
    with pytest.raises(ValueError, match="Column 7"):
        PCA().fit(da.from_array(np.where(X.max() == X, np.nan, X), chunks=500))
