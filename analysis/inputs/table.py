"""Read a user's table into features, groups and unknown cases, saying what was left out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.inputs import parameters
from analysis.inputs.cells import Cells
from analysis.inputs.columns import identifiers
from analysis.inputs.columns.decimals import Marks
from analysis.inputs.columns.predictors import Predictor, encode
from analysis.inputs.columns.suitable import COUNTER, NAMING
from analysis.inputs.columns.values import Reader
from analysis.inputs.data import Data
from analysis.inputs.errors import InputError
from analysis.inputs.files.formats import checksum, read_cells
from analysis.inputs.messages import cautions, notes
from analysis.inputs.rows.gaps import filled, telling
from analysis.inputs.rows.usable import group_series, losses, row_reasons
from analysis.inputs.training import Roles, Training, choose_training
from analysis.inputs.unknown import Cases, gather, new_cases, own_cases


def read_table(
    path: str | PathLike[str],
    group: str | int = "group",
    features: Iterable[str | int] | None = None,
    *,
    predict: str | PathLike[str] | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    missing: Iterable[object] = (),
    categorical: Iterable[str | int] = (),
    exclude: Iterable[str | int] = (),
    encoding: str | None = None,
    numeric: Iterable[str | int] = (),
    below_limit: str | None = None,
    id: str | int | None = None,
    gaps: str = "auto",
    cluster: str | int | None = "auto",
) -> Data:
    """Read a text file, a workbook, or an SPSS, Stata or SAS file.

    `group` names the column of groups, and `features` the predictors: by default, every suitable
    column that is not in `exclude`. `predict` is a second file of cases to classify.

    `sheet`, `header`, `separator`, `decimal` and `encoding` settle what is otherwise found from
    the file. `missing` lists further cell texts that mean no value; `categorical` and `numeric`
    list columns to read as text and as numbers; `below_limit="half"` reads <0.05 as 0.025.

    `id` names the column that labels rows, and `cluster` the one whose rows belong together
    ("auto" looks for it, and "none" does not). `gaps` is "drop", "fill" or "auto".

    Raises InputError where the file is faulty or ambiguous.
    """
    parameters.check(decimal=decimal, below_limit=below_limit, gaps=gaps)
    read = partial(read_cells, separator=separator, decimal=decimal, encoding=encoding)
    cells = read(Path(path), [str(group)], sheet, header)
    with _encoding_named(cells):
        roles = Roles(
            group=cells.find(group),
            features=_find_all(cells, features),
            exclude=_find_all(cells, exclude),
            id=None if id is None else cells.find(id),
            cluster=None if cluster in (None, "auto", "none") else cells.find(cluster),
            seek_clusters=cluster not in (None, "none"),
        )
        reader = Reader(
            cells,
            Marks(cells, decimal),
            missing=list(map(str, _as_list(missing))),
            halve=below_limit == "half",
            exclude=roles.exclude,
            categorical=set(_find_all(cells, categorical)),
            numeric=set(_find_all(cells, numeric)),
        )
        if both := reader.categorical & reader.numeric:
            raise InputError(f"{min(both)!r} cannot be both categorical and numeric.")
        training = choose_training(reader, roles, gaps)

    ids, labels = _ids_and_labels(reader, training, roles.id)
    used = training.rows.used
    groups = group_series(training.grouping, used, ids[used], cells.value_labels.get(roles.group))
    new = None
    if predict is not None:
        names = [column.name for column in training.columns]
        new_cells = read(Path(predict), names, None, cells.has_header)
        with _encoding_named(new_cells):
            new = new_cases(new_cells, reader, training.columns, groups, roles.id)
    return _assemble(Path(path), cells, training, groups, ids, labels, new)


def _as_list(items: object) -> list:
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _find_all(cells: Cells, names: object) -> list[str]:
    return list(dict.fromkeys(map(cells.find, _as_list(names))))


@contextmanager
def _encoding_named(cells: Cells) -> Iterator[None]:
    """A wrong guess at the encoding may be the cause of any refusal."""
    try:
        yield
    except InputError as error:
        if not cells.assumed_encoding:
            raise
        raise InputError(f"{error} {notes.on_encoding(cells, [])}") from None


def _ids_and_labels(
    reader: Reader, training: Training, id: str | None
) -> tuple[pd.Index, pd.Index]:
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


def _assemble(
    path: Path,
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
        name=path.name,
        checksum=checksum(path),
        rows_read=len(cells.places),
        features=encode(predictors, whole, rows.used, index),
        groups=groups,
        row_labels=labels[rows.used],
        clusters=pd.Series(sets.codes + 1, index, name=sets.name) if sets else None,
        cluster_source=sets.source if sets else None,
        runs=None if runs is None else pd.Series(runs + 1, index, name="run"),
        unknown=unknown.features,
        unknown_labels=unknown.labels,
        unknown_source=unknown.sources,
        unknown_groups=unknown.groups,
        left_out=pd.DataFrame(left_out, columns=["kind", "name", "reason"], dtype=str),
        losses=losses(grouping, rows, groups),
        gaps=rows.treatment,
        filled=pd.Series({name: count for name, count in n_gaps.items() if count}, dtype=int),
        telling_gaps=telling(columns, grouping, rows.grouped),
        notes=[
            *notes.on_file(cells, [grouping, *columns], left_out),
            *notes.on_training(cells, training, predictors),
            *(new.notes if new else []),
            *notes.on_unknown(unknown.features, unknown.labels, unknown.n_filled),
        ],
        cautions=cautions.gather(cells, training),
    )
