"""What a method is: a name, a title, and a way to fit many rules from case counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.rules import Rules
from analysis.models.sample import Sample

CALL = 3e6  # the work of calling a method, however little it is given to do


class Method:
    """Only `fit` is required. The rest are abilities, with defaults that suit any method."""

    name: str
    title: str
    contender = True  # whether `best` considers it
    slow_refits = False  # whether those of leave-one-out can take several times their `work`
    fits_in_bulk = False  # whether a whole block of fits is quick, and much quicker than its parts
    choice_variance = 0.0  # what a choice inside each fit adds to the variance of a left-out error

    def fit(self, sample: Sample, counts: Array) -> Rules:
        """One rule for each row of case counts (B, n)."""
        raise NotImplementedError

    @staticmethod
    def fit_several(methods: Sequence[Any], sample: Sample, counts: Array) -> Iterator[Rules]:
        """The rules of each of several methods of this kind, which may be able to share work."""
        return (method.fit(sample, counts) for method in methods)

    def fit_whole(self, sample: Sample) -> "Fit":
        """The rule for the table itself, with what there is to say about it."""
        return Fit(self, self.fit(sample, sample.whole))

    def check(self, sample: Sample) -> None:
        """Raise Undefined if the method does not exist for this table."""

    def left_out(self, sample: Sample) -> tuple[Array, Array]:
        """Log odds (K, n) with each unit left out, but for the rows that need a refit."""
        return np.empty((len(sample.sizes), len(sample.x))), np.arange(len(sample.x))

    def variants(self, sample: Sample, components: Any) -> list["Method"]:
        """The forms of this method that `components` allows, simplest first."""
        return [self]

    def work(self, n: int, p: int, groups: int) -> float:
        """Roughly in proportion to the time of one fit: 1e10 is a second or two."""
        return n * (p + groups) * (min(n, p) + 50)

    def effective_predictors(self, sample: Sample) -> float:
        """The predictors with which plain LDA would be as unsteady. The interval widens with it."""
        return sample.shape[1]

    def needs_balanced_folds(self, sample: Sample) -> bool:
        """Whether many predictors would turn its rule against a group that has lost a unit."""
        return True

    def describe(self) -> str:
        """The title, with whatever tells this variant from the others."""
        return self.title


@dataclass(frozen=True, eq=False)
class Fit:
    """One rule. Each method fills in the facts that it has."""

    method: Method
    rules: Rules
    functions: Array | None = None  # (K, p + 1) classification functions, constant last
    n_components: int | None = None
    shrinkage: float | None = None
    selected: Array | None = None  # columns, in order of entry
    steps: pd.DataFrame | None = None
    choice: str | None = None
    candidates: pd.Series | None = None


def fit_all(methods: Sequence[Method], sample: Sample, counts: Array) -> Iterator[Rules]:
    """The rules of each method. Neighbours of one kind share their work."""
    for fit_several, alike in groupby(methods, lambda method: method.fit_several):
        yield from fit_several(list(alike), sample, counts)
