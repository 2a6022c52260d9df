"""What the reader found that changes the meaning of the results. Each becomes a finding."""

import re
from collections.abc import Iterator

import numpy as np

from analysis import advice
from analysis.reading.cells import Cells, as_text
from analysis.reading.columns.detached import wild
from analysis.reading.columns.values import Column
from analysis.reading.files.summaries import SUMMARY
from analysis.reading.text import UNKNOWN_GROUP, fold
from analysis.reading.wording import Caution, counted, first_few, in_quotes, span

UTF8_PAIR = re.compile("[ÃÂ][^\x00-\x7f]")  # an accented letter of UTF-8, read as two
NAMED_IN_FINDING = 6  # rows or columns; the first screen has no room for more


def gather(
    cells: Cells, grouping: Column, columns: list[Column], used: np.ndarray
) -> list[Caution]:
    """Return the cautions about a file's rows, its predictors and its groups."""
    on_values = _on_values(cells, columns, grouping.values, used)
    return [*_on_rows(cells), *on_values, *_on_groups(cells, grouping)]


def _on_rows(cells: Cells) -> Iterator[Caution]:
    if cells.weight:
        yield Caution(
            f"The file weights its cases by {cells.weight!r}, but this analysis is not weighted: "
            "every row counts once.",
            title="The weights are not used.",
        )
    if skipped := [f"{cells.unit} {n} ({kind})" for n, kind in sorted(cells.non_cases.items())]:
        yield Caution(
            f"Besides its cases, the file has {counted(len(skipped), 'row')} that went unused: "
            f"{first_few(skipped, NAMED_IN_FINDING)}.",
            title="Rows that are not cases.",
        )


def _on_values(
    cells: Cells, columns: list[Column], groups: np.ndarray, used: np.ndarray
) -> Iterator[Caution]:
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
    found = []
    for column in columns:
        is_wild = used & (column.levels is None and wild(column.values))
        # Whole groups that lie apart from the others are what the analysis is looking for.
        if is_wild.any() and np.isin(groups[used & ~is_wild & ~column.gaps], groups[is_wild]).any():
            pairs = zip(column.values[is_wild], cells.places[is_wild], strict=True)
            named = [f"{as_text(value)} ({cells.unit} {place})" for value, place in pairs]
            rest = span(column.values[used & ~is_wild])
            found.append(f"{column.name!r} {rest}, apart from {first_few(named, NAMED_IN_FINDING)}")
    if found:
        yield Caution(
            "Some outlying values were used as they stand: "
            f"{first_few(found, NAMED_IN_FINDING, '; ')}.",
            "Check them, since a few such values can move the whole rule.",
            title="Values far from the rest.",
        )


def _on_groups(cells: Cells, grouping: Column) -> Iterator[Caution]:
    labels = grouping.levels or []
    if unknown := list(filter(UNKNOWN_GROUP.fullmatch, grouping.missing)):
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
    if cells.assumed_encoding and (garbled := list(filter(UTF8_PAIR.search, labels))):
        yield Caution(
            f"The file seems to mix two encodings, so {in_quotes(garbled)} may be another group "
            "under a garbled name.",
            "Retype it, and save the file as UTF-8.",
            title="A garbled group name.",
        )
