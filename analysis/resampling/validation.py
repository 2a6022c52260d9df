"""Leave-one-out and k-fold cross-validation, and which of them gives the error to quote."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.methods.base import Method, fit_all
from analysis.models.procedure import Procedure
from analysis.models.rules import held_out
from analysis.resampling import budget, plans
from analysis.resampling.outcome import Validation

NEEDS_BALANCE = (
    "the predictors outnumber the cases or clusters that can be held out, and the rule then turns "
    "against whichever group has just lost one, so every group loses its share in each fold"
)


def leave_one_out(X: Any, y: Any, *rule: Any, **options: Any) -> Validation:
    """Classify each row by the rule fitted without it, or without its cluster.

    The other arguments are those of `fit`: method, priors, components and so on.
    """
    procedure = Procedure.of(X, y, *rule, **options)
    known, refits = shortcut(procedure)
    return validate(procedure, [procedure.method], refits, known=known)[0]


def cross_validate(
    X: Any, y: Any, n_folds: int = 10, n_repeats: int = 1, seed: int = 0, *rule: Any, **options: Any
) -> Validation:
    """Run stratified k-fold cross-validation. One seed gives every method the same folds.

    The other arguments are those of `fit`: method, priors, components and so on.
    """
    procedure = Procedure.of(X, y, *rule, **options)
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
    known, refits = shortcut(procedure)
    if len(refits) > max(n_folds, budget.LEAVE_ONE_OUT / procedure.work):
        return Quote(_k_fold(procedure, n_folds, seed), None, budget.TOO_SLOW)
    [finished] = validate(procedure, [method], refits, known=known)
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


def shortcut(procedure: Procedure) -> tuple[Array, plans.LeaveOut]:
    """Return the leave-one-out log odds (K, n) that need no refit, and a plan for the others."""
    sample = procedure.sample
    plans.require_two_units(sample)
    known, rows_to_refit = procedure.method.left_out(sample)
    return known, plans.LeaveOut(sample, np.unique(sample.units.of_row[rows_to_refit]))


def validate(
    procedure: Procedure,
    methods: Sequence[Method],
    plan: plans.Plan,
    keep_odds: bool = True,
    known: Array | None = None,
) -> list[Validation]:
    """Validate several methods on a plan that holds each row out once in each repeat.

    For a single method, the plan may pass over rows whose log odds (K, n) are `known`.
    """
    sample, decision = procedure.sample, procedure.decision
    n, p, groups = sample.dimensions
    classes = np.empty((len(methods), plan.n_repeats, n), dtype=np.uint8)
    odds = [np.empty((groups, n)) if keep_odds else None for _ in methods]
    if known is not None:
        classes[0, 0], odds[0] = decision.classes(known), known
    done, stand_ins, selected = 0, [0] * len(methods), np.zeros((len(methods), p))
    for counts in plans.in_steps(plan, methods):
        for which, rules in enumerate(fit_all(methods, sample, counts)):
            stand_ins[which] += int(np.sum(rules.stood_in))
            selected[which] += rules.times_selected
            for fits, rows, log_odds in held_out(rules, sample, counts == 0):
                repeats = (done + fits) * plan.n_repeats // len(plan)
                classes[which, repeats, rows] = decision.classes(log_odds)
                if (kept := odds[which]) is not None:
                    first_repeat = slice(np.searchsorted(repeats, 1))
                    kept[:, rows[first_repeat]] = log_odds[:, first_repeat]
        done += len(counts)
    stable = [np.mean(each > 0) * (each[each > 0] == len(plan)).all() for each in selected]
    outcomes = zip(methods, classes, odds, stand_ins, stable, strict=True)
    return [Validation(plan.scheme, sample, *each) for each in outcomes]
