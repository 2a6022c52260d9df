"""Put the chosen rows and columns together as `Data`, with an account of the choices."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.advice import setting
from analysis.reading import notes
from analysis.reading.cells import Cells
from analysis.reading.columns import identifiers
from analysis.reading.columns.predictors import Predictor, encode
from analysis.reading.columns.suitable import COUNTER, NAMING
from analysis.reading.columns.values import Reader
from analysis.reading.data import Data
from analysis.reading.notes import Caution
from analysis.reading.rows.clusters import Sets
from analysis.reading.rows.gaps import filled, informative_missingness
from analysis.reading.rows.usable import losses, row_reasons
from analysis.reading.text import LISTED, counted, first_few
from analysis.reading.training import MARKS_SETS, Training
from analysis.reading.unknown import RawCases, gather, own_cases


def ids_and_labels(reader: Reader, training: Training, id: str | None) -> tuple[pd.Index, pd.Index]:
    """Return the ids by which the user knows the rows, and the labels that a page may show.

    Unless the user names it, a column gives labels only if it counts from 0 or 1. Any other number
    may be that of a person's record.
    """
    cells, reasons = reader.cells, training.reasons
    numbers = np.arange(1, len(cells.places) + 1)
    if id:
        ids = identifiers.named_ids(cells, id, numbers)
        return ids, ids
    names = [cells.row_names] if cells.row_names else []
    names += [name for name in reasons if reasons[name] in (*NAMING, MARKS_SETS)]
    names += filter(identifiers.ID_NAME.fullmatch, reasons)
    counters = [name for name in names if name == cells.row_names or reasons[name] == COUNTER]
    labels = identifiers.row_ids(cells, counters, numbers)
    if labels.dtype.kind != "i" or labels.min() > 1:
        labels = pd.Index(numbers, name="row")
    return identifiers.row_ids(cells, names, numbers), labels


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
    clusters, sets, runs, index = training.clusters, training.sets, training.runs, groups.index
    column_of = {name: each.name for each in predictors for name in each.names}
    return Data(
        name=cells.file,
        checksum=sha256,
        rows_read=len(cells.places),
        features=encode(predictors, whole, rows.used, index),
        groups=groups,
        row_labels=labels[rows.used],
        row_numbers=np.flatnonzero(rows.used) + 1,
        clusters=_members(clusters, index),
        cluster_source=clusters.source if clusters else None,
        sets=_members(sets, index),
        set_source=sets.source if sets else None,
        runs=None if runs is None else pd.Series(runs + 1, index, name="run"),
        columns=_column_table(cells, training),
        feature_columns=pd.Series(column_of),
        cases=unknown,
        left_out=pd.DataFrame(left_out, columns=["kind", "name", "reason"], dtype=str),
        losses=losses(grouping, rows, groups),
        gaps=rows.treatment,
        filled=pd.Series({name: count for name, count in n_gaps.items() if count}, dtype=int),
        informative_gaps=informative_missingness(columns, grouping, rows.grouped),
        notes=[
            *notes.on_file(cells, [grouping, *columns], left_out),
            *_notes(cells, training, predictors),
            *(new.notes if new else []),
        ],
        cautions=[*_cautions(training), *notes.cautions(cells, grouping, columns, rows.used)],
    )


def _members(sets: Sets | None, index: pd.Index) -> pd.Series | None:
    return pd.Series(sets.codes + 1, index, name=sets.name) if sets else None


def _column_table(cells: Cells, training: Training) -> pd.DataFrame:
    """Describe each column. Only a predictor has a range, since other numbers may be ids."""
    described = {}
    for column in [training.grouping, *training.columns, *training.unused]:
        reason = training.reasons.get(column.name)
        role = "group" if column is training.grouping else "left out" if reason else "predictor"
        values = column.values[~column.gaps]
        if role == "predictor" and column.levels is None:
            extent = f"{values.min():.7g} to {values.max():.7g}".replace("-", "−")
        else:
            extent = counted(len(pd.unique(values)), "value")
        described[column.name] = [role, reason or "", extent, column.gaps.sum() - column.unread]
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
    for noun, sets in (("cluster", training.clusters), ("set", training.sets)):
        if sets:
            yield f"The rows form {counted(len(sets.sizes), noun)}, by {sets.name!r}."
    if training.runs is not None:
        yield "Neighbouring rows are alike, so the analysis also tries holding out runs of them."


def _cautions(training: Training) -> Iterator[Caution]:
    if (clusters := training.clusters) and clusters.n_blank:
        yield Caution(
            f"{clusters.name!r} is blank in {counted(clusters.n_blank, 'row')}, each taken as a "
            "cluster of its own.",
            "If they belong with others, the error may be too low.",
            title="Some rows have no cluster.",
        )
