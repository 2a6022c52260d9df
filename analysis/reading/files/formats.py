"""Open a file of any supported format, and give its cells."""

import hashlib
from pathlib import Path

from analysis.errors import InputError
from analysis.reading.cells import Cells
from analysis.reading.files.binary import check_bytes
from analysis.reading.files.delimited import read_text
from analysis.reading.files.statistical import STATISTICAL, read_statistical
from analysis.reading.files.workbooks import WORKBOOKS, read_workbook
from analysis.reading.text import fold


def read_cells(
    path: Path,
    names: list[str],
    sheet: str | int | None,
    header: bool | None,
    separator: str | None,
    decimal: str | None,
    encoding: str | None,
) -> Cells:
    """Read a file. Any of `names`, the columns sought, marks the header and the sheet."""
    wanted = set(map(fold, names))
    suffix = path.suffix.lower()
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the table's file.")
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        check_bytes(path, path.stat().st_size)
        if suffix in WORKBOOKS:
            return read_workbook(path, wanted, header, sheet, decimal or ".")
        if sheet is not None:
            raise InputError(f"{path.name} is not a workbook, so --set sheet does not apply.")
        if suffix in STATISTICAL:
            return read_statistical(path)
        return read_text(path, wanted, header, separator, encoding)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
