"""The comparison of methods, and the one next step that it advises."""

import numpy as np
import oracle
import pandas as pd
import pytest
from scipy.stats import binomtest

from analysis import analyse, cross_validate, read_table
from analysis.models.methods import REGISTRY
from analysis.models.methods.lda import LDA
from analysis.resampling import budget
from analysis.results import comparison

QUICK = {"n_resamples": 20, "n_repeats": 1}


def result_of(X, y, **options):
    table = pd.DataFrame(X).add_prefix("v").assign(group=y)
    return analyse(read_table(table), **QUICK | options)


def concentrations():
    X, y = oracle.uneven(300, 3, seed=2, shift=1.5)
    return np.exp(2.5 * X / X.std(axis=0)), y


def genes():
    y = np.repeat([0, 1], [26, 34])
    X = np.random.default_rng(0).normal(size=(60, 2500))
    X[:, :25] += 1.15 * y[:, None]
    return X, y


def curved():
    X, y = oracle.uneven(200, 3, shift=0)
    return X * (1 + 3 * y[:, None]), y


@pytest.mark.parametrize(
    ("table", "rival", "word"),
    [(concentrations, "transform", "logs"), (genes, "screen", "screened"), (curved, "qda", "QDA")],
)
def test_advice_finds_the_better_rule_and_following_it_ends_it(table, rival, word, monkeypatch):
    monkeypatch.setattr(budget, "LEAVE_ONE_OUT", 1e9)  # ten folds are quoted, which is quicker
    first = result_of(*table())
    assert rival in first.rivals.better
    second = result_of(*table(), **first.rivals.next_step.changes)
    assert word in second.model.title and second.quoted.error < first.quoted.error
    assert second.model.tuned and second.rivals.next_step is None
    assert second.comparison[rival].error == first.comparison[rival].error
    if promised := first.rivals.next_step.validation:
        assert second.rivals.own.error == promised.error


def test_the_advice_undoes_the_options_that_would_hold_best_back():
    changes = result_of(*curved(), select=1).rivals.next_step.changes
    assert changes == {"method": "best", "select": None}


def test_the_rivals_are_those_of_the_public_function():
    X, y = concentrations()
    found = result_of(X, y, priors="equal", seed=4).comparison["transform"]
    assert found.error == cross_validate(X, y, seed=4, priors="equal", transform="log").error
    assert found.title == "LDA on logs"


def test_the_paired_margin_agrees_with_an_exact_sign_test():
    for wins, losses in [(30, 10), (24, 16), (14, 3), (9, 6), (60, 35), (50, 42)]:
        gains = np.repeat([1.0, -1.0, 0.0], [wins, losses, 400])
        margin = comparison.paired_margin(gains, np.ones(len(gains)), None, 0.025)
        exact = binomtest(wins, wins + losses, alternative="greater").pvalue
        assert (gains.mean() > margin) == (exact < 0.025)


def test_more_rivals_make_the_test_stricter(monkeypatch):
    """Copies of LDA add no evidence, so a gain that only just passes must then fail."""
    copies = [type("Copy", (LDA,), {"name": f"copy {k}"})() for k in range(60)]

    def n_better():
        tables = (oracle.uneven(120, 2, seed=seed, shift=1) for seed in range(12))
        results = [result_of(X * (1 + 1.2 * y[:, None]), y) for X, y in tables]
        return sum(each.rivals.verdicts["qda"] == "better" for each in results)

    before = n_better()
    monkeypatch.setattr(comparison, "REGISTRY", [*REGISTRY, *copies])
    assert n_better() < before


@pytest.mark.parametrize("sizes", [(30, 30), (48, 12)])
def test_noise_seldom_gets_advice_or_beats_guessing(sizes):
    random, y = np.random.default_rng(0), np.repeat([0, 1], sizes)
    results = [result_of(random.lognormal(size=(60, 4)), random.permutation(y)) for _ in range(40)]
    assert sum(bool(each.rivals.next_step or each.beats_guessing) for each in results) <= 2
