"""Logs and screening: each is fitted in every fold, and describes itself."""

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.feature_selection import f_classif

from analysis import InputError, bootstrap, cross_validate, fit, leave_one_out


def concentrations(n=45, groups=3, seed=0):
    """Two skewed columns, one with zeros, one that is negative once, and an indicator."""
    X, y = oracle.uneven(n, 5, groups, seed, shift=0.7)
    X = np.exp(X / X.std(axis=0))
    X[::7, 2], X[3, 3], X[:, 4] = 0, -1, X[:, 4] > 1
    return pd.DataFrame(X, columns=list("abcde")), y


def logs(X, new):
    X, new = X.copy(), new.copy()
    for j in range(X.shape[1]):
        if X[:, j].min() >= 0 and len(set(X[:, j])) > 2:
            zero = X[X[:, j] > 0, j].min() / 2
            for rows in (X, new):
                rows[:, j] = np.log([value if value > 0 else zero for value in rows[:, j]])
    return X, new


def plain_rule(priors, method, transform=None, screen=None):
    def rule(X, y, new):
        if transform:
            X, new = logs(X, new)
        if screen:
            kept = np.argsort(-f_classif(X, y)[0], kind="stable")[:screen]
            X, new = X[:, kept], new[:, kept]
        return oracle.posterior(X, y, new, priors, method)

    return rule


@given(st.integers(0, 99), st.sampled_from(oracle.METHODS), st.sampled_from([None, 3]))
def test_logs_are_taken_afresh_in_each_fit(seed, method, screen):
    frame, y = concentrations(seed=seed)
    priors, X = oracle.odd_priors(y), frame.to_numpy()
    rule = plain_rule(priors, method, "log", screen)
    options = {"method": method, "priors": priors, "transform": "log", "screen": screen}
    expected = oracle.held_out(X, y, np.arange(len(y)), rule)
    assert_allclose(leave_one_out(frame, y, **options).posterior, expected, atol=1e-7)
    assert_allclose(fit(frame, y, **options).posterior(frame - 0.5), rule(X, y, X - 0.5), atol=1e-7)


@given(st.integers(0, 99), st.sampled_from([*oracle.METHODS, "qda"]), st.sampled_from([1, 3]))
def test_screening_is_repeated_in_each_fit(seed, method, size):
    X, y = oracle.uneven(42, 80, 3, seed)
    units, priors = np.arange(42) // size, oracle.odd_priors(y)
    if size > 1 and method == "shrinkage_lda":
        method = "lda"  # the plain rule takes no clusters
    found = leave_one_out(X + 1e4, y, method, priors, screen=4, clusters=units)
    expected = oracle.held_out(X, y, units, plain_rule(priors, method, screen=4))
    assert_allclose(found.posterior, expected, atol=1e-6)


@pytest.mark.parametrize("steps", [{"transform": "log"}, {"screen": 2}], ids=str)
def test_the_bootstrap_repeats_each_step(steps):
    frame, y = concentrations()
    indices, rule = oracle.within_groups(y, 25), plain_rule(oracle.shares(y), "lda", **steps)
    expected = oracle.bootstrap_estimates(
        frame.to_numpy(), y, indices, lambda *tables: rule(*tables).argmax(axis=1)
    )
    assert_allclose(bootstrap(frame, y, indices=indices, **steps).estimates, expected)


@pytest.mark.parametrize(
    "options", [{"screen": 20}, {"screen": "best", "transform": "log"}], ids=str
)
def test_steps_stay_at_chance_on_noise(options):
    tables = np.random.default_rng(0).lognormal(size=(10, 40, 400))
    y = np.arange(40) % 2
    errors = [cross_validate(X, y, method="shrinkage_lda", **options).error for X in tables]
    assert np.mean(errors) == pytest.approx(0.5, abs=0.07)


def test_a_model_names_its_scale_and_asks_only_for_what_it_uses():
    frame, y = concentrations()
    model = fit(frame, y, transform="log")
    zero = frame.c[frame.c > 0].min() / 2
    assert list(model.means) == ["log(a)", "log(b)", f"log(c, 0 as {zero:.12g})", "d", "e"]
    assert_allclose(model.means["log(a)"], np.log(frame.a).groupby(y).mean())
    assert model.title == "LDA on logs" and model.why_no_tests is None
    assert "each zero in c" in model.describe(", ".join)[0]
    assert model.prepare(frame.assign(a=-1))["log(a)"].isna().all()

    model = fit(frame, y, transform="log", screen=3, select=2)
    assert model.title == "LDA on 2 selected predictors, from 3 screened predictors, from logs"
    assert len(model.needs) == 2 and model.why_no_tests and len(model.describe(", ".join)) == 4
    assert model.predict(frame[model.needs]).equals(model.predict(frame))
    with pytest.raises(InputError, match="no column"):
        model.predict(frame.drop(columns=model.needs[0]))


def test_screening_ranks_by_f_and_gives_ties_to_the_earlier_column():
    X, y = oracle.uneven(30, 6, shift=1)
    order = list(np.argsort(-f_classif(X, y)[0]))
    assert fit(X, y, screen=6).selected == order
    twice = np.column_stack([X, X, np.ones(30)])
    assert fit(twice, y, screen=3).selected == [order[0], order[0] + 6, order[1]]
    assert bootstrap(twice, y, 20, screen=1).selection_shares.iloc[6:].sum() == 0


def test_best_tries_logs_only_if_skewed_and_screening_only_if_wide():
    def tried(X, word):
        return any(word in title for title in fit(X, np.arange(60) % 2, "best").candidates.index)

    X = np.random.default_rng(0).normal(size=(60, 100))
    assert tried(np.exp(X[:, :3]), "logs") and not tried(X[:, :3] + 10, "logs")
    assert tried(X, "screened") and not tried(X[:, :50], "screened")


@pytest.mark.parametrize("steps", [{"transform": "sqrt"}, {"screen": 0}, {"screen": "all"}])
def test_a_bad_step_is_refused(steps):
    with pytest.raises(InputError, match=f"{next(iter(steps))} must be"):
        fit([1, 2, 4, 6], list("aabb"), **steps)


@pytest.mark.parametrize("steps", [{"transform": "log"}, {"screen": 4}, {"select": 4}], ids=str)
def test_directions_lost_after_a_step_are_counted(steps):
    """Three distinct rows in each of two groups leave four directions, and fewer leave fewer."""
    X, y = np.random.default_rng(0).lognormal(size=(12, 4)), np.arange(12) % 2
    indices = [np.resize(np.arange(distinct), 12) for distinct in (12, 6, 5, 4)]
    lost = 0 if "select" in steps else 2  # a selection stops before it loses a direction
    assert bootstrap(X, y, indices=indices, **steps).n_singular == lost


def test_best_tries_logs_only_with_methods_that_have_no_components():
    X = np.random.default_rng(0).lognormal(size=(60, 3))
    titles = fit(X, np.arange(60) % 2, "best").candidates.index
    assert [each for each in titles if "logs" in each] == [
        f"{method} on logs" for method in ("LDA", "shrinkage LDA", "QDA")
    ]


@pytest.mark.parametrize(
    ("columns", "subject"),
    [
        ("ab", "All the predictors were"),
        ("ae", "All the predictors with more than two values were"),
        ("abd", "All the predictors, except d, were"),
        ("ade", "The values of a were"),
    ],
)
def test_the_sentence_on_logs_names_no_indicator(columns, subject):
    frame, y = concentrations()
    assert fit(frame[list(columns)], y, transform="log").describe(", ".join)[0].startswith(subject)


def test_a_screened_predictor_is_not_counted_where_the_selection_keeps_nothing():
    X, y = np.random.default_rng(0).normal(size=(30, 4)), np.arange(30) % 2
    indices, steps = oracle.within_groups(y, 30), {"screen": 2, "select": "stepwise"}
    chosen = [np.isin(range(4), fit(X[i], y[i], **steps).selected) for i in indices]
    assert not np.any(chosen, axis=1).all()
    for resample, expected in zip(indices, chosen, strict=True):
        assert_allclose(bootstrap(X, y, indices=[resample], **steps).selection_shares, expected)
