"""A step followed by a method is itself a method, so every plan repeats the step in every fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from analysis.models.arrays import Array
from analysis.models.methods.base import CALL_WORK, Fit, Method, fit_all
from analysis.models.methods.linear import Linear
from analysis.models.rules import Assorted, Rules
from analysis.models.sample import Sample
from analysis.models.steps.base import Outcomes, RulesAfter, Step, Subset

# With fewer predictors than this, resamples often keep the same ones, and share a call.
SHARED_CALLS_BELOW = 40


def pipeline(steps: Sequence[Step], method: Method) -> Method:
    """Return the method that applies the steps in order, and then `method`."""
    return Pipeline(steps[0], pipeline(steps[1:], method)) if steps else method


def with_step(title: str, phrase: str) -> str:
    """Add an earlier step to a title, as in "LDA on 3 selected predictors, from logs"."""
    return f"{title}, from {phrase}" if " on " in title else f"{title} on {phrase}"


@dataclass
class Pipeline(Method):
    step: Step
    rest: Method

    def __post_init__(self) -> None:
        self.name, self.tried_by_best = self.rest.name, self.rest.tried_by_best
        self.title = with_step(self.rest.full_title, self.step.phrase)
        self.choice_variance = max(self.step.choice_variance(), self.rest.choice_variance)

    def fit(self, sample: Sample, counts: Array) -> Rules:
        return next(self.fit_several([self], sample, counts))

    @staticmethod
    def fit_several(methods: Sequence[Any], sample: Sample, counts: Array) -> Iterator[Rules]:
        """Each distinct step is fitted once, and steps of one kind share their work."""
        for kind, pipelines in groupby(methods, lambda each: type(each.step)):
            by_step = groupby(pipelines, lambda each: each.step)
            steps, rests = zip(*[(s, [e.rest for e in each]) for s, each in by_step], strict=True)
            for outcomes, rest in zip(kind.fit_several(steps, sample, counts), rests, strict=True):
                yield from _fit_after(outcomes, rest, sample, counts)

    def fit_whole(self, sample: Sample) -> Fit:
        step = self.step.fit_whole(sample)
        fit = step.fit_next(self.rest, sample)
        return replace(fit, steps=(step, *fit.steps))

    def check(self, sample: Sample) -> None:
        if not self.step.keeps_subset:
            self.rest.check(self.step.fit_whole(sample).prepare(sample))

    def left_out(self, sample: Sample) -> tuple[Array, Array]:
        """The method's shortcut serves for every row that leaves the step as it is."""
        influential = self.step.influential_rows(sample)
        if len(influential) == len(sample.x):
            return super().left_out(sample)
        log_odds, refits = self.rest.left_out(self.step.fit_whole(sample).prepare(sample))
        return log_odds, np.union1d(refits, influential)

    def work(self, n: int, p: int, groups: int) -> float:
        own, kept = self.step.work(n, p, groups)
        calls = min(p / SHARED_CALLS_BELOW, 1) if self.step.keeps_subset else 0
        return own + self.rest.work(n, kept, groups) + calls * CALL_WORK

    def effective_predictors(self, sample: Sample) -> float:
        return self.rest.effective_predictors(sample)

    def needs_balanced_folds(self, sample: Sample) -> bool:
        return not self.step.keeps_subset and self.rest.needs_balanced_folds(sample)


def _fit_after(
    outcomes: Outcomes, methods: Sequence[Method], sample: Sample, counts: Array
) -> Sequence[Rules]:
    """Fit each method after a step. Resamples in which the step came out alike share a call."""
    if all(isinstance(each, Linear) for each in methods) and (union := _Union.of(outcomes)):
        together = Linear.fit_several(methods, union.prepare(sample), counts, union.kept)
        return [RulesAfter(union, rules, len(counts)) for rules in together]
    found = [Assorted([]) for _ in methods]
    for where, step in outcomes:
        fitted = fit_all(list(map(step.followed_by, methods)), step.prepare(sample), counts[where])
        for assorted, rules in zip(found, fitted, strict=True):
            assorted.parts.append((where, RulesAfter(step, rules, len(where))))
    return found


class _Union(Subset):
    """All the columns that any resample keeps, so that one call can fit every resample."""

    kept: Array  # (B, columns) flags each resample's own

    @classmethod
    def of(cls, outcomes: Outcomes) -> "_Union | None":
        """Return None unless the outcomes are subsets that overlap enough to gain by it."""
        subsets = [(where, step.columns) for where, step in outcomes if isinstance(step, Subset)]
        if len(subsets) < 2:
            return None
        union = cls(np.unique(np.concatenate([columns for _, columns in subsets])))
        if len(union.columns) > 2 * min(len(columns) for _, columns in subsets):
            return None
        union.kept = np.zeros((sum(len(where) for where, _ in subsets), len(union.columns)), bool)
        for where, columns in subsets:
            union.kept[where[:, None], union.columns.searchsorted(columns)] = True
        return union

    def times_selected(self, rules: Rules, count: int, p: int) -> Array:
        return np.bincount(self.columns, self.kept.sum(axis=0), p)
