import dataclasses
import pickle

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.datasets import load_iris

from analysis import InputError, fit, leave_one_out

each_method = pytest.mark.parametrize("method", oracle.METHODS)


@each_method
@given(st.integers(12, 40), st.integers(1, 60), st.integers(2, 4), st.integers(0, 99))
def test_posteriors_equal_a_plain_fit(method, n, p, groups, seed):
    X, y = oracle.uneven(n + 9, p, groups, seed)
    expected = oracle.posterior(X[2:], y[2:], X, oracle.shares(y[2:]), method)
    assert_allclose(fit(X[2:], y[2:], method).posterior(X), expected, atol=1e-7)


def test_iris_has_its_published_eigenvalues_and_unit_variance_scores():
    X, y = load_iris(return_X_y=True)
    model = fit(X, y)
    assert_allclose(model.eigenvalues, [32.192, 0.285], atol=5e-4)
    within = oracle.residuals(model.scores(X).to_numpy(), y)[1]
    assert_allclose(within.T @ within / 147, np.eye(2), atol=1e-12)
    assert (model.centroids.iloc[-1] >= model.centroids.iloc[0]).all()


@pytest.mark.parametrize("shape", [(40, 6), (20, 70)])
def test_shrinkage_is_that_of_ledoit_and_wolf(shape):
    X, y = oracle.table(*shape)
    left = oracle.residuals(X, y)[1]
    expected = ledoit_wolf_shrinkage(left / left.std(axis=0), assume_centered=True)
    assert fit(X, y, "shrinkage_lda").shrinkage == pytest.approx(expected, abs=1e-12)


def test_components_by_count_share_and_rank():
    X, y = oracle.table(60, 8)
    shares = np.linalg.eigvalsh(np.corrcoef(X.T))[::-1].cumsum() / 8
    assert fit(X, y, "pca_lda", components=0.8).n_components == np.argmax(shares >= 0.8) + 1
    assert_allclose(fit(X, y, "pca_lda", components=99).posterior(X), fit(X, y).posterior(X))
    assert fit(*oracle.table(12, 300, 3), "pca_lda", components=99).n_components == 9


@pytest.mark.parametrize("method", [*oracle.METHODS, "logistic"])
@pytest.mark.parametrize("select", [None, 2])
def test_the_printed_functions_give_the_posteriors(method, select):
    X, y = oracle.uneven(45, 4, 3)
    model = fit(X, y, method, priors={0: 0.6, 1: 0.3, 2: 0.1}, select=select)
    functions = model.classification_functions.to_numpy()
    odds = np.exp(X @ functions[:-1] + functions[-1])
    assert_allclose(odds / odds.sum(axis=1, keepdims=True), model.posterior(X), atol=1e-10)


@each_method
@pytest.mark.parametrize("change", [lambda X: X * 1e-8, lambda X: X + 1e9, lambda X: X[:, ::-1]])
def test_units_and_column_order_change_nothing(method, change):
    X, y = oracle.table(40, 4, 3)
    X = np.round(X * 64) / 64  # so that adding 1e9 is exact
    expected = leave_one_out(X, y, method).posterior
    assert_allclose(leave_one_out(change(X), y, method).posterior, expected, atol=1e-11)


@each_method
def test_renaming_groups_and_reordering_rows_changes_nothing(method):
    X, y = oracle.table(40, 4, 3)
    rows, names = np.random.default_rng(0).permutation(40), ["z", "a", "m"]
    moved = X[rows], np.array(names)[y[rows]]
    assert_allclose(
        fit(*moved, method).posterior(X)[names], fit(X, y, method).posterior(X), atol=1e-11
    )
    expected = leave_one_out(X, y, method).posterior.iloc[rows]
    assert_allclose(leave_one_out(*moved, method).posterior[names], expected, atol=1e-11)


def test_a_huge_separation_costs_no_digits():
    X, y = oracle.table(40, 3)
    X = np.round(X * 64) / 64
    left = oracle.residuals(X, y)[1]
    X[:, 0] += 2**24 * y
    functions = fit(X, y).coefficients.to_numpy()
    assert (functions.T @ left.T @ left @ functions / 38).item() == pytest.approx(1, abs=1e-12)


@each_method
@pytest.mark.parametrize("noise_columns", [1, 50])
def test_a_column_that_is_the_group_gets_weight(method, noise_columns):
    y = np.array([0, 0, 1, 1])
    X = np.column_stack([y, np.random.default_rng(0).normal(size=(4, noise_columns))])
    assert fit(X, y, method).apparent_error == 0
    assert leave_one_out(X, y, method).error == 0


@each_method
def test_close_levels_of_a_separator_are_told_apart(method):
    X, y = oracle.table(30, 5, 3, shift=0)
    assert leave_one_out(np.column_stack([X, np.array([0, 0.1, 1e4])[y]]), y, method).error == 0


@pytest.mark.parametrize("far", [0, 1, 2])
def test_a_remote_group_does_not_blur_the_close_ones(far):
    X, y = oracle.table(45, 3, 3)
    X = np.round(X * 64) / 64
    X[:, 0] += 2.0**30 * (y == far)
    X, y = np.vstack([X, X[y == far], X[y == far]]), np.concatenate([y, [far] * 30])
    assert_allclose(
        fit(X, y).posterior(X), oracle.posterior(X, y, X, np.bincount(y) / 75), atol=1e-6
    )


def test_numbered_columns_and_single_rows_are_matched_by_name():
    X, y = oracle.table(30, 3)
    frame = pd.DataFrame(X)
    model = fit(frame, y.astype(float), priors={0.0: 0.5, 1.0: 0.5})
    assert model.posterior(frame[[2, 1, 0]]).equals(model.posterior(frame))
    frame.columns = list("abc")
    assert len(fit(frame[["a"]], y).predict(frame.iloc[0])) == 1
    with pytest.raises(InputError, match="no column 'c'"):
        fit(frame, y).predict(frame.iloc[0].rename({"c": "d"}))


@pytest.mark.parametrize("scale", [1, 100, 1000])
def test_a_difference_of_columns_that_is_the_group_gets_weight(scale):
    X, y = oracle.table(30, 2, shift=0)
    X *= scale
    X = np.column_stack([X, X[:, 0] + y])
    assert leave_one_out(X, y).error == 0


def test_totals_and_constants_change_no_posterior():
    X, y = oracle.table(30, 3, 3)
    padded = np.column_stack([X, X.sum(axis=1), np.full(30, 0.1), np.where(y, 0.3, 0.1 + 0.2)])
    assert fit(padded, y).dimension == 3
    assert_allclose(fit(padded, y).posterior(padded), fit(X, y).posterior(X), atol=1e-10)


def test_a_tie_goes_to_the_first_group():
    model = fit([0.1, 0.3, 0.5, 0.7, 0.9, 1.1], list("aabbcc"))
    assert list(model.predict([0.4, 0.8])) == ["a", "b"]
    pair = [0.1, 0.3, 0.5, 0.7], list("aabb")
    assert fit(*pair).predict([0.4]).item() == "a"
    assert fit(*pair, threshold=0.5, positive="a").predict([0.4]).item() == "b"


def test_labels_and_names_are_kept():
    X, y = oracle.table(33, 2, 11)
    frame = pd.DataFrame(X, [f"r{i}" for i in range(33)], ["a*b", "007"])
    model = fit(frame, y + 1.0)
    assert [str(label) for label in model.means.index] == [str(k) for k in range(1, 12)]
    assert list(model.coefficients.index) == ["a*b", "007"]
    assert model.predict(frame[["007", "a*b"]]).equals(model.predict(frame))
    assert model.predict(frame.loc["r3"]).to_dict() == {"r3": model.predict(frame)["r3"]}
    ordered = pd.Categorical.from_codes(y % 2, ["low", "high"])
    assert list(fit(X, ordered).means.index) == ["low", "high"]


def test_a_model_is_frozen_prints_safely_and_pickles():
    X, y = oracle.table(20, 2)
    model = fit(X, np.array(["<b>", "c"])[y])
    shown, _ = DisplayFormatter().format(model)
    assert shown == {"text/plain": model.summary()} and "<b>" in model.summary()
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.method = "other"


X4, Y4 = [[1.0], [2.0], [4.0], [6.0]], list("aabb")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1], [np.nan], [2], [3]], Y4), "Row 1, column '0' holds nan"),
        (([[1], [1e200], [2], [3]], Y4), "Row 1"),
        ((np.array(X4) * 1e-200, Y4), "Rescale"),
        ((pd.DataFrame({"t": list("wxyz")}), Y4), "'t' is not numeric"),
        (([[1], [2, 3], [4], [5]], Y4), "equal length"),
        ((np.ma.masked_equal(X4, 2), Y4), "Row 1"),
        ((X4, [["a"], "a", "b", "b"]), "one column"),
        ((X4, list("aab")), "4 rows of predictors but 3"),
        ((X4, list("aaaa")), "there are 1"),
        ((X4, list("abcd")), "one row"),
        ((X4, ["a", None, "b", "b"]), "missing at position 1"),
        ((pd.DataFrame(X4), pd.Series(Y4, [3, 2, 1, 0])), "different orders"),
        ((X4, Y4, "lad"), "Did you mean 'lda'"),
        ((X4, Y4, "lda", "equl"), "Did you mean 'equal'"),
        ((X4, Y4, "lda", {"a": 1}), "no value for group 'b'"),
        ((X4, Y4, "lda", {"a": 0.5, "bb": 0.5}), "Did you mean 'b'"),
        ((X4, Y4, "lda", {"a": 0.5, "b": 0.6}), "add up to 1"),
        ((X4, Y4, dict), "not a class"),
        ((X4, Y4, "pca_lda", "equal", 1.5), "components"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        fit(*arguments)
