"""Counts, lists and options, as the reader's messages write them."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from analysis.reading.text import tidy

LISTED = 30


class Caution(NamedTuple):
    """Something that changes the meaning of the results. A Methods paragraph has only the fact."""

    fact: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.fact} {self.advice}".strip()


def shorten(text: str) -> str:
    text = tidy(text)
    return text if len(text) <= 60 else text[:57] + "..."


def first_few(items: Sequence[object] | np.ndarray) -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - LISTED:,} more" if len(items) > LISTED else ""
    return ", ".join(map(str, items[:LISTED])) + more


def in_quotes(names: Iterable[object]) -> str:
    return first_few([repr(str(name)) for name in names])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def option(name: str, items: Iterable[str]) -> str:
    """The words that set a list on the command line."""
    listed = ", ".join("'" + item.replace("'", "''") + "'" for item in items)
    return "--set " + json.dumps(f"{name}=[{listed}]", ensure_ascii=False)
