"""The one analysis of a run: what it quotes, what it compares, and what it can afford."""

from dataclasses import replace

import numpy as np
import oracle
import pandas as pd
import pytest
from coverage_study import Trial
from hard_populations import Clustered, Factored, UnequalSpread
from numpy.testing import assert_allclose

from analysis import analyse, bootstrap, cross_validate, fit, leave_one_out, read_table
from analysis.models.procedure import Procedure
from analysis.resampling import budget
from analysis.resampling.validation import quote, shortcut
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate


@pytest.fixture
def data_of(tmp_path):
    def write_and_read(X, y, cluster="none", **columns):
        table = pd.DataFrame(X).add_prefix("v").assign(group=y, **columns)
        table.to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv", cluster=cluster)

    return write_and_read


def test_every_figure_is_that_of_the_public_function_with_the_same_options(data_of):
    X, y = oracle.uneven(90, 4)
    data = data_of(X, y, "person", person=np.arange(90) * 7 % 23)
    options = {"priors": "equal", "threshold": 0.4, "positive": 0}
    found = analyse(data, select=2, seed=3, n_folds=4, n_repeats=2, n_resamples=40, **options)
    assert found.by_row.error == leave_one_out(X, y, select=2, **options).error
    options["clusters"] = data.clusters.to_numpy()
    assert found.quoted.interval == leave_one_out(X, y, select=2, **options).interval
    assert found.k_fold.error == cross_validate(X, y, 4, 2, 3, select=2, **options).error
    expected = bootstrap(X, y, 40, seed=3, select=2, **options).estimates
    assert_allclose(found.bootstrap.estimates, expected)
    assert list(found.comparison) == ["lda", "pca_lda", "shrinkage_lda", "qda", "logistic"]
    for name, outcome in found.comparison.items():
        assert outcome.error == cross_validate(X, y, 4, 2, 3, name, **options).error
    errors = [leave_one_out(X, y, select=count, **options).error for count in range(1, 5)]
    assert list(found.curve.error) == errors
    assert list(found.curve.entered) == [f"v{j}" for j in fit(X, y, select=4).selected]


def test_the_shape_decides_the_method(data_of):
    def method(p, **options):
        return analyse(data_of(*oracle.table(22, p)), n_resamples=20, **options).model.method

    assert [method(10), method(11), method(30, select=3)] == ["lda", "shrinkage_lda", "lda"]


@pytest.mark.parametrize(("p", "method"), [(19, "lda"), (20, "shrinkage_lda")])
def test_the_functions_take_auto_too(p, method):
    assert fit(*oracle.uneven(40, p), method="auto").method == method


def test_a_group_in_one_cluster_has_no_quoted_error(data_of):
    X, y = oracle.table(40, 2)
    found = analyse(data_of(X, y, "site", site=np.where(y, 9, np.arange(40) % 5)))
    assert found.quoted is None and not found.comparison
    assert list(found.model.sample.lone_groups) == [1]


def test_the_budget_counts_the_refits_that_a_shortcut_leaves(data_of, monkeypatch):
    monkeypatch.setattr(budget, "LEAVE_ONE_OUT", 1)
    X, y = oracle.uneven(60, 3)
    assert analyse(data_of(X, y)).quoted.scheme == "leave-one-out"
    slow = analyse(data_of(X, y), method="pca_lda")
    assert slow.quoted.scheme == "10-fold" and slow.leave_one_out is None
    # With an eigenvalue at the cut-off for singularity, any row could move it across.
    unit = np.linalg.qr(oracle.residuals(X, y)[1])[0]
    X = np.column_stack([unit[:, 0], unit[:, 0] + np.sqrt(2.001e-8) * unit[:, 1], unit[:, 2] + y])
    assert analyse(data_of(X, y)).quoted.scheme == "10-fold"


def test_rivals_share_fewer_repeats_when_one_is_dear(data_of, monkeypatch):
    X, y = oracle.uneven(60, 3)
    monkeypatch.setattr(budget, "REPEATS", 1e7)
    found = analyse(data_of(X, y))
    assert found.k_fold.error == cross_validate(X, y, n_repeats=5).error
    assert {each.scheme for each in found.comparison.values()} == {"10-fold"}
    assert found.rivals.own.error == cross_validate(X, y).error


def test_resamples_fall_as_fits_grow_dear():
    assert [budget.n_resamples(10.0**power) for power in (4, 8, 9, 10, 12)] == [
        2000,
        200,
        50,
        20,
        0,
    ]


def test_a_text_value_used_once_needs_no_refit():
    X, y = oracle.uneven(200, 2)
    levels = np.where(np.arange(200) < 30, np.arange(200) + 3, np.arange(200) % 3)
    X = np.column_stack([X, levels[:, None] == np.arange(1, 33)])
    assert len(shortcut(Procedure.of(X, y, "lda", "equal"))[1]) == 0


def test_shrinkage_does_not_hand_a_wide_table_to_its_larger_group():
    setting = Setting(20, 5000, 11, shares=(0.4, 0.6))
    runs = simulate([setting], Trial("shrinkage_lda"), 20, n_jobs=1)
    assert runs.truth.mean() < 0.1 and abs(runs.bias.mean()) < 0.05


def test_the_quoted_error_of_wide_pca_is_fair():
    setting = Setting(12, 4000, 13)
    assert leave_one_out(*setting.draw(np.random.default_rng(0)), "pca_lda").error > 0.3
    assert abs(simulate([setting], Trial("pca_lda"), 30, n_jobs=1).bias.mean()) < 0.06


@pytest.mark.parametrize("setting", [Setting(60, 42, 5), Setting(40, 2, 0)])
def test_the_interval_covers_where_wilsons_does_not(setting):
    runs = simulate([setting], Trial(), 600, n_jobs=1)
    assert runs.wilson_covers.mean() < 0.9 < runs.covers.mean()


def test_the_interval_covers_with_few_strong_clusters():
    setting = Clustered(80, 3, 1.5, n_clusters=10, dependence=0.9, uneven=True)
    assert simulate([setting], Trial(), 300, n_jobs=1).covers.mean() >= 0.9


@pytest.mark.parametrize(
    "setting",
    [Factored(30, 8, 3, shares=(0.3, 0.7)), UnequalSpread(30, 3, 2, ratio=2), Clustered(30, 3, 2)],
    ids=lambda setting: type(setting).__name__,
)
def test_a_hard_populations_true_error_matches_new_cases(setting):
    random = np.random.default_rng(1)
    model = fit(*setting.draw(random))
    many = {"n_clusters": 20_000} if isinstance(setting, Clustered) else {}
    X, y = replace(setting, n=100_000, **many).draw(random)
    assert setting.exact_error(model) == pytest.approx(np.mean(model.predict(X) != y), abs=0.012)


def test_clusters_that_admit_no_two_folds_get_three():
    """Any two folds of these clusters would put all of some group in one."""
    y, clusters = np.repeat([0, 1, 2], 6), np.repeat([0, 1, 1, 2, 2, 0], 3)
    X = np.random.default_rng(0).normal(size=(18, 5))
    found = quote(Procedure.of(X, y, "lda", "equal", None, clusters=clusters))
    assert found.quoted.scheme == "3-fold by cluster"
