"""A step followed by a method is itself a method, so every plan repeats the step in every fold."""

from collections.abc import Iterator, Sequence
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
        if isinstance(step, Subset):
            fit = _fit_subset(step, self.rest, sample)
        else:
            fit = self.rest.fit_whole(step.prepare(sample))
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
            times = rules.times_selected if np.any(rules.times_selected) else uses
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
        if isinstance(step, Subset) and not len(step.columns):
            fitted = [replace(LDA().fit(_blank(sample), counts[where]), n_dropped=0)] * len(methods)
        else:
            each_method = fit_all(methods, step.prepare(sample), counts[where])
            fitted = [RulesAfter(step, rules, p, len(where)) for rules in each_method]
        for own, rules in zip(parts, fitted, strict=True):
            own.append((where, rules))
    return [Assorted(own) for own in parts]


def _fit_subset(step: Subset, method: Method, sample: Sample) -> Fit:
    """Fit the whole sample on a subset, as a rule for all the columns with 0 for the others."""
    if not len(step.columns):
        return replace(LDA().fit_whole(_blank(sample)), ranked=step.ranked, steps=step.moves)
    fit = method.fit_whole(step.prepare(sample))
    if fit.ranked is None:
        fit = replace(fit, ranked=step.ranked, steps=step.moves)
    else:
        fit = replace(fit, ranked=step.columns[fit.ranked])
    if fit.functions is not None:
        functions = np.zeros((len(sample.sizes), sample.shape[1] + 1))
        functions[:, [*step.columns, -1]] = fit.functions
        fit = replace(fit, functions=functions)
    if not isinstance(fit.rules, LinearRules):
        return replace(fit, rules=RulesAfter(step, fit.rules, sample.shape[1], 1))
    means = (sample.centres - sample.origin)[None]
    weights = np.zeros_like(means)
    weights[:, :, step.columns] = fit.rules.weights
    rules = replace(fit.rules, origin=sample.origin, weights=weights, means=means)
    return replace(fit, rules=rules)


def _blank(sample: Sample) -> Sample:
    """Return the sample with constant columns, on which a rule has only the priors to go by."""
    return replace(sample, x=np.zeros_like(sample.x))
