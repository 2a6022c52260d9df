"""Find rows that repeat one another exactly, more often than chance explains."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from analysis.reading.columns.values import Column
from analysis.reading.rows.clusters import Sets

LEAST_SHARE = 0.02  # of the rows; fewer copies cannot move an error rate by much
LEVEL = 0.001  # the chance of taking ties for copies
FEWEST_PASTED = 12  # distinct rows; the counts of fewer may share a factor by chance
SURPLUS = 5  # times as many columns as it takes to tell the rows apart


def row_patterns(columns: Iterable[np.ndarray], enough: int | None = None) -> np.ndarray:
    """A number from 0 for each distinct row. It stops once it has told `enough` apart."""
    patterns = np.zeros(1, dtype=np.int64)
    for values in columns:
        patterns = _refined(patterns, _ranks(values, ordered=False))
        if patterns.max() + 1 >= (enough or len(patterns)):
            break
    return patterns


def find_repeats(columns: list[Column], rows: np.ndarray) -> Sets | None:
    """A set for each distinct row among `rows`, if some are copies of others."""
    most_distinct = int((1 - LEAST_SHARE) * len(rows))
    patterns = row_patterns((each.values[rows] for each in columns), most_distinct + 1)
    if patterns.max() + 1 > most_distinct:
        return None
    distinct = rows[np.unique(patterns, return_index=True)[1]]
    if not _are_copies(np.bincount(patterns), columns, distinct):
        return None
    return Sets("repeated rows", "repeats", patterns)


def _are_copies(sizes: np.ndarray, columns: list[Column], distinct: np.ndarray) -> bool:
    """Whether the `distinct` rows occur too often, at these `sizes`, to be ties by chance."""
    if len(sizes) >= FEWEST_PASTED and np.gcd.reduce(sizes) > 1:
        return True  # the whole table is there twice, or more
    needed = _telling_apart([_ranks(column.values[distinct]) for column in columns])
    repeated = np.count_nonzero(sizes > 1)
    if repeated > 1 and len(columns) >= SURPLUS * max(len(needed), 2):
        return True  # they agree in far more columns than it takes to tell the others apart
    by_chance = _near_misses(needed) + 0.5
    return bool(pdtrc(repeated - 1, 1.5 * by_chance) < LEVEL)


def _ranks(values: np.ndarray, ordered: bool = True) -> np.ndarray:
    return pd.factorize(values, sort=ordered, use_na_sentinel=False)[0]


def _refined(patterns: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return pd.factorize(patterns * (ranks.max() + 1) + ranks)[0]


def _near_misses(needed: list[np.ndarray]) -> int:
    """Count pairs of distinct rows that differ by one step in one column.

    Where coarse values make rows tie by chance, they make as many just miss. Copies make none.
    """
    hashes = [pd.util.hash_array(ranks * len(needed) + n) for n, ranks in enumerate(needed)]
    whole = np.sum(hashes, axis=0)
    count = 0
    for n, ranks in enumerate(needed):
        stepped = whole - hashes[n] + pd.util.hash_array((ranks + 1) * len(needed) + n)
        count += pd.Index(stepped).isin(whole).sum()
    return count


def _telling_apart(columns: list[np.ndarray]) -> list[np.ndarray]:
    """The columns that are needed to tell rows apart, and so not totals or ratios of the others."""
    columns = sorted(columns, key=np.max)
    patterns = np.zeros(len(columns[0]), dtype=np.int64)
    needed = []
    for ranks in columns:
        refined = _refined(patterns, ranks)
        if refined.max() > patterns.max():
            needed.append(ranks)
        patterns = refined
    if len(needed) == 1:  # one precise measurement tells any rows apart; a second is a check
        rising, falling = needed[0], needed[0].max() - needed[0]
        needed += [c for c in columns if (c != rising).any() and (c != falling).any()][:1]
    return needed or columns
