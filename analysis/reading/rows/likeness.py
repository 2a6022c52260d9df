"""Measure how alike rows are, beyond what their groups explain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from analysis.reading.columns.values import Column

MOST_ROWS = 4000  # a larger table is judged by a part, which is ample
MOST_CELLS = 300_000
MOST_DIRECTIONS = 30


@dataclass(frozen=True)
class Likeness:
    """How alike the rows of a set are."""

    correlation: float  # between two rows of one set: the intraclass correlation
    size: float  # of a typical set
    p_value: float


UNALIKE = Likeness(0, 1, 1)


def measurements(columns: list[Column], rows: np.ndarray) -> np.ndarray:
    """The `rows` by an even choice of the numeric columns, or by the text if there are none."""
    chosen = [column for column in columns if column.levels is None] or columns
    step = -(-len(chosen) * len(rows) // MOST_CELLS)  # rounded up
    return np.column_stack([column.values[rows] for column in chosen[::step]])


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Each column's ranks as normal quantiles, so that no outlier counts for much. A gap is 0."""
    frame = pd.DataFrame(values)
    return np.nan_to_num(ndtri((frame.rank() - 0.5).to_numpy() / frame.count().to_numpy().clip(1)))


def set_means(values: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """The mean row of each set, for sets numbered from 0."""
    return pd.DataFrame(values).groupby(sets).mean().to_numpy()


def directions(residuals: np.ndarray) -> np.ndarray:
    """The leading principal components: rows by components."""
    n, p = residuals.shape
    if p > n:
        variances, components = np.linalg.eigh(residuals @ residuals.T)
        components *= np.sqrt(variances.clip(0))
    else:
        variances, axes = np.linalg.eigh(residuals.T @ residuals)
        components = residuals @ axes
    real = np.flatnonzero(variances > max(1e-3 * variances.mean(), 1e-9))
    return components[:, real[-np.clip(n // 3, 1, MOST_DIRECTIONS) :]]


def weightings(components: np.ndarray) -> np.ndarray:
    """Two ways to add up squares over components: all alike, and each by its variance.

    The first gives the sharper test. The second does not let many small components dilute a
    likeness that lies in a few large ones.
    """
    squares = (components**2).sum(axis=0)
    return np.stack([1 / squares / len(squares), np.full(len(squares), 1 / squares.sum())])


def within_groups(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Normal scores less their group's mean, with 0 for a gap. Groups are numbered from 0."""
    scores = normal_scores(values)
    scores[np.isnan(values)] = np.nan
    return np.nan_to_num(scores - set_means(scores, groups)[groups])


def of_sets(
    components: np.ndarray, sets: np.ndarray, explained: np.ndarray, spent: int
) -> Likeness:
    """Analysis of variance between and within sets, summed over components (Pillai's trace).

    `explained` (rows by terms) holds what may differ between sets without making them clusters.
    `spent` counts degrees of freedom already taken from within the sets.
    """
    sets = pd.factorize(sets)[0]
    sizes = np.bincount(sets)
    means = set_means(components, sets)
    roots = np.sqrt(sizes)[:, None]
    design = roots * set_means(explained, sets)
    fit, _, rank, _ = np.linalg.lstsq(design, roots * means, rcond=1e-8)
    df_between, df_within = len(sizes) - rank, len(sets) - len(sizes) - spent
    if min(df_between, df_within, components.shape[1]) < 1:
        return UNALIKE
    between = ((roots * means - design @ fit) ** 2).sum(axis=0) / df_between
    within = ((components - means[sets]) ** 2).sum(axis=0) / df_within
    weights = weightings(components)
    ratios = weights @ between / np.maximum(weights @ within, 1e-12)
    size = (len(sets) - sizes @ sizes / len(sets)) / (len(sizes) - 1)
    q = components.shape[1]
    correlation = (ratios.max() - 1) / (ratios.max() - 1 + size)
    return Likeness(correlation, size, fdtrc(q * df_between, q * df_within, ratios[0]))
