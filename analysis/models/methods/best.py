"""A method that chooses among others, by a cross-validation inside each resample."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import Undefined
from analysis.models.arrays import Array, chunks
from analysis.models.decision import Decision
from analysis.models.methods.base import Fit, Method, fit_all
from analysis.models.rules import Assorted, Rules, held_out
from analysis.models.sample import Sample

INNER_FOLDS = 5
CHOICE_VARIANCE = 1.5  # chosen by simulation


class Best(Method):
    slow_refits = True

    def __init__(self, candidates: list[Method], decision: Decision) -> None:
        """The candidates come simplest first, since the first of those that tie is chosen."""
        self.candidates, self.decision = candidates, decision
        self.choice_variance = max(
            CHOICE_VARIANCE, *(candidate.choice_variance for candidate in candidates)
        )
        self.name, self.title = candidates[0].name, candidates[0].title
        if any(candidate.name != self.name for candidate in candidates):
            self.name, self.title = "best", "the best method"

    def fit(self, sample: Sample, counts: Array) -> Rules:
        winners = self._mistakes(sample, counts).argmin(axis=0)
        parts = []
        for winner in np.unique(winners):
            where = np.flatnonzero(winners == winner)
            parts.append((where, self.candidates[winner].fit(sample, counts[where])))
        return Assorted(parts)

    def fit_whole(self, sample: Sample) -> Fit:
        mistakes = self._mistakes(sample, sample.whole)[:, 0]
        words = [candidate.describe() for candidate in self.candidates]
        table = pd.Series(mistakes, words, name="inner mistakes")
        for position in mistakes.argsort(kind="stable"):
            with suppress(Undefined):  # the whole table may select predictors on which QDA fails
                fit = self.candidates[position].fit_whole(sample)
                return replace(fit, choice=words[position], candidates=table)
        raise Undefined("none of the candidates can be fitted to this table")

    def work(self, n: int, p: int, groups: int) -> float:
        """Candidates of one kind share their dearest step."""
        each = [candidate.work(n, p, groups) for candidate in self.candidates]
        return INNER_FOLDS * (max(each) + sum(each) / 3)

    def effective_predictors(self, sample: Sample) -> float:
        return max(candidate.effective_predictors(sample) for candidate in self.candidates)

    def needs_balanced_folds(self, sample: Sample) -> bool:
        return any(candidate.needs_balanced_folds(sample) for candidate in self.candidates)

    def _mistakes(self, sample: Sample, counts: Array) -> Array:
        """(candidates, B) left-out mistakes, at their costs and as often as each row was drawn."""
        mistakes = np.zeros((len(self.candidates), len(counts)))
        folds, costs = _inner_folds(sample, counts), self.decision.costs(sample.codes)
        for block in chunks(len(counts) * INNER_FOLDS, sample.block_size):
            outer, fold = np.divmod(np.arange(block.start, block.stop), INNER_FOLDS)
            held = _spare(sample, counts[outer], folds[outer] == fold[:, None])
            fitted = fit_all(self.candidates, sample, counts[outer] * ~held)
            for total, rules in zip(mistakes, fitted, strict=True):
                for inner, rows, log_odds in held_out(rules, sample, held):
                    wrong = self.decision.classes(log_odds) != sample.codes[rows]
                    weights = wrong * counts[outer[inner], rows] * costs[rows]
                    total += np.bincount(outer[inner], weights, minlength=len(counts))
        return mistakes.round(6)  # so that ties are exact


def _inner_folds(sample: Sample, counts: Array) -> Array:
    """(B, n) The units that are present, dealt round in turn; -1 for the others.

    All copies of a unit go to one fold, and no seed is involved.
    """
    present = sample.units.from_rows(counts) > 0
    turns = (present.cumsum(axis=1, dtype=np.int32) % INNER_FOLDS).astype(np.int8)
    return np.where(counts > 0, sample.units.to_rows(turns), np.int8(-1))


def _spare(sample: Sample, counts: Array, held: Array) -> Array:
    """`held` without the rows of any group that would otherwise be lost to the fit."""
    return held & (sample.group_sizes(counts * ~held) > 0)[:, sample.codes]
