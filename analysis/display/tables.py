"""The one way in which a table is shown, and the one way in which it is saved."""

import re
from collections.abc import Callable, Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.display import words
from analysis.display.output import exhibit, numbering, publish, unindented
from analysis.reading.text import guarded

SHOWN_ROWS, SHOWN_COLUMNS = 30, 24  # about a printed page; the CSV file has any more
PAGE_WIDTH = 84  # characters that fit across a printed page
WRAPPED_WIDTH = 22  # characters, past which a long name wraps in its cell
NUMERIC = re.compile(r"([<>] |under |over )?[−+]?\d[\d,.]*(%|e.\d+|%? \(.*|%? to .*)?$|[–∞]$")

Format = Callable[[Any], str]


class Column(NamedTuple):
    heading: str
    cells: list[str]
    numeric: bool


def table(
    frame: pd.DataFrame,
    caption: str,
    formats: Format | Mapping[Any, Format] | None = None,
    digits: int = 4,
    number: str | None = None,
    folded: bool = False,
    whole: pd.DataFrame | None = None,
) -> None:
    """Show a captioned table. A long one is cut, and a wide one is set in several blocks.

    formats: how to write the cells of every column, or of named ones. Other columns get as many
    decimals as their largest number needs for `digits` significant digits.
    number: without one, the table takes the next.
    folded: whether the reader sees only the caption until they ask for more.
    whole: the table to save, if `frame` is only a part of it.
    """
    number = number or numbering.next("table")
    whole = frame if whole is None else whole
    shown = frame.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
    for cut, size, noun in zip(shown.shape, frame.shape, ("rows", "columns"), strict=True):
        if cut < size:
            caption += f" The first {cut} of {size:,} {noun} are shown."
    where_saved = save(whole, number)
    if shown.shape != whole.shape:
        caption += where_saved
    stubs = [
        Column(heading, [str(each) for each in shown.index.get_level_values(level)], False)
        for level, heading in enumerate(_stub_headings(shown))
    ]
    columns = [_column(values, formats, digits) for _, values in shown.items()]
    markup = "".join(_block(stubs, part, shown.columns.name) for part in _split(stubs, columns))
    if folded:
        markup = f'<details class="rows"><summary>Show the table</summary>{markup}</details>'
    exhibit("table", markup, shown.to_string(), number, caption)


def save(frame: pd.DataFrame, number: str) -> str:
    """Save a table with its index, if copies are wanted. Return a caption's sentence on where."""
    path = numbering.file("table", number, ".csv")
    if path is None:
        return ""
    write_csv(frame.reset_index(names=_stub_headings(frame), allow_duplicates=True), path)
    return f" The whole table is in `{path.parent.name}/{path.name}`."


def prose_table(frame: pd.DataFrame, caption: str, number: str) -> None:
    """Show a table of sentences, without its index. Headings and cells are Markdown."""
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    lines = [" | ".join(" ".join(str(cell).split()) for cell in row) for row in rows]
    markdown = "\n".join(f"| {line} |" for line in lines)
    shown = f"**Table {number}.** {unindented(caption)}\n\n{markdown}"
    publish("table", shown, number=number, caption=unindented(caption), markdown=markdown)


def write_csv(frame: pd.DataFrame, path: Path, append: bool = False) -> None:
    """Write the columns, without the index, so that a spreadsheet opens them as they are.

    With `append`, the rows go after any that the file has. The byte-order mark tells Excel that
    the file is UTF-8.
    """
    safe = frame.rename(columns=guarded)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind not in "fiu":
            cells = [guarded(cell) for cell in safe.iloc[:, position].tolist()]
            safe.isetitem(position, pd.Series(cells, safe.index, dtype=object))
    fresh = not (append and path.exists())
    options = {"encoding": "utf-8-sig", "lineterminator": "\n", "index": False}
    safe.to_csv(path, mode="w" if fresh else "a", header=fresh, **options)


def _stub_headings(frame: pd.DataFrame) -> list[str]:
    return ["" if title is None else str(title) for title in frame.index.names]


def _column(
    values: pd.Series, formats: Format | Mapping[Any, Format] | None, digits: int
) -> Column:
    write = formats.get(values.name) if isinstance(formats, Mapping) else formats
    write = write or _format_for(values, digits)
    cells = ["–" if pd.isna(value) else write(value) for value in values]
    return Column(str(values.name), cells, all(NUMERIC.match(cell) for cell in cells))


def _format_for(values: pd.Series, digits: int) -> Format:
    if values.dtype.kind not in "fiu":
        return str
    sizes = np.abs(values[np.isfinite(values)].to_numpy(dtype=float))
    largest = sizes.max(initial=0)
    if (sizes == np.round(sizes)).all() and largest < 1e12:
        return _with_decimals(0)
    least = sizes[sizes > 1e-12 * largest].min()  # anything smaller is a rounding error
    highest, lowest = (int(np.floor(np.log10(size))) for size in (largest, least))
    if highest - lowest > 4 or not -5 < highest < 12:  # no one number of decimals suits them all
        return lambda value: words.significant(value if abs(value) >= least else 0, digits)
    return _with_decimals(max(digits - 1 - highest, 1 - lowest, 1))


def _with_decimals(decimals: int) -> Format:
    return lambda value: words.number(value, decimals).replace("inf", "∞")


def _width(columns: list[Column]) -> int:
    """Return the columns' width in characters, with padding, if headings wrap at every space."""
    texts = ([*column.heading.split(), *column.cells] for column in columns)
    return sum(min(max(map(len, each), default=0), WRAPPED_WIDTH) + 2 for each in texts)


def _split(stubs: list[Column], columns: list[Column]) -> Iterator[list[Column]]:
    block: list[Column] = []
    for column in columns:
        if block and _width([*stubs, *block, column]) > PAGE_WIDTH:
            yield block
            block = []
        block.append(column)
    yield block


def _block(stubs: list[Column], columns: list[Column], spanner: object) -> str:
    head = "".join(
        f'<th scope="col"{_alignment(column)}>{escape(column.heading)}</th>'
        for column in stubs + columns
    )
    if spanner is not None:
        over = f'<th class="spanner" colspan="{len(columns)}">{escape(str(spanner))}</th>'
        head = f'<td colspan="{len(stubs)}"></td>{over}</tr><tr>{head}'
    headings = [[f'<th scope="row">{escape(text)}</th>' for text in stub.cells] for stub in stubs]
    rows = zip(*headings, *map(_cells, columns), strict=True)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        '<div class="scroll mathjax_ignore" tabindex="0">'
        f'<table style="--width:{_width(stubs + columns)}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _alignment(column: Column) -> str:
    return ' class="n"' if column.numeric else ""


def _cells(column: Column) -> list[str]:
    """Return a column's cells as HTML, with numbers padded so that decimal points line up."""
    tails = [re.search(r"\.(\d+)$", text) if column.numeric else None for text in column.cells]
    most = max((len(tail[1]) for tail in tails if tail), default=0)
    cells = []
    for text, tail in zip(column.cells, tails, strict=True):
        attributes = _alignment(column)
        if tail and len(tail[1]) < most:
            attributes += f' style="padding-right:calc(var(--gap,.6em) + {most - len(tail[1])}ch)"'
        cells.append(f"<td{attributes}>{escape(text)}</td>")
    return cells
