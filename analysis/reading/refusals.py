"""Say what is wrong with cells, and which changes of parameters would deal with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from analysis import advice
from analysis.errors import InputError
from analysis.reading.columns.decimals import NUMBER, OTHER
from analysis.reading.text import LISTED, NOT_DETECTED, first_few, fold, tidy

Changes = dict[str, Any]  # values of parameters, by name

BELOW_LIMIT = re.compile(r"^(?:<=?|≤) ?(?=[.,]?\d)")
OTHER_MARK = "but the decimal mark is taken to be {mark!r}"
BELOW = "a value below a detection limit"
TOO_LITTLE = "which seems to mean too little to measure (write the limit instead, as in <0.05)"
ABOVE = "a value above a limit (put a number in its place)"
UNREADABLE = "which is not a number like the others"
PURPOSES = {
    "missing": "to read it as missing",
    "numeric": "to keep it as a number",
    "categorical": "to read the column as categories",
    "exclude": "to leave the column out",
    "below_limit": "to read such values as half their limit",
    "decimal": "to fix the decimal mark",
}
MOST_TEXTS = 5  # more different texts than this are not codes for a missing value
MOST_CATEGORIES = 12  # more different cells than this are measurements


def unreadable(
    name: str, cells: list[str], bad: np.ndarray, mark: str
) -> Iterator[tuple[int, str, Changes]]:
    """Yield each cause for which the `bad` cells are not numbers, with a row and the remedies."""
    found: dict[str, dict[str, int]] = defaultdict(dict)  # the first row of each text, by cause
    for row in np.flatnonzero(bad).tolist():
        found[_cause(fold(cells[row]), mark)].setdefault(tidy(cells[row]), row)
    for cause, rows in found.items():
        remedies: Changes = {}
        if cause == BELOW:
            remedies["below_limit"] = "half"
        if cause == OTHER_MARK and not any(mark in cell for cell in cells):
            remedies["decimal"] = OTHER[mark]
        if cause in (OTHER_MARK, UNREADABLE) and len(rows) <= MOST_TEXTS:
            remedies["missing"] = {name: list(rows)}
        if cause != TOO_LITTLE and len(set(cells)) <= min(MOST_CATEGORIES, len(cells) / 3):
            remedies["categorical"] = [name]
        cause = cause.format(mark=mark)
        if len(rows) > 1:
            cause += f"; likewise {first_few(list(map(repr, rows))[1:], MOST_TEXTS)}"
        yield min(rows.values()), cause, remedies | {"exclude": [name]}


def _cause(word: str, mark: str) -> str:
    if NUMBER[OTHER[mark]].fullmatch(word) and not NUMBER[mark].fullmatch(word):
        return OTHER_MARK
    if BELOW_LIMIT.match(word):
        return BELOW
    if NOT_DETECTED.fullmatch(word):
        return TOO_LITTLE
    return ABOVE if word.startswith((">", "≥")) else UNREADABLE


def merged(old: Any, new: Any) -> Any:
    """Return a parameter's new value, with whatever its old list or mapping held."""
    if isinstance(old, dict):
        return old | {key: merged(old.get(key), value) for key, value in new.items()}
    return list(dict.fromkeys(old + new)) if isinstance(old, list) else new


def offer(remedies: Changes) -> str:
    """Return a sentence that offers each of the remedies."""
    ways = [f"{advice.setting(**{name: remedies[name]})} {PURPOSES[name]}" for name in remedies]
    return f"Use {', or '.join(ways)}." if ways else ""


def listing(problems: list[str], fixes: list[Changes]) -> InputError:
    """Return one refusal for all the problems, ending with the command that deals with them."""
    lines = problems
    if len(problems) > 1:
        lines = [f"There are {len(problems):,} problems.", *(f"- {p}" for p in problems[:LISTED])]
    if len(problems) > LISTED:
        lines.append(f"- And {len(problems) - LISTED:,} more.")
    changes: Changes = reduce(merged, fixes, {})
    if changes:
        lines = [*lines, "Correct the table, or rerun with:", f"  {advice.rerun(changes)}"]
    return InputError("\n".join(lines))
