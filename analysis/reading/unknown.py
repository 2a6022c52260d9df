"""Cases to classify: rows of the table that have no group, and the rows of a second file."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.reading import notes
from analysis.reading.cells import Cells
from analysis.reading.columns import identifiers, spellings
from analysis.reading.columns.decimals import Marks
from analysis.reading.columns.predictors import Predictor, encode
from analysis.reading.columns.values import Column, Reader, require_usable
from analysis.reading.rows.gaps import filled
from analysis.reading.text import fold
from analysis.reading.training import Training
from analysis.reading.wording import counted, first_few


@dataclass(frozen=True)
class Cases:
    """The cases of one file, with a column for each of the table's predictors."""

    columns: list[Column]
    ids: pd.Index
    labels: pd.Index
    groups: list[object]
    sources: list[str]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Unknown:
    """All the cases, encoded as the table's features are."""

    features: pd.DataFrame
    labels: pd.Index
    groups: pd.Series
    sources: pd.Series
    n_filled: int  # cases


def gather(files: list[Cases], predictors: list[Predictor], training: Training) -> Unknown:
    """Join the files' cases. Their gaps are filled if the table's are, unless they are all gaps."""
    files = [cases for cases in files if len(cases.ids)] or files[:1]
    frames, n_filled = [], 0
    for cases in files:
        columns = cases.columns
        n_gaps = sum(column.gaps.astype(int) for column in columns)
        empty = np.equal(n_gaps, len(columns))
        if training.rows.fill:
            pairs = zip(columns, training.columns, strict=True)
            columns = [filled(column, model, training.rows.used) for column, model in pairs]
            n_filled += int(np.count_nonzero(n_gaps) - empty.sum())
        frame = encode(predictors, columns, np.ones(len(empty), dtype=bool), cases.ids)
        frame.loc[empty] = np.nan
        frames.append(frame)
    features = pd.concat(frames).rename_axis(files[0].ids.name)
    groups = [group for cases in files for group in cases.groups]
    sources = [source for cases in files for source in cases.sources]
    return Unknown(
        features,
        files[0].labels.append([cases.labels for cases in files[1:]]).rename(files[0].labels.name),
        pd.Series(groups, features.index, name=training.grouping.name, dtype=object),
        pd.Series(sources, features.index, name="source", dtype=str),
        n_filled,
    )


def own_cases(
    columns: list[Column], rows: np.ndarray, ids: pd.Index, labels: pd.Index, why: dict[int, str]
) -> Cases:
    """The marked rows of the table itself. `why` holds the reason that each is not analysed."""
    columns = [replace(column, values=column.values[rows]) for column in columns]
    sources = [why[row] for row in np.flatnonzero(rows).tolist()]
    return Cases(columns, ids[rows], labels[rows], [None] * len(sources), sources)


def new_cases(
    cells: Cells, table: Reader, models: list[Column], groups: pd.Series, id: str | None
) -> Cases:
    """The cases in `cells`, for the predictors `models`. `id` is the column to label them by."""
    if not cells.has_header and len(cells.columns) != len(table.cells.columns):
        raise InputError(
            f"With no header, {cells.file} must have the {len(table.cells.columns)} columns of "
            f"{table.cells.file} in the same order. Its groups may be blank."
        )
    marks = Marks(cells, table.marks.given, table.marks)
    reader = replace(table, cells=cells, marks=marks, categorical=set(table.categorical))
    columns = [_like(model, reader, table.cells) for model in models]
    require_usable(columns)

    # An empty row among the cases keeps its number, so that later numbers match the file.
    blanks = [place for place in cells.blanks if place < cells.places[-1]]
    for place in blanks:
        cells.skip(place, "a case with no values")
    numbers = np.searchsorted(blanks, cells.places) + np.arange(1, len(cells.places) + 1)
    by_fold = {fold(name): name for name in cells.columns}
    if id and fold(id) in by_fold:
        ids = labels = identifiers.named_ids(cells, by_fold[fold(id)], numbers)
    else:
        used = {column.name for column in columns}
        candidates = [cells.row_names, by_fold.get(fold(str(groups.index.name)))]
        id_names = filter(identifiers.ID_NAME.fullmatch, cells.columns)
        candidates += [name for name in id_names if name not in used]
        ids = identifiers.row_ids(cells, filter(None, candidates), numbers)
        labels = pd.Index(numbers, name="row")
    actual: list[object] = [None] * len(numbers)
    if fold(str(groups.name)) in by_fold:
        actual = _actual_groups(reader, table.cells, groups)
    remarks = [f"{cells.file}: {note}" for note in notes.on_file(cells, columns, cells.skipped)]
    return Cases(columns, ids, labels, actual, [cells.file] * len(ids), remarks)


def _like(model: Column, reader: Reader, table: Cells) -> Column:
    """The new cases' column of the same name as `model`, read as the same kind."""
    cells = reader.cells
    name = cells.find(model.name)
    if model.name in table.value_labels:
        cells.value_labels.setdefault(name, table.value_labels[model.name])
    if model.levels is not None:
        if "NA" in model.levels:
            reader.categorical.add(name)
        return replace(reader.labels(name, apart=True), fault=None)
    column = reader.numbers(name, forced=True)
    assert column is not None
    if column.symbol != model.symbol and not column.gaps.all():
        column.fault = column.fault or (
            f"{cells.point_at(name, int(column.gaps.argmin()))}, but in {table.file} its "
            f"numbers are written with {model.symbol or 'no unit'}. Write both in the same way."
        )
    return column


def _actual_groups(reader: Reader, table: Cells, groups: pd.Series) -> list[object]:
    """Each case's group as the table spells it. A label that the table lacks stays as it is."""
    known = groups.drop_duplicates().tolist()
    levels = list(map(str, known))
    column = _like(Column(str(groups.name), np.empty(0), levels), reader, table)
    words = column.levels or []
    positions = spellings.match(words, levels)
    meanings = [known[n] if n >= 0 else word for word, n in zip(words, positions, strict=True)]
    return [None if np.isnan(code) else meanings[int(code)] for code in column.values]


def on_unknown(unknown: Unknown) -> list[str]:
    """Unknown cases that were filled, or that cannot be classified."""
    features, labels, n_filled = unknown.features, unknown.labels, unknown.n_filled
    remarks = []
    if n_filled:
        remarks.append(f"Filled the gaps in {counted(n_filled, 'unknown case')} from the table.")
    if len(gappy := labels[np.isnan(features.to_numpy()).any(axis=1)]):
        remarks.append(
            f"A gap, or a text value that no analysed row has, prevents classifying "
            f"{counted(len(gappy), 'unknown case')}: {first_few(gappy)}."
        )
    return remarks
