"""Counts, lists and cautions, as the reader's messages write them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from analysis.reading.text import tidy

LISTED = 30  # items in one list; more than that would not be read
LONGEST_QUOTATION = 60  # characters


@dataclass(frozen=True)
class Caution:
    """Something that changes the meaning of the results. A Methods paragraph has only the fact."""

    fact: str
    advice: str = ""
    title: str = field(kw_only=True)  # the bold opening of its finding
    setting: str = ""  # from `advice.setting`; it ends the advice, and the page shows it as code

    def __str__(self) -> str:
        return f"{self.fact} {self.advice} {self.setting}".strip()


def shorten(text: str) -> str:
    text = tidy(text)
    return text if len(text) <= LONGEST_QUOTATION else text[: LONGEST_QUOTATION - 3] + "..."


def first_few(items: Sequence[object] | np.ndarray, most: int = LISTED, joint: str = ", ") -> str:
    """List the first few items, and say how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return joint.join(map(str, items[:most])) + more


def in_quotes(names: Iterable[object]) -> str:
    return first_few([repr(str(name)) for name in names])


def span(values: np.ndarray) -> str:
    return f"runs from {np.nanmin(values):g} to {np.nanmax(values):g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
