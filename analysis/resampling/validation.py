"""Leave-one-out and k-fold cross-validation."""

from collections.abc import Iterator, Sequence
from typing import Any, Unpack

import numpy as np

from analysis.models.arguments import Priors
from analysis.models.arrays import BLOCK_CELLS, Array, chunks
from analysis.models.methods.base import Method, fit_all
from analysis.models.procedure import Components, Options, Procedure
from analysis.models.rules import held_out
from analysis.resampling import plans
from analysis.resampling.outcome import Validation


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
    """Stratified k-fold cross-validation. One seed gives every method the same folds."""
    procedure = Procedure.of(X, y, method, priors, components, **options)
    folds = plans.Folds(procedure.sample, n_folds, n_repeats, seed)
    return validate(procedure, [procedure.method], folds)[0]


class LeftOut:
    """Leave-one-out in two stages, so that the refits can be counted before they are made."""

    def __init__(self, procedure: Procedure) -> None:
        sample = procedure.sample
        plans.require_two_units(sample)
        self.procedure = procedure
        self.odds, doubtful = procedure.method.left_out(sample)
        self.refits = plans.LeaveOut(sample, np.unique(sample.units.of_row[doubtful]))

    def finish(self) -> Validation:
        procedure, odds = self.procedure, self.odds
        run = _Run(procedure, [procedure.method], self.refits)
        for _, _, rows, log_odds in run:
            odds[:, rows] = log_odds
        parts = chunks(odds.shape[1], BLOCK_CELLS // len(odds))
        classes = np.concatenate([procedure.decision.classes(odds[:, part]) for part in parts])
        return run.outcome(0, classes[None], odds)


def validate(
    procedure: Procedure, methods: Sequence[Method], plan: plans.HoldOut, keep_odds: bool = True
) -> list[Validation]:
    """Several methods on one plan, with the table and the decision of `procedure`."""
    sample, run = procedure.sample, _Run(procedure, methods, plan)
    classes = np.empty((len(methods), plan.n_repeats, len(sample.x)), dtype=np.uint8)
    odds = [np.empty((len(sample.sizes), len(sample.x))) if keep_odds else None for _ in methods]
    for which, repeats, rows, log_odds in run:
        classes[which, repeats, rows] = procedure.decision.classes(log_odds)
        if (kept := odds[which]) is not None:
            first = slice(np.searchsorted(repeats, 1))
            kept[:, rows[first]] = log_odds[:, first]
    return [run.outcome(which, classes[which], odds[which]) for which in range(len(methods))]


class _Run:
    """Iterating gives a method's number; and for some held-out rows, repeats, rows and log odds."""

    def __init__(
        self, procedure: Procedure, methods: Sequence[Method], plan: plans.HoldOut
    ) -> None:
        self.sample, self.methods, self.plan = procedure.sample, methods, plan
        self.stand_ins = [0] * len(methods)
        self.times_selected = np.zeros((len(methods), self.sample.shape[1]))

    def __iter__(self) -> Iterator[tuple[int, Array, Array, Array]]:
        done, per_repeat = 0, len(self.plan) // self.plan.n_repeats
        for counts in plans.in_steps(self.plan, self.methods, self.plan.scheme):
            for which, rules in enumerate(fit_all(self.methods, self.sample, counts)):
                self.stand_ins[which] += rules.n_stand_ins()
                self.times_selected[which] += rules.times_selected(self.sample.shape[1])
                for fits, rows, log_odds in held_out(rules, self.sample, counts == 0):
                    yield which, (done + fits) // per_repeat, rows, log_odds
            done += len(counts)

    def outcome(self, which: int, classes: Array, odds: Array | None) -> Validation:
        method, sample = self.methods[which], self.sample
        # A predictor that no fit selected cannot have made the rules unstable.
        selected = self.times_selected[which] > 0
        share_in_use = float(selected.mean()) if selected.any() else 1.0
        return Validation(
            scheme=self.plan.scheme,
            method=method.name,
            title=method.title,
            n_singular=self.stand_ins[which],
            sample=sample.outline(),
            effective_predictors=method.effective_predictors(sample) * share_in_use,
            choice_variance=method.choice_variance,
            classes=classes,
            odds=odds,
        )
