"""Read a sheet of an Excel or OpenDocument workbook."""

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from analysis.errors import MAX_CELLS, InputError, suggest
from analysis.reading.cells import Cells
from analysis.reading.files import layout
from analysis.reading.files.binary import MAX_BYTES, as_text, check_bytes, damage_reported
from analysis.reading.files.header import naming_row, sample
from analysis.reading.text import is_numeral, position_of
from analysis.reading.wording import in_quotes

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


def read_workbook(
    path: Path, wanted: set[str], header: bool | None, sheet: str | int | None, decimal: str
) -> Cells:
    from python_calamine import CalamineWorkbook

    cells = Cells(path.name, {}, np.empty(0))
    _refuse_text(path)
    with damage_reported(path):
        _check_archive(path)
        with CalamineWorkbook.from_path(path) as book:
            name = _choose_sheet(book, sheet, wanted)
            if others := [each for each in book.sheet_names if each != name]:
                cells.notes.append(
                    f"Read the sheet {name!r} of {path.name}, and not {in_quotes(others)}."
                )
            merges = path.suffix.lower() != ".ods"
            page = book.get_sheet_by_name(name, load_merged_cells=merges)
        layout.check_shape(page.height, page.width)
        grid: list[list[Any]] = page.to_python(preserve_errors=True)
    top, left = page.start or (0, 0)
    for (first, column), (last, _) in page.merged_cell_ranges if merges else []:
        if first >= top and 0 <= column - left < page.width:  # a label merged down its rows
            for row in grid[first - top + 1 : last - top + 1]:
                row[column - left] = grid[first - top][column - left]
    if any(isinstance(value, float) and value % 1 for row in grid for value in row):
        cells.decimal = decimal
    rows = ((n, [as_text(value, decimal) for value in row]) for n, row in enumerate(grid, top + 1))
    return layout.arrange(cells, rows, wanted, header)


def _refuse_text(path: Path) -> None:
    """Instruments and web sites export text under a workbook's extension."""
    with path.open("rb") as file:
        opening = file.read(512)
    if opening.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" not in opening:
        if opening.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
            fix = "a web page or XML. Open it in a spreadsheet, and save it as xlsx or CSV"
        else:
            fix = f"plain text. Rename it to {path.stem}.txt"
        raise InputError(f"{path.name} is not a workbook, despite its name, but {fix}.")


def _check_archive(path: Path) -> None:
    """A sheet is loaded whole, empty cells included, so its size is checked while still zipped."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_bytes(path, sum(part.file_size for part in archive.infolist()), 2 * MAX_BYTES)
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**n for n, letter in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > 1.2 * MAX_CELLS:
                    raise InputError(
                        f"A sheet of {path.name} reaches cell {(corner[1] + corner[2]).decode()}, "
                        f"past the limit of {MAX_CELLS:,} cells. Copy the table to a new workbook."
                    )


def _choose_sheet(book: Any, sheet: str | int | None, wanted: set[str]) -> str:
    """The sheet asked for, or else the first that has a wanted column and numbers."""
    from python_calamine import SheetVisibleEnum

    names = book.sheet_names
    if sheet is not None:
        for known in (names, range(1, len(names) + 1)):
            if (position := position_of(sheet, known)) is not None:
                return names[position]
        raise InputError(f"The workbook has no sheet {sheet!r}. {suggest(sheet, names)}")
    visible = [m.name for m in book.sheets_metadata if m.visible == SheetVisibleEnum.Visible]
    for name in visible if len(visible) > 1 else []:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=50)
        head = sample(enumerate([as_text(value) for value in row] for row in rows))
        # A sheet that describes the columns names them too, but has no numbers below.
        has_numbers = any(is_numeral(cell) for _, row in head for cell in row)
        if has_numbers and naming_row(head, wanted) is not None:
            return name
    return (visible or names)[0]
