"""Tests that the group means are equal, for each predictor and for all of them together."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.model import Model
from analysis.models.statistics.separators import constant_separators
from analysis.models.statistics.within import Spread
from analysis.models.steps.stepwise import rao_f

LEVEL = 0.05  # the usual level of significance, shared among the predictors
NO_SEPARATION = 1e-8  # an eigenvalue this small is rounding error


def variable_tests(model: Model) -> pd.DataFrame:
    """Return a one-way analysis of variance for each predictor."""
    df1, df2 = len(model.sizes) - 1, model.sample.freedom
    between = np.square(model.sample.between).sum(axis=0)
    inside = model.deviations**2 * df2
    f = (between / df1) / (inside / df2)
    columns = {"Wilks' lambda": inside / (inside + between), "F": f, "df1": df1, "df2": df2}
    return pd.DataFrame({**columns, "P": special.fdtrc(df1, df2, f)})


def clear_differences(model: Model) -> pd.Index:
    """Return the predictors that pass a 5% test with Bonferroni's correction, largest F first."""
    tests = variable_tests(model).dropna().sort_values("F", ascending=False, kind="stable")
    return tests.index[tests.P * len(tests) < LEVEL]


def wilks_tests(model: Model) -> pd.DataFrame:
    """Return, for each function, Bartlett's test that it and all later ones separate nothing."""
    values, p = _plain_eigenvalues(model)
    n, groups, last = model.sizes.sum(), len(model.sizes), len(values)
    steps = np.arange(last)
    logs = np.log1p(values)[::-1].cumsum()[::-1]
    chi_square, df = (n - 1 - (p + groups) / 2) * logs, (p - steps) * (groups - 1 - steps)
    names = [f"LD{first} to LD{last}" for first in range(1, last)] + [f"LD{last}"]
    columns = {"Wilks' lambda": np.exp(-logs), "chi-square": chi_square, "df": df}
    return pd.DataFrame({**columns, "P": special.chdtrc(df, chi_square)}, names)


def manova(model: Model) -> pd.DataFrame:
    """Return the four multivariate tests of equal group means, with their F approximations.

    Where an F is no test, it is left out with its P: for Roy's root unless there is one function.
    """
    values, p = _plain_eigenvalues(model)
    if values[0] <= NO_SEPARATION:
        raise Undefined("the group means are identical")
    shape = p, len(model.sizes) - 1, model.sample.freedom
    rows = {
        "Wilks' lambda": _wilks(values, *shape),
        "Pillai's trace": _pillai(values, *shape),
        "Hotelling-Lawley trace": _hotelling_lawley(values, *shape),
        "Roy's greatest root": _roy(values, *shape),
    }
    tests = pd.DataFrame(rows, ["value", "F", "df1", "df2"]).T
    tests.loc[~(tests.df2 > 0), "F":] = np.nan
    return tests.assign(P=special.fdtrc(tests.df1, tests.df2, tests.F))


# Each test takes the eigenvalues, the number of predictors p, and the degrees of freedom between
# the groups (q) and within them (v). It gives its statistic, F, and F's degrees of freedom.
Test = tuple[float, float, float, float]


def _wilks(values: Array, p: int, q: int, v: int) -> Test:
    log_lambda = -np.log1p(values).sum()
    f, df2 = rao_f(log_lambda, np.array(p), q, np.array(v))
    return np.exp(log_lambda), float(f), p * q, float(df2)


def _pillai(values: Array, p: int, q: int, v: int) -> Test:
    trace, rest = (values / (1 + values)).sum(), (1 / (1 + values)).sum()
    df1, df2 = p * q, len(values) * (v - p + len(values))
    return trace, trace / rest * df2 / df1, df1, df2


def _hotelling_lawley(values: Array, p: int, q: int, v: int) -> Test:
    """Use McKeon's approximation where it exists, and otherwise Pillai and Samson's, as in SAS."""
    trace, df1, spare = values.sum(), p * q, v - p - 1
    if spare > 0:
        lower = (spare + 1) * (spare - 2)
        df2 = 4 + (df1 + 2) * lower / ((p + spare) * (q + spare) - lower)
        return trace, trace * spare / (df2 - 2) * df2 / df1, df1, df2
    df2 = len(values) * spare + 2
    return trace, trace / len(values) * df2 / df1, df1, df2


def _roy(values: Array, p: int, q: int, v: int) -> Test:
    """With several functions, the usual F is only an upper bound, and its P is far too small."""
    if len(values) > 1:
        return values[0], np.nan, np.nan, np.nan
    return _hotelling_lawley(values, p, q, v)


def _plain_eigenvalues(model: Model) -> tuple[Array, int]:
    """Return the eigenvalues and rank of plain LDA. The tests hold for no other method."""
    if model.why_no_tests:
        raise Undefined(model.why_no_tests)
    spread = Spread.of(model)
    if constant_separators(model).any() or spread.separates:
        raise Undefined("the groups differ along a direction in which no group varies")
    rank = spread.whitening.shape[1]
    if not rank:
        raise Undefined("no predictor varies")
    singular = np.linalg.svd(model.sample.between @ spread.whitening, compute_uv=False)
    return singular[: len(model.sizes) - 1] ** 2 / model.sample.freedom, rank
