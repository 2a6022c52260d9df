"""A table as it leaves the reader, put together from the chosen rows and columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.advice import setting
from analysis.reading import notes
from analysis.reading.cells import Cells
from analysis.reading.columns.identifiers import ID_NAME, named_ids
from analysis.reading.columns.predictors import Predictor, encode
from analysis.reading.columns.suitable import COUNTER, NAMING
from analysis.reading.columns.values import Reader
from analysis.reading.notes import Caution
from analysis.reading.rows.units import Unit
from analysis.reading.rows.usable import filled, informative_missingness, losses, row_reasons
from analysis.reading.text import LISTED, counted, first_few, tidy, whole_or_text
from analysis.reading.training import MARKS_SETS, Training
from analysis.reading.unknown import Cases, RawCases, gather, own_cases


@dataclass(frozen=True, repr=False, eq=False)
class Data:
    """A table ready for analysis, with an account of how it was read.

    `features`, `unknown` and the series beside them are indexed by the user's ids, which may be
    people's names. Everything else knows a row by its label, which is safe to hand out.
    """

    name: str
    checksum: str  # SHA-256 of the file
    rows_read: int

    features: pd.DataFrame  # rows by predictors, all float64
    groups: pd.Series
    row_labels: pd.Index  # the row's number, a counter, or the column named as `id`
    row_numbers: np.ndarray  # each row's position among the file's cases, from 1

    # Rows that belong together. A "cluster", such as a subject, decides the headline. A refit tries
    # holding out a "set", such as one of a few sites, and a "run" of neighbours that are alike.
    units: dict[str, Unit]

    columns: pd.DataFrame  # for each column of the file: role, reason, range and missing values
    feature_columns: pd.Series  # the file's column behind each feature
    cases: Cases  # the cases to classify
    left_out: pd.DataFrame  # kind ("row" or "column"), name, reason
    losses: pd.DataFrame  # for every group in the file: rows read, used, dropped and filled
    gaps: str | None  # "drop" or "fill", if there are missing values
    filled: pd.Series  # the number of cells filled, by column
    informative_gaps: list[str]  # columns whose missing values follow the group
    notes: list[str]
    cautions: list[Caution]

    @property
    def clusters(self) -> pd.Series | None:
        """Each row's cluster, numbered from 1, and named after the column that marks it."""
        unit = self.units.get("cluster")
        return pd.Series(unit.codes + 1, self.groups.index, name=unit.name) if unit else None

    @property
    def unknown(self) -> pd.DataFrame:
        """The cases to classify, with the columns of `features`."""
        return self.cases.features

    def __repr__(self) -> str:
        n_rows, n_predictors = self.features.shape
        unknown = f", {counted(len(self.unknown), 'unknown case')}" if len(self.unknown) else ""
        summary = (
            f"{self.name}: {counted(n_rows, 'row')}, {counted(n_predictors, 'predictor')}, "
            f"{self.groups.nunique()} groups in {self.groups.name!r}{unknown}"
        )
        return "\n- ".join([summary, *map(str, self.cautions), *self.notes])


def ids_and_labels(reader: Reader, training: Training, id: str | None) -> tuple[pd.Index, pd.Index]:
    """Return the ids by which the user knows the rows, and the labels that a page may show.

    Unless the user names it, a column gives labels only if it counts from 0 or 1. Any other number
    may be that of a person's record.
    """
    cells, reasons = reader.cells, training.reasons
    numbers = pd.Index(np.arange(1, len(cells.places) + 1), name="row")
    if id:
        ids = named_ids(cells, id, numbers)
        return ids, ids
    names = [name for name in reasons if reasons[name] in (*NAMING, MARKS_SETS)]
    for name in filter(None, [cells.row_names, *names, *filter(ID_NAME.fullmatch, reasons)]):
        words = [tidy(cell) for cell in cells.texts(name)]
        if {"", "NA"}.isdisjoint(words) and len(set(words)) == len(words):
            ids = pd.Index(whole_or_text(words), name="row" if name == cells.row_names else name)
            counts = ids.dtype.kind == "i" and reasons.get(name, COUNTER) == COUNTER
            return ids, ids if counts and ids.min() <= 1 else numbers
    return numbers, numbers


def assemble(
    sha256: str,
    cells: Cells,
    training: Training,
    groups: pd.Series,
    ids: pd.Index,
    labels: pd.Index,
    new: RawCases | None,
) -> Data:
    """Encode the predictors of the rows in use, and gather the notes on how they were chosen."""
    grouping, columns, rows = training.grouping, training.columns, training.rows
    whole = [filled(column, column, rows.used) for column in columns] if rows.fill else columns
    predictors = [Predictor.of(column, rows.used) for column in whole]
    reasons = row_reasons(columns, grouping, rows)
    is_unknown = rows.lone | grouping.gaps
    own = own_cases(columns, is_unknown, ids, labels, reasons)
    unknown = gather([own, new] if new else [own], predictors, training)

    left_out = [("column", name, reason) for name, reason in training.reasons.items()]
    left_out += cells.skipped
    for label, (row, reason) in zip(labels[~rows.used], reasons.items(), strict=True):
        fate = f"{reason}; kept as an unknown case" if is_unknown[row] else reason
        left_out.append(("row", str(label), fate))

    n_gaps = {column.name: column.gaps[rows.used].sum() for column in columns}
    column_of = {name: each.name for each in predictors for name in each.names}
    treatment = "fill" if rows.fill else "drop"
    return Data(
        name=cells.file,
        checksum=sha256,
        rows_read=len(cells.places),
        features=encode(predictors, whole, rows.used, groups.index),
        groups=groups,
        row_labels=labels[rows.used],
        row_numbers=np.flatnonzero(rows.used) + 1,
        units=training.units,
        columns=_column_table(cells, training, predictors),
        feature_columns=pd.Series(column_of),
        cases=unknown,
        left_out=pd.DataFrame(left_out, columns=["kind", "name", "reason"], dtype=str),
        losses=losses(grouping, rows, groups),
        gaps=treatment if rows.incomplete.any() else None,
        filled=pd.Series({name: count for name, count in n_gaps.items() if count}, dtype=int),
        informative_gaps=informative_missingness(columns, grouping, rows.grouped),
        notes=[
            *notes.on_file(cells, [grouping, *columns], left_out),
            *_notes(cells, training, predictors),
            *(new.notes if new else []),
        ],
        cautions=[*_cautions(training), *notes.cautions(cells, grouping, columns, rows.used)],
    )


def _column_table(cells: Cells, training: Training, predictors: list[Predictor]) -> pd.DataFrame:
    """Describe each column. Only a predictor has a range, since other numbers may be ids."""
    uses = {name: ("left out", reason) for name, reason in training.reasons.items()}
    for each in predictors:
        as_text = f"text, as {counted(len(each.names), 'indicator')}"
        uses[each.name] = ("predictor", as_text if each.levels else "numbers")
    uses[training.grouping.name] = ("group", "to be predicted")
    described = {}
    for column in [training.grouping, *training.columns, *training.unused]:
        role, reason = uses[column.name]
        values = column.values[~column.gaps]
        if role == "predictor" and column.levels is None:
            extent = f"{values.min():.7g} to {values.max():.7g}".replace("-", "−")
        else:
            extent = counted(len(pd.unique(values)), "value")
        described[column.name] = [role, reason, extent, column.gaps.sum() - column.unread]
    headings = ["role", "reason", "range", "missing values"]
    table = pd.DataFrame.from_dict(described, orient="index", columns=headings)
    return table.loc[[name for name in cells.columns if name in described]].rename_axis("column")


def _notes(cells: Cells, training: Training, predictors: list[Predictor]) -> Iterator[str]:
    """Yield the notes on indicators, filled values and the rows that belong together."""
    references = {each.name: each.levels[0] for each in predictors if each.levels}
    if text := [f"{name!r} (against {level!r})" for name, level in references.items()]:
        yield f"Text became 0/1 indicators, each against a reference: {first_few(text)}."
    if coded := [name for name in references if name in cells.value_labels][:LISTED]:
        yield f"If the codes behind labels are scores, use {setting(numeric=coded)}."
    if n_filled := int((training.rows.used & training.rows.incomplete).sum()):
        yield (
            f"Filled the missing values in {counted(n_filled, 'row')}: a number with its column's "
            f"median, and text with a level of its own. To drop those rows, use "
            f"{setting(gaps='drop')}."
        )
    for role, unit in training.units.items():
        if role == "run":
            yield "Neighbouring rows are alike, so a refit also tries holding out runs of them."
        else:
            yield f"The rows form {unit.counted}, by {unit.name!r}."


def _cautions(training: Training) -> Iterator[Caution]:
    if (clusters := training.units.get("cluster")) and clusters.n_blank:
        yield Caution(
            f"{clusters.name!r} is blank in {counted(clusters.n_blank, 'row')}, each taken as a "
            "cluster of its own.",
            "If they belong with others, the error may be too low.",
            title="Some rows have no cluster.",
        )
