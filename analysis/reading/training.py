"""Settle which columns and rows of a table are analysed, and which rows belong together."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.advice import setting
from analysis.errors import InputError
from analysis.reading.columns import suitable
from analysis.reading.columns.identifiers import is_nested
from analysis.reading.columns.suitable import NAMING, choose_columns, is_constant
from analysis.reading.columns.values import Column, Reader, require_usable
from analysis.reading.rows.clusters import find_sets, marks, named_sets
from analysis.reading.rows.repeats import find_repeats
from analysis.reading.rows.runs import find_runs
from analysis.reading.rows.units import Unit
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
    units: dict[str, Unit]  # as in `Data`


def choose_training(reader: Reader, roles: Roles, gaps: str) -> Training:
    """Choose the predictors, then look for clusters, and only then drop or fill missing values."""
    grouping = reader.labels(roles.group)
    grouped = grouped_rows(grouping)
    known = replace(grouping, values=np.where(grouped, grouping.values, np.nan))
    everything, reasons = choose_columns(reader, known, roles.features, _set_aside(roles))

    marked = _marked_units(reader, roles, known, everything, reasons)
    columns = [column for name, column in everything.items() if name not in reasons]
    for unit in marked.values():
        if unit.source != "named":
            reasons[unit.name] = MARKS_SETS
        for column in [] if roles.features else columns:
            if marks(column, unit, np.flatnonzero(grouped)):
                reasons.setdefault(column.name, f"marks the same rows as {unit.name!r}")
    require_usable([grouping, *(column for column in columns if column.name not in reasons)])
    columns, rows = _prune(columns, grouping, grouped, gaps, reasons, not roles.features)
    unused = [column for name, column in everything.items() if name in reasons]

    used, units = np.flatnonzero(rows.used), {}
    for role, unit in marked.items():
        unit = replace(unit, codes=pd.factorize(unit.codes[rows.used[grouped]])[0])
        if not unit.are_rows:
            units[role] = unit
    if roles.seek_clusters and "cluster" not in units:
        keys = [column for column in unused if reasons[column.name] not in NAMING]
        if repeats := find_repeats(columns, used):
            units["cluster"] = repeats
        elif runs := find_runs(columns, keys, grouping.values[used].astype(int), used):
            units["run"] = runs
    return Training(grouping, columns, unused, reasons, rows, units)


def _marked_units(
    reader: Reader, roles: Roles, grouping: Column, columns: dict[str, Column], why: dict[str, str]
) -> dict[str, Unit]:
    """Return the "cluster" that a column marks, and the "set" that a refit should try.

    The column that the user names settles the matter, unless it joins no two rows. `why` holds the
    reasons of the `columns` that are left out.
    """
    rows = np.flatnonzero(~grouping.gaps)
    if roles.cluster:
        named = named_sets(_as_labels(reader, roles.cluster), rows)
        if not named.are_rows:
            return {"cluster": named}
    if not roles.seek_clusters:
        return {}
    groups = grouping.values[rows].astype(int)
    barred = {*roles.features, *reader.numeric, reader.cells.weight}
    labels = [reader.column(reader.cells.row_names)] if reader.cells.row_names else []
    numbers = []
    for name, column in columns.items():
        if name in barred:
            continue
        if why.get(name) == suitable.DATED:  # days are batches only if each holds one group
            if is_nested(np.unique(column.values[rows], return_inverse=True)[1], groups):
                labels.append(_as_labels(reader, name))
        elif column.levels is not None:
            labels.append(column)
        elif why.get(name) in (suitable.IDENTIFIER, suitable.NESTED):
            labels.append(_as_labels(reader, name))
        else:
            numbers.append(column)
    del numbers[SEARCHED_COLUMNS:-SEARCHED_COLUMNS]
    predictors = [column for name, column in columns.items() if name not in why]
    found = find_sets(labels + numbers, predictors, groups, rows)
    for role, unit in found.items():
        if any(column.name == unit.name and column.fault for column in numbers):  # such as 136A
            found[role] = replace(named_sets(_as_labels(reader, unit.name), rows), source="column")
    return found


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
