"""Every plan holds out and draws whole clusters, whether they lie in one group or span several."""

from functools import partial

import numpy as np
import oracle
import pandas as pd
import pytest
from hard_populations import Clustered
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from analysis import InputError, bootstrap, cross_validate, fit, leave_one_out
from analysis.models.arguments import prepare
from analysis.resampling import plans

both_kinds = pytest.mark.parametrize("spanning", [False, True])


def clustered(spanning, n=120, p=3, groups=3, count=7, seed=0):
    """Clusters of unequal sizes, each with a shift of its own."""
    X, y = oracle.uneven(n, p, groups, seed)
    random = np.random.default_rng(seed)
    clusters = (count * random.random(n) ** 1.5).astype(int) + (0 if spanning else count * y)
    shifts = random.normal(size=(clusters.max() + 1, p)) * X.std(axis=0)
    return X + shifts[clusters], y, clusters


@both_kinds
@pytest.mark.parametrize("method", ["lda", "pca_lda", "qda"])
@pytest.mark.parametrize("n", [120, 400])
def test_leaving_out_clusters_equals_a_refit_loop(spanning, method, n):
    X, y, clusters = clustered(spanning, n)
    priors = oracle.odd_priors(y)
    rule = partial(oracle.posterior, priors=priors, method=method)
    result = leave_one_out(X, y, method, priors, clusters=[f"c{each}" for each in clusters])
    assert_allclose(result.posterior, oracle.held_out(X, y, clusters, rule), atol=1e-9)
    assert result.scheme == "leave-one-cluster-out"


@both_kinds
@pytest.mark.parametrize("p", [3, 40, 150])
def test_shrinkage_counts_the_clusters_of_each_fit(spanning, p):
    X, y, clusters = clustered(spanning, 90, p)
    priors = oracle.odd_priors(y)
    found = leave_one_out(X, y, "shrinkage_lda", priors, clusters=clusters).posterior
    for cluster in np.unique(clusters):
        kept = clusters != cluster
        rule = {"priors": priors, "method": "shrinkage_lda", "clusters": clusters[kept]}
        expected = oracle.posterior(X[kept], y[kept], X[~kept], **rule)
        assert_allclose(found[~kept], expected, atol=1e-6)


def test_replicates_on_a_wide_table_do_not_hand_every_case_to_the_larger_group():
    population = Clustered(36, 3000, 11, shares=(1 / 3, 2 / 3), n_clusters=12, dependence=0.9)
    X, y = population.draw(np.random.default_rng(0))
    assert population.exact_error(fit(X, y, "shrinkage_lda")) > 0.3  # which counts the rows
    assert population.exact_error(fit(X, y, "shrinkage_lda", clusters=population.clusters)) < 0.1


def test_one_large_cluster_does_not_hand_every_case_to_its_group():
    random = np.random.default_rng(0)
    clusters = np.arange(16).repeat([20] + [2] * 15)
    y, new_y = (clusters > 5).astype(int), np.arange(1000) % 2
    X = random.normal(size=(16, 200))[clusters] + random.normal(0, 0.3, (50, 200)) + y[:, None] / 2
    new = random.normal(0, np.hypot(1, 0.3), (1000, 200)) + new_y[:, None] / 2
    model = fit(X, y, "shrinkage_lda", "equal", clusters=clusters)
    assert np.mean(model.predict(new) != new_y) < 0.06


def test_resamples_of_ones_own_must_keep_clusters_whole():
    X, y, clusters = clustered(False)
    whole = [np.arange(len(y))]
    assert bootstrap(X, y, indices=whole, clusters=clusters).n_resamples == 1
    with pytest.raises(InputError, match="Resample 1 of indices takes only part of a cluster"):
        bootstrap(X, y, indices=[*whole, *oracle.within_groups(y, 1)], clusters=clusters)


@both_kinds
@given(st.integers(0, 99), st.integers(1, 30))
def test_a_level_or_a_direction_that_one_cluster_holds(spanning, seed, p):
    X, y, clusters = clustered(spanning, 40, p, 2, 6, seed)
    X = np.column_stack([X, clusters == clusters[0]])

    def rule(rows, groups, new):
        return fit(rows, groups, priors=oracle.shares(y)).posterior(new)

    expected = oracle.held_out(X, y, clusters, rule)
    assert_allclose(leave_one_out(X, y, clusters=clusters).posterior, expected, atol=1e-6)


@both_kinds
def test_folds_keep_clusters_whole(spanning):
    X, y, clusters = clustered(spanning)
    sample = prepare(X, y, clusters=clusters)
    folds = sample.unsort(plans.Folds(sample, 4, 1, seed=3).of_row[0])
    assert pd.Series(folds).groupby(clusters).nunique().eq(1).all() and len(set(folds)) == 4
    expected = oracle.held_out(X, y, folds, partial(oracle.posterior, priors=oracle.shares(y)))
    assert_allclose(cross_validate(X, y, 4, 1, 3, clusters=clusters).posterior, expected, atol=1e-9)


def test_no_fold_takes_all_of_a_group():
    clusters = np.arange(60) // 6
    y = np.where((np.arange(60) % 6 == 0) & (clusters < 2), 1, 0)
    y[[1, 13]] = 2
    X = oracle.table(60, 2)[0]
    assert np.isfinite(cross_validate(X, y, 2, 30, clusters=clusters).error)


@both_kinds
@pytest.mark.parametrize("stratified", [True, False])
def test_the_bootstrap_draws_whole_clusters(spanning, stratified):
    X, y, clusters = clustered(spanning)
    result = bootstrap(X, y, 30, stratified, clusters=clusters)
    counts = np.array([result.model.sample.unsort(row) for row in np.vstack(list(result.plan))])
    by_cluster = pd.DataFrame(counts.T).groupby(clusters)
    assert by_cluster.nunique().eq(1).all(axis=None)
    assert by_cluster.first().sum().eq(len(set(clusters))).all() and counts.max() > 1
    indices = [np.repeat(np.arange(len(y)), times) for times in counts]
    expected = oracle.bootstrap_estimates(
        X, y, indices, lambda *tables: oracle.posterior(*tables, oracle.shares(y)).argmax(axis=1)
    )
    assert_allclose(result.estimates, expected, atol=1e-12)
    first = fit(X[indices[0]], y[indices[0]], priors=oracle.shares(y))
    assert result.replicates.on_resample[0] == pytest.approx(first.apparent_error)


def test_a_cluster_counts_with_its_rarest_group():
    """So no stratified resample loses a group that only two of twenty clusters hold."""
    y = np.isin(np.arange(100), [0, 1, 50, 51]).astype(int)
    X, clusters = oracle.table(100, 2)[0], np.arange(100) // 5
    assert bootstrap(X, y, 200, clusters=clusters).n_redrawn == 0
    assert bootstrap(X, y, 200, stratified=False, clusters=clusters).n_redrawn > 0


def test_clusters_of_one_row_change_nothing():
    X, y = oracle.uneven(30, 3)
    names = np.random.default_rng(0).permutation(30)
    for plan in (leave_one_out, cross_validate, partial(bootstrap, n_resamples=50)):
        assert plan(X, y, clusters=names).summary() == plan(X, y).summary()


def test_the_inner_choice_respects_clusters():
    """On noise in tight clusters, every candidate's inner error is near chance."""
    random = np.random.default_rng(0)
    clusters = np.arange(300) // 10
    X = random.normal(size=(30, 25))[clusters] + random.normal(scale=0.05, size=(300, 25))
    assert fit(X, clusters % 2, "best").candidates.min() < 15
    assert fit(X, clusters % 2, "best", clusters=clusters).candidates.min() > 75


@pytest.mark.parametrize("plan", [leave_one_out, cross_validate, bootstrap])
def test_bad_clusters_name_their_cause(plan):
    X, y = oracle.table(24, 2)
    with pytest.raises(InputError, match="Group '0' lies in one cluster, so no honest"):
        plan(X, y, clusters=np.where(y == 0, -1, np.arange(24)))
    with pytest.raises(InputError, match="each of the 24 rows"):
        plan(X, y, clusters=[1, 2])
    with pytest.raises(InputError, match="missing at position 23"):
        plan(X, y, clusters=[*range(23), None])
