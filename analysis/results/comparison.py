"""Is another method really better? A comparison of mistakes, row by row, on the same folds."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.methods import REGISTRY
from analysis.models.methods.base import Method
from analysis.models.model import Model
from analysis.models.procedure import Procedure
from analysis.resampling import budget, plans
from analysis.resampling.outcome import Validation
from analysis.resampling.validation import validate
from analysis.results.verdicts import against_guessing

LEVEL = 0.05  # one-sided, since only a better rival is a finding; it is shared among them


class Comparison:
    """Other methods beside the user's procedure, all on the same folds.

    `other_plans` holds the same procedure with other units, under which a claim must hold too.
    """

    def __init__(
        self,
        procedure: Procedure,
        model: Model,
        quoted: Validation,
        other_plans: list[Procedure],
        options: dict[str, Any],
    ) -> None:
        self.procedure, self.options = procedure, options
        self.skipped: dict[str, str] = {}
        self.validations: dict[str, Validation] = {}
        rivals = self._possible_rivals()
        folds = self._affordable_folds(procedure.work)
        self.k_fold = quoted
        if quoted.scheme != folds.scheme:
            [self.k_fold] = validate(procedure, [procedure.method], folds, keep_odds=False)
        works = [each.work(*procedure.sample.dimensions) for each in [procedure.method, *rivals]]
        folds = self._affordable_folds(max(works))
        self.own = replace(
            self.k_fold, scheme=folds.scheme, classes=self.k_fold.classes[: folds.n_repeats]
        )
        others = [rival for rival in rivals if rival != procedure.method]
        validated = validate(procedure, others, folds, keep_odds=False)
        outcomes = dict(zip(others, validated, strict=True))
        for rival in rivals:
            if rival in outcomes and outcomes[rival].n_singular:
                self.skipped[rival.name] = "a group's covariance is singular in some of the folds"
            else:
                self.validations[rival.name] = outcomes.get(rival, self.own)
        self.others = {k: each for k, each in self.validations.items() if each is not self.own}

    def _affordable_folds(self, work: float) -> plans.Folds:
        sample, n_folds = self.procedure.sample, self.options["n_folds"]
        n_repeats = budget.n_repeats(work, n_folds, self.options["n_repeats"])
        n_folds = min(n_folds, sample.units.count)
        return plans.Folds(sample, n_folds, n_repeats, self.options["seed"])

    def _possible_rivals(self) -> list[Method]:
        procedure, components, rivals = self.procedure, self.options["components"], []
        for method in REGISTRY:
            [rival] = method.variants(
                procedure.sample, None if components == "best" else components
            )
            cost = self.options["n_folds"] * rival.work(*procedure.sample.dimensions)
            try:
                if rival != procedure.method and cost > budget.RIVAL:
                    raise Undefined(budget.TOO_SLOW)
                rival.check(procedure.sample)
                rivals.append(rival)
            except Undefined as reason:
                self.skipped[rival.name] = str(reason)
        return rivals


def compare(model: Model, own: Validation, others: dict[str, Validation]) -> dict[str, str]:
    """For each other method: is its `loss` "better" or "worse" than the rule's own, or "unclear"?

    To be better it must also beat guessing, since on noise the method that most often names the
    largest group would win.
    """
    costs, verdicts = mistake_costs(model), dict.fromkeys(others, "unclear")
    for name, other in others.items():
        gains = costs * (own.wrong.to_numpy() - other.wrong.to_numpy())
        margin = _margin(gains, costs, own.clusters, LEVEL / len(others))
        if gains.mean() > margin and against_guessing(other, model).won:
            verdicts[name] = "better"
        elif gains.mean() < -margin:
            verdicts[name] = "worse"
    return verdicts


def loss(model: Model, validation: Validation) -> float:
    """The error, with each mistake weighted as the rule weighs it."""
    return float(np.mean(mistake_costs(model) * validation.wrong.to_numpy()))


def mistake_costs(model: Model) -> Array:
    """(n,) What the priors and the threshold imply that each row's mistake costs; the mean is 1."""
    codes = model.group_numbers
    by_row = (model.priors / model.sizes).to_numpy()[codes] * model.decision.costs(codes)
    return by_row / by_row.mean()


def _margin(gains: Array, costs: Array, clusters: pd.Series | None, level: float) -> float:
    """The mean gain that chance exceeds with this probability, if neither rule is better.

    For rows and one repeat this is McNemar's test. Repeats add no rows, so they are not allowed to
    narrow it; and a cluster's gains are summed before they are squared.
    """
    variance, units = np.abs(gains) @ costs, len(gains)
    if clusters is not None:
        totals = np.bincount(pd.factorize(clusters)[0], gains)
        variance, units = max(variance, totals @ totals), len(totals)
    return float(special.stdtrit(units - 1, 1 - level) * np.sqrt(variance) / len(gains))
