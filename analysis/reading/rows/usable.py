"""Decide which rows are analysed, and account for the others by group."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from analysis.advice import setting
from analysis.errors import MAX_GROUPS, InputError
from analysis.reading.columns.values import Column
from analysis.reading.rows.gaps import cheap_to_drop
from analysis.reading.text import counted, tidy, whole_or_text


@dataclass(frozen=True)
class Rows:
    """What became of each row of the file."""

    grouped: np.ndarray  # shares its group with another
    used: np.ndarray
    lone: np.ndarray  # the only row, or the only complete row, of its group
    incomplete: np.ndarray  # has a missing value in some predictor
    fill: bool  # whether gaps are filled, and not dropped

    @property
    def treatment(self) -> str | None:
        """What was done about missing values, if there were any."""
        if not (self.grouped & self.incomplete).any():
            return None
        return "fill" if self.fill else "drop"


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
    incomplete = reduce(np.logical_or, (column.gaps for column in columns))
    alone = ~grouped & ~grouping.gaps
    groups = grouping.values[grouped].astype(int)
    if policy == "fill" or (policy == "auto" and not cheap_to_drop(incomplete[grouped], groups)):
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


def row_reasons(columns: list[Column], grouping: Column, rows: Rows) -> dict[int, str]:
    """Return why each row that is not analysed was left out, by its position."""
    unused = np.flatnonzero(~rows.used)
    why = np.empty(len(unused), dtype=object)
    for column in reversed(columns):  # so that a row's first gap is the one named
        why[np.isnan(column.values[unused])] = f"no value for {column.name!r}"
    why[grouping.gaps[unused]] = "no group"
    reasons = dict(zip(unused.tolist(), why, strict=True))
    for row in np.flatnonzero(rows.lone).tolist():
        code = grouping.values[row]
        which = "row" if (grouping.values == code).sum() == 1 else "complete row"
        reasons[row] = f"only {which} of group {(grouping.levels or [])[int(code)]}"
    return reasons


def group_series(
    grouping: Column, used: np.ndarray, index: pd.Index, value_labels: dict[str, str] | None
) -> pd.Series:
    """Return the groups of the rows in use: whole numbers, text, or value labels in code order."""
    codes, positions = np.unique(grouping.values[used].astype(int), return_inverse=True)
    labels = [(grouping.levels or [])[code] for code in codes]
    if not value_labels:
        return pd.Series(whole_or_text(labels)[positions], index=index, name=grouping.name)
    code_of = {tidy(label): code for code, label in value_labels.items()}
    keys = pd.Series([code_of.get(label, label) for label in labels], index=labels)
    numeric = pd.to_numeric(keys, errors="coerce")
    order = (numeric if numeric.notna().all() else keys).sort_values().index
    values = pd.Categorical(np.array(labels, dtype=object)[positions], categories=order)
    return pd.Series(values, index=index, name=grouping.name)


def losses(grouping: Column, rows: Rows, groups: pd.Series) -> pd.DataFrame:
    """Count the rows read, used, dropped and filled, in the `groups` and then in those lost."""
    labelled = ~grouping.gaps
    codes, levels = grouping.values[labelled].astype(int), grouping.levels or []
    marks = {
        "read": labelled,
        "used": rows.used,
        "dropped": ~rows.used,
        "filled": rows.used & rows.incomplete,
    }
    counts = {name: np.bincount(codes, mark[labelled]) for name, mark in marks.items()}
    table = pd.DataFrame(counts, index=levels).astype(int)
    kept = groups.drop_duplicates().sort_values().tolist()
    lost = sorted(table.index[table["used"] == 0])
    table = table.loc[[*map(str, kept), *lost]]
    if pd.api.types.is_integer_dtype(groups):
        lost = [whole_or_text([label]).tolist()[0] for label in lost]
    return table.set_axis(pd.Index([*kept, *lost], name=grouping.name))
