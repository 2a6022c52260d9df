"""What the reader found that changes the meaning of the results. Each becomes a finding."""

import re
from collections.abc import Iterator

import numpy as np

from analysis.reading.cells import Cells
from analysis.reading.columns.values import Column
from analysis.reading.files.summaries import SUMMARY
from analysis.reading.text import fold
from analysis.reading.wording import Caution, counted, first_few, in_quotes, option

UTF8_PAIR = re.compile("[ÃÂ][^\x00-\x7f]")  # an accented letter of UTF-8, read as two
GAP_CODES = {-9.0, -99.0, -999.0, -9999.0, -99999.0, 99.0, 999.0, 9999.0, 99999.0}


def gather(
    cells: Cells, grouping: Column, columns: list[Column], used: np.ndarray
) -> list[Caution]:
    return [
        *_on_rows(cells),
        *_on_predictors(columns),
        *_on_groups(cells, grouping.levels or []),
    ]


def _on_rows(cells: Cells) -> Iterator[Caution]:
    if cells.weight:
        yield Caution(
            f"The file weights its cases by {cells.weight!r}, but this analysis is not weighted: "
            "every row counts once."
        )


def _on_predictors(columns: list[Column]) -> Iterator[Caution]:
    if halved := [column for column in columns if column.halved]:
        yield Caution(
            f"{counted(sum(column.halved for column in halved), 'value')} below a detection limit, "
            f"in {in_quotes(column.name for column in halved)}, stood in as half of that limit."
        )
    if coded := {each.name: code for each in columns if (code := _gap_code(each))}:
        codes = list(dict.fromkeys(coded.values()))
        yield Caution(
            f"{first_few(codes)} lies far from all other values of {in_quotes(coded)}, and was "
            "read as a number.",
            f"If it means no value, use {option('missing', codes)}.",
        )


def _on_groups(cells: Cells, labels: list[str]) -> Iterator[Caution]:
    if sums := [each for each in labels if SUMMARY.fullmatch(fold(each))]:
        yield Caution(f"Read as a group, though it may label rows of summaries: {in_quotes(sums)}.")
    if garbled := [each for each in labels if cells.assumed_encoding and UTF8_PAIR.search(each)]:
        yield Caution(
            f"The file seems to mix two encodings, so {in_quotes(garbled)} may be another group "
            "under a garbled name.",
            "Retype it, and save the file as UTF-8.",
        )


def _gap_code(column: Column) -> str | None:
    """A number such as -999 that is further from the rest than they are from each other."""
    values = column.values[~column.gaps]
    for code in GAP_CODES.intersection([values.min(), values.max()]):
        rest = values[values != code]
        suspect = code < 0 or len(rest) < len(values) - 1  # a single 99 may well be a count
        if suspect and len(rest) and 0 < np.ptp(rest) < abs(rest - code).min():
            return f"{code:g}"
    return None
