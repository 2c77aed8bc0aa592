import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from pcakit.diagnostics.association import r_squared

GROUPS = np.arange(60) % 3
SCORES = np.random.default_rng(0).normal(size=(60, 2)) + np.outer(GROUPS**2, [1, 0.4])


def adjusted(design, scores=SCORES):
    rows, terms = design.shape
    plain = np.array([LinearRegression().fit(design, y).score(design, y) for y in scores.T])
    return 1 - (1 - plain) * (rows - 1) / (rows - 1 - terms)


def test_categories_give_the_adjusted_r2_of_a_regression_on_indicators():
    expected = adjusted(np.eye(3)[GROUPS, 1:])
    np.testing.assert_allclose(r_squared(SCORES, GROUPS.astype(str)), expected)


def test_numbers_give_that_of_a_line_through_the_known_rows():
    numbers = np.where(np.arange(60) < 5, np.nan, GROUPS)
    np.testing.assert_allclose(r_squared(SCORES, numbers), adjusted(GROUPS[5:, None], SCORES[5:]))


@pytest.mark.parametrize("variable", [np.ones(60), np.full(60, np.nan), np.arange(60).astype(str)])
def test_a_constant_a_blank_or_an_identifier_explains_nothing(variable):
    np.testing.assert_array_equal(r_squared(SCORES, variable), 0)
