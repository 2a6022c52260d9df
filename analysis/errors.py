"""The error raised for bad input, and the limits past which input is refused."""

import difflib
from collections.abc import Iterable

MAX_ROWS = 2_000_000
MAX_PREDICTORS = 25_000
MAX_CELLS = 25_000_000
MAX_GROUPS = 100
PRIOR_SLACK = 0.011  # on the sum of the priors; it admits thirds written as 0.33


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the fix."""


class Undefined(InputError):
    """A statistic or a rule does not exist for this table. The message completes "because ..."."""


def check_size(rows: int, predictors: int) -> None:
    """Refuse a table that is past a limit."""
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (predictors, MAX_PREDICTORS, "predictors"),
        (rows * predictors, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise InputError(f"The table has more than {limit:,} {what}, which is the limit.")


def suggest(name: object, known: Iterable[object]) -> str:
    """Return a sentence that offers the nearest known name, or else lists the first few."""
    names = {str(each).casefold(): str(each) for each in known}
    if nearest := difflib.get_close_matches(str(name).casefold(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    listed = ", ".join(map(repr, list(names.values())[:12]))
    return f"The choices are {listed}{', ...' if len(names) > 12 else '.'}"
