"""Which columns could mark clusters, and which say nothing else once they are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.reading.columns.identifiers import MEASURE_NAME, lies_in_groups
from analysis.reading.columns.suitable import DATED, GIVES_AWAY, IDENTIFIER
from analysis.reading.columns.values import Column, Reader
from analysis.reading.rows.clusters import Sets

MOST_NUMBER_COLUMNS = 100  # are searched for clusters, at each end of the table


def as_labels(reader: Reader, name: str) -> Column:
    """Ids as labels. Among initials, NA is somebody's."""
    column = reader.labels(name)
    return replace(reader, categorical={name}).labels(name) if column.fault else column


def could_mark_clusters(
    reader: Reader,
    features: list[str],
    everything: dict[str, Column],
    reasons: dict[str, str],
    grouping: Column,
) -> list[Column]:
    """Labels first, and none that the user names as a predictor. `reasons` leave columns out."""
    barred = {*features, *reader.numeric, reader.cells.weight}
    dates = (name for name in reasons if reasons[name] == DATED)
    barred |= {name for name in dates if not _are_batches(everything[name], grouping)}
    columns = [column for name, column in everything.items() if name not in barred]
    if reader.cells.row_names:
        columns.append(reader.column(reader.cells.row_names))
    labels, numbers = [], []
    for column in columns:
        if column.levels is not None:
            labels.append(column)
        elif reasons.get(column.name) in (IDENTIFIER, GIVES_AWAY, DATED):
            labels.append(as_labels(reader, column.name))
        else:
            numbers.append(column)
    del numbers[MOST_NUMBER_COLUMNS:-MOST_NUMBER_COLUMNS]
    return labels + numbers


def _are_batches(dates: Column, grouping: Column) -> bool:
    """Whether rows share dates, and only within a group."""
    present = ~np.isnan(dates.values + grouping.values)
    days, codes = np.unique(dates.values[present], return_inverse=True)
    return 0 < len(days) <= len(codes) / 2 and lies_in_groups(codes, grouping.values[present])


def markers(sets: Sets, columns: list[Column], rows: np.ndarray) -> dict[str, str]:
    """The columns that say no more than which cluster a row is in, and so are no predictors."""
    reasons = {
        column.name: f"names the same clusters as {sets.name!r}"
        for column in columns
        if not MEASURE_NAME.search(column.name) and _is_recoding(column, sets, rows)
    }
    if sets.source != "named":
        reasons[sets.name] = "marks the clusters"
    return reasons


def _is_recoding(column: Column, sets: Sets, rows: np.ndarray) -> bool:
    """Whether text or whole numbers name the same sets in another way."""
    if column.levels is None and not column.is_whole:
        return False
    present = ~column.gaps[rows]
    codes, theirs = pd.factorize(column.values[rows][present])[0], sets.codes[present]
    joins_rows = len(pd.unique(codes)) < len(codes)
    return joins_rows and lies_in_groups(codes, theirs) and lies_in_groups(theirs, codes)
