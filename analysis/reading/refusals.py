"""Say what is wrong with cells, and which changes of parameters would deal with it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from analysis import advice
from analysis.reading.columns.decimals import NUMBER, OTHER
from analysis.reading.text import BELOW_LIMIT, NOT_DETECTED, fold, tidy
from analysis.reading.wording import LISTED

Changes = dict[str, Any]  # values of parameters, by name

PURPOSES = {
    "missing": "to read it as missing",
    "numeric": "to keep it as a number",
    "categorical": "to read the column as categories",
    "exclude": "to leave the column out",
    "below_limit": "to read such values as half their limit",
    "decimal": "to fix the decimal mark",
}
HEADING = re.compile(r".*[?\])}]|.*[a-z]/[a-z].+")  # a question, or a unit such as mg/dl
MOST_TEXTS = 5  # more different texts than this are not codes for a missing value
MOST_CATEGORIES = 12


def unreadable(
    name: str, cells: list[str], bad: np.ndarray, mark: str
) -> Iterator[tuple[int, str, Changes]]:
    """Yield each cause for which the `bad` cells are not numbers, with a row and the remedies."""
    rows = np.flatnonzero(bad).tolist()
    first_rows = {tidy(cells[row]): row for row in reversed(rows)}
    words_with = defaultdict(list)
    for word in sorted(first_rows, key=first_rows.__getitem__):
        words_with[_cause(fold(word), mark, rows[-1])].append(word)
    are_categories = rows and len(set(cells)) <= min(MOST_CATEGORIES, len(cells) / 3)
    for (cause, remedy), words in words_with.items():
        remedies: Changes = {}
        if remedy == "below_limit":
            remedies["below_limit"] = "half"
        if remedy == "decimal" and not any(mark in cell for cell in cells):
            remedies["decimal"] = OTHER[mark]
        if are_categories and re.search(r"\d", words[0]):
            remedies["categorical"] = [name]
        if remedy in ("missing", "decimal") and len(words) <= MOST_TEXTS:
            remedies["missing"] = {name: words}
        if are_categories and remedy == "missing":
            remedies["categorical"] = [name]
        yield first_rows[words[0]], cause, remedies | {"exclude": [name]}


def _cause(word: str, mark: str, last_row: int) -> tuple[str, str]:
    """Return why a cell is not a number, and the parameter that suits that cause."""
    if NUMBER[OTHER[mark]].fullmatch(word) and not NUMBER[mark].fullmatch(word):
        return f"but the decimal mark is taken to be {mark!r}", "decimal"
    if BELOW_LIMIT.match(word):
        return "a value below a detection limit", "below_limit"
    if NOT_DETECTED.fullmatch(word):
        return "which seems to mean too little to measure (write the limit, as <0.05)", "exclude"
    if word.startswith((">", "≥")):
        return "a value above a limit (put a number in its place)", "exclude"
    if last_row < 3 and HEADING.fullmatch(word):
        return "above its numbers (remove the row if it is part of the header)", "missing"
    return "which is not a number like the others", "missing"


def merged(old: Any, new: Any) -> Any:
    """Return a parameter's new value, with whatever its old list or mapping held."""
    if isinstance(old, dict):
        return old | {key: merged(old.get(key), value) for key, value in new.items()}
    return list(dict.fromkeys(old + new)) if isinstance(old, list) else new


def offer(remedies: Changes) -> str:
    """Return a sentence that offers each of the remedies."""
    ways = [f"{advice.setting(**{name: remedies[name]})} {PURPOSES[name]}" for name in remedies]
    return f"Use {', or '.join(ways)}." if ways else ""


def listing(problems: list[str], fixes: list[Changes]) -> str:
    """Return one refusal for all the problems, ending with the command that deals with them."""
    lines = problems
    if len(problems) > 1:
        lines = [f"There are {len(problems):,} problems.", *(f"- {p}" for p in problems[:LISTED])]
    if len(problems) > LISTED:
        lines.append(f"- And {len(problems) - LISTED:,} more.")
    if changes := reduce(merged, fixes, {}):
        command = advice.rerun(changes)
        lines = [
            *lines,
            "Correct the table, or rerun with:",
            f"  {command}",
        ]
    return "\n".join(lines)
