"""Find the column, or the stem of an id, that marks rows which belong together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.reading.columns.identifiers import (
    FEWEST_SETS,
    MANY_KINDS,
    UNIT_NAME,
    are_even,
    fewest_sets,
    lies_in_groups,
)
from analysis.reading.columns.values import Column
from analysis.reading.rows import likeness
from analysis.reading.rows.likeness import UNALIKE, Likeness

MOST_CANDIDATES = 12
MOST_OF_A_SET = 100  # rows that are looked at
MANY_SETS = 10
SMALL_SET = 100
LEAST_EXCESS = 0.5  # of the design effect over 1, for sets that span groups
_PIECE = r"(?:(?<![^\W\d_])[^\W\d_]+|(?<!\d)\d+)[\W_]*"  # a whole word or number of an id
STEMS = [re.compile(rf"(?:{_PIECE}){{{count}}}$") for count in (1, 2, 3)]  # what follows a stem
STEMS += [re.compile(r"^[^\W_]+[\W_]+|^\D*\d+")]  # or comes before it, as in rep1_S01 or r1s01
CODE = re.compile(r"[^\d<>]+\d+[a-z]?", re.IGNORECASE)


@dataclass(frozen=True)
class Sets:
    """A division of the rows that may be their clusters."""

    name: str
    source: str
    codes: np.ndarray  # each row's set, from 0
    names_units: bool = False  # its name or its values are those of ids
    amounts: np.ndarray | None = None  # its values, if they could be a measurement
    n_blank: int = 0  # rows that the column does not place

    def among(self, kept: np.ndarray) -> "Sets":
        """The same sets, for the marked rows only."""
        return replace(self, codes=pd.factorize(self.codes[kept])[0], amounts=None)


def named_sets(column: Column, rows: np.ndarray) -> Sets:
    """The sets of a column that the user named. A row that is blank there stands alone."""
    values = column.values[rows]
    blank = np.isnan(values)
    if blank.any() and pd.Series(values[~blank]).is_unique:
        raise InputError(
            f"The cluster column {column.name!r} is blank in {blank.sum():,} rows, and joins none "
            "of the others. Write each row's cluster in it, not just the first of each."
        )
    return Sets(column.name, "named", _codes(values), n_blank=int(blank.sum()))


def find_sets(
    candidates: list[Column], predictors: list[Column], groups: np.ndarray, rows: np.ndarray
) -> Sets | None:
    """The sets of unusually alike rows that a candidate marks. `groups` is parallel to `rows`."""
    possible = [sets for column in candidates for sets in _divisions(column, rows)]
    possible = [sets for sets in possible if _could_be_clusters(sets, groups)]
    possible = sorted(possible, key=_oddness)[:MOST_CANDIDATES]
    found = []
    for sets in possible:
        seen = _part(sets.codes)
        others = [each for each in predictors if each.name != sets.name]
        if not others:
            continue
        values = likeness.measurements(others, rows[seen])
        if correlation := _correlation(sets, seen, values, groups, len(possible)):
            merit = (sets.amounts is None, lies_in_groups(sets.codes, groups), correlation)
            found.append((merit, sets))
    if not found:
        return None
    best = max(found, key=lambda pair: pair[0])[1]
    for _, sets in sorted(found, key=lambda pair: -pair[1].codes.max()):
        if _gathers(sets, best, predictors, groups, rows):
            best = sets
    return best


def _codes(values: np.ndarray) -> np.ndarray:
    """Sets numbered in order of appearance, with each gap a set of its own."""
    codes = pd.factorize(values)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _divisions(column: Column, rows: np.ndarray) -> Iterator[Sets]:
    """The sets that a column's values mark, and those that their stems do."""
    values = column.values[rows]
    named = UNIT_NAME.fullmatch(column.name) is not None
    if column.levels is None:
        if column.is_whole:
            yield Sets(column.name, "column", _codes(values), named, None if named else values)
        return
    coded = all(map(CODE.fullmatch, column.levels[:100]))
    yield Sets(column.name, "column", _codes(values), named or coded)
    tried = {1, len(column.levels)}  # numbers of sets; the same number is taken for the same sets
    for pattern in STEMS:
        trial = [pattern.sub("", level) for level in column.levels[:20_000]]
        if (n_stems := len(set(trial))) in tried or n_stems == len(trial):
            continue
        tried.add(n_stems)
        stems = trial + [pattern.sub("", level) for level in column.levels[len(trial) :]]
        of_level = np.append(pd.factorize(np.array(stems, dtype=object))[0], np.nan)
        codes = _codes(of_level[np.nan_to_num(values, nan=-1).astype(int)])
        yield Sets(column.name, "stem", codes, all(map(CODE.match, stems[:100])))


def _could_be_clusters(sets: Sets, groups: np.ndarray) -> bool:
    """Whether there are enough sets, and small enough, to be people or batches and not kinds."""
    sizes = np.bincount(sets.codes)
    shared = sizes[sizes > 1]
    if len(shared) < 3 or shared.sum() < len(groups) / 5 or sizes.max() > 0.6 * len(groups):
        return False
    if lies_in_groups(sets.codes, groups):
        if len(shared) < len(pd.unique(groups)) + 2:
            return False
        a_whole_group = (sizes[sets.codes] == np.bincount(groups)[groups]).any()
        if a_whole_group and len(shared) < 0.75 * len(sizes):
            return False  # a finer name for the kinds of one group
        return sets.amounts is None or len(shared) >= FEWEST_SETS
    if sets.names_units or (sets.amounts is not None and are_even(sizes)):
        return len(sizes) >= fewest_sets(sets.name)
    fewest = MANY_KINDS if sets.amounts is None and not are_even(sizes) else MANY_SETS
    return len(shared) >= fewest and shared.mean() <= SMALL_SET


def _oddness(sets: Sets) -> tuple[bool, float]:
    """Among many columns, labels and even sets are the likeliest clusters."""
    sizes = np.bincount(sets.codes)
    return sets.amounts is not None, sizes.var() / (sizes.mean() - 1)


def _part(codes: np.ndarray) -> np.ndarray:
    """Positions of the rows to judge by: those of the first sets, a limited number of each."""
    sizes = np.bincount(codes)
    counted = np.where(sizes > 1, sizes.clip(max=MOST_OF_A_SET), 0)
    rows = np.flatnonzero(((counted > 0) & (counted.cumsum() <= likeness.MOST_ROWS))[codes])
    turn = pd.Series(rows).groupby(codes[rows]).cumcount().to_numpy()
    strides = -(-sizes // MOST_OF_A_SET)  # rounded up
    return rows[turn % strides[codes[rows]] == 0]


def _correlation(
    sets: Sets, seen: np.ndarray, values: np.ndarray, groups: np.ndarray, n_tried: int
) -> float:
    """How alike the `seen` rows of a set are, or 0 if that is too slight or could be chance."""
    codes, groups = pd.factorize(sets.codes[seen])[0], pd.factorize(groups[seen])[0]
    nested = lies_in_groups(codes, groups)
    if sets.amounts is not None or not (nested or sets.names_units):
        # What a predictor fixes, as a town fixes its altitude, does not make it a cluster.
        by_set = pd.DataFrame(values).groupby(codes)
        values = values[:, (by_set.max() > by_set.min()).any().to_numpy()]
        if values.size == 0:
            return 0
    components = likeness.directions(likeness.within_groups(values, groups))
    in_group = np.eye(groups.max() + 1)[groups]
    trials = [(codes, nested)]
    if not nested:  # ids may start again in each group
        trials.append((codes * len(groups) + groups, True))
    correlations = [0.0]
    for units, by_group in trials:
        spent = 0 if by_group else groups.max()
        found = likeness.of_sets(components, units, in_group, spent)
        if sets.amounts is not None:
            trend = _trend(sets.amounts[seen], in_group if by_group else None, nested)
            rough = likeness.of_sets(components, units, np.hstack([in_group, trend]), spent)
            found = rough if rough.correlation > found.correlation / 2 else UNALIKE
        if _is_convincing(found, sets, nested, n_tried):
            correlations.append(found.correlation)
    return max(correlations)


def _is_convincing(found: Likeness, sets: Sets, nested: bool, n_tried: int) -> bool:
    """Whether a likeness is large enough to matter, and beyond chance among `n_tried` tests.

    Sets within groups flatter an error rate even when only a little alike. Sets that span the
    groups do less harm, and are more often real predictors.
    """
    if nested:
        least, level = (0.01, 0.01) if sets.amounts is None else (0.05, 0.001)
    else:
        least, level = (0.1, 0.001) if sets.names_units else (0.25, 0.0001)
        least = max(least, LEAST_EXCESS / max(found.size - 1, 1))
    return found.correlation >= least and found.p_value < level / n_tried


def _trend(amounts: np.ndarray, in_group: np.ndarray | None, nested: bool) -> np.ndarray:
    """Terms for a smooth change with a measurement such as age, in each group if they are given."""
    n_values = len(np.unique(amounts))
    degree = np.clip(n_values // 4, 1 if nested else 2, 5)
    scores = likeness.normal_scores(amounts[:, None])
    powers = scores ** np.arange(1, degree + 1)
    if in_group is None or n_values < 5 * in_group.shape[1]:
        return powers
    return np.hstack([powers, scores * in_group])


def _gathers(
    wide: Sets, narrow: Sets, predictors: list[Column], groups: np.ndarray, rows: np.ndarray
) -> bool:
    """Whether `wide` joins whole sets of `narrow` that are alike, as a person joins sessions."""
    if wide.codes.max() >= narrow.codes.max() or not lies_in_groups(narrow.codes, wide.codes):
        return False
    first = np.unique(narrow.codes, return_index=True)[1]
    wide_codes = pd.factorize(wide.codes[first])[0]
    seen = first[_part(wide_codes)]  # one row of each narrow set
    others = [each for each in predictors if each.name not in (wide.name, narrow.name)]
    if not others or len(seen) == 0:
        return False
    return _correlation(wide, seen, likeness.measurements(others, rows[seen]), groups, 1) > 0
