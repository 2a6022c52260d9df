"""Box's M."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.model import Model
from analysis.models.statistics.within import require_invertible_size


def box_m(model: Model) -> pd.Series:
    """Box's (1949) test that the groups share a covariance matrix, by his chi-square formula.

    After selection it tests the predictors selected. It stays valid, because selection looks only
    at the means and the pooled covariance, of which M is independent when the groups share one.
    """
    used, sizes = model.in_use, model.sizes
    p, groups, freedoms = len(used.names), len(sizes), sizes.to_numpy() - 1
    if freedoms.min() < p:
        raise Undefined(
            f"group {sizes.idxmin()} has {sizes.min()} rows, and a covariance matrix of {p:,} "
            f"predictors needs at least {p + 1:,}"
        )
    require_invertible_size(p)
    pooled, logs = np.zeros((p, p)), []
    for group, span, freedom in zip(used.labels, used.spans, freedoms, strict=True):
        covariance = _invertible_covariance(used.x[span], used.names, group)
        pooled += covariance * freedom / freedoms.sum()
        logs.append(np.linalg.slogdet(covariance)[1])
    m = freedoms.sum() * np.linalg.slogdet(pooled)[1] - freedoms @ logs
    factor = (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (groups - 1))
    chi_square = max(m, 0) * (1 - factor * ((1 / freedoms).sum() - 1 / freedoms.sum()))
    df = (groups - 1) * p * (p + 1) // 2
    return pd.Series(
        {"M": m, "chi-square": chi_square, "df": df, "P": special.chdtrc(df, chi_square)}
    )


def _invertible_covariance(rows: Array, columns: pd.Index, group: object) -> Array:
    constant = np.ptp(rows, axis=0) <= 1e-15 * np.abs(rows[0])
    if constant.any():
        raise Undefined(f"{columns[constant.argmax()]} does not vary in group {group}")
    covariance = np.atleast_2d(np.cov(rows, rowvar=False))
    deviations = np.sqrt(np.diag(covariance))
    if np.linalg.eigvalsh(covariance / np.outer(deviations, deviations))[0] < SINGULAR:
        raise Undefined(f"some predictors are combinations of others in group {group}")
    return covariance
