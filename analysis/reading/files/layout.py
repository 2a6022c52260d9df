"""Turn a file's rows into named columns, leaving aside what is no case."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from analysis.errors import InputError, check_size
from analysis.progress import with_progress
from analysis.reading.cells import BREAK, Cells, is_blank
from analysis.reading.files.header import Row, count_filled, sample, take_header
from analysis.reading.files.summaries import drop_summaries
from analysis.reading.text import is_numeral, tidy
from analysis.reading.wording import counted, shorten

CELLS_AT_ONCE = 50_000
REMARK = "a remark, not a case"


def check_shape(rows: int, columns: int) -> None:
    """Refuse a file early, allowing for titles and for the group and id columns."""
    check_size(max(rows - 50, 1), max(columns - 2, 1))


def arrange(cells: Cells, rows: Iterator[Row], wanted: set[str], header: bool | None) -> Cells:
    """Fill `cells` from a file's rows. `wanted` holds folded names that the header may have."""
    rows = _without_blanks(cells, rows)
    head = sample(rows)
    if not head:
        raise InputError(f"{cells.file} is empty.")
    titles, body = take_header(cells, head, wanted, header)
    short_header = _lacks_first_name(titles, body)
    if short_header:
        _refuse_split_numbers(cells, body)
        titles = ["", *titles]
    columns = _collect(cells, _regular(cells, chain(body, rows), titles), len(titles))
    cells.columns = dict(zip(_names(cells, titles), columns, strict=True))
    drop_summaries(cells)
    _find_row_names(cells, required=short_header)
    return cells


def _without_blanks(cells: Cells, rows: Iterable[Row]) -> Iterator[Row]:
    """Pass on the rows that hold something. Note empty ones that have the cells of a case."""
    width = 0
    for place, row in rows:
        if (row and row[0].strip()) or count_filled(row):
            width = len(row)
            yield place, row
        elif max(len(row), 1) == width:
            cells.blanks.append(place)


def _lacks_first_name(titles: list[str], body: list[Row]) -> bool:
    """R's write.table gives the column of row names no cell in the header."""
    longer = [row for _, row in body if len(row) == len(titles) + 1]
    return len(longer) > len(body) / 2 and any(row[-1].strip() for row in longer)


def _refuse_split_numbers(cells: Cells, body: list[Row]) -> None:
    """Two whole numbers side by side in most rows may be one number with a decimal comma."""
    pairs = sum(bool(re.search(r",-?\d+,\d+(,|$)", ",".join(row))) for _, row in body)
    if cells.separator == "," and not cells.opens_with_quote and pairs > len(body) / 2:
        raise InputError(
            f"In {cells.file}, the rows from {cells.unit} {body[0][0]} have one cell more than the "
            "header, as if a decimal comma had split a number. Use decimal points or quotes, or "
            "name the first column."
        )


def _regular(cells: Cells, rows: Iterable[Row], titles: list[str]) -> Iterator[Row]:
    """The rows of data, all of one length."""
    width = len(titles)
    needed = max((n for n, title in enumerate(titles, 1) if title.strip()), default=width)
    held: list[Row] = []  # one cell of text: a case if more cases follow, and else a footer
    for place, row in rows:
        if row == titles:
            cells.skip(place, "a repeat of the header")
            continue
        ordinary = len(row) == width > 1 and row[0].strip() and row[1].strip()  # a quick look
        if not ordinary:
            filled = [cell.strip() for cell in row if cell.strip()]
            lone_text = len(filled) == 1 and not is_numeral(filled[0])
            if len(row) != width and (lone_text or re.match(r"#|\w+:( |$)", filled[0])):
                cells.skip(place, REMARK)
                continue
            if lone_text and width > 2:
                held.append((place, row))
                continue
            if len(row) < needed or count_filled(row[width:]):
                raise InputError(
                    f"In {cells.file}, {cells.unit} {place} ({shorten(' '.join(row))!r}) has "
                    f"{counted(len(row), 'cell')} where the table has {width} columns. Mend or "
                    'remove it, or name the separator, as in --set separator=";".'
                )
            row = (row + [""] * width)[:width]
        if held:
            yield from held
            held = []
        yield place, row
    for place, _ in held:
        cells.skip(place, REMARK)


def _collect(cells: Cells, rows: Iterator[Row], width: int) -> list[str]:
    """Turn rows into columns, a block at a time so that few cells are alive at once."""
    pieces: list[list[str]] = [[] for _ in range(width)]
    places = array("q")
    blocks = iter(lambda: list(islice(rows, max(CELLS_AT_ONCE // width, 20))), [])
    for block in with_progress(blocks, "reading rows", None, len):
        places.extend(place for place, _ in block)
        check_shape(len(places), width)
        for piece, column in zip(pieces, zip(*(row for _, row in block), strict=True), strict=True):
            piece.append(BREAK.join(column))
    if not places:
        raise InputError(f"{cells.file} has no rows of data.")
    cells.places = np.array(places)
    return [BREAK.join(pieces.pop(0)) for _ in range(width)]


def _names(cells: Cells, titles: list[str]) -> list[str]:
    """A distinct name for every column."""
    given = [re.sub(r"^Unnamed: \d+$", "", tidy(title)) for title in titles]
    names = [name or f"column_{n}" for n, name in enumerate(given, 1)]
    while repeated := {name for name, count in Counter(names).items() if count > 1}:
        cells.notes.append("Columns that share a name are told apart by their position.")
        names = [f"{name} ({n})" if name in repeated else name for n, name in enumerate(names, 1)]
    cells.unnamed = [name for name, title in zip(names, given, strict=True) if not title]
    return names


def _find_row_names(cells: Cells, required: bool) -> None:
    """A first column with no name and distinct cells holds row names, as R and pandas write."""
    name = next(name for name, text in cells.columns.items() if not is_blank(text))
    if not cells.has_header or name not in cells.unnamed:
        return
    values = cells.texts(name)
    measured = all(map(is_numeral, values)) and re.search("[.,]", cells.columns[name])
    if len(set(values)) == len(values) and not measured:
        cells.row_names = name
        if required:
            cells.notes.append("The header is one name short, so the first column gave row names.")
    elif required:
        raise InputError(
            f"In {cells.file}, the rows from {cells.unit} {cells.places[0]} have one cell more "
            "than the header, and their first cells are not row names. Add the missing name, "
            "or put quotes round cells that hold the separator."
        )
