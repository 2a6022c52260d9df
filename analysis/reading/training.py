"""Settle which columns and rows of a table are analysed, and which rows belong together."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.advice import setting
from analysis.errors import InputError
from analysis.reading.columns import suitable
from analysis.reading.columns.identifiers import is_nested
from analysis.reading.columns.suitable import NAMING, choose_columns, is_constant
from analysis.reading.columns.values import Column, Reader, require_usable
from analysis.reading.rows.clusters import Sets, find_sets, marks, named_sets
from analysis.reading.rows.repeats import find_repeats
from analysis.reading.rows.runs import find_runs
from analysis.reading.rows.usable import Rows, choose_rows, grouped_rows
from analysis.reading.text import first_few

MARKS_SETS = "marks the rows that belong together"
SEARCHED_COLUMNS = 100  # numeric columns at each end of the table are tried as marks of clusters


@dataclass(frozen=True)
class Roles:
    """The columns that the user has named, as the file spells them."""

    group: str
    features: list[str]
    exclude: list[str]
    id: str | None
    cluster: str | None
    seek_clusters: bool


@dataclass(frozen=True)
class Training:
    """The part of a table that is analysed. Each column holds every row of the file."""

    grouping: Column
    columns: list[Column]  # the predictors
    unused: list[Column]
    reasons: dict[str, str]  # why each unused column is left out
    rows: Rows
    clusters: Sets | None  # these three divide the rows in use
    sets: Sets | None
    runs: np.ndarray | None


def choose_training(reader: Reader, roles: Roles, gaps: str) -> Training:
    """Choose the predictors, then look for clusters, and only then drop or fill missing values."""
    grouping = reader.labels(roles.group)
    grouped = grouped_rows(grouping)
    known = replace(grouping, values=np.where(grouped, grouping.values, np.nan))
    everything, reasons = choose_columns(reader, known, roles.features, _set_aside(roles))

    clusters, sets = _marked_sets(reader, roles, known, everything, reasons)
    columns = [column for name, column in everything.items() if name not in reasons]
    for found in filter(None, [clusters, sets]):
        if found.source != "named":
            reasons[found.name] = MARKS_SETS
        for column in [] if roles.features else columns:
            if marks(column, found, np.flatnonzero(grouped)):
                reasons.setdefault(column.name, f"marks the same rows as {found.name!r}")
    require_usable([grouping, *(column for column in columns if column.name not in reasons)])
    columns, rows = _prune(columns, grouping, grouped, gaps, reasons, not roles.features)
    clusters, sets = (each and each.among(rows.used[grouped]) for each in (clusters, sets))

    unused = [column for name, column in everything.items() if name in reasons]
    used, runs = np.flatnonzero(rows.used), None
    if roles.seek_clusters and not clusters:
        clusters = find_repeats(columns, used)
    if roles.seek_clusters and not clusters:
        keys = [column for column in unused if reasons[column.name] not in NAMING]
        runs = find_runs(columns, keys, grouping.values[used].astype(int), used)
    return Training(grouping, columns, unused, reasons, rows, clusters, sets, runs)


def _marked_sets(
    reader: Reader,
    roles: Roles,
    grouping: Column,
    everything: dict[str, Column],
    reasons: dict[str, str],
) -> tuple[Sets | None, Sets | None]:
    """Return the clusters that a column marks, and the sets that a refit should try.

    The column that the user names settles the matter, unless it joins no two rows.
    """
    rows = np.flatnonzero(~grouping.gaps)
    named = named_sets(_as_labels(reader, roles.cluster), rows) if roles.cluster else None
    if not roles.seek_clusters or (named and named.sizes.max() > 1):
        return named, None
    groups, barred = grouping.values[rows].astype(int), {*roles.features, *reader.numeric}
    labels = [reader.column(reader.cells.row_names)] if reader.cells.row_names else []
    numbers = []
    for name, column in everything.items():
        reason = reasons.get(name)
        if name in barred or name == reader.cells.weight:
            continue
        if reason == suitable.DATED:  # days are batches only if each holds one group
            if is_nested(np.unique(column.values[rows], return_inverse=True)[1], groups):
                labels.append(_as_labels(reader, name))
        elif column.levels is not None:
            labels.append(column)
        elif reason in (suitable.IDENTIFIER, suitable.NESTED):
            labels.append(_as_labels(reader, name))
        else:
            numbers.append(column)
    del numbers[SEARCHED_COLUMNS:-SEARCHED_COLUMNS]
    predictors = [column for name, column in everything.items() if name not in reasons]
    clusters, sets = find_sets(labels + numbers, predictors, groups, rows)
    if clusters and clusters.amounts is not None and everything.get(clusters.name, grouping).fault:
        # Among the numbers of clusters, 136A is one more label.
        clusters = replace(named_sets(_as_labels(reader, clusters.name), rows), source="column")
    return clusters or named, sets


def _as_labels(reader: Reader, name: str) -> Column:
    """Read a column of ids as labels. Among initials, NA is somebody's."""
    column = reader.labels(name)
    return replace(reader, categorical={name}).labels(name) if column.fault else column


def _set_aside(roles: Roles) -> dict[str, str]:
    """Return the columns that the user's parameters rule out, with the reasons."""
    if roles.group in roles.exclude:
        raise InputError(f"{roles.group!r} is the group, so it cannot be excluded.")
    if roles.cluster in roles.features:
        raise InputError(f"{roles.cluster!r} marks the clusters, so it cannot be a predictor.")
    reasons = dict.fromkeys(roles.exclude, "excluded by name")
    if roles.id and roles.id not in [roles.group, *roles.features]:
        reasons[roles.id] = "names the rows"
    if roles.cluster and roles.cluster != roles.group:
        reasons[roles.cluster] = MARKS_SETS
    return reasons


def _prune(
    columns: list[Column],
    grouping: Column,
    grouped: np.ndarray,
    gaps: str,
    reasons: dict[str, str],
    by_default: bool,
) -> tuple[list[Column], Rows]:
    """Choose the rows. A column that is constant in them is added to `reasons`, and costs none."""
    while columns := [column for column in columns if column.name not in reasons]:
        rows = choose_rows(columns, grouping, grouped, gaps)
        useless = {}
        for column in columns:
            values = column.values[rows.used]
            if np.isnan(values).all():
                useless[column.name] = "empty"
            elif (by_default or column.levels is not None) and is_constant(values):
                useless[column.name] = "constant in the rows analysed"
        if not useless:
            return columns, rows
        reasons.update(useless)
    if not reasons:
        raise InputError(f"The table has no column to predict from besides {grouping.name!r}.")
    why = first_few([f"{name!r} ({reason})" for name, reason in reasons.items()])
    raise InputError(
        f"No column is left to predict from. Left out: {why}. To use one, name it, as in "
        + setting(features=list(reasons)[-1:])
    )
