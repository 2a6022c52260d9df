"""Read a user's table into features, groups and unknown cases, saying what was left out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path

from analysis import parameters
from analysis.errors import InputError
from analysis.reading import notes
from analysis.reading.assembly import assemble, ids_and_labels
from analysis.reading.cells import Cells
from analysis.reading.columns.decimals import Marks
from analysis.reading.columns.values import Reader
from analysis.reading.data import Data
from analysis.reading.files.formats import checksum, read_cells
from analysis.reading.rows.usable import group_series
from analysis.reading.training import Roles, choose_training
from analysis.reading.unknown import new_cases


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

    ids, labels = ids_and_labels(reader, training, roles.id)
    used = training.rows.used
    groups = group_series(training.grouping, used, ids[used], cells.value_labels.get(roles.group))
    new = None
    if predict is not None:
        names = [column.name for column in training.columns]
        new_cells = read(Path(predict), names, None, cells.has_header)
        with _encoding_named(new_cells):
            new = new_cases(new_cells, reader, training.columns, groups, roles.id)
    return assemble(checksum(Path(path)), cells, training, groups, ids, labels, new)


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
