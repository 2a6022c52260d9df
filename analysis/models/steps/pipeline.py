"""A step followed by a method is itself a method, so every plan repeats the step in every fold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from analysis.models.arrays import Array
from analysis.models.methods.base import CALL_WORK, Fit, Linear, Method, fit_all
from analysis.models.methods.lda import LDA
from analysis.models.rules import Assorted, LinearRules, Rules
from analysis.models.sample import Sample
from analysis.models.steps.base import FittedStep, Outcomes, Step, Subset

# With fewer predictors than this, resamples often keep the same ones, and share a call.
SHARED_CALLS_BELOW = 40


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
        self.choice_variance = max(self.step.choice_variance, self.rest.choice_variance)
        self.separate_covariances = self.rest.separate_covariances
        self.needs_balanced_folds = self.rest.needs_balanced_folds and not self.step.keeps_subset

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
        if _is_empty(step):
            functions = np.log(sample.priors)[:, None]
            fit = Fit(LDA(), LDA.title, _priors_only(sample, sample.whole), functions)
        else:
            fit = self.rest.fit_whole(step.prepare(sample))
        if isinstance(step, Subset) and fit.ranked is None:
            fit = replace(fit, ranked=step.ranked, steps=step.moves)
        elif isinstance(step, Subset):  # a later step chose among its columns
            fit = replace(fit, ranked=step.columns[fit.ranked])
        title = with_step(fit.title, step.phrase)
        return replace(fit, title=title, fitted_steps=(step, *fit.fitted_steps))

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


class RulesAfter(Rules):
    """Rules for p columns, which they see after a fitted step."""

    def __init__(self, step: FittedStep, rules: Rules, p: int, uses: Array | int) -> None:
        """`uses` says how many of the rules use each column of a subset."""
        self.step, self.rules, self.times_selected = step, rules, rules.times_selected
        self.stood_in, self.n_dropped = rules.stood_in, rules.n_dropped
        if isinstance(step, Subset):  # a later subset, if there is one, has the last word
            times = rules.times_selected if np.ndim(rules.times_selected) else uses
            self.times_selected = np.zeros(p)
            self.times_selected[step.columns] = times

    def log_odds(self, x: Array) -> Array:
        if isinstance(self.step, Subset):
            return self.rules.log_odds(x.take(self.step.columns, axis=-1))
        return self.rules.log_odds(self.step.rescale(x))


def _fit_after(
    outcomes: Outcomes, methods: Sequence[Method], sample: Sample, counts: Array
) -> Sequence[Rules]:
    """Fit each method after a step. Resamples in which the step came out alike share a call."""
    p = sample.shape[1]
    subsets = [step.columns for _, step in outcomes if isinstance(step, Subset)]
    if len(subsets) > 1 and all(isinstance(each, Linear) for each in methods):
        # Subsets that mostly overlap share one call too, on all the columns that any of them keeps.
        union = Subset(np.unique(np.concatenate(subsets)))
        if len(union.columns) <= 2 * min(map(len, subsets)):
            kept = np.zeros((len(counts), len(union.columns)), dtype=bool)
            for (where, _), columns in zip(outcomes, subsets, strict=True):
                kept[where[:, None], union.columns.searchsorted(columns)] = True
            together = Linear.fit_several(methods, union.prepare(sample), counts, kept)
            return [RulesAfter(union, rules, p, kept.sum(axis=0)) for rules in together]

    parts: list[list[tuple[Array, Rules]]] = [[] for _ in methods]
    for where, step in outcomes:
        if _is_empty(step):
            fitted: Iterable[Rules] = [_priors_only(sample, counts[where])] * len(methods)
        else:
            fitted = fit_all(methods, step.prepare(sample), counts[where])
        for own, rules in zip(parts, fitted, strict=True):
            own.append((where, RulesAfter(step, rules, p, len(where))))
    return [Assorted(own) for own in parts]


def _is_empty(step: FittedStep) -> bool:
    return isinstance(step, Subset) and not len(step.columns)


def _priors_only(sample: Sample, counts: Array) -> LinearRules:
    """Return the rules for no columns at all, which have only the priors to go by."""
    sizes = sample.group_sizes(counts)
    none, intercepts = np.zeros((*sizes.shape, 0)), np.log(sample.priors) + np.zeros_like(sizes)
    return LinearRules(np.zeros(0), none, intercepts, sizes, none, np.zeros(len(sizes), dtype=int))
