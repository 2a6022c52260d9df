"""Put the chosen rows and columns together as `Data`, with an account of the choices."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.reading import cautions, notes
from analysis.reading.cells import Cells
from analysis.reading.columns import identifiers
from analysis.reading.columns.predictors import Predictor, encode
from analysis.reading.columns.suitable import COUNTER, NAMING
from analysis.reading.columns.values import Reader
from analysis.reading.data import Data
from analysis.reading.rows.gaps import filled, telling
from analysis.reading.rows.usable import losses, row_reasons
from analysis.reading.training import Training
from analysis.reading.unknown import Cases, gather, on_unknown, own_cases
from analysis.reading.wording import LISTED, Caution, counted, first_few, in_quotes, option

CLUSTER_SOURCES = {
    "named": "as {name!r} marks them",
    "column": "found because rows that share a value of {name!r} are alike",
    "stem": "found because rows that share the stem of {name!r} are alike",
    "repeats": "found because rows repeat exactly, more often than chance explains",
}


def ids_and_labels(reader: Reader, training: Training, id: str | None) -> tuple[pd.Index, pd.Index]:
    """How the user knows each row, and how a hand-out may name it."""
    cells, reasons = reader.cells, training.reasons
    numbers = np.arange(1, len(cells.places) + 1)
    if id:
        ids = identifiers.named_ids(cells, id, numbers)
        return ids, ids
    counters = [name for name in reasons if reasons[name] == COUNTER]
    names = [name for name in reasons if reasons[name] in NAMING]
    names += filter(identifiers.ID_NAME.fullmatch, reasons)
    if training.sets and training.sets.source == "stem":
        names.append(training.sets.name)
    if cells.row_names:
        names.insert(0, cells.row_names)
        if identifiers.is_counter(reader.column(cells.row_names), training.grouping.values):
            counters.insert(0, cells.row_names)
    return identifiers.row_ids(cells, names, numbers), identifiers.row_ids(cells, counters, numbers)


def assemble(
    sha256: str,
    cells: Cells,
    training: Training,
    groups: pd.Series,
    ids: pd.Index,
    labels: pd.Index,
    new: Cases | None,
) -> Data:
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
    sets, runs, index = training.sets, training.runs, groups.index
    return Data(
        name=cells.file,
        checksum=sha256,
        rows_read=len(cells.places),
        features=encode(predictors, whole, rows.used, index),
        groups=groups,
        row_labels=labels[rows.used],
        clusters=pd.Series(sets.codes + 1, index, name=sets.name) if sets else None,
        cluster_source=sets.source if sets else None,
        runs=None if runs is None else pd.Series(runs + 1, index, name="run"),
        cases=unknown,
        left_out=pd.DataFrame(left_out, columns=["kind", "name", "reason"], dtype=str),
        losses=losses(grouping, rows, groups),
        gaps=rows.treatment,
        filled=pd.Series({name: count for name, count in n_gaps.items() if count}, dtype=int),
        informative_gaps=telling(columns, grouping, rows.grouped),
        notes=[
            *notes.on_file(cells, [grouping, *columns], left_out),
            *_notes(cells, training, predictors),
            *(new.notes if new else []),
            *on_unknown(unknown),
        ],
        cautions=[*_cautions(training), *cautions.gather(cells, grouping, columns, rows.used)],
    )


def _notes(cells: Cells, training: Training, predictors: list[Predictor]) -> list[str]:
    """Indicators, filled gaps and clusters."""
    notes = []
    references = {each.name: each.levels[0] for each in predictors if each.levels}
    if text := [f"{name!r} (against {level!r})" for name, level in references.items()]:
        notes.append(f"Text became 0/1 indicators, each against a reference: {first_few(text)}.")
    if coded := [name for name in references if name in cells.value_labels][:LISTED]:
        notes.append(f"If the codes behind labels are scores, use {option('numeric', coded)}.")
    if n_filled := int((training.rows.used & training.rows.gappy).sum()):
        notes.append(
            f"Filled the gaps in {counted(n_filled, 'row')}: a number with its column's median, "
            "and text with a level of its own. To drop those rows, use --set gaps=drop."
        )
    if sets := training.sets:
        why = CLUSTER_SOURCES[sets.source].format(name=sets.name)
        overrule = "" if sets.source == "named" else " To overrule that, use --cluster none."
        notes.append(f"The rows form {counted(sets.codes.max() + 1, 'cluster')}, {why}.{overrule}")
    if training.runs is not None:
        notes.append(
            "Neighbouring rows are alike. If some are of one person, specimen or batch, name the "
            "column that says so with --cluster."
        )
    return notes


def _cautions(training: Training) -> Iterator[Caution]:
    if training.sets and training.sets.n_blank:
        yield Caution(
            f"{training.sets.name!r} is blank in {counted(training.sets.n_blank, 'row')}, each "
            "taken as a cluster of its own.",
            "If they belong with others, the error may be too low.",
        )
    if training.suspects:
        yield Caution(
            f"The predictors include what looks like a counter or an identifier: "
            f"{in_quotes(training.suspects)}.",
            "If it follows the groups only in this table, the error is too low: take it out of "
            "--features.",
        )
