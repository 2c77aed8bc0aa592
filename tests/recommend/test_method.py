import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from recommend.manual import tastes
from sklearn.metrics import ndcg_score

from pcakit_recommend import Recommender, evaluation, spectral
from pcakit_recommend.log import FIT, TEST, VALIDATION, Log
from pcakit_recommend.quality import Quality
from pcakit_recommend.ranking import best_items, measure
from pcakit_recommend.spectral import Batch, Recipe, factorise

LOG = tastes()


@pytest.fixture(scope="module")
def model():
    return Recommender().fit(LOG["user"], LOG["item"], LOG["timestamp"])


def test_one_hit_in_a_list_of_three_is_a_precision_of_a_third():
    metrics = measure(np.array([[0, 1, 2]]), sp.csr_array([[False, True, False, False]]))
    np.testing.assert_allclose(metrics, [[1 / np.log2(3), 1, 1 / 3]])


def test_ndcg_is_that_of_scikit_learn():
    scores, chances = np.random.default_rng(0).random((2, 20, 40))
    ours = measure(best_items(scores, 5), sp.csr_array(chances < 0.3))[:, 0].mean()
    assert ours == pytest.approx(ndcg_score(chances < 0.3, scores, k=5))


def test_the_margin_of_coverage_is_that_of_leaving_each_user_out():
    lists = best_items(np.random.default_rng(0).random((30, 200)), 5)
    coverage = Quality.of(evaluation.Test(lists, np.zeros((30, 3))), np.ones(200)).coverage
    others = [len(np.unique(np.delete(lists, user, axis=0))) / 200 for user in range(30)]
    assert coverage.value == len(np.unique(lists)) / 200
    assert coverage.margin == pytest.approx(1.96 * np.sqrt(29 * np.var(others)))


@pytest.mark.parametrize(
    ("users", "dense_items", "rare_overlap"),
    [(1, 99, 0), (90, 99, 0), (90, 0, np.inf), (90, 0, 0)],
    ids=["one user", "through A'A", "sparse product", "in passes"],
)
def test_scores_follow_the_formula(monkeypatch, users, dense_items, rare_overlap):
    monkeypatch.setattr(spectral, "DENSE_ITEMS", dense_items)
    monkeypatch.setattr(spectral, "RARE_OVERLAP", rare_overlap)
    x = pd.crosstab(LOG["user"], LOG["item"]).to_numpy(np.float32)
    a = x * x.sum(axis=1, keepdims=True) ** -0.3 * x.sum(axis=0) ** -0.1
    w, v = np.linalg.eigh(a.T @ a)
    g, tail = 1 / (1 + (w[-4] / w) ** 4), 0.3 * w / w[-4]
    expected = a @ (v * (g * (1 - tail) + tail)) @ v.T * x.sum(axis=0) ** -0.1
    factors = factorise(sp.csr_array(x), 0.3, 0.1, 36, 0)
    recipe = Recipe("tuned", 4, 0.3, 0.1, 0.3, -0.2)
    scores = Batch(factors, factors.liked[:users]).affinities(recipe) * factors.item_factors(recipe)
    np.testing.assert_allclose(scores, expected[:users], atol=1e-3)


def test_each_users_latest_rows_are_tested_and_those_before_them_validate():
    user, item, _, time = LOG.to_numpy().T
    log = Log.of(np.arange(90), np.arange(36), user, item, np.ones(len(user), bool), time)
    rng = np.random.default_rng(0)
    parts = log.parts(rng)
    in_order = parts[np.lexsort((log.time, log.user))].reshape(90, 8)
    assert set(parts) == {FIT, VALIDATION, TEST}
    assert (np.diff(in_order) >= 0).all()
    np.testing.assert_array_equal(log.reshuffled(parts, rng) == TEST, parts == TEST)


def test_an_unknown_user_gets_the_bestsellers(model):
    table, counts = model.recommend("nobody", 5), LOG["item"].value_counts()
    assert set(table["source"]) == {"popularity"}
    np.testing.assert_allclose(table["score"], counts[:5] / 90, rtol=1e-6)


def test_a_basket_of_a_users_history_gets_their_list(model):
    basket = model.for_basket([*LOG.query("user == 4")["item"], "unknown"], 3)
    pd.testing.assert_frame_equal(basket, model.recommend(4, 3).drop(columns="user"))


def test_ids_come_singly_or_in_any_collection(model):
    first, second = model.recommend("4", 2)["item"]
    assert list(model.recommend({4.0}, 1, block=first)["item"]) == [second]
    assert model.recommend([]).empty
    assert set(model.similar(0, 5)["similar"].astype(int)) < set(range(1, 12))


def test_popular_items_fill_a_list_that_the_users_group_cannot():
    model = Recommender("puresvd", 3).fit(LOG["user"], LOG["item"])
    assert list(model.recommend(0, 6)["source"]) == ["model"] * 4 + ["popularity"] * 2


def test_mistakes_are_named(model):
    with pytest.raises(ValueError, match="missing"):
        Recommender().fit([1, None], [1, 2])
    with pytest.raises(ValueError, match="one entry each"):
        Recommender().fit([1, 2], [1, 2], [5])
    with pytest.raises(ValueError, match="top=0"):
        model.recommend(1, 0)
    with pytest.raises(KeyError, match="zz"):
        model.similar("zz")
