"""Tell the user how a table was read: in notes, and in cautions that each become a finding."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from analysis import advice
from analysis.reading.cells import Cells, LeftOut, as_text
from analysis.reading.columns.detached import wild
from analysis.reading.columns.spellings import unknown_labels
from analysis.reading.columns.values import Column
from analysis.reading.files.layout import AMONG_CASES
from analysis.reading.files.summaries import SUMMARY
from analysis.reading.text import LISTED, counted, first_few, fold, in_quotes, span

NAMED_IN_FINDING = 6  # rows or columns; the first screen has no room for more


@dataclass(frozen=True)
class Caution:
    """Something that changes the meaning of the results. A Methods paragraph has only the fact."""

    fact: str
    advice: str = ""
    title: str = field(kw_only=True)  # the bold opening of its finding
    setting: str = ""  # from `advice.setting`; it ends the advice, and the page shows it as code

    def __str__(self) -> str:
        return f"{self.fact} {self.advice} {self.setting}".strip()


def on_file(cells: Cells, columns: list[Column], left_out: LeftOut) -> list[str]:
    """Say how a file and its `columns` were read, and what was left out of it."""
    return on_encoding(cells, columns) + cells.notes + _on_left_out(left_out) + _on_cells(columns)


def on_encoding(cells: Cells, columns: list[Column]) -> list[str]:
    """Show the columns' names, and the labels of `columns`, that rest on an assumed encoding."""
    if not cells.assumed_encoding:
        return []
    texts = [*cells.columns, *(level for column in columns for level in column.levels or [])]
    affected = [text for text in texts if not text.isascii()]
    shown = f", which gave {in_quotes(affected)}" if affected else ""
    return [
        f"{cells.file} is not UTF-8 throughout, and was read as {cells.assumed_encoding}{shown}. "
        "If any text is garbled, save the file as UTF-8, or name its encoding, as in "
        f"{advice.setting(encoding='cp1250')} or {advice.setting(encoding='gbk')}."
    ]


def _on_left_out(left_out: LeftOut) -> list[str]:
    """Write one sentence for each of the first reasons, and one for all the others."""
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for kind, name, reason in left_out:
        if len(names) >= LISTED / 2 and (kind, reason) not in names:
            reason = "other reasons"
        names[kind, reason].append(repr(name) if kind == "column" else name)
    return [
        f"Left out {counted(len(each), kind)} ({reason}): {first_few(each)}."
        for (kind, reason), each in names.items()
    ]


def _on_cells(columns: list[Column]) -> list[str]:
    """Say what was read as missing, which spellings were merged, and how numbers were read."""
    names = defaultdict(list)
    for column in columns:
        openings = [f"Read {text!r} as missing" for text in dict.fromkeys(column.missing)]
        openings += [f"Read {first_few(column.merged)}"] if column.merged else []
        for opening in openings + column.remarks:
            names[opening].append(column.name)
    return [f"{opening} in {in_quotes(each)}." for opening, each in names.items()]


def cautions(
    cells: Cells, grouping: Column, columns: list[Column], used: np.ndarray
) -> Iterator[Caution]:
    """Yield the cautions about a file's rows, its predictors and its groups."""
    if cells.weight:
        yield Caution(
            f"The file weights its cases by {cells.weight!r}, but this analysis is not weighted: "
            "every row counts once.",
            title="The weights are not used.",
        )
    if skipped := [f"{row} ({kind})" for _, row, kind in cells.skipped if kind in AMONG_CASES]:
        yield Caution(
            f"Besides its cases, the file has {counted(len(skipped), 'row')} that went unused: "
            f"{first_few(skipped, NAMED_IN_FINDING)}.",
            title="Rows that are not cases.",
        )
    if halved := [column for column in columns if column.halved]:
        yield Caution(
            f"{counted(sum(column.halved for column in halved), 'value')} below a detection limit, "
            f"in {in_quotes(column.name for column in halved)}, stood in as half of that limit.",
            title="Values below a detection limit.",
        )
    if coded := [f"{' or '.join(each.codes)} in {each.name!r}" for each in columns if each.codes]:
        yield Caution(
            f"Among small whole numbers, {first_few(coded, NAMED_IN_FINDING)} was read as missing.",
            title="A code for missing values.",
        )
    if found := list(_wild_values(cells, columns, grouping.values, used)):
        yield Caution(
            "Some outlying values were used as they stand: "
            f"{first_few(found, NAMED_IN_FINDING, '; ')}.",
            "Check them, since a few such values can move the whole rule.",
            title="Values far from the rest.",
        )
    labels = grouping.levels or []
    unknown = sorted(unknown_labels(grouping.missing))
    if unknown:
        yield Caution(
            f"Rows labelled {in_quotes(unknown)} were taken as cases to classify, not as a group.",
            "To keep them as a group, add",
            title="Cases of unknown group.",
            setting=advice.setting(categorical=[grouping.name]),
        )
    if sums := [label for label in labels if SUMMARY.fullmatch(fold(label))]:
        yield Caution(
            f"{in_quotes(sums)} was read as a group, though it may label rows of summaries.",
            title="A group named like a summary.",
        )


def _wild_values(
    cells: Cells, columns: list[Column], groups: np.ndarray, used: np.ndarray
) -> Iterator[str]:
    """Describe each column that has values far from the rest, unless they are whole groups."""
    for column in columns:
        is_wild = used & (column.levels is None and wild(column.values))
        if is_wild.any() and np.isin(groups[used & ~is_wild & ~column.gaps], groups[is_wild]).any():
            pairs = zip(column.values[is_wild], cells.places[is_wild], strict=True)
            named = [f"{as_text(value)} ({cells.unit} {place})" for value, place in pairs]
            rest = span(column.values[used & ~is_wild])
            yield f"{column.name!r} {rest}, apart from {first_few(named, NAMED_IN_FINDING)}"
