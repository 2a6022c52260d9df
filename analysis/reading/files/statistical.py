"""Read SPSS, Stata and SAS files, with what they declare about their columns."""

import math
import re
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from analysis.errors import MAX_CELLS, InputError
from analysis.reading.cells import BREAK, Cells
from analysis.reading.files import layout
from analysis.reading.files.binary import as_text, damage_reported
from analysis.reading.text import fold, tidy
from analysis.reading.wording import in_quotes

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


def read_statistical(path: Path) -> Cells:
    import pyreadstat

    reader = STATISTICAL[path.suffix.lower()]
    read = getattr(pyreadstat, reader)
    with damage_reported(path):
        declared = {"user_missing": True} if reader == "read_sav" else {}
        _, about = read(str(path), metadataonly=True, **declared)
        layout.check_shape(about.number_rows or 0, about.number_columns)
        # Some formats do not state their number of rows.
        enough = MAX_CELLS // max(about.number_columns - 2, 1) + 100
        values, _ = read(
            str(path), row_limit=enough, output_format="dict", disable_datetime_conversion=True
        )
    cells = _labelled_cells(path, values, about)
    formats = about.original_variable_types
    cells.dates = {name for name, form in formats.items() if DATE_FORMAT.match(form or "")}
    if reader == "read_sav":
        cells.weight = _weight_variable(path, formats)
    return cells


def _labelled_cells(path: Path, values: dict[str, Any], about: Any) -> Cells:
    """A statistical file's columns, with the labels and missing codes that `about` declares."""
    n_rows = max(map(len, values.values()), default=0)
    layout.check_shape(n_rows, len(values))
    if n_rows == 0 or n_rows < (about.number_rows or 0):
        raise InputError(f"{path.name} is empty or cut short.")
    columns = {
        tidy(name): BREAK.join(map(as_text, list(values.pop(name)))) for name in list(values)
    }
    cells = Cells(path.name, columns, np.arange(1, n_rows + 1), decimal=".")
    measures = about.variable_measure
    cells.ordered = {name for name in measures if measures[name] in ("scale", "ordinal")}
    for name, labels in about.variable_value_labels.items():
        uses = Counter(map(fold, labels.values()))
        cells.value_labels[name] = {
            as_text(code): label if uses[fold(label)] == 1 else f"{label} ({as_text(code)})"
            for code, label in sorted(labels.items(), key=lambda p: (isinstance(p[0], str), p[0]))
        }
    if about.missing_ranges:
        coded = in_quotes(about.missing_ranges)
        cells.notes.append(f"The missing codes declared for {coded} were read as missing.")
    return cells


def _weight_variable(path: Path, formats: dict[str, str]) -> str | None:
    """The variable that an SPSS header names, by its place among 8-byte slots, as the weight."""
    with path.open("rb") as file:
        opening = file.read(80)
    byte_order = "<" if opening[64] else ">"
    (wanted,) = struct.unpack_from(f"{byte_order}i", opening, 76)
    slot = 1
    for name, form in formats.items():
        if slot == wanted:
            return name
        text = re.fullmatch(r"A(\d+)", form or "")
        width = int(text[1]) if text else 8
        full_pieces = (width - 1) // 252 if width > 255 else 0  # long text is stored in pieces
        slot += 32 * full_pieces + math.ceil((width - 252 * full_pieces) / 8)
    return None
