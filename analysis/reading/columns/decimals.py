"""Numbers as people write them, and which of the point and the comma marks their decimals."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from analysis.reading.cells import BREAK, Cells
from analysis.reading.text import fold, is_numeral


def _number_pattern(point: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"
    return re.compile(rf"[-+]?(?:(?:{grouped}|\d+)(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?")


NUMBER = {".": _number_pattern(r"\.", ","), ",": _number_pattern(",", r"\.")}
OTHER = {".": ",", ",": "."}
AMBIGUOUS = re.compile(r"[^\0\d.,]{0,9}[1-9]\d{0,2}([.,])\d{3}[^\0\d.,]{0,9}")  # 1,234 or $1.234
AMBIGUOUS_CELL = re.compile(rf"\0{AMBIGUOUS.pattern}(?=\0)")
CLEAR_CELL = re.compile(rf"\0(?!{AMBIGUOUS.pattern}\0)(?P<cell>[^\0.,]*[.,][^\0]*)")
VOTES_FOR_THOUSANDS = 3  # so that one slip of the finger cannot multiply a column by 1000


def parse(word: str, mark: str) -> float:
    """Return the value of a folded cell, or NaN."""
    if not (NUMBER[mark].fullmatch(word) or NUMBER[mark].fullmatch(word := _bare(word))):
        return np.nan
    for filler in " '’" + OTHER[mark]:
        word = word.replace(filler, "")
    return float(word.replace(",", "."))


@dataclass
class Marks:
    """Finds the decimal mark of each column of a file. New cases follow their `table`."""

    cells: Cells
    given: str | None
    table: "Marks | None" = None

    def of(self, name: str) -> tuple[str, int | None]:
        """Return a column's decimal mark, and the first row that leaves it in doubt, if any."""
        text = self.cells.columns[name]
        if fixed := self.cells.decimal or self.given:
            return fixed, None
        if not isinstance(text, str) or ("." not in text and "," not in text):
            return ".", None
        if self.cells.separator == "," and not self._has_commas and not self.table:
            return ".", None
        votes = _votes(text)
        leader = max(NUMBER, key=lambda mark: votes[mark])
        is_clear = votes[leader] and OTHER[leader] not in text
        if is_clear or not (ambiguous := AMBIGUOUS_CELL.search(BREAK + text + BREAK)):
            return leader, None
        sign = ambiguous[1]
        if mark := self._by_votes(sign, votes) or self._by_custom(name, sign, votes):
            return mark, None
        return sign, text.count(BREAK, 0, ambiguous.start())

    def _by_votes(self, sign: str, votes: Counter[str]) -> str | None:
        """Return the mark that the column's clear cells agree on, or else the whole file's."""
        other = OTHER[sign]
        if not votes[sign] and votes[other] < VOTES_FOR_THOUSANDS:
            votes = self._file_votes
        if votes[sign]:
            return None if votes[other] else sign
        return other if votes[other] >= VOTES_FOR_THOUSANDS else None

    def _by_custom(self, name: str, sign: str, votes: Counter[str]) -> str | None:
        """Return the mark that the table, the separator or the look of the column implies."""
        if self.table:
            cells = self.table.cells
            original = cells.find(name)
            if sign in "".join(cells.texts(original)):
                return self.table.of(original)[0]
            if self.table._file_votes[OTHER[sign]]:
                return OTHER[sign] if cells.separator == self.cells.separator else None
        if sign == "," or votes[","] or self.cells.separator == ";":
            return None
        all_have_points = all("." in cell for cell in filter(is_numeral, self.cells.texts(name)))
        return "." if self.cells.separator == "," or all_have_points else None

    @cached_property
    def _has_commas(self) -> bool:
        return any("," in text for text in self.cells.columns.values())

    @cached_property
    def _file_votes(self) -> Counter[str]:
        texts = [text for text in self.cells.columns.values() if isinstance(text, str)]
        return sum(map(_votes, texts), Counter())


def _votes(text: str) -> Counter[str]:
    """For each decimal mark, count the first few cells that only it can explain."""
    matches = islice(CLEAR_CELL.finditer(BREAK + text + BREAK), 10_000)
    words = (_bare(fold(match["cell"])) for match in matches)
    marks = (mark for word in words for mark in NUMBER if NUMBER[mark].fullmatch(word))
    return Counter(islice(marks, 3 * VOTES_FOR_THOUSANDS))


def _bare(word: str) -> str:
    """Return a number without its currency or per cent sign, and with the ASCII minus."""
    word = re.sub(r"^([-+]?)[$€£¥] ?| ?[%$€£¥]$", r"\1", word.replace("−", "-").replace("–", "-"))
    return word.removeprefix("'")  # a spreadsheet's mark for a number kept as text
