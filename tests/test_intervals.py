"""The intervals against their formulas, worked by hand."""

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis import leave_one_out
from analysis.resampling.intervals import error_interval, independent_cases, wilson


def test_the_widened_interval_by_hand():
    """For 10 mistakes in 50 rows of 10 predictors, h = 0.2. With 1 predictor, h = 0.4 x 0.4^2."""
    for p, h in [(10, 0.2), (1, 0.064), (500, 0.7)]:
        expected = wilson(0.2, 50 / (1 + 4.5 * h))[0], wilson(0.2, 50 / (1 + 1.25 * h))[1]
        assert error_interval(0.2, 50, p, 0.5) == pytest.approx(expected)
    assert error_interval(1 / 50, 50, 5, 0.5)[0] == 0 < error_interval(2 / 50, 50, 5, 0.5)[0]


def test_the_cases_of_clusters_by_hand():
    """Four clusters of five, with 0, 1, 2 and 5 mistakes: a mean of 2, and squares of 14."""
    flags, clusters = (np.arange(5) < np.array([[0], [1], [2], [5]])).ravel(), np.arange(20) // 5
    effect = (14 * 4 / 3 + 25 / 2) / (20 * 0.4 * 0.6 + 5 / 2)
    few = (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 3)) ** 2
    assert independent_cases(flags, clusters) == pytest.approx(20 / effect * few)


@given(st.sampled_from(["lda", "qda"]), st.integers(0, 99))
def test_a_validation_passes_its_own_figures_to_the_formula(method, seed):
    X, y = oracle.uneven(90, 4, 3, seed, shift=0.6)
    result, sizes = leave_one_out(X, y, method), np.bincount(y)
    guessing = max(np.mean(result.predicted.to_numpy()[:, None] != y), 2 / 3)
    effective_predictors = {"lda": 4, "qda": 4 * 90 / sizes.min()}[method]
    assert result.chance == pytest.approx(guessing)
    assert result.interval == pytest.approx(
        error_interval(result.error, 90, effective_predictors, guessing)
    )
    assert result.standard_interval == pytest.approx(wilson(result.error, 90))
    error, (for_low, for_high) = result.group_errors[0], np.array(result.cases) * sizes[0] / 90
    expected = wilson(error, for_low)[0], wilson(error, for_high)[1]
    assert list(result.group_intervals.loc[0]) == pytest.approx(expected)


def test_a_selection_widens_the_interval_unless_it_takes_every_predictor():
    X, y = oracle.uneven(80, 3, shift=0.6)
    assert leave_one_out(X, y, select=3).interval == leave_one_out(X, y).interval
    result = leave_one_out(X, y, select=1)
    ratio = min(result.error / result.chance, 1)
    h = max(3 / 80, 0.4 * ratio**2)
    assert result.cases == pytest.approx([80 / (1 + 5 * ratio + k * h) for k in (4.5, 1.25)])
