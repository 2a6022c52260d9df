"""Cases to classify: rows of the table that have no group, and the rows of a second file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.reading import notes
from analysis.reading.cells import Cells
from analysis.reading.columns import identifiers, spellings
from analysis.reading.columns.predictors import Predictor, encode
from analysis.reading.columns.values import UNKNOWN_GROUP, Column, Reader, require_usable
from analysis.reading.rows.gaps import filled
from analysis.reading.text import fold, in_quotes
from analysis.reading.training import Training


@dataclass(frozen=True)
class RawCases:
    """The cases of one file as they were read, with a column for each of the table's predictors."""

    columns: list[Column]
    ids: pd.Index
    labels: pd.Index
    groups: list[object]
    sources: list[str]
    cells: Cells | None = None  # of the second file
    absent: Sequence[str] = ()  # the predictors that it lacks, which are all gaps in `columns`
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Cases:
    """All the cases to classify: the table's own, and then those of the second file."""

    features: pd.DataFrame  # encoded as the table's are, with NaN for a gap or an unseen text value
    values: pd.DataFrame  # the same, before text becomes indicators
    blank: pd.DataFrame  # which values were blank, whether or not they have been filled
    column_of: pd.Series  # the column of `values` that each feature comes from
    labels: pd.Index  # how a hand-out may name each case
    groups: pd.Series  # None, unless the second file gives them
    sources: pd.Series  # the second file's name, or why a row of the table is not analysed
    cells: Cells | None  # of the second file
    absent: Sequence[str]  # the predictors that it lacks

    def require(self, features: list[str]) -> None:
        """Refuse a second file that lacks the column of any of these features."""
        needed = self.column_of[features].drop_duplicates()
        if self.cells and (absent := needed[needed.isin(self.absent)].tolist()):
            raise InputError(
                f"{self.cells.file} has no column {in_quotes(absent)}, which the rule uses. Add "
                f"what is missing, or exclude it. The file has {in_quotes(self.cells.columns)}."
            )


def gather(files: list[RawCases], predictors: list[Predictor], training: Training) -> Cases:
    """Join the files' cases, and encode them as the table's rows are."""
    files = [file for file in files if len(file.ids)] or files[:1]
    parts = [_encoded(file, predictors, training) for file in files]
    features, values, blank = map(pd.concat, zip(*parts, strict=True))
    groups = [group for file in files for group in file.groups]
    sources = [source for file in files for source in file.sources]
    return Cases(
        features.rename_axis(files[0].ids.name),
        values,
        blank,
        pd.Series({name: predictor.name for predictor in predictors for name in predictor.names}),
        files[0].labels.append([file.labels for file in files[1:]]),
        pd.Series(groups, features.index, name=training.grouping.name, dtype=object),
        pd.Series(sources, features.index, name="source", dtype=str),
        files[-1].cells,
        files[-1].absent,
    )


def _encoded(file: RawCases, predictors: list[Predictor], training: Training) -> list[pd.DataFrame]:
    """Return the features, values and blanks of `Cases`. Gaps are filled if the table's are."""
    columns, values, blank = [], {}, {}
    for column, original in zip(file.columns, training.columns, strict=True):
        blank[original.name] = column.gaps
        if training.rows.fill and original.name not in file.absent:
            column = filled(column, original, training.rows.used)
        columns.append(column)
        values[original.name] = _decoded(column.values, column.levels)
    features = encode(predictors, columns, np.ones(len(file.ids), dtype=bool), file.ids)
    features.loc[np.all(list(blank.values()), axis=0)] = np.nan  # a case with no values stays so
    return [features, pd.DataFrame(values), pd.DataFrame(blank)]


def _decoded(values: np.ndarray, levels: Sequence[object] | None) -> np.ndarray:
    """Return numbers as they are, and positions in `levels` as those levels, or None for a gap."""
    if levels is None:
        return values
    return np.array([*levels, None], dtype=object)[np.nan_to_num(values, nan=-1).astype(int)]


def own_cases(
    columns: list[Column], rows: np.ndarray, ids: pd.Index, labels: pd.Index, why: dict[int, str]
) -> RawCases:
    """Return the marked rows of the table. `why` holds the reason that each is not analysed."""
    columns = [replace(column, values=column.values[rows]) for column in columns]
    sources = [why[row] for row in np.flatnonzero(rows).tolist()]
    return RawCases(columns, ids[rows], labels[rows], [None] * len(sources), sources)


def new_cases(
    cells: Cells, table: Reader, predictors: list[Column], groups: pd.Series, id: str | None
) -> RawCases:
    """Read the cases of a second file, which may lack predictors. `id` names their labels."""
    if not cells.has_header and len(cells.columns) != len(table.cells.columns):
        raise InputError(
            f"With no header, {cells.file} must have the {len(table.cells.columns)} columns of "
            f"{table.cells.file} in the same order. Its groups may be blank."
        )
    if empty := [place for place in cells.blanks if place < cells.places[-1]]:
        cells.take(np.union1d(cells.places, empty))  # so that every case keeps its number
    n, titles = len(cells.places), {fold(name): name for name in cells.columns}
    reader = replace(table, cells=cells, group="", categorical=set(table.categorical))
    columns, absent = [], []
    for predictor in predictors:
        if fold(predictor.name) in titles:
            columns.append(_read_like(predictor, reader, table.cells))
        else:
            columns.append(Column(predictor.name, np.full(n, np.nan), predictor.levels))
            absent.append(predictor.name)
    require_usable(columns)

    numbers = np.arange(1, n + 1)
    ids = labels = pd.Index(numbers, name="row")
    if id and (fold(id) in titles or fold(id) not in map(fold, table.cells.columns)):
        ids = labels = identifiers.named_ids(cells, cells.find(id), numbers)
    else:
        used = {column.name for column in columns}
        candidates = [cells.row_names, titles.get(fold(str(groups.index.name)))]
        candidates += [name for name in cells.columns if identifiers.ID_NAME.fullmatch(name)]
        if found := [name for name in candidates if name and name not in used]:
            ids = identifiers.named_ids(cells, found[0], numbers)
    actual: list[object] = [None] * n
    if fold(str(groups.name)) in titles:
        actual = _actual_groups(reader, table.cells, groups)
    remarks = [f"{cells.file}: {note}" for note in notes.on_file(cells, columns, cells.skipped)]
    return RawCases(columns, ids, labels, actual, [cells.file] * n, cells, absent, remarks)


def _read_like(original: Column, reader: Reader, table: Cells) -> Column:
    """Read the new cases' column of the same name as `original`, as the same kind of values."""
    cells = reader.cells
    name = cells.find(original.name)
    if original.name in table.value_labels:
        cells.value_labels.setdefault(name, table.value_labels[original.name])
    if original.levels is not None:
        if "NA" in original.levels:
            reader.categorical.add(name)
        return reader.labels(name, apart=True)
    column = reader.numbers(name, forced=True)
    assert column is not None
    if column.symbol != original.symbol and not column.gaps.all():
        cause = f"in {table.file} its numbers are written with {original.symbol or 'no unit'}"
        plain = table if column.symbol else cells
        if column.symbol + original.symbol == "%" and plain.separator is None:
            cause = f"{plain.file} stores bare numbers: a cell that shows 23.4% holds 0.234"
        cell = cells.point_at(name, int(column.gaps.argmin()))
        column.fault = column.fault or f"{cell}, but {cause}. Write both in the same way."
    return column


def _actual_groups(reader: Reader, table: Cells, groups: pd.Series) -> list[object]:
    """Return each case's group as the table spells it. A label that it lacks stays as it is."""
    known = groups.drop_duplicates().tolist()
    levels = list(map(str, known))
    column = _read_like(Column(str(groups.name), np.empty(0), levels), reader, table)
    words = column.levels or []
    meanings: list[object] = [None if UNKNOWN_GROUP.fullmatch(word) else word for word in words]
    positions = spellings.match(words, levels)
    if any(meanings) and max(positions) < 0:
        raise InputError(
            f"No group in {reader.cells.file} ({in_quotes(words)}) is a group of {table.file} "
            f"({in_quotes(levels)}). Write them in the same way, or leave {column.name!r} blank."
        )
    meanings = [known[n] if n >= 0 else other for other, n in zip(meanings, positions, strict=True)]
    return _decoded(column.values, meanings).tolist()
