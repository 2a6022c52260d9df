"""Split a text file into rows: CSV, TSV and columns aligned with spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from bs4 import UnicodeDammit

from analysis.errors import InputError
from analysis.reading.cells import Cells
from analysis.reading.files import layout
from analysis.reading.files.header import Row, naming_row, sample, usual_length
from analysis.reading.text import is_numeral

ALIGNED = "  "  # two or more spaces, so that a name or a label can hold a single one
SEPARATORS = ("\t", ";", "|", ",", " ", ALIGNED)  # the least likely to be inside a cell first
SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
CLOSE_FIT = 0.15  # among separators that fit this nearly as well as the best, their order decides
OTHER_FORMATS = {
    "Weka's ARFF": r"^@relation\s",
    "a web page or XML": r"\A\s*<(\?xml|!doctype|html|table)",
    "JSON": r'\A\s*\[?\s*\{\s*"',
}


def read_text(
    path: Path, wanted: set[str], header: bool | None, separator: str | None, encoding: str | None
) -> Cells:
    """Read a text file, finding its separator unless one is given."""
    cells = Cells(path.name, {}, np.empty(0), unit="line")
    if encoding is None:
        encoding = _find_encoding(path)
        if not encoding.startswith(("utf", "ascii")):
            cells.assumed_encoding = encoding
    else:
        _check_encoding(path, encoding)
    if separator is not None:
        separator = SPELLED.get(separator.casefold(), separator)
        if len(separator) != 1 or separator in '"\r\n':
            raise InputError("The separator must be one character, or the word tab or space.")
    with path.open(encoding=encoding, errors="replace") as file:
        opening = file.readlines(1_000_000) + list(islice(file, 5))
        _refuse_other_formats(path, "".join(opening[:200]))
        n_lines = sum(bool(line.strip(",; \t\n")) for part in (opening, file) for line in part)
        if declared := re.fullmatch(r'\ufeff?"?sep=(.)"?\W*', "".join(opening[:1]), re.I):
            separator = separator or declared[1]
        separator = separator or _find_separator(opening, wanted)
        layout.check_shape(n_lines, usual_length(_try_split(opening, separator)))
        file.seek(0)
        cells.separator = separator
        cells.opens_with_quote = any(line.startswith('"') for line in opening[1:])
        rows = islice(_split(file, separator), bool(declared), None)
        try:
            return layout.arrange(cells, rows, wanted, header)
        except csv.Error as error:
            raise InputError(f"In {path.name}, {error}.") from None


def _find_encoding(path: Path) -> str:
    """Only the encoding is kept: reading the file again takes less memory than holding it."""
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    if "\0" in (decoded.unicode_markup or ""):
        raise InputError(
            f"{path.name} is not a text table. If it is a workbook, give it its own extension, "
            "such as .xlsx. Otherwise save it as CSV (UTF-8)."
        )
    return decoded.original_encoding or "utf-8"


def _check_encoding(path: Path, encoding: str) -> None:
    try:
        if "\0" in path.read_text(encoding=encoding):
            raise UnicodeError
    except LookupError:
        raise InputError(
            f"There is no encoding {encoding!r}. Usual ones are utf-8, cp1250, cp1251, cp1252, "
            "gbk and shift_jis."
        ) from None
    except UnicodeError:
        raise InputError(
            f"{path.name} is not all {encoding} text. Name another encoding, or save it as "
            "CSV (UTF-8)."
        ) from None


def _refuse_other_formats(path: Path, opening: str) -> None:
    for kind, pattern in OTHER_FORMATS.items():
        if re.search(pattern, opening.lstrip("\ufeff"), re.IGNORECASE | re.MULTILINE):
            raise InputError(
                f"{path.name} is {kind}, which is not read. Save the table as CSV, with the "
                "columns' names in its first row."
            )


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    lines = (line.lstrip("\ufeff\x1a") for line in lines)  # a byte-order or DOS end-of-file mark
    if separator == ALIGNED:
        lines, separator = (re.sub(r"\s{2,}", "\t", line.strip()) for line in lines), "\t"
    elif separator == " ":
        lines = (line.strip().replace("\t", " ").replace("\xa0", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    place = 1
    for row in reader:
        # A stray quote swallows whole rows, separators and all; a cell of several lines does not.
        if reader.line_num > place and any(
            "\n" in cell and cell.count(separator) >= max(len(row) - 1, 1) for cell in row
        ):
            raise csv.Error(f"line {place} opens a quotation mark that it does not close")
        yield place, row
        place = reader.line_num + 1


def _try_split(lines: list[str], separator: str) -> list[Row]:
    """The first rows, as far as they can be split."""

    def rows() -> Iterator[Row]:
        with suppress(csv.Error):
            yield from _split(lines, separator)

    return sample(rows())


def _find_separator(lines: list[str], wanted: set[str]) -> str:
    """The separator that shows a wanted name above rows of one length."""
    heads = {separator: _try_split(lines, separator) for separator in SEPARATORS}
    fits = {separator: _fit(head, wanted) for separator, head in heads.items()}
    best = max(fits.values())
    close = [separator for separator in SEPARATORS if fits[separator] >= best - CLOSE_FIT]
    if close[0] == "," and " " in close:  # the commas may be decimal marks
        return max(", ", key=lambda separator: _share_of_numerals(heads[separator]))
    return close[0]


def _fit(head: list[Row], wanted: set[str]) -> float:
    """The share of rows with the usual length, plus 1 for a wanted name and 1 if its row fits.

    A header that is one name short, as R writes it, counts for less than an exact one.
    """
    length = usual_length(head)
    position = naming_row(head, wanted)
    if length < 2 and position != 0:
        return 0
    lengths = [len(row) for _, row in head[position:]]
    named = 0 if position is None else 1 + {0: 1, 1: 0.8}.get(length - lengths[0], 0)
    body = lengths[1:] or lengths
    return named + body.count(length) / len(body)


def _share_of_numerals(head: list[Row]) -> float:
    found = [is_numeral(cell) for _, row in head for cell in row]
    return sum(found) / max(len(found), 1)
