"""Drop or fill the predictors' missing values (gaps), and find those that follow the group."""

from dataclasses import replace

import numpy as np

from analysis.reading.columns.values import Column

GAP_LEVEL = "(no value)"
MOST_DROPPED = 0.1  # of the rows; to lose more costs more than to fill them
MOST_DROPPED_OF_GROUP = 0.25  # or those that remain may be untypical of it
MISSINGNESS_LEVEL = 0.01  # the chance that random gaps are said to follow the group
LEAST_DIFFERENCE = 0.05  # between the shares of gaps in a group and outside it


def cheap_to_drop(incomplete: np.ndarray, groups: np.ndarray) -> bool:
    """Say whether dropping the marked rows leaves most of the table, and most of every group."""
    lost, sizes = np.bincount(groups, incomplete), np.bincount(groups)
    spares_groups = (lost <= MOST_DROPPED_OF_GROUP * sizes).all()
    return bool(spares_groups and lost.sum() <= MOST_DROPPED * len(groups))


def filled(column: Column, model: Column, rows: np.ndarray) -> Column:
    """Return `column` with its gaps filled from the `rows` of `model`, which may be itself.

    A number gets their median. Text gets a level of its own; or, if no rule could learn that level
    because those rows have no gap, their commonest.
    """
    gap = column.gaps
    if not gap.any():
        return column
    known = model.values[rows]
    if model.levels is None or column.levels is None:
        return replace(column, values=np.where(gap, np.nanmedian(known), column.values))
    level = GAP_LEVEL
    if not np.isnan(known).any():
        level = model.levels[np.bincount(known.astype(int)).argmax()]
    values = np.where(gap, len(column.levels), column.values)
    return replace(column, values=values, levels=[*column.levels, level])


def informative_missingness(columns: list[Column], grouping: Column, rows: np.ndarray) -> list[str]:
    """Return the columns in which some group has more of the gaps than chance would give it."""
    groups = grouping.values[rows].astype(int)
    sizes = np.bincount(groups)
    gaps = {column.name: column.gaps[rows] for column in columns}
    counts = {name: np.bincount(groups, gap) for name, gap in gaps.items() if gap.any()}
    level = MISSINGNESS_LEVEL / max(len(counts) * int(np.count_nonzero(sizes)), 1)
    return [name for name in counts if _smallest_p(counts[name], sizes) < level]


def _smallest_p(gaps: np.ndarray, sizes: np.ndarray) -> float:
    """Return the least P of Fisher's exact tests, for groups with far more gaps than the rest."""
    total, n = gaps.sum(), sizes.sum()
    more = gaps / np.maximum(sizes, 1) - (total - gaps) / (n - sizes) >= LEAST_DIFFERENCE
    if not more.any():
        return 1
    from scipy.stats import hypergeom  # slow to import, and seldom needed

    return hypergeom.sf(gaps[more] - 1, n, total, sizes[more]).min()
