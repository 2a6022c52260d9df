"""Leave-one-out and k-fold cross-validation, and which of them gives the error to quote."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np

from analysis.errors import Undefined
from analysis.models.arguments import Priors
from analysis.models.arrays import BLOCK_CELLS, Array, chunks
from analysis.models.methods.base import Method, fit_all
from analysis.models.procedure import Components, Options, Procedure
from analysis.models.rules import held_out
from analysis.resampling import budget, plans
from analysis.resampling.outcome import Validation

NEEDS_BALANCE = (
    "the predictors outnumber the cases or clusters that can be held out, and the rule then turns "
    "against whichever group has just lost one, so every group loses its share in each fold"
)


def leave_one_out(
    X: Any,
    y: Any,
    method: Any = "lda",
    priors: Priors = "proportional",
    components: Components = None,
    **options: Unpack[Options],
) -> Validation:
    """Classify each row by the rule fitted without it, or without its cluster.

    The options are those of `fit`.
    """
    return LeftOut(Procedure.of(X, y, method, priors, components, **options)).finish()


def cross_validate(
    X: Any,
    y: Any,
    n_folds: int = 10,
    n_repeats: int = 1,
    seed: int = 0,
    method: Any = "lda",
    priors: Priors = "proportional",
    components: Components = None,
    **options: Unpack[Options],
) -> Validation:
    """Run stratified k-fold cross-validation. One seed gives every method the same folds."""
    procedure = Procedure.of(X, y, method, priors, components, **options)
    folds = plans.Folds(procedure.sample, n_folds, n_repeats, seed)
    return validate(procedure, [procedure.method], folds)[0]


class Quote(NamedTuple):
    quoted: Validation
    leave_one_out: Validation | None = None  # if it was affordable
    reason: str | None = None  # why that is not what is quoted; it completes "because ..."


def quote(procedure: Procedure, n_folds: int = 10, seed: int = 0) -> Quote:
    """Validate by leave-one-out, or by k-fold if that would be too slow or unfair to the rule.

    The table's shape decides, never its errors.
    """
    sample, method = procedure.sample, procedure.method
    left_out = LeftOut(procedure)
    if len(left_out.refits) > max(n_folds, budget.LEAVE_ONE_OUT / procedure.work):
        return Quote(_k_fold(procedure, n_folds, seed), None, budget.TOO_SLOW)
    finished = left_out.finish()
    # Taking one of a group's m units moves its mean away from new cases by p / m^2 in squared
    # distance. Past p = m^3 / 12, that shifts the scores by a tenth of their spread.
    smallest, largest = sample.units.per_group.min(), sample.units.per_group.max()
    very_wide = sample.shape[1] > max(sample.units.count, smallest**3 / 12)
    if very_wide and method.needs_balanced_folds:
        balanced = _k_fold(procedure, int(max(smallest, largest // 2)), seed)
        return Quote(balanced, finished, NEEDS_BALANCE)
    return Quote(finished, finished)


def _k_fold(procedure: Procedure, n_folds: int, seed: int) -> Validation:
    """Validate once, with more folds if fewer cannot keep every group in every fit."""
    sample = procedure.sample
    try:
        folds = plans.Folds(sample, min(n_folds, sample.units.count), 1, seed)
    except Undefined:
        return _k_fold(procedure, n_folds + 1, seed)
    return validate(procedure, [procedure.method], folds)[0]


class LeftOut:
    """Leave-one-out in two stages, so that the refits can be counted before they are made.

    The method's shortcut gives the log odds of most rows, and `finish` refits for the others.
    """

    def __init__(self, procedure: Procedure) -> None:
        sample = procedure.sample
        plans.require_two_units(sample)
        self.procedure = procedure
        self.odds, rows_to_refit = procedure.method.left_out(sample)
        self.refits = plans.LeaveOut(sample, np.unique(sample.units.of_row[rows_to_refit]))

    def finish(self) -> Validation:
        procedure, odds = self.procedure, self.odds
        fits = _Fits([procedure.method], self.refits)
        for _, _, rows, log_odds in fits:
            odds[:, rows] = log_odds
        parts = chunks(odds.shape[1], BLOCK_CELLS // len(odds))
        classes = np.concatenate([procedure.decision.classes(odds[:, part]) for part in parts])
        return fits.validation(0, classes[None], odds)


def validate(
    procedure: Procedure, methods: Sequence[Method], plan: plans.Plan, keep_odds: bool = True
) -> list[Validation]:
    """Validate several methods on a plan that holds each row out once in each repeat."""
    sample, fits = procedure.sample, _Fits(methods, plan)
    classes = np.empty((len(methods), plan.n_repeats, len(sample.x)), dtype=np.uint8)
    odds = [np.empty((len(sample.sizes), len(sample.x))) if keep_odds else None for _ in methods]
    for which, repeats, rows, log_odds in fits:
        classes[which, repeats, rows] = procedure.decision.classes(log_odds)
        if (kept := odds[which]) is not None:
            first_repeat = slice(np.searchsorted(repeats, 1))
            kept[:, rows[first_repeat]] = log_odds[:, first_repeat]
    return [fits.validation(which, classes[which], odds[which]) for which in range(len(methods))]


class _Fits:
    """Every fit that a plan asks of some methods."""

    def __init__(self, methods: Sequence[Method], plan: plans.Plan) -> None:
        self.sample, self.methods, self.plan = plan.sample, methods, plan
        self.stand_ins = [0] * len(methods)
        self.times_selected = np.zeros((len(methods), self.sample.shape[1]))

    def __iter__(self) -> Iterator[tuple[int, Array, Array, Array]]:
        """Yield a method's position, with the repeats, rows and log odds of some held-out rows."""
        done, per_repeat = 0, len(self.plan) // self.plan.n_repeats
        for counts in plans.in_steps(self.plan, self.methods):
            for which, rules in enumerate(fit_all(self.methods, self.sample, counts)):
                self.stand_ins[which] += int(np.sum(rules.stood_in))
                self.times_selected[which] += rules.times_selected
                for fits, rows, log_odds in held_out(rules, self.sample, counts == 0):
                    yield which, (done + fits) // per_repeat, rows, log_odds
            done += len(counts)

    def validation(self, which: int, classes: Array, odds: Array | None) -> Validation:
        method, times = self.methods[which], self.times_selected[which]
        all_agree = (times[times > 0] == len(self.plan)).all()
        return Validation(
            scheme=self.plan.scheme,
            method=method.name,
            title=method.title,
            n_singular=self.stand_ins[which],
            sample=self.sample,
            effective_predictors=method.effective_predictors(self.sample),
            choice_variance=method.choice_variance,
            stable_share=float(np.mean(times > 0)) if all_agree else 0.0,
            classes=classes,
            odds=odds,
        )
