"""Numbers and users' names as they read in a sentence."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from analysis.reading.text import counted

# Punctuation, and the space that would let "table 2" become a link.
ACTIVE = r"[!-/:-@\[-`{-~]| (?=A?\d)"


def name(value: object) -> str:
    """A user's text, as Markdown that shows exactly that text. All of it goes through here."""
    return re.sub(ACTIVE, lambda mark: f"&#{ord(mark[0])};", " ".join(str(value).split()))


def names(values: Iterable[object], most: int = 6) -> str:
    """A list of users' names, in italics."""
    return listing([f"*{name(value)}*" for value in values], most)


def listing(items: Iterable[str], most: int = 30) -> str:
    """a, b and c."""
    items = list(items)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def count(number: float, noun: str) -> str:
    """1 row, 2 rows."""
    return counted(int(number), noun)


def number(value: float, decimals: int = 2, sign: bool = False) -> str:
    """A fixed number of decimals, with a true minus sign."""
    plus = "+" if sign else ""
    return f"{value:{plus}z,.{decimals}f}".replace("-", "−")


def significant(value: float, digits: int = 3) -> str:
    if value == 0 or not math.isfinite(value):
        return "0" if value == 0 else "∞"
    magnitude = math.floor(math.log10(abs(value)))
    if -6 < magnitude < 12:
        return number(value, max(digits - 1 - magnitude, 0))
    return f"{value:.{digits - 1}e}".replace("-", "−")


def percent(share: float, decimals: int = 1) -> str:
    """Never rounds something to 0% or 100% that is neither."""
    step = 10**-decimals
    if 0 < 100 * share < step / 2:
        return f"under {step:g}%"
    if 0 < 100 * (1 - share) < step / 2 and 1 - share > 1e-12:
        return f"over {100 - step:g}%"
    steady = round(100 * share, 9)  # or the last bit would decide which way 2.185 goes
    return number(steady, decimals) + "%"


def points(difference: float) -> str:
    """The size of a difference between two rates."""
    return f"{100 * abs(difference):.1f} points"


def tally(differences: Any, noun: str, below: str = "lower", above: str = "higher") -> str:
    """As in "clearly lower in 7 of the 9 cells, and clearly higher in none", from a `contrast`."""
    lower, higher = ((differences.sign == sign).sum() for sign in (-1, 1))
    total = count(len(differences), noun)
    return (
        f"clearly {below} in {lower or 'none'} of the {total}, and clearly {above} in "
        f"{higher or 'none'}"
    )


def p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"


def p_is(p: float) -> str:
    shown = p_value(p)
    return f"*P* {shown}" if shown.startswith("<") else f"*P* = {shown}"


def agreement(first: object, second: object) -> str:
    """How closely two calculations agree. On an extreme table, a plain formula loses digits."""
    gap = np.abs(np.subtract(np.asarray(first, float), np.asarray(second, float))).max()
    if gap < 5e-9:
        return "agree to eight decimal places"
    return f"differ by up to {significant(gap, 1)}"
