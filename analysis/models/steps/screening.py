"""The step `screen`: keep the predictors of largest F, each taken singly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.errors import InputError
from analysis.models.arguments import is_count
from analysis.models.arrays import Array, equal_rows
from analysis.models.sample import Sample
from analysis.models.steps.base import SUBSET_VARIANCE, Outcomes, Step, Subset
from analysis.models.steps.stepwise import Scatter
from analysis.reading.text import counted

# The numbers that `best` tries. Where they tie the earliest wins, and a few dozen predictors make
# a steadier rule than a handful.
SCREEN_COUNTS = (50, 20, 100, 10, 200, 5, 500)


@dataclass
class Screening(Step):
    keeps_subset, choice_variance = True, SUBSET_VARIANCE

    count: int

    def __post_init__(self) -> None:
        self.phrase = counted(self.count, "screened predictor")

    @classmethod
    def variants(cls, value: Any, sample: Sample) -> list[Step]:
        if not (value == "best" or is_count(value)):
            raise InputError(f"screen must be a whole number from 1, or 'best'; it is {value!r}.")
        wanted = SCREEN_COUNTS if value == "best" else [value]
        return [cls(count) for count in dict.fromkeys(min(k, sample.shape[1]) for k in wanted)]

    @classmethod
    def worth_trying(cls, sample: Sample) -> list[Step]:
        """Screening is tried on a table with more predictors than rows."""
        n, p = sample.shape
        return [cls(count) for count in SCREEN_COUNTS if p > n and count <= p / 2]

    @staticmethod
    def fit_several(steps: Sequence[Any], sample: Sample, counts: Array) -> Iterator[Outcomes]:
        shares = _explained_shares(sample, counts)
        for step in steps:
            kept = _largest(shares, step.count)
            yield [(where, Subset(kept[where[0]])) for where in equal_rows(kept)]

    def fit_whole(self, sample: Sample) -> Subset:
        shares = _explained_shares(sample, sample.whole)[0]
        sentence = (
            f"Of the {len(shares):,} predictors, we kept the {self.count:,} with the largest *F* "
            "in a one-way analysis of variance (Dudoit, Fridlyand and Speed 2002)."
        )
        return Subset(np.argsort(-shares, kind="stable")[: self.count], self.phrase, sentence)

    def work(self, n: int, p: int, groups: int) -> tuple[float, int]:
        return 2 * p * (n + 50 * groups), self.count


def _explained_shares(sample: Sample, counts: Array) -> Array:
    """Return the share (B, p) of each column's variation that lies between the groups.

    It ranks the columns as F does. It is rounded, so that equal columns tie exactly.
    """
    return np.square(Scatter(sample, counts).between).sum(axis=1).round(12)


def _largest(values: Array, count: int) -> Array:
    """Return the positions (B, count) of each row's largest values. Ties go to the earlier."""
    least = np.partition(values, -count, axis=1)[:, -count, None]
    above, tied = values > least, values == least
    room = count - above.sum(axis=1, keepdims=True)
    if (tied.sum(axis=1, keepdims=True) > room).any():
        tied &= tied.cumsum(axis=1) <= room
    return np.nonzero(above | tied)[1].reshape(-1, count)
