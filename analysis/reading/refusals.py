"""Refusals that point at one cell, each with the fix that suits its cause."""

import re
from collections.abc import Iterable, Mapping

from analysis.reading.cells import Cells
from analysis.reading.text import BELOW_LIMIT, NOT_DETECTED, fold, tidy
from analysis.reading.wording import option

HEADING = re.compile(r".*[?\])}]|.*[a-z]/[a-z].+")  # a question, or a unit such as mg/dl
FEW_VALUES = 12


def not_a_number(
    cells: Cells, name: str, rows: list[int], given: Mapping[str, Iterable[str]]
) -> str:
    """For a column of numbers whose `rows` are not.

    `given` holds the list parameters as they stand, so that the advice adds to them.
    """
    column = cells.texts(name)
    words = list(dict.fromkeys(tidy(column[row]) for row in rows))
    word, n_values = fold(words[0]), len(set(column))

    def adding(parameter: str, *items: str) -> str:
        return option(parameter, [*given[parameter], *items])

    if BELOW_LIMIT.match(word):
        cause = "a value below a detection limit"
        fix = "Use --set below_limit=half to read such values as half their limit"
    elif NOT_DETECTED.fullmatch(word):
        cause = "which seems to mean too little to measure"
        fix = "Write the limit in its place, as in <0.05, and use --set below_limit=half"
    elif word.startswith((">", "≥")):
        cause = "a value above a limit"
        fix = "Put a number in its place"
    elif rows[-1] < 3 and HEADING.fullmatch(word):
        cause = "above its numbers"
        fix = f"Remove that {cells.unit} if it is part of the header, or correct the cell"
    elif re.search(r"\d", word):
        cause = "which is not a number like the others"
        fix = "Correct it"
    else:
        cause = "which is not a number"
        gaps = [each for each in words if not re.search(r"\d", each)][:5]
        fix = f"Correct it, or use {adding('missing', *gaps)} if it means no value"
    if n_values <= min(FEW_VALUES, len(column) / 3) and not NOT_DETECTED.fullmatch(word):
        fix += f", or use {adding('categorical', name)} if the column holds categories"
    leave_out = f"leave the column out with {adding('exclude', name)}"
    return f"{cells.point_at(name, rows[0])}, {cause}. {fix}, or {leave_out}."


def wrong_mark(cells: Cells, name: str, row: int, mark: str, other: str) -> str:
    return (
        f"{cells.point_at(name, row)}, but the decimal mark is taken to be {mark!r}. "
        f'Correct it, or use --set decimal="{other}".'
    )


def either_way(cells: Cells, name: str, row: int, sign: str) -> str:
    return (
        f"{cells.point_at(name, row)}, where {sign!r} could mark decimals or thousands. "
        'Say which is the decimal mark: --set decimal="." or --set decimal=",".'
    )


def unlike_table(cells: Cells, name: str, row: int, table: str) -> str:
    return (
        f"{cells.point_at(name, row)}, which could be a decimal or thousands, and {table} does not "
        "settle it. Write the numbers of both files in the same way, without thousands separators."
    )


def code_or_gap(cells: Cells, name: str, row: int, code: str) -> str:
    return (
        f"{cells.point_at(name, row)}, which could be a code like {code!r} or could mean no value. "
        f"Use {option('categorical', [name])} for a code, or --set missing=NA for no value."
    )
