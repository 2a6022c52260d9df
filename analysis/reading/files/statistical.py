"""Read DataFrames, and SPSS, Stata and SAS files, with what they declare about their columns."""

import codecs
import math
import re
import struct
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import MAX_CELLS, InputError
from analysis.reading.cells import BREAK, Cells, as_text
from analysis.reading.files import layout
from analysis.reading.text import fold, in_quotes, is_numeral

STATISTICAL = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
DATE_FORMAT = re.compile(
    r"%-?(t[cCdwmqh]|d)|([AEJS]?DATE|[DM]?TIME|DATETIME|YMDHMS|YYMMDD|MMDDYY|DDMMYY|[EB]8601|IS8601"
    r"|WEEKDATE|HHMM|TOD)"
)
UNICODE_STATA = re.compile(rb"<release>1(1[89]|[2-9])")  # older files do not state their encoding


def read_frame(frame: pd.DataFrame, name: str, decimal: str | None) -> Cells:
    """Read the columns and any named levels of the index. A distinct index names the rows."""
    if frame.empty:
        raise InputError(f"{name} is empty.")
    layout.check_shape(*frame.shape)
    index = frame.index
    is_plain = index.name is None and index.equals(pd.RangeIndex(len(index)))
    names_rows = index.nlevels == 1 and index.is_unique and not is_plain
    levels = [n for n, title in enumerate(index.names) if names_rows or title is not None]
    titled = [(index.names[n], index.get_level_values(n).to_series()) for n in levels]
    titled = [pair for pair in titled if pair[0] not in list(frame.columns)] + list(frame.items())

    cells = Cells(name, places=np.arange(1, len(frame) + 1), decimal=decimal)
    titles = [" ".join(map(as_text, np.atleast_1d(title).tolist())) for title, _ in titled]
    for each, (_, column) in zip(layout.name_columns(cells, titles), titled, strict=True):
        cells.columns[each] = _stored(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            cells.categories.add(each)
            labels = list(map(as_text, column.cat.categories))
            if column.cat.ordered and not any(map(is_numeral, labels)):  # the order is their code
                cells.value_labels[each] = {str(code): text for code, text in enumerate(labels)}
        elif column.dtype.kind in "mM":
            cells.dates.add(each)
    if names_rows and len(titled) > frame.shape[1]:
        cells.row_names = next(iter(cells.columns))
    return layout.settle_rows(cells)


def _stored(column: pd.Series) -> str | np.ndarray:
    """Return finite numbers as they are, which is quick and exact, and anything else as text."""
    if column.dtype == object:
        column = column.fillna(np.nan).infer_objects()
    if column.dtype.kind in "iuf" and not np.isinf(values := column.to_numpy()).any():
        return values
    return BREAK.join(map(as_text, column.astype(object).where(column.notna(), None).tolist()))


def read_statistical(path: Path, encoding: str | None) -> Cells:
    import pyreadstat

    kind = STATISTICAL[path.suffix.lower()]
    read = partial(getattr(pyreadstat, kind), str(path), disable_datetime_conversion=True)
    if encoding and kind != "read_por":
        read = partial(read, encoding=codecs.lookup(encoding).name)
    about = read(metadataonly=True, **({"user_missing": True} if kind == "read_sav" else {}))[1]
    layout.check_shape(about.number_rows or 0, about.number_columns)
    # Some formats do not state their number of rows, so reading stops just past the limit.
    frame, _ = read(row_limit=MAX_CELLS // max(about.number_columns - 2, 1) + 100)
    if len(frame) < (about.number_rows or 1):
        raise InputError(f"{path.name} is empty or cut short.")

    cells = read_frame(frame, path.name, ".")
    _add_value_labels(cells, about)
    formats = about.original_variable_types
    cells.dates = {name for name, form in formats.items() if DATE_FORMAT.match(form or "")}
    if about.missing_ranges:
        coded = in_quotes(about.missing_ranges)
        cells.notes.append(f"The missing codes declared for {coded} were read as missing.")
    with path.open("rb") as file:
        opening = file.read(80)
    if kind == "read_sav":
        cells.weight = _weight_variable(opening, formats)
    if kind == "read_dta" and not encoding and not UNICODE_STATA.search(opening):
        texts = [*cells.columns, *cells.text_columns.values(), str(cells.value_labels)]
        cells.assumed_encoding = None if all(map(str.isascii, texts)) else "cp1252"
    return cells


def _add_value_labels(cells: Cells, about: Any) -> None:
    """Record the labels. A column whose values all have one holds categories, unless a scale."""
    for name in cells.columns.keys() & about.variable_value_labels.keys():
        labels = about.variable_value_labels[name]
        uses = Counter(map(fold, labels.values()))
        cells.value_labels[name] = {
            as_text(code): label if uses[fold(label)] == 1 else f"{label} ({as_text(code)})"
            for code, label in sorted(labels.items(), key=lambda p: (isinstance(p[0], str), p[0]))
        }
        is_scale = about.variable_measure.get(name) in ("scale", "ordinal")
        if not is_scale and set(cells.texts(name)) <= {"", *cells.value_labels[name]}:
            cells.categories.add(name)


def _weight_variable(header: bytes, formats: dict[str, str]) -> str | None:
    """Return the weight variable, which an SPSS header names by its place among 8-byte slots."""
    byte_order = "<" if header[64] else ">"
    (wanted,) = struct.unpack_from(f"{byte_order}i", header, 76)
    slot = 1
    for name, form in formats.items():
        if slot == wanted:
            return name
        text = re.fullmatch(r"A(\d+)", form or "")
        width = int(text[1]) if text else 8
        full_pieces = (width - 1) // 252 if width > 255 else 0  # long text is stored in pieces
        slot += 32 * full_pieces + math.ceil((width - 252 * full_pieces) / 8)
    return None
