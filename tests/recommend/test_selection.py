import numpy as np
import pytest

from pcakit_recommend.ranking import best_items


@pytest.mark.parametrize("items", [30, 645, 9003])
def test_the_best_items_are_those_of_a_full_sort(items):
    scores = np.random.default_rng(0).normal(size=(50, items))
    scores[0, -1] = 9
    np.testing.assert_array_equal(best_items(scores, 20), np.argsort(-scores)[:, :20])
