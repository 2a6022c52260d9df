"""The step `select`: choose predictors by Wilks' lambda. `stepwise` has the search itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.models.arguments import is_count
from analysis.models.arrays import Array, equal_rows
from analysis.models.sample import Sample, Terms
from analysis.models.steps import stepwise
from analysis.models.steps.base import SUBSET_VARIANCE, Listing, Outcomes, Step, Subset
from analysis.reading.text import counted

SELECT_COUNTS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30)  # the numbers that `best` tries


@dataclass
class Selection(Step):
    keeps_subset = True

    count: int | None  # the number of terms to enter, or None for a stepwise search
    terms: Terms = field(compare=False)

    def __post_init__(self) -> None:
        self.phrase = "predictors chosen stepwise"
        if self.count is not None:
            self.phrase = counted(self.count, "selected predictor")
        if self.count is None or self.count < len(self.terms):
            self.choice_variance = SUBSET_VARIANCE

    @classmethod
    def variants(cls, value: Any, sample: Sample) -> list["Selection"]:
        if value == "best":  # up to all the terms, or to half of the degrees of freedom
            counts = sorted({min(count, len(sample.terms)) for count in SELECT_COUNTS})
            return [cls(k, sample.terms) for k in counts if k <= max(sample.freedom // 2, 1)]
        if not (value == "stepwise" or is_count(value)):
            raise InputError(
                f"select must be a whole number from 1, 'stepwise' or 'best'; it is {value!r}."
            )
        return [cls(None if value == "stepwise" else value, sample.terms)]

    @staticmethod
    def fit_several(steps: Sequence[Any], sample: Sample, counts: Array) -> Iterator[Outcomes]:
        """They all enter a number of terms, or are all stepwise, so one search serves for each."""
        moves = max(steps, key=lambda step: step.count or 0).search(sample, counts)
        for step in steps:
            inside = np.zeros((len(counts), len(sample.terms)), dtype=bool)
            for move in moves[: step.count]:
                moved = move.term != stepwise.NONE
                inside[moved, move.term[moved]] = move.entered[moved]
            columns = inside[:, sample.terms.of_column]
            yield [(rows, Subset(np.flatnonzero(columns[rows[0]]))) for rows in equal_rows(inside)]

    def fit_whole(self, sample: Sample) -> "Selected":
        return Selected(self.search(sample, sample.whole), sample, self.count is None)

    def search(self, sample: Sample, counts: Array) -> list[stepwise.Move]:
        if self.count is None:
            return stepwise.both_ways(sample, counts)
        return stepwise.forward(sample, counts, self.count)

    def work(self, n: int, p: int, groups: int) -> tuple[float, int]:
        moves = min(self.count or max(len(self.terms) // 4, 10), len(self.terms), n)
        columns = int(np.sort(self.terms.widths)[-moves:].sum())
        text_blocks = float((self.terms.widths**3).sum())
        each_move = 60 * p * (columns + groups + 10) + 40 * n + text_blocks
        return (moves + 3) * each_move + (columns + 3) * n * p, columns


class Selected(Subset):
    """The outcome of a search on the whole sample. `entries` has a row for each of its moves."""

    def __init__(self, moves: list[stepwise.Move], sample: Sample, both_ways: bool) -> None:
        inside: list[int] = []
        for move in moves:
            if move.entered[0]:
                inside.append(move.term[0])
            else:
                inside.remove(move.term[0])
        columns = [column for term in inside for column in sample.terms.columns(term)]
        super().__init__(np.array(columns, dtype=int))
        self.both_ways, self.phrase = both_ways, counted(len(inside), "selected predictor")
        self.names = [sample.terms.names[term] for term in inside]

        changes = [move.ratio[0] if move.entered[0] else 1 / move.ratio[0] for move in moves]
        entries = {
            "predictor": [sample.terms.names[move.term[0]] for move in moves],
            "action": ["entered" if move.entered[0] else "removed" for move in moves],
            "Wilks' lambda": np.cumprod(changes),
            "F": np.array([move.f[0] for move in moves]),
        }
        self.entries = pd.DataFrame(entries, pd.RangeIndex(1, len(moves) + 1, name="step"))

    def describe(self, listing: Listing) -> str:
        how = "Forward selection by Wilks' lambda (Wilks 1932)"
        if self.both_ways:
            how = (
                f"Stepwise selection by Wilks' lambda (Wilks 1932; *F* to enter "
                f"{stepwise.F_TO_ENTER}, and to remove {stepwise.F_TO_REMOVE})"
            )
        return f"{how} kept {listing(self.names) or 'no predictor'}."
