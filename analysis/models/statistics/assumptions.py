"""Checks of LDA's assumptions: equal covariances (Box's M), normality (Mardia) and outliers."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.errors import Undefined
from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.model import Model
from analysis.models.sample import Sample
from analysis.models.statistics.within import MOST_INVERTED, require_invertible_size

SPARE_ROWS = 5  # beyond one for each predictor; with fewer, all rows are about equally far out
FIRST_ROWS = 20  # enough to show that most measurements have over two values, without a full pass
MARDIA_ROWS = 2000  # of a group; skewness sums over all pairs of rows, and so many are ample


def is_indicator(sample: Sample) -> Array:
    """Return, for each predictor, whether it takes two values or fewer."""
    indicator = np.ones(len(sample.names), dtype=bool)
    for rows in (sample.x[:FIRST_ROWS], sample.x):
        x = rows[:, indicator]
        indicator[indicator] = ((x == x.min(axis=0)) | (x == x.max(axis=0))).all(axis=0)
    return indicator


def box_m(model: Model) -> pd.Series:
    """Return Box's (1949) test that the groups share a covariance matrix.

    `P` is from Box's chi-square, which rejects too often when a group has few rows for each
    predictor; `small-sample P` does not. Where indicators make the test impossible, it is of the
    measurements alone, and `predictors` counts those tested.

    After selection it tests the predictors selected. It stays valid, because selection looks only
    at the means and the pooled covariance, of which M is independent when the groups share one.
    """
    used = model.in_use
    try:
        return _box_m(used)
    except Undefined:
        indicators = is_indicator(used)
        if indicators.all() or not indicators.any():
            raise
        return _box_m(used.on_columns(np.flatnonzero(~indicators)))


def _box_m(sample: Sample) -> pd.Series:
    p, groups, freedoms = len(sample.names), len(sample.sizes), sample.sizes - 1
    if freedoms.min() < p:
        raise Undefined(
            f"group {sample.labels[freedoms.argmin()]} has {sample.sizes.min()} rows, and a "
            f"covariance matrix of {p:,} predictors needs at least {p + 1:,}"
        )
    require_invertible_size(p)
    covariances = [_invertible_covariance(sample, k) for k in range(groups)]
    pooled = np.average(covariances, axis=0, weights=freedoms)
    m = freedoms.sum() * np.linalg.slogdet(pooled)[1] - freedoms @ np.linalg.slogdet(covariances)[1]
    m = max(m, 0)
    factor = (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (groups - 1))
    chi_square = m * (1 - factor * ((1 / freedoms).sum() - 1 / freedoms.sum()))
    df = (groups - 1) * p * (p + 1) // 2
    test = {"M": m, "chi-square": chi_square, "df": df, "P": special.chdtrc(df, chi_square)}
    return pd.Series({**test, "small-sample P": _small_sample_p(m, freedoms, p), "predictors": p})


def _invertible_covariance(sample: Sample, k: int) -> Array:
    rows, group = sample.x[sample.spans[k]], sample.labels[k]
    constant = np.ptp(rows, axis=0) <= 4 * np.finfo(float).eps * np.abs(rows[0])
    if constant.any():
        raise Undefined(f"{sample.names[constant.argmax()]} does not vary in group {group}")
    if np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(rows, rowvar=False)))[0] < SINGULAR:
        raise Undefined(f"some predictors are combinations of others in group {group}")
    return np.atleast_2d(np.cov(rows, rowvar=False))


def _small_sample_p(m: float, freedoms: Array, p: int) -> float:
    """Return P from the gamma distribution that has M's exact mean and variance.

    With v degrees of freedom, log |vS| is a constant plus the logs of independent chi-squares on
    v, v - 1, ..., v - p + 1. M is v log |S| of the pooled matrix, less that of each group, and is
    independent of the first term.
    """
    v = np.append(freedoms, freedoms.sum()).astype(float)
    halves = (v[:, None] - np.arange(p)) / 2
    means = v * (special.digamma(halves).sum(axis=1) - p * np.log(v / 2))
    variances = v**2 * special.polygamma(1, halves).sum(axis=1)
    mean, variance = means[-1] - means[:-1].sum(), variances[:-1].sum() - variances[-1]
    return float(special.gammaincc(mean**2 / variance, m * mean / variance))


def mardia(model: Model) -> pd.Series:
    """Return Mardia's tests that the measurements are multivariate normal within the groups.

    Each group is judged in its own covariance, so unequal covariances do not set the tests off.
    The groups' chi-squares for skewness are added, and their z for kurtosis are combined with
    weights of the root of their rows. `groups` and `rows` count those tested.
    """
    each = mardia_by_group(model)
    chi_square, df, rows = each["chi-square"].sum(), each.df.sum(), each.rows.sum()
    z = each.z @ np.sqrt(each.rows / rows)
    skewness = {"chi-square": chi_square, "df": df, "P of skewness": special.chdtrc(df, chi_square)}
    kurtosis = {"z": z, "P of kurtosis": 2 * special.ndtr(-abs(z))}
    return pd.Series({**skewness, **kurtosis, "groups": len(each), "rows": rows})


def mardia_by_group(model: Model) -> pd.DataFrame:
    """Return Mardia's (1970) `skewness` and `kurtosis` for each group that has enough rows.

    `chi-square` has his small-sample correction, and `z` his exact mean and variance (1974).
    """
    sample, tests = measurements(model), {}
    p = len(sample.names)
    for group, span in zip(sample.labels, sample.spans, strict=True):
        rows = sample.x[span]
        if len(rows) > MARDIA_ROWS:
            rows = rows[np.random.default_rng(0).choice(len(rows), MARDIA_ROWS, replace=False)]
        if len(rows) >= p + SPARE_ROWS and np.ptp(rows, axis=0).any():
            require_invertible_size(p)
            shifted = rows - rows[0]  # so that a constant column is exactly 0
            tests[group] = _mardia(_orthonormal(shifted - shifted.mean(axis=0)))
    if not tests:
        raise Undefined(f"no group has the {p + SPARE_ROWS:,} rows that it would need")
    return pd.DataFrame(tests).T


def _mardia(basis: Array) -> dict[str, float]:
    n, p = basis.shape
    products = n * basis @ basis.T  # of the rows, after whitening
    skewness, kurtosis = np.mean(products * products * products), np.mean(products.diagonal() ** 2)
    chi_square = skewness / 6 * (p + 1) * (n + 1) * (n + 3) / ((n + 1) * (p + 1) - 6)
    mean = p * (p + 2) * (n - 1) / (n + 1)
    variance = 8 * p * (p + 2) * (n - 3) * ((n - p) ** 2 - 1) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    df, z = p * (p + 1) * (p + 2) // 6, (kurtosis - mean) / np.sqrt(variance)
    return {
        "rows": n,
        "skewness": skewness,
        "chi-square": chi_square,
        "df": df,
        "kurtosis": kurtosis,
        "z": z,
    }


def row_distances(model: Model) -> pd.DataFrame:
    """Return each row's Mahalanobis `distance` from its group's mean, in the measurements.

    `expected` is the distance at that rank in a normal group, and `P` the chance of one so large.
    A group with two rows for each predictor is judged in its own covariance, and a smaller one in
    the pooled covariance. If even that has too few rows, the canonical scores stand in, and
    `attrs["space"]` says so.

    On v degrees of freedom, a row's leverage times n / (n - 1) is Beta(p / 2, (v - p) / 2).
    """
    sample = measurements(model)
    residuals, space = sample.residuals(), "measurements"
    if model.linear and residuals.shape[1] > min(sample.freedom - SPARE_ROWS, MOST_INVERTED):
        residuals = model.sample.residuals() @ model.coefficients.to_numpy()
        space = "discriminant scores"
    p = residuals.shape[1]
    require_invertible_size(p)
    if p > sample.freedom - SPARE_ROWS:
        raise Undefined("there are too few rows")
    is_large = sample.sizes >= 2 * p + SPARE_ROWS
    pooled = residuals if is_large.all() else _orthonormal(residuals)
    parts = []
    for span, n, large in zip(sample.spans, sample.sizes, is_large, strict=True):
        basis = _orthonormal(residuals[span]) if large else pooled[span]
        freedom, rank = n - 1 if large else sample.freedom, max(basis.shape[1], 1)
        leverage, largest = np.square(basis).sum(axis=1), (n - 1) / n
        shape = rank / 2, (freedom - rank) / 2
        quantiles = (leverage.round(12).argsort(kind="stable").argsort() + 0.5) / n
        knots = special.ndtr(np.linspace(-6, 6, 500))  # inverting at every row would be slow
        expected = largest * np.interp(quantiles, knots, special.betaincinv(*shape, knots))
        chance = special.betaincc(*shape, np.minimum(leverage / largest, 1))
        parts.append([np.sqrt(freedom * leverage), np.sqrt(freedom * expected), chance])
    frame = pd.DataFrame(sample.unsort(np.hstack(parts).T), columns=["distance", "expected", "P"])
    frame.attrs["space"] = space
    return frame


def measurements(model: Model) -> Sample:
    """Return the predictors in use without the indicators, which cannot be normal."""
    indicators = is_indicator(model.in_use)
    if indicators.all():
        raise Undefined("every predictor takes only two values")
    return (
        model.in_use.on_columns(np.flatnonzero(~indicators)) if indicators.any() else model.in_use
    )


def _orthonormal(residuals: Array) -> Array:
    """Turn (n, p) residuals into (n, rank) orthonormal columns that span the same directions."""
    lengths = np.linalg.norm(residuals, axis=0)
    scaled = residuals * reciprocal(lengths, lengths > 0)
    variances, directions = np.linalg.eigh(scaled.T @ scaled)
    varies = variances >= SINGULAR
    return scaled @ (directions[:, varies] / np.sqrt(variances[varies]))
