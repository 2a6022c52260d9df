"""The intervals against statsmodels, against resampling, and against a known truth."""

import numpy as np
import oracle
import pytest
from coverage_study import Trial
from hard_populations import Clustered, TwoUseful
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.api import OLS
from statsmodels.stats.proportion import proportion_confint

from analysis import cross_validate, leave_one_out
from analysis.resampling import roc
from analysis.resampling.intervals import Share, design_effect, error_interval, inflation, wilson
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate


def width(interval):
    return interval[1] - interval[0]


def plain_interval(mistakes, rows, predictors):
    factors = inflation(mistakes / rows, 0.5, predictors / rows, 0)
    return error_interval(Share(mistakes, rows, rows), 0.5, factors)


def bunched(mistakes, size):
    """Flags and clusters, for clusters of one size with so many mistakes each."""
    flags = np.arange(size) < np.array(mistakes)[:, None]
    return flags.ravel().astype(float), np.arange(flags.size) // size


# Independent rows


@given(st.floats(0, 1), st.floats(0.5, 1e6))
def test_wilsons_interval_is_that_of_statsmodels(share, cases):
    expected = proportion_confint(share * cases, cases, method="wilson")
    assert wilson(share, cases) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("method", "shape", "expected"),
    [
        ("lda", (120, 2, 2), [0.162917, 0.330617, 0.28353, 0.609755]),
        ("lda", (50, 12, 3), [0.184831, 0.498016, 0.183888, 0.771046]),
        ("lda", (30, 26, 2), [0.107518, 0.575518, 0.043226, 0.691861]),
        ("qda", (90, 4, 3), [0.161794, 0.378709, 0.20578, 0.678796]),
    ],
)
def test_intervals_on_independent_rows_are_those_of_release_2_1(method, shape, expected):
    X, y = oracle.uneven(*shape, shift=0.6)
    result = leave_one_out(X, y, method)
    assert [*result.interval, *result.group_intervals.loc[0]] == pytest.approx(expected, abs=1e-6)


def test_the_lower_limit_of_an_auc_is_that_of_release_2_1():
    result = leave_one_out(*oracle.uneven(30, 3, shift=0.6))
    assert roc.area_under_curve(result, 1).low == pytest.approx(0.228529, abs=1e-6)


def test_no_error_however_large_shows_a_rule_to_be_worse_than_guessing():
    lows = {plain_interval(mistakes, 40, 2)[0] for mistakes in range(20, 41)}
    assert len(lows) == 1 and 0 < lows.pop() < 0.5
    assert plain_interval(21, 40, 2)[1] == pytest.approx(plain_interval(20, 40, 2)[1], abs=0.002)


def test_a_rule_that_favours_the_small_group_can_be_worse_than_a_coin():
    X, y = np.random.default_rng(0).normal(size=(400, 2)), np.arange(400) < 40
    result = leave_one_out(X, y, threshold=0.01)
    assert 0.8 < result.interval[0] < 0.9 < result.interval[1]  # it calls every case positive


def test_it_takes_two_mistakes_to_lift_the_lower_limit():
    assert plain_interval(1, 50, 5)[0] == 0 < plain_interval(2, 50, 5)[0]


@given(st.integers(0, 999), st.sampled_from([0, 0.3, 3]), st.booleans(), st.sampled_from([None, 1]))
def test_a_wider_interval_contains_the_standard_one(seed, shift, clustered, select):
    X, y = oracle.uneven(36, 2, seed=seed, shift=shift)
    clusters = np.arange(36) // 3 if clustered else None
    result = leave_one_out(X, y, priors="equal", select=select, clusters=clusters)
    measures = roc.measures(result, 1)
    standard = {title: share.interval for title, share in roc.shares(result, 1).items()}
    standard["AUC"] = roc.area_under_curve(result, 1).standard_interval
    pairs = [(measures.loc[title, ["low", "high"]], each) for title, each in standard.items()]
    for (low, high), inner in [*pairs, (result.interval, result.standard_interval)]:
        assert 0 <= low <= inner[0] + 1e-12 and inner[1] - 1e-12 <= high <= 1


# Clusters


def test_the_design_effect_is_that_of_a_cluster_robust_regression():
    random = np.random.default_rng(0)
    clusters = random.choice(25, 400, p=np.arange(1, 26) / 325)
    flags = (random.random(400) < random.beta(1, 3, 25)[clusters]).astype(float)
    mean = OLS(flags, np.ones(400))
    robust = mean.fit(cov_type="cluster", cov_kwds={"groups": clusters}).bse[0]
    expected = (robust / mean.fit(cov_type="HC0").bse[0]) ** 2
    assert 2 < expected == pytest.approx(design_effect(flags, clusters))


def test_clusters_are_never_worth_more_than_their_rows_nor_less_than_copies_of_one_row():
    assert design_effect(*bunched([2] * 29 + [3], 10)) == 1
    assert design_effect(*bunched([10, 0, 0, 0], 10)) == 10


@pytest.mark.parametrize(
    ("mistakes", "cases"),
    [
        ([2] * 11, 110 * (1.960 / 2.228) ** 2),  # t on 10 degrees of freedom, from a printed table
        ([1] * 4 + [0] * 7, 110 * (1.960 / 3.182) ** 2),  # and on 3
        ([1] + [0] * 10, 11),
        ([0] * 11, 11),
        ([10] * 11, 11),
    ],
)
def test_only_clusters_with_mistakes_show_that_rows_go_wrong_separately(mistakes, cases):
    flags, clusters = bunched(mistakes, 10)
    assert Share.of(flags, clusters).cases == pytest.approx(cases, rel=1e-3)
    assert Share.of(1 - flags, clusters).cases == pytest.approx(cases, rel=1e-3)


def test_copies_of_rows_in_clusters_count_as_the_rows_themselves():
    X, y = oracle.uneven(200, 40)
    single = leave_one_out(X, y)
    copied = leave_one_out(X.repeat(5, 0), y.repeat(5), clusters=np.arange(1000) // 5)
    assert copied.interval == pytest.approx(single.interval, abs=0.001)


def test_no_mistake_in_seven_sites_beats_guessing():
    sites = np.repeat(np.arange(7), [33, 10, 7, 7, 13, 13, 18])
    y = sites < 2
    X = np.random.default_rng(0).normal(size=(101, 10)) + 4 * y[:, None]
    result = leave_one_out(X, y, clusters=sites)
    assert result.error == 0 and 0.3 < result.interval[1] < result.baseline


@pytest.mark.parametrize("seed", range(4))
def test_many_rows_in_clusters_get_little_more_than_resampling_the_clusters_gives(seed):
    setting = Clustered(2500, 80, 2.5, n_clusters=30, dependence=0.3, spanning=True)
    random = np.random.default_rng(seed)
    result = leave_one_out(*setting.draw(random), clusters=setting.clusters)
    totals = result.wrong.groupby(setting.clusters).agg(["sum", "size"]).to_numpy()
    mistakes, rows = random.choice(totals, (4000, 30)).sum(axis=1).T
    resampled = np.quantile(mistakes / rows, [0.025, 0.975])
    assert 1 < width(result.interval) / width(resampled) < 1.5


# Selection


def test_a_selection_of_every_predictor_costs_nothing():
    X, y = oracle.uneven(80, 3, shift=0.6)
    assert leave_one_out(X, y, select=3).interval == leave_one_out(X, y).interval


@pytest.mark.parametrize("p", [5, 60])
@pytest.mark.parametrize("validate", [leave_one_out, cross_validate])
def test_a_stable_selection_costs_little_however_many_predictors_it_passes_over(validate, p):
    X, y = TwoUseful(100, p, 2).draw(np.random.default_rng(0))
    selecting, knowing = validate(X, y, select=2), validate(X[:, :2], y)
    assert selecting.predicted.equals(knowing.predicted)
    assert width(knowing.interval) < width(selecting.interval)
    assert width(selecting.interval) < 1.5 * width(selecting.standard_interval)


def test_a_selection_that_hangs_in_the_balance_costs_more_than_a_stable_one():
    """A near copy of a selected predictor changes no class, but takes its place in some folds."""
    X, y = TwoUseful(100, 3, 2).draw(np.random.default_rng(0))
    stable = leave_one_out(X, y, select=2)
    X[:, 2] = X[:, 0] + 1e-4 * OLS(X[:, 2], np.c_[X[:, :2], y, 1 - y]).fit().resid
    balanced = leave_one_out(X, y, select=2)
    assert balanced.predicted.equals(stable.predicted)
    assert width(balanced.interval) > 1.15 * width(stable.interval)


@pytest.mark.parametrize(
    ("setting", "trial"),
    [
        (Setting(40, 12, 0), Trial(select=1)),
        (Clustered(192, 12, 3.5, n_clusters=24, dependence=0.9, uneven=True), Trial()),
    ],
)
def test_the_interval_covers_the_truth_after_a_selection_and_with_clusters(setting, trial):
    assert simulate([setting], trial, 300, n_jobs=1).covers.mean() > 0.9
