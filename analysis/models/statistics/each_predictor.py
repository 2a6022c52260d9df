"""The predictors one at a time: their spread in each group, Wilks' lambda and F."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.models.model import Model


def group_deviations(model: Model) -> pd.DataFrame:
    """Groups by predictors: standard deviations, divided by the group's size less 1."""
    sample = model.sample
    squares = np.array([np.square(sample.residuals(span)).sum(axis=0) for span in sample.spans])
    variances = squares / np.maximum(sample.sizes - 1, 1)[:, None]
    return pd.DataFrame(np.sqrt(variances), sample.labels, sample.names)


def variable_tests(model: Model) -> pd.DataFrame:
    """A one-way analysis of variance for each predictor."""
    df1, df2 = len(model.sizes) - 1, model.sample.freedom
    between = np.square(model.sample.between).sum(axis=0)
    inside = model.deviations**2 * df2
    f = (between / df1) / (inside / df2)
    columns = {"Wilks' lambda": inside / (inside + between), "F": f, "df1": df1, "df2": df2}
    return pd.DataFrame({**columns, "P": special.fdtrc(df1, df2, f)})


def clear_differences(model: Model) -> pd.Index:
    """The predictors that pass a 5% test with Bonferroni's correction, largest F first."""
    tests = variable_tests(model).dropna().sort_values("F", ascending=False, kind="stable")
    return tests.index[tests.P * len(tests) < 0.05]
