"""What a step is. It comes before the method, is fitted in every fold, and describes itself.

A step either puts predictors on another scale, or keeps a subset of them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.methods.base import Fit, Method
from analysis.models.methods.lda import LDA
from analysis.models.rules import LinearRules, Rules
from analysis.models.sample import Sample

# A choice of predictors that hangs in the balance makes a left-out error vary this much more, in
# units of the binomial variance. The value was chosen by simulation.
SUBSET_VARIANCE = 5.0

Listing = Callable[[Iterable[Any]], str]  # writes the user's column names as a list in a sentence
Outcomes = list[tuple[Array, "FittedStep"]]  # each outcome, after the resamples that share it


class Step:
    """A step before it is fitted. It needs a `phrase`, `variants` and `fit`."""

    phrase: str  # completes "LDA on ..."
    keeps_subset = False

    @classmethod
    def variants(cls, value: Any, sample: Sample) -> Sequence["Step"]:
        """Return the steps that a value of its parameter stands for, or raise InputError."""
        raise NotImplementedError

    @classmethod
    def worth_trying(cls, sample: Sample) -> Sequence["Step"]:
        """Return the variants for `method=best` to try. The comparison shows the first."""
        return []

    def fit(self, sample: Sample, counts: Array) -> Outcomes:
        """Fit the step to each row of case counts (B, n)."""
        raise NotImplementedError

    @staticmethod
    def fit_several(steps: Sequence[Any], sample: Sample, counts: Array) -> Iterator[Outcomes]:
        """Fit several steps of this kind. A subclass may share work among them."""
        return (step.fit(sample, counts) for step in steps)

    def fit_whole(self, sample: Sample) -> "FittedStep":
        return self.fit(sample, sample.whole)[0][1]

    def influential_rows(self, sample: Sample) -> Array:
        """Return the rows without which the step could come out differently."""
        return np.arange(len(sample.x))

    def work(self, n: int, p: int, groups: int) -> tuple[float, int]:
        """Estimate the work of one fit, as `Method.work` does, and the columns that are left."""
        return 0, p

    def choice_variance(self) -> float:
        return SUBSET_VARIANCE if self.keeps_subset else 0.0


class FittedStep:
    """What a step has learnt from one resample. The defaults suit a change of scale."""

    phrase: str
    why_no_tests: str | None = None  # completes "the means are not tested, because ..."

    def apply(self, x: Array) -> Array:
        """Return rows (..., p) as the next step sees them."""
        return self.rescale(x)

    def rescale(self, x: Array) -> Array:
        """Return rows (..., p) on the new scale, with every column still in its place."""
        return x

    def out_of_range(self, x: Array) -> Array:
        """Flag the cells of rows (m, p) that have no true value on the new scale."""
        return np.zeros(x.shape, dtype=bool)

    def rename(self, names: pd.Index) -> pd.Index:
        """Return the columns' names on the new scale."""
        return names

    def describe(self, listing: Listing) -> str:
        """Return its sentence of the Methods paragraph."""
        raise NotImplementedError

    def rescaled(self, sample: Sample) -> Sample:
        """Return the sample on the new scale, with every column still in its place."""
        names = self.rename(sample.names) if sample.named else sample.names
        return replace(sample, x=self.rescale(sample.x), names=names)

    def prepare(self, sample: Sample) -> Sample:
        """Return the sample as the next step sees it."""
        return self.rescaled(sample)

    def followed_by(self, method: Method) -> Method:
        """Return the method to fit next, which is normally the one that was asked for."""
        return method

    def fit_next(self, method: Method, sample: Sample) -> Fit:
        """Fit what follows to the whole sample, as a rule for all the columns on the new scale."""
        return self.followed_by(method).fit_whole(self.prepare(sample))

    def times_selected(self, rules: Rules, count: int, p: int) -> Array:
        """Count how often each of p columns is chosen by the `count` rules that follow."""
        return rules.times_selected(p)


@dataclass(frozen=True, eq=False)
class RulesAfter(Rules):
    """Rules that see each row after a fitted step."""

    step: FittedStep
    rules: Rules
    count: int

    def log_odds(self, x: Array) -> Array:
        return self.rules.log_odds(self.step.apply(x))

    def stand_ins(self) -> Array:
        return self.rules.stand_ins()

    def times_selected(self, p: int) -> Array:
        return self.step.times_selected(self.rules, self.count, p)


class Subset(FittedStep):
    """The columns that a step keeps. Only a fit to the whole sample needs words for them."""

    why_no_tests = "the predictors were selected for how well they separate these very rows"

    def __init__(self, ranked: Array) -> None:
        self.ranked, self.columns = ranked, np.sort(ranked)

    def apply(self, x: Array) -> Array:
        if not len(self.columns):  # one constant column leaves a rule only the priors to go by
            return np.zeros_like(x[..., :1])
        return x.take(self.columns, axis=-1)

    def rescaled(self, sample: Sample) -> Sample:
        return sample

    def prepare(self, sample: Sample) -> Sample:
        if not len(self.columns):
            return replace(sample, x=self.apply(sample.x), names=pd.RangeIndex(1))
        return sample.on_columns(self.columns)

    def followed_by(self, method: Method) -> Method:
        return method if len(self.columns) else LDA()

    def fit_next(self, method: Method, sample: Sample) -> Fit:
        """The columns that are not kept get coefficients of 0."""
        fit, kept = super().fit_next(method, sample), len(self.columns)
        selected = self.ranked if fit.selected is None else self.columns[fit.selected]
        functions = None
        if fit.functions is not None:
            functions = np.zeros((len(sample.sizes), sample.shape[1] + 1))
            functions[:, [*self.columns, -1]] = fit.functions[:, [*range(kept), -1]]
        rules: Rules = RulesAfter(self, fit.rules, 1)
        if isinstance(fit.rules, LinearRules):
            means = (sample.centres - sample.origin)[None]
            weights = np.zeros_like(means)
            weights[:, :, self.columns] = fit.rules.weights[:, :, :kept]
            rules = replace(fit.rules, origin=sample.origin, weights=weights, means=means)
        return replace(fit, rules=rules, functions=functions, selected=selected)

    def times_selected(self, rules: Rules, count: int, p: int) -> Array:
        later = rules.times_selected(max(len(self.columns), 1))
        times = np.zeros(p)
        times[self.columns] = later if later.any() else count
        return times
