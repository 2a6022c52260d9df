"""Numbers as people write them, and which of the point and the comma marks their decimals."""

import re
from functools import cached_property
from itertools import islice

import numpy as np

from analysis.reading import refusals
from analysis.reading.cells import BREAK, Cells
from analysis.reading.text import fold, is_numeral


def _number_pattern(point: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"
    return re.compile(rf"[-+]?(?:(?:{grouped}|\d+)(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?")


NUMBER = {".": _number_pattern(r"\.", ","), ",": _number_pattern(",", r"\.")}
OTHER = {".": ",", ",": "."}
EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DOUBTFUL = r"[^\0\d.,]{0,9}[1-9]\d{0,2}[.,]\d{3}[^\0\d.,]{0,9}(?=\0)"
DOUBTFUL_CELL = re.compile(rf"\0({_DOUBTFUL})")
MARKED_CELL = re.compile(rf"\0(?!{_DOUBTFUL})([^\0.,]*[.,][^\0]*)")


def parse(word: str, mark: str) -> float:
    """The value of a folded cell, or NaN."""
    if not (NUMBER[mark].fullmatch(word) or NUMBER[mark].fullmatch(word := _bare(word))):
        return np.nan
    for filler in " '’" + OTHER[mark]:
        word = word.replace(filler, "")
    return float(word.replace(",", "."))


class Marks:
    """Finds the decimal mark of each column of a file. New cases lean on their `table`."""

    def __init__(self, cells: Cells, decimal: str | None, table: "Marks | None" = None) -> None:
        self.cells = cells
        self.given = decimal
        self.table = table

    def of(self, name: str) -> tuple[str, str | None]:
        """A column's decimal mark, and a message if 1,234 or 1.234 could be read either way."""
        text = self.cells.columns[name]
        if fixed := self.cells.decimal or self.given:
            return fixed, None
        if "." not in text and "," not in text:
            return ".", None
        if self.cells.separator == "," and not self._commas_in_cells and not self.table:
            return ".", None
        votes = _votes(text)
        leader = max(votes, key=lambda mark: votes[mark])
        if votes[leader] and OTHER[leader] not in text:
            return leader, None
        if not (doubtful := DOUBTFUL_CELL.search(BREAK + text + BREAK)):
            return leader, None
        sign = "." if "." in doubtful[1] else ","
        if mark := self._by_votes(sign, votes) or self._by_custom(name, sign, votes):
            return mark, None
        row = text.count(BREAK, 0, doubtful.start())
        if self.table:
            return sign, refusals.unlike_table(self.cells, name, row, self.table.cells.file)
        return sign, refusals.either_way(self.cells, name, row, sign)

    def _by_votes(self, sign: str, votes: dict[str, int]) -> str | None:
        """One slip of the finger must not multiply a column by 1000, hence three votes."""
        tally = votes if votes[sign] or votes[OTHER[sign]] >= 3 else self._file_votes
        if tally[sign] and not tally[OTHER[sign]]:
            return sign
        if tally[OTHER[sign]] >= 3 and not tally[sign]:
            return OTHER[sign]
        return None

    def _by_custom(self, name: str, sign: str, votes: dict[str, int]) -> str | None:
        """The mark that the table, the separator or the look of the column implies."""
        if self.table:
            cells = self.table.cells
            original = cells.find(name)
            usual = self.table.of(original)[0]
            if sign in cells.columns[original]:
                return usual
            if self.table._file_votes[OTHER[sign]]:
                return OTHER[sign] if cells.separator == self.cells.separator else None
        if sign == "," or votes[","] or self.cells.separator == ";":
            return None
        numerals = filter(is_numeral, self.cells.texts(name))
        if self.cells.separator == "," or all("." in cell for cell in numerals):
            return "."
        return None

    @cached_property
    def _commas_in_cells(self) -> bool:
        return any("," in text for text in self.cells.columns.values())

    @cached_property
    def _file_votes(self) -> dict[str, int]:
        tallies = [_votes(text) for text in self.cells.columns.values()]
        return {mark: sum(tally[mark] for tally in tallies) for mark in NUMBER}


def _votes(text: str) -> dict[str, int]:
    """For each decimal mark, count some of the cells that only it can explain."""
    votes = {".": 0, ",": 0}
    for match in islice(MARKED_CELL.finditer(BREAK + text + BREAK), 10_000):
        word = _bare(fold(match[1]))
        for mark, pattern in NUMBER.items():
            votes[mark] += pattern.fullmatch(word) is not None
        if sum(votes.values()) >= 9:
            break
    return votes


def _bare(word: str) -> str:
    """A number without its currency or per cent sign, and with the ASCII minus."""
    word = re.sub(r"^([-+]?)[$€£¥] ?| ?[%$€£¥]$", r"\1", word.replace("−", "-").replace("–", "-"))
    return word.removeprefix("'")  # a spreadsheet's mark for a number kept as text
