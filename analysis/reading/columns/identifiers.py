"""Recognise columns that name or number the rows, and label the rows by them."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.reading.cells import Cells
from analysis.reading.columns.values import Column
from analysis.reading.text import tidy, whole_or_text

ID_NAME = re.compile(
    r"(?i:(.*[ _.])?(id|no|nr)\.?|.*#|(student|subject|patient|case|sample|row|obs|index|record"
    r"|serial|accession|barcode|mrn)[ _.]?(no|nr|num|number|code)?\.?)|.*[a-z](ID|Id)"
)
# Names of things that are measured repeatedly. Unlike "leaf no", they cannot mean a count.
SUBJECT_NAME = re.compile(
    r"(?i:(subj|subject|patient|participant|person|individual|speaker|animal|mouse|rat"
    r"|specimen|donor)[ _.]?(id|no|nr|num|number|code|name)?[.#]?)"
)
UNIT_NAME = re.compile(
    rf"{SUBJECT_NAME.pattern}|.*[a-z](ID|Id)|(?i:(.*[ _.])?id|id[ _.].*"
    r"|(first|last|full|sur)?[ _.]?name|(batch|cluster)[ _.]?(no|nr|num|number|code|name)?[.#]?)"
)
MEASURE_NAME = re.compile(r"(?<![a-z])(age|height|weight|mass|dose|score)(?![a-z])", re.I)
FEWEST_SETS = 6
MANY_KINDS = 20  # fewer words than this are more likely regions or jobs than people
SHORTEST_COUNT = 5


def is_counter(column: Column, groups: np.ndarray) -> bool:
    """Whether whole numbers rise by 1 down the table or within each group, restarts aside."""
    if not column.is_whole:
        return False
    values, present = column.values, ~column.gaps
    if _is_named_and_distinct(column) and np.ptp(values) == len(values) - 1:
        return True  # a counter in a table that has since been sorted
    down_the_table = _rises(values, np.zeros(len(values)), present)
    return down_the_table or _rises(values, groups, present & ~np.isnan(groups))


def is_identifier(column: Column, groups: np.ndarray) -> bool:
    """Whether a column names the rows, or small sets of them."""
    present = ~column.gaps & ~np.isnan(groups)
    codes, values = pd.factorize(column.values[present])
    if UNIT_NAME.fullmatch(column.name) and len(values) >= fewest_sets(column.name):
        return True
    if column.levels is not None:
        mostly_distinct = len(values) > max(len(codes) / 2, 2)
        return mostly_distinct or len(values) > max(len(codes) / 5, MANY_KINDS)
    if not column.is_whole:
        return False
    if _is_named_and_distinct(column):
        return True
    if len(values) < FEWEST_SETS or MEASURE_NAME.search(column.name):
        return False
    groups = groups[present]
    divides_groups = lies_in_groups(codes, groups) and len(values) > len(pd.unique(groups))
    return divides_groups and _numbers_sets(codes, values)


def fewest_sets(name: str) -> int:
    """Fewer values are taken for kinds. Subjects are often numbered 1, 2, 3 in every group."""
    return 3 if SUBJECT_NAME.fullmatch(name) else FEWEST_SETS


def _numbers_sets(codes: np.ndarray, values: np.ndarray) -> bool:
    """Whether numbers that each keep to one group are too regular for a measurement."""
    sizes = np.bincount(codes)
    in_blocks = sizes.min() > 1 and np.count_nonzero(np.diff(codes)) == len(values) - 1
    flat = np.median(sizes) > 1 and sizes.std() < 0.7 * sizes.mean()  # a score's tails are thin
    consecutive = flat and np.ptp(values) == len(values) - 1
    return bool(in_blocks or consecutive or are_even(sizes))


def are_even(sizes: np.ndarray) -> bool:
    """Whether the sizes of sets vary far less than chance would make them."""
    return bool(np.median(sizes) > 1 and sizes.var() <= (sizes.mean() - 1) / 8)


def lies_in_groups(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Whether each code, a position from 0, occurs in one group only."""
    group_of = np.empty(codes.max() + 1, dtype=groups.dtype)
    group_of[codes] = groups
    return bool((group_of[codes] == groups).all())


def _is_named_and_distinct(column: Column) -> bool:
    if not ID_NAME.fullmatch(column.name):
        return False
    values = pd.Series(column.values).dropna()
    return values.is_unique and 2 * (len(values) + column.unread) > len(column.values)


def _rises(values: np.ndarray, groups: np.ndarray, usable: np.ndarray) -> bool:
    rows = np.flatnonzero(usable)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    within = np.diff(groups[rows]) == 0
    steps = np.diff(values[rows].clip(-1e18, 1e18))[within]
    if (steps == 1).sum() < max(3, len(steps) / 2):
        return False
    passed = np.diff(np.cumsum(~usable)[rows])[within]  # rows in between may have used a number
    restarts = (values[rows][1:][within] == values[rows].min()) & (steps < 0)
    often = SHORTEST_COUNT * (restarts.sum() + 1) > len(rows)  # 1, 2, 3, 1, 2, 3 may be doses
    if restarts.any() and often:
        return False
    counts_on = (steps >= 1) & (steps <= 1 + passed)
    return bool((restarts | counts_on).all())


def row_ids(cells: Cells, candidates: Iterable[str], numbers: np.ndarray) -> pd.Index:
    """The first of the candidate columns that tells all rows apart, or else their `numbers`."""
    for name in candidates:
        words = [tidy(cell) for cell in cells.texts(name)]
        if {"", "NA"}.isdisjoint(words) and len(set(words)) == len(words):
            return pd.Index(whole_or_text(words), name="row" if name == cells.row_names else name)
    return pd.Index(numbers, name="row")


def named_ids(cells: Cells, name: str, numbers: np.ndarray) -> pd.Index:
    """The column that the user chose, with the row's number added where it is not enough."""
    words = [tidy(cell) for cell in cells.texts(name)]
    uses = Counter(words)
    distinct = [
        word if word and uses[word] == 1 else f"{word} (row {number})".strip()
        for word, number in zip(words, numbers, strict=True)
    ]
    return pd.Index(whole_or_text(distinct), name=name)
