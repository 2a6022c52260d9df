"""Settle which columns and rows of a table are analysed, and which rows belong together."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.errors import InputError
from analysis.reading.columns.suitable import NAMING, choose_columns, is_constant, why_unsuitable
from analysis.reading.columns.values import Column, Reader, require_usable
from analysis.reading.rows.candidates import as_labels, could_mark_clusters, markers
from analysis.reading.rows.clusters import Sets, find_sets, named_sets
from analysis.reading.rows.repeats import find_repeats
from analysis.reading.rows.runs import find_runs
from analysis.reading.rows.usable import Rows, choose_rows, grouped_rows
from analysis.reading.wording import first_few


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
    """The part of a table that is analysed. Columns hold every row of the file, gaps and all."""

    grouping: Column
    columns: list[Column]
    reasons: dict[str, str]  # why each other column is left out
    suspects: list[str]  # counters and identifiers that are in use because the user names them
    rows: Rows
    sets: Sets | None  # of the rows in use
    runs: np.ndarray | None


def choose_training(reader: Reader, roles: Roles, gaps: str) -> Training:
    """Choose the predictors, then look for clusters, and only then drop or fill gaps."""
    grouping = reader.labels(roles.group)
    require_usable([grouping])
    grouped = grouped_rows(grouping)
    known = replace(grouping, values=np.where(grouped, grouping.values, np.nan))
    everything, reasons = choose_columns(reader, known, roles.features, _set_aside(roles))
    columns = [column for name, column in everything.items() if name not in reasons]
    require_usable(columns)

    seek = roles.seek_clusters
    sets = _marked_clusters(reader, roles, known, everything, reasons) if seek else None
    if sets and not roles.features:
        reasons |= markers(sets, columns, np.flatnonzero(grouped))
    columns, rows = _prune(columns, grouping, grouped, gaps, reasons, not roles.features)

    used, runs = np.flatnonzero(rows.used), None
    if sets:
        sets = sets.among(rows.used[grouped])
    elif seek:
        sets = find_repeats(columns, used)
    if seek and not sets:
        unused = [name for name in everything if name in reasons]
        keys = [everything[name] for name in unused if reasons[name] not in NAMING]
        runs = find_runs(columns, keys, grouping.values[used].astype(int), used)

    named = columns if roles.features else []
    ids = [each.name for each in named if why_unsuitable(each, known.values, reader) in NAMING]
    return Training(grouping, columns, reasons, ids, rows, sets, runs)


def _marked_clusters(
    reader: Reader,
    roles: Roles,
    grouping: Column,
    everything: dict[str, Column],
    reasons: dict[str, str],
) -> Sets | None:
    """Those of the column that the user names, unless it joins no rows and another does."""
    rows = np.flatnonzero(~grouping.gaps)
    named = named_sets(as_labels(reader, roles.cluster), rows) if roles.cluster else None
    if named and named.codes.max() + 1 < len(rows):
        return named
    candidates = could_mark_clusters(reader, roles.features, everything, reasons, grouping)
    predictors = [column for name, column in everything.items() if name not in reasons]
    return find_sets(candidates, predictors, grouping.values[rows].astype(int), rows) or named


def _set_aside(roles: Roles) -> dict[str, str]:
    if roles.group in roles.exclude:
        raise InputError(f"{roles.group!r} is the group, so it cannot be excluded.")
    if roles.cluster in roles.features:
        raise InputError(f"{roles.cluster!r} marks the clusters, so it cannot be among --features.")
    reasons = dict.fromkeys(roles.exclude, "excluded by name")
    if roles.id and roles.id not in [roles.group, *roles.features]:
        reasons[roles.id] = "names the rows"
    if roles.cluster and roles.cluster != roles.group:
        reasons[roles.cluster] = "marks the clusters"
    return reasons


def _prune(
    columns: list[Column],
    grouping: Column,
    grouped: np.ndarray,
    gaps: str,
    reasons: dict[str, str],
    by_default: bool,
) -> tuple[list[Column], Rows]:
    """Choose the rows. A column that is constant in them joins `reasons`, and costs none."""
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
        f"No column is left to predict from. Left out: {why}. Name the predictors with --features."
    )
