"""Find whether neighbouring rows are alike, beyond what sorting the table explains."""

import numpy as np
import pandas as pd

from analysis.reading.columns.identifiers import MANY_KINDS
from analysis.reading.columns.values import Column
from analysis.reading.rows import likeness

LEAST_CORRELATION = 0.25
LEAST_Z = 3.5
MOST_RUNS = 10  # in a group
MOST_KEYS = 100  # columns by which the table might be sorted
FEW_LEVELS = 10
SORTED_SHARE = 0.9  # of the steps from row to row go one way


def find_runs(
    predictors: list[Column], others: list[Column], groups: np.ndarray, rows: np.ndarray
) -> np.ndarray | None:
    """A number for each run of `rows` within a group, if neighbours are alike.

    `others` are unused columns, by which the table may have been sorted.
    """
    order = np.argsort(groups, kind="stable")
    turn = pd.Series(groups).groupby(groups).cumcount().to_numpy()
    seen = order[turn[order] < likeness.MOST_ROWS / len(np.unique(groups))]
    possible_keys = others[:MOST_KEYS] + predictors[:MOST_KEYS]
    blocks, keys = _sorting(possible_keys, groups[seen], rows[seen])
    sorted_by = {key.name for key in keys}
    free = [column for column in predictors if column.name not in sorted_by]
    if not free:
        return None
    values = likeness.measurements(free, rows[seen])
    components = likeness.directions(likeness.within_groups(values, blocks))
    trend = _trend(keys, blocks, rows[seen])
    n_terms = blocks.max() + 1 + trend.shape[1]
    if components.size == 0 or n_terms > len(seen) / 3:
        return None
    weights = likeness.weightings(components)
    components -= trend @ np.linalg.lstsq(trend, components, rcond=1e-8)[0]
    chance = -n_terms / len(seen)  # each smooth term taken out pushes neighbours apart
    correlations = weights @ _products(components, groups[seen], 1) - chance
    z = correlations[0] * components.size**0.5
    if correlations.max() < LEAST_CORRELATION or z < LEAST_Z:
        return None
    reach = 2  # grows to the distance at which rows are no longer alike
    while _products(components, groups[seen], reach).sum() > 0:
        reach += 1 + reach // 4
    runs = np.empty(len(rows), dtype=int)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        runs[members] = group * MOST_RUNS + _cut(predictors, rows[members], reach)
    return pd.factorize(runs)[0]


def _sorting(
    columns: list[Column], groups: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, list[Column]]:
    """The blocks that sorting by columns of a few values makes, and the keys within them."""
    blocks = pd.factorize(groups)[0]
    for column in columns:
        codes = pd.factorize(column.values[rows], use_na_sentinel=False)[0]
        few = codes.max() < (MANY_KINDS if column.levels else FEW_LEVELS)
        if few and _changes_seldom(codes, groups):
            blocks = pd.factorize(blocks * MANY_KINDS + codes)[0]
    tied = np.diff(blocks) == 0
    steps = [_steps(column, blocks, rows) for column in columns]
    first = [n for n, step in enumerate(steps) if _goes_one_way(step[tied])]
    if first:  # a second key orders the ties of the first
        tied &= steps[first[0]] == 0
    second = [n for n, step in enumerate(steps) if n not in first and _goes_one_way(step[tied])]
    return blocks, [columns[n] for n in first + second]


def _steps(column: Column, blocks: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The change from each row to the next. Text rises when it reaches a value new to its block."""
    values = column.values[rows]
    if column.levels is not None:
        values = pd.factorize(blocks * len(column.levels) + values)[0]
    return np.diff(values)


def _trend(keys: list[Column], blocks: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Smooth terms in the keys. The position stands in for a key that is not in the table."""
    position = pd.Series(rows).groupby(blocks).rank(pct=True)
    terms = likeness.normal_scores(np.column_stack([position, *(k.values[rows] for k in keys[:2])]))
    if keys and len(rows) >= 50 * (blocks.max() + 1):
        slopes = terms[:, [1]] * np.eye(blocks.max() + 1)[blocks]
        terms = np.hstack([slopes[:, 1:], *(terms**power for power in range(1, 6))])
    return terms - likeness.set_means(terms, blocks)[blocks]


def _changes_seldom(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Whether a column of a few values is sorted, perhaps within another such column."""
    changes = np.count_nonzero((np.diff(codes) != 0) & (np.diff(groups) == 0))
    by_chance = len(codes) * (1 - ((np.bincount(codes) / len(codes)) ** 2).sum())
    fewest = len(np.unique(groups * MANY_KINDS + codes)) - len(np.unique(groups))
    return bool(changes == fewest or changes <= min(by_chance / 4, 4 * fewest))


def _goes_one_way(steps: np.ndarray) -> bool:
    """Whether nearly all the steps of a column are rises, or nearly all are falls."""
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(max(rises, falls) >= max(SORTED_SHARE * (rises + falls), 5))


def _products(components: np.ndarray, groups: np.ndarray, lag: int) -> np.ndarray:
    """For each component, its sum of squares times its correlation `lag` rows apart in a group."""
    pairs = groups[lag:] == groups[:-lag]
    products = (components[lag:] * components[:-lag])[pairs]
    return products.sum(axis=0) * len(groups) / max(len(products), 1)


def _cut(predictors: list[Column], rows: np.ndarray, reach: int) -> np.ndarray:
    """Divide a group's rows into runs of about equal length, where neighbours differ most."""
    n_runs = int(np.clip(len(rows) // reach, 2, MOST_RUNS))
    slack = np.clip(len(rows) // n_runs // 2, 1, 2 * reach)
    cuts = []
    for middle in np.arange(1, n_runs) * len(rows) // n_runs:
        window = rows[middle - slack : middle + slack + 1]
        scores = likeness.normal_scores(likeness.measurements(predictors, window))
        jumps = (np.diff(scores, axis=0) ** 2).sum(axis=1)
        cuts.append(middle - slack + 1 + jumps.argmax())
    return np.searchsorted(cuts, np.arange(len(rows)), side="right")
