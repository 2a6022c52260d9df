"""A method that selects predictors in each resample, and fits another method to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.methods.base import CALL, Fit, Method
from analysis.models.methods.lda import LDA
from analysis.models.rules import Assorted, LinearRules, Rules
from analysis.models.sample import Sample, Terms
from analysis.models.steps import stepwise

COUNTS_TRIED = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30)
CHOICE_VARIANCE = 5.0  # chosen by simulation


def counts_to_try(sample: Sample) -> list[int]:
    """Numbers of predictors, up to all of them, or to half of the degrees of freedom."""
    room = max(sample.freedom // 2, 1)
    counts = {min(count, len(sample.terms)) for count in COUNTS_TRIED}
    return sorted(count for count in counts if count <= room)


@dataclass(frozen=True, eq=False)
class OnColumns(Rules):
    rules: Rules
    used: Array  # the positions of its columns
    count: int  # of rules

    def log_odds(self, x: Array) -> Array:
        return self.rules.log_odds(x.take(self.used, axis=-1))

    def n_stand_ins(self) -> int:
        return self.rules.n_stand_ins()

    def times_selected(self, p: int) -> Array:
        return np.bincount(self.used, minlength=p) * self.count


class Selected(Method):
    slow_refits = True

    def __init__(self, inner: Method, count: int | str, terms: Terms) -> None:
        """`count` is the number of terms to enter, or "stepwise"."""
        self.inner, self.count = inner, None if isinstance(count, str) else count
        self.terms = terms
        self.choice_variance = CHOICE_VARIANCE if (self.count or 0) < len(terms) else 0.0
        self.name, self.title = inner.name, inner.title

    def describe(self) -> str:
        if self.count is None:
            return f"{self.inner.describe()} on predictors chosen stepwise"
        noun = "predictor" if self.count == 1 else "predictors"
        return f"{self.inner.describe()} on {self.count} {noun}"

    def fit(self, sample: Sample, counts: Array) -> Rules:
        return next(self.fit_several([self], sample, counts))

    @staticmethod
    def fit_several(methods: Sequence[Any], sample: Sample, counts: Array) -> Iterator[Rules]:
        """They all count steps, or are all stepwise, so the longest search serves for each."""
        steps = max(methods, key=lambda method: method.count or 0)._search(sample, counts)
        return (method._after(steps, sample, counts) for method in methods)

    def fit_whole(self, sample: Sample) -> Fit:
        steps = self._search(sample, sample.whole)
        order: list[int] = []
        for step in steps:
            if step.entered[0]:
                order.append(step.term[0])
            else:
                order.remove(step.term[0])
        selected = np.array([j for term in order for j in sample.terms.columns(term)], dtype=int)
        if order:
            used = np.sort(selected)
            fit = _widened(self.inner.fit_whole(sample.on_columns(used)), used, sample)
        else:
            fit = LDA().fit_whole(_blank(sample))
        return replace(fit, selected=selected, steps=_table(steps, sample))

    def order_of_entry(self, sample: Sample) -> pd.Series:
        return _table(self._search(sample, sample.whole), sample).predictor

    def work(self, n: int, p: int, groups: int) -> float:
        return self.search_work(n, p, groups) + self.refit_work(n, p, groups)

    def search_work(self, n: int, p: int, groups: int) -> float:
        steps, columns = self._likely_size(n)
        text_blocks = float((self.terms.widths**3).sum())
        each_step = 60 * p * (columns + groups + 10) + 40 * n + text_blocks
        return (steps + 3) * each_step + (columns + 3) * n * p

    def refit_work(self, n: int, p: int, groups: int) -> float:
        """With few predictors, resamples often select the same ones, and share a call."""
        return self.inner.work(n, self._likely_size(n)[1], groups) + CALL * min(p / 40, 1)

    def effective_predictors(self, sample: Sample) -> float:
        return self.inner.effective_predictors(sample)

    def needs_balanced_folds(self, sample: Sample) -> bool:
        return False

    def _likely_size(self, n: int) -> tuple[int, int]:
        """The terms that will enter, and at most how many columns they have."""
        steps = min(self.count or max(len(self.terms) // 4, 10), len(self.terms), n)
        return steps, int(np.sort(self.terms.widths)[-steps:].sum())

    def _search(self, sample: Sample, counts: Array) -> list[stepwise.Step]:
        if self.count is None:
            return stepwise.both_ways(sample, counts)
        return stepwise.forward(sample, counts, self.count)

    def _after(self, steps: list[stepwise.Step], sample: Sample, counts: Array) -> Rules:
        """The rules on the terms that these steps leave in. Resamples that agree share a fit."""
        inside = np.zeros((len(counts), len(sample.terms)), dtype=bool)
        for step in steps[: self.count]:
            moved = step.term != stepwise.NONE
            inside[moved, step.term[moved]] = step.entered[moved]
        alike: dict[bytes, list[int]] = {}
        for resample, terms in enumerate(inside):
            alike.setdefault(terms.tobytes(), []).append(resample)
        parts = []
        for where in map(np.array, alike.values()):
            used = np.flatnonzero(inside[where[0], sample.terms.of_column])
            parts.append((where, self._fit_to(used, sample, counts[where])))
        return Assorted(parts)

    def _fit_to(self, used: Array, sample: Sample, counts: Array) -> Rules:
        if not len(used):
            return LDA().fit(_blank(sample), counts)
        return OnColumns(self.inner.fit(sample.on_columns(used), counts), used, len(counts))


def _blank(sample: Sample) -> Sample:
    """With nothing selected, a rule has only the priors to go by."""
    return replace(sample, x=np.zeros_like(sample.x))


def _widened(fit: Fit, used: Array, sample: Sample) -> Fit:
    """A fit to some columns as a fit to all, with coefficients of 0 for the others."""
    if fit.functions is not None:
        functions = np.zeros((len(sample.sizes), sample.shape[1] + 1))
        functions[:, [*used, -1]] = fit.functions
        fit = replace(fit, functions=functions)
    if not isinstance(fit.rules, LinearRules):
        return replace(fit, rules=OnColumns(fit.rules, used, 1))
    means = (sample.centres - sample.origin)[None]
    weights = np.zeros_like(means)
    weights[:, :, used] = fit.rules.weights
    rules = replace(fit.rules, origin=sample.origin, weights=weights, means=means)
    return replace(fit, rules=rules)


def _table(steps: list[stepwise.Step], sample: Sample) -> pd.DataFrame:
    changes = [step.ratio[0] if step.entered[0] else 1 / step.ratio[0] for step in steps]
    columns = {
        "predictor": [sample.terms.names[step.term[0]] for step in steps],
        "action": ["entered" if step.entered[0] else "removed" for step in steps],
        "Wilks' lambda": np.cumprod(changes),
        "F": np.array([step.f[0] for step in steps]),
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, len(steps) + 1, name="step"))
