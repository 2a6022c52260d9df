"""A file's cells as text, before any column is given a meaning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from analysis.errors import InputError, suggest
from analysis.reading.text import tidy
from analysis.reading.wording import shorten

# A column is held as one string, with this between its cells. That takes a fifth of the memory
# of a list, and lets one search or replacement cover the whole column.
BREAK = "\0"

LeftOut = list[tuple[str, str, str]]  # kind ("row" or "column"), name, reason


@dataclass
class Cells:
    """The columns of a file, by name and in order."""

    file: str
    columns: dict[str, str]
    places: np.ndarray  # where the user finds each row: its line, or its row of the sheet
    unit: str = "row"
    separator: str | None = None
    decimal: str | None = None  # set when the file itself fixes the decimal mark
    opens_with_quote: bool = False  # as the rows do when R has written their names
    has_header: bool = True
    unnamed: list[str] = field(default_factory=list)
    row_names: str | None = None
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # in code order
    ordered: set[str] = field(default_factory=set)  # declared to be scales or ordinal
    dates: set[str] = field(default_factory=set)  # declared to be dates or times
    weight: str | None = None  # declared to weight the cases
    assumed_encoding: str | None = None  # set when the bytes were not Unicode
    blanks: list[int] = field(default_factory=list)  # places of empty rows below the header
    notes: list[str] = field(default_factory=list)
    skipped: LeftOut = field(default_factory=list)

    def texts(self, name: str) -> list[str]:
        """A column's cells."""
        return self.columns[name].split(BREAK)

    def find(self, name: object) -> str:
        """The column that the user means, ignoring case and spaces."""
        if (exact := tidy(str(name))) in self.columns:
            return exact
        matches = [each for each in self.columns if each.casefold() == exact.casefold()]
        if len(matches) == 1:
            return matches[0]
        hint = "" if self.has_header else " If the first row holds names, use --set header=true."
        raise InputError(
            f"{self.file} has no column {str(name)!r}. {suggest(name, self.columns)}{hint}"
        )

    def skip(self, place: int, reason: str, row: Sequence[str] = ()) -> None:
        """List a row that is no case. Give `row` to quote it, if it cannot name anybody."""
        quotation = f" ({shorten(' '.join(row))!r})" if row else ""
        self.skipped.append(("row", f"{self.unit} {place}{quotation}", reason))

    def point_at(self, name: str, row: int) -> str:
        """The opening of a message about one cell."""
        value = shorten(self.texts(name)[row])
        return f"In {self.file}, {self.unit} {self.places[row]}, column {name!r} holds {value!r}"


def is_blank(column: str) -> bool:
    return re.search(r"[^\0\s]", column) is None
