"""What a step is. It comes before the method, is fitted in every fold, and describes itself.

A step either puts predictors on another scale, or keeps a subset of them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.sample import Sample

# A choice of predictors that hangs in the balance makes a left-out error vary this much more, in
# units of the binomial variance. The value was chosen by simulation.
SUBSET_VARIANCE = 5.0

Listing = Callable[[Iterable[Any]], str]  # writes the user's column names as a list in a sentence
Outcomes = list[tuple[Array, "FittedStep"]]  # each outcome, after the resamples that share it


class Step:
    """A step before it is fitted. It needs a `phrase`, `variants` and the two ways to fit."""

    phrase: str  # completes "LDA on ..."
    keeps_subset = False
    choice_variance = 0.0  # as for a method

    @classmethod
    def variants(cls, value: Any, sample: Sample) -> Sequence["Step"]:
        """Return the steps that a value of its parameter stands for, or raise InputError."""
        raise NotImplementedError

    @classmethod
    def worth_trying(cls, sample: Sample) -> Sequence["Step"]:
        """Return the variants for `method=best` to try. The comparison shows the first."""
        return []

    def fit_whole(self, sample: Sample) -> "FittedStep":
        """Fit the step to the sample itself."""
        raise NotImplementedError

    @staticmethod
    def fit_several(steps: Sequence[Any], sample: Sample, counts: Array) -> Iterator[Outcomes]:
        """Fit each of several steps of this kind to each row of case counts (B, n)."""
        raise NotImplementedError

    def influential_rows(self, sample: Sample) -> Array:
        """Return the rows without which the step could come out differently."""
        return np.arange(len(sample.x))

    def work(self, n: int, p: int, groups: int) -> tuple[float, int]:
        """Estimate the work of one fit, as `Method.work` does, and the columns that are left."""
        return 0, p


class FittedStep:
    """What a step has learnt from one resample: a new scale, or the columns to keep."""

    phrase: str
    why_no_tests: str | None = None  # completes "the means are not tested, because ..."

    def describe(self, listing: Listing) -> str:
        """Return its sentence of the Methods paragraph."""
        raise NotImplementedError

    def rescale(self, x: Array) -> Array:
        """Return rows (..., p) on the new scale, with every column still in its place."""
        return x

    def rename(self, names: pd.Index) -> pd.Index:
        """Return the columns' names on the new scale."""
        return names

    def out_of_range(self, x: Array) -> Array:
        """Flag the cells of rows (m, p) that have no true value on the new scale."""
        return np.zeros(x.shape, dtype=bool)

    def prepare(self, sample: Sample) -> Sample:
        """Return the sample as the next step sees it."""
        return replace(sample, x=self.rescale(sample.x), names=self.rename(sample.names))


@dataclass(eq=False)
class Subset(FittedStep):
    """The columns that a step keeps. Only a fit to the whole sample needs the words for them."""

    why_no_tests = "the predictors were selected for how well they separate these very rows"

    ranked: Array  # strongest first
    phrase: str = ""
    sentence: str = ""  # of the Methods paragraph, with {names} where those are to be listed
    names: list[Any] = field(default_factory=list)
    moves: Any = None  # a table of the search that found the columns, if one did

    def __post_init__(self) -> None:
        self.columns = np.sort(self.ranked)

    def describe(self, listing: Listing) -> str:
        return self.sentence.format(names=listing(self.names) or "no predictor")

    def prepare(self, sample: Sample) -> Sample:
        return sample.on_columns(self.columns)
