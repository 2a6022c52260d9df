"""Decide which rows are analysed, drop or fill their missing values (gaps), and count them."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import compress

import numpy as np
import pandas as pd

from analysis.advice import setting
from analysis.errors import MAX_GROUPS, InputError
from analysis.reading.columns.values import Column
from analysis.reading.text import counted, tidy, whole_or_text

GAP_LEVEL = "(no value)"
MOST_DROPPED = 0.1  # of the rows; to lose more costs more than to fill them
MOST_DROPPED_OF_GROUP = 0.25  # or those that remain may be untypical of it
MISSINGNESS_LEVEL = 0.01  # the chance that random gaps are said to follow the group
LEAST_DIFFERENCE = 0.05  # between the shares of gaps in a group and outside it


@dataclass(frozen=True)
class Rows:
    """What became of each row of the file."""

    grouped: np.ndarray  # shares its group with another
    used: np.ndarray
    lone: np.ndarray  # the only row, or the only complete row, of its group
    incomplete: np.ndarray  # is grouped, and has a missing value in some predictor
    fill: bool  # whether gaps are filled, and not dropped


def grouped_rows(grouping: Column) -> np.ndarray:
    """Mark the rows that share their group with another."""
    labelled = ~grouping.gaps
    hint = ""
    if grouping.merged:
        fix = setting(categorical=[grouping.name])
        hint = f", as spellings are merged. To keep them, use {fix}"
    elif n_blank := (~labelled).sum():
        hint = f". It is blank in {counted(n_blank, 'row')}, and every row needs its group"
    return labelled & ~_alone(grouping, labelled, hint)


def choose_rows(columns: list[Column], grouping: Column, grouped: np.ndarray, policy: str) -> Rows:
    """Drop or fill the incomplete rows among the `grouped`, as the parameter `gaps` says."""
    incomplete = grouped & reduce(np.logical_or, (column.gaps for column in columns))
    alone = ~grouped & ~grouping.gaps
    lost = pd.Series(incomplete[grouped])
    worst_share = lost.groupby(grouping.values[grouped]).mean().max()
    is_costly = lost.mean() > MOST_DROPPED or worst_share > MOST_DROPPED_OF_GROUP
    if policy == "fill" or (policy == "auto" and is_costly):
        return Rows(grouped, grouped, alone, incomplete, fill=True)
    worst = max(columns, key=lambda column: column.gaps.sum()).name
    hint = (
        f" once rows with missing values are left out. {worst!r} has the most: use "
        f"{setting(gaps='fill')}, or {setting(exclude=[worst])}"
    )
    lone = _alone(grouping, grouped & ~incomplete, hint)
    return Rows(grouped, grouped & ~incomplete & ~lone, alone | lone, incomplete, fill=False)


def _alone(grouping: Column, rows: np.ndarray, hint: str) -> np.ndarray:
    """Check the number of groups among `rows`, and mark the rows that are alone in theirs."""
    codes, sizes = np.unique(grouping.values[rows], return_counts=True)
    usable = (sizes > 1).sum()
    mostly_alone = 2 * (sizes == 1).sum() > sizes.sum()
    if usable > MAX_GROUPS or (len(codes) > 10 and mostly_alone):
        raise InputError(
            f"The column {grouping.name!r} has {len(codes):,} different values in "
            f"{sizes.sum():,} rows, so it looks like a measurement or an identifier. The "
            f"parameter group must name a column of at most {MAX_GROUPS} groups."
        )
    if usable < 2:
        raise InputError(
            f"The analysis needs at least 2 groups of 2 or more rows, and the column "
            f"{grouping.name!r} has {usable}{hint}."
        )
    return rows & np.isin(grouping.values, codes[sizes == 1])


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
    """Return the columns in which some group has far more of the gaps, by Fisher's exact test."""
    gaps = {each.name: each.gaps[rows] for each in columns if each.gaps[rows].any()}
    if not gaps:
        return []
    from scipy.stats import hypergeom  # slow to import, and seldom needed

    by_group = pd.DataFrame(gaps).groupby(grouping.values[rows])
    counts, sizes = by_group.sum().to_numpy(), by_group.size().to_numpy()[:, None]
    totals, n = counts.sum(axis=0), sizes.sum()
    far_more = counts / sizes - (totals - counts) / (n - sizes) >= LEAST_DIFFERENCE
    p_values = np.where(far_more, hypergeom.sf(counts - 1, n, totals, sizes), 1).min(axis=0)
    return list(compress(gaps, p_values < MISSINGNESS_LEVEL / counts.size))


def row_reasons(columns: list[Column], grouping: Column, rows: Rows) -> dict[int, str]:
    """Return why each row that is not analysed was left out, by its position."""
    why = np.full(len(rows.used), "no group", dtype=object)
    for column in reversed(columns):  # so that a row's first gap is the one named
        why[rows.incomplete & column.gaps] = f"no value for {column.name!r}"
    for row, label in zip(np.flatnonzero(rows.lone), grouping.decoded()[rows.lone], strict=True):
        why[row] = f"only {'complete row' if rows.grouped[row] else 'row'} of group {label}"
    return {row: why[row] for row in np.flatnonzero(~rows.used).tolist()}


def group_series(
    grouping: Column, used: np.ndarray, index: pd.Index, value_labels: dict[str, str] | None
) -> pd.Series:
    """Return the groups of the rows in use: whole numbers, text, or value labels in code order."""
    positions, labels = pd.factorize(grouping.decoded()[used])
    groups = pd.Series(whole_or_text(list(labels))[positions], index, name=grouping.name)
    if not value_labels:
        return groups
    code_of = {tidy(label): code for code, label in value_labels.items()}
    keys = pd.Series([code_of.get(label, label) for label in labels], index=labels)
    numeric = pd.to_numeric(keys, errors="coerce")
    order = (numeric if numeric.notna().all() else keys).sort_values().index
    return groups.astype(str).astype(pd.CategoricalDtype(order))


def losses(grouping: Column, rows: Rows, groups: pd.Series) -> pd.DataFrame:
    """Count the rows read, used, dropped and filled, in the `groups` and then in those lost."""
    marks = pd.DataFrame({"read": True, "used": rows.used, "dropped": ~rows.used})
    table = marks.assign(filled=rows.used & rows.incomplete).groupby(grouping.decoded()).sum()
    kept = map(str, groups.drop_duplicates().sort_values())
    table = table.loc[[*kept, *table.index[table.used == 0]]].rename_axis(grouping.name)
    if groups.dtype.kind == "i":
        return table.rename(index=lambda label: whole_or_text([label]).item())
    return table
