"""Read a column's cells as numbers or as labels."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.reading import refusals
from analysis.reading.cells import BREAK, Cells
from analysis.reading.columns import spellings
from analysis.reading.columns.decimals import EITHER_WAY, NUMBER, OTHER, Marks, parse
from analysis.reading.text import BELOW_LIMIT, NO_LABEL, NO_NUMBER, NOT_DETECTED, fold, tidy

MOST_COMPARED = 2000  # labels
LETTER = re.compile(r"[^\W\d]")
SYMBOL = re.compile("[%$€£¥]")


@dataclass
class Column:
    """Numbers, or positions in `levels`; either way NaN marks a gap."""

    name: str
    values: np.ndarray
    levels: list[str] | None = None
    fault: str | None = None  # why the column cannot be used as it stands
    unread: int = 0  # how many of the NaN are faults and not gaps
    missing: list[str] = field(default_factory=list)  # the texts that were read as missing
    merged: list[str] = field(default_factory=list)  # such as "'male' as 'Male'"
    alike: list[str] = field(default_factory=list)  # labels kept apart that might be one
    symbol: str = ""  # the % or currency sign that its numbers carry
    remarks: list[str] = field(default_factory=list)  # how its numbers were read, if not plainly
    halved: int = 0  # how many values were below a limit, and read as half of it

    @property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.values)

    @property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers and nothing else but gaps."""
        return self.levels is None and not (self.values > np.floor(self.values)).any()


@dataclass
class Reader:
    """Reads the columns of one file, under the user's parameters."""

    cells: Cells
    marks: Marks
    missing: list[str]
    halve: bool  # whether <0.05 is read as 0.025
    exclude: list[str] = field(default_factory=list)
    categorical: set[str] = field(default_factory=set)
    numeric: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._declared = set(map(fold, self.missing))
        self._gaps = NO_LABEL | NO_NUMBER | self._declared

    def column(self, name: str) -> Column:
        """As the user or the file declares it; else numbers if the cells are mostly numbers."""
        if name in self.categorical or (self._is_coded(name) and name not in self.numeric):
            return self.labels(name)
        return self.numbers(name, forced=name in self.numeric) or self.labels(name)

    def _is_coded(self, name: str) -> bool:
        """Whether every value has a label, in a column not declared to be ordered."""
        labels = self.cells.value_labels.get(name)
        if not labels or name in self.cells.ordered:
            return False
        return set(self.cells.texts(name)) <= {"", *labels}

    def labels(self, name: str, apart: bool = False) -> Column:
        """Labels. Spellings are merged, unless kept `apart` or the column is categorical."""
        codes, texts, counts = _distinct(self.cells.columns[name])
        literal = name in self.categorical
        no_label = {""} if literal else NO_LABEL
        labelled = self.cells.value_labels.get(name, {})
        words, missing = [], []
        rows: dict[str, int] = {}
        for code, count in zip(map(tidy, texts), counts.tolist(), strict=True):
            word = tidy(labelled.get(code, "")) or code
            words.append(word)
            if code in no_label or self._is_declared_missing(code, word):
                missing += [code] if code else []
            else:
                rows[word] = rows.get(word, 0) + count
        label_of = spellings.settle(rows, literal or apart)
        position_of = {label: n for n, label in enumerate(dict.fromkeys(label_of.values()))}
        positions = [position_of[label_of[word]] if word in rows else np.nan for word in words]
        levels = list(position_of)
        column = Column(name, np.array(positions, dtype=float)[codes], levels, missing=missing)
        if len(levels) < len(label_of):
            column.merged = [f"{a!r} as {b!r}" for a, b in label_of.items() if a != b]
        if not (literal or apart or len(levels) > MOST_COMPARED):
            column.alike = spellings.much_alike(levels)
        if "NA" in missing and levels and self._could_be_a_code(levels):
            row = int(np.argmax(codes == [*map(tidy, texts)].index("NA")))
            column.fault = refusals.code_or_gap(self.cells, name, row, levels[0])
        return column

    def _is_declared_missing(self, code: str, label: str) -> bool:
        if not self._declared:  # spares folding every label
            return False
        return not self._declared.isdisjoint(map(fold, (code, spellings.plain(code), label)))

    def _could_be_a_code(self, levels: list[str]) -> bool:
        """NA beside EU and AS may be a label too, unless the file uses it elsewhere as well."""
        if "na" in self._declared or not all(re.fullmatch("[A-Z]{2}", each) for each in levels):
            return False
        return sum("\0NA\0" in f"\0{text}\0" for text in self.cells.columns.values()) < 2

    def numbers(self, name: str, forced: bool = False) -> Column | None:
        """Numbers, or None for text unless `forced`."""
        mark, doubt = self.marks.of(name)
        column = self._plain_numbers(name, mark) or self._styled_numbers(name, mark, forced)
        if column is None:
            return None
        column.fault = column.fault or doubt
        if name in self.cells.value_labels:
            column.remarks.append("as they are coded, without their value labels,")
        for text in sorted(self._declared):  # -999 also stands for -999.0
            if (coded := column.values == parse(text, mark)).any():
                column.values[coded] = np.nan
                column.missing.append(text)
        return column

    def _plain_numbers(self, name: str, mark: str) -> Column | None:
        """The quick way, for a column that holds nothing but plain numbers and gaps."""
        text = self.cells.columns[name]
        if "_" in text or OTHER[mark] in text:  # Python reads 1_2 as 12
            return None
        cells = text.replace(",", ".").split(BREAK)
        if (values := _finite(cells)) is not None:
            return Column(name, values)
        gap = np.fromiter(map(self._gaps.__contains__, cells), dtype=bool)
        texts = np.array(cells, dtype=object)
        if (found := _finite(texts[~gap])) is None:
            return None
        values = np.full(len(cells), np.nan)
        values[~gap] = found
        return Column(name, values, missing=sorted(set(texts[gap]) - {""}))

    def _styled_numbers(self, name: str, mark: str, forced: bool) -> Column | None:
        """Read each distinct cell by itself, allowing thousands separators, symbols and limits."""
        codes, texts, counts = _distinct(self.cells.columns[name])
        trial = texts[:: len(texts) // 500 + 1]
        if len(trial) < len(texts) and not forced and all(map(LETTER.match, trial)):
            return None  # many ids, which would be slow to try one by one
        code_of = {fold(b): a for a, b in self.cells.value_labels.get(name, {}).items()}
        words = [code_of.get(word, word) for word in map(fold, texts)]
        gap = np.array([word in self._gaps for word in words])
        below = ~gap & [BELOW_LIMIT.match(word) is not None for word in words]
        for index in np.flatnonzero(below):
            words[index] = BELOW_LIMIT.sub("", words[index])
        values = np.where(gap, np.nan, [parse(word, mark) for word in words])
        good = np.isfinite(values)
        if not forced and not _are_numbers(words, counts, good, gap, below):
            return None

        if self.halve:
            values[below] /= 2
        else:
            good &= ~below
        column = Column(name, np.where(good, values, np.nan)[codes])
        column.halved = int(counts[below].sum()) if self.halve else 0
        column.unread = int(counts[~gap & ~good].sum())
        column.missing = [tidy(texts[index]) for index in np.flatnonzero(gap) if words[index]]

        symbols = np.array(["".join(SYMBOL.findall(word)) for word in words])
        if good.any():
            [(column.symbol, _)] = Counter(symbols[good].tolist()).most_common(1)
        if column.symbol:
            column.remarks.append(f"without the sign {column.symbol}")
        grouped = good & [OTHER[mark] in word for word in words]
        if grouped.any():
            column.remarks.append(f"with {OTHER[mark]!r} between thousands")

        bad = ~gap & ~(good & (symbols == column.symbol))  # also 12% beside 0.12
        if bad.any():
            column.fault = self._fault(name, np.flatnonzero(bad[codes]).tolist(), mark)
        elif self.marks.given is None and _are_slips(words, values, grouped, good & ~grouped):
            row = int(np.argmax(grouped[codes]))
            column.fault = refusals.either_way(self.cells, name, row, OTHER[mark])
        return column

    def _fault(self, name: str, rows: list[int], mark: str) -> str:
        value = tidy(self.cells.texts(name)[rows[0]])
        if NUMBER[OTHER[mark]].fullmatch(value) and not NUMBER[mark].fullmatch(value):
            return refusals.wrong_mark(self.cells, name, rows[0], mark, OTHER[mark])
        given = {
            "missing": self.missing,
            "exclude": self.exclude,
            "categorical": sorted(self.categorical),
        }
        return refusals.not_a_number(self.cells, name, rows, given)


def _are_numbers(
    words: list[str], counts: np.ndarray, good: np.ndarray, gap: np.ndarray, below: np.ndarray
) -> bool:
    """Whether a column is one of numbers, with some faults. Arrays describe its distinct cells."""
    bad = ~gap & ~good
    if not (good & ~below).any() and below.any():
        return False  # classes such as <18 and 18+
    most_rows = counts[good].sum() >= max(counts[bad].sum(), 1)
    most_distinct = good.sum() > max(bad.sum(), 2)
    if most_rows or most_distinct:
        return True
    faults = (words[index] for index in np.flatnonzero(bad)[:100])
    return all(  # numbers with the other decimal mark, or too little to measure
        any(np.isfinite(parse(word, mark)) for mark in OTHER)
        or (good.any() and NOT_DETECTED.fullmatch(word))
        for word in faults
    )


def _are_slips(
    words: list[str], values: np.ndarray, grouped: np.ndarray, plain: np.ndarray
) -> bool:
    """Among 0.512 and 2.25, the cell 1,234 is more likely a slip than a thousand."""
    if not (grouped.any() and plain.any()):
        return False
    doubtful = all(EITHER_WAY.fullmatch(words[index]) for index in np.flatnonzero(grouped))
    return doubtful and abs(values[grouped]).min() / 50 > abs(values[plain]).max()


def _finite(cells: list[str] | np.ndarray) -> np.ndarray | None:
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def _distinct(text: str) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Each row's position among the distinct cells, those cells, and their counts."""
    codes, texts = pd.factorize(np.array(text.split(BREAK), dtype=object))
    return codes, texts.tolist(), np.bincount(codes)


def require_usable(columns: Iterable[Column]) -> None:
    """Stop at the first column that has a fault."""
    for column in columns:
        if column.fault:
            raise InputError(column.fault)
