"""Which validation gives the error to quote. The table's shape decides, never its errors."""

from typing import NamedTuple

from analysis.errors import Undefined
from analysis.models.procedure import Procedure
from analysis.resampling import budget, plans
from analysis.resampling.outcome import Validation
from analysis.resampling.validation import LeftOut, validate

TILTED = (
    "with so many predictors, the rule turns against whichever group has just lost a case, so "
    "every group loses its share in each fold"
)


class Quote(NamedTuple):
    quoted: Validation
    leave_one_out: Validation | None = None  # if it was affordable
    reason: str | None = None  # why that is not what is quoted; it completes "because ..."


def quote(procedure: Procedure, n_folds: int = 10, seed: int = 0) -> Quote:
    """Leave-one-out, unless it would be too slow or unfair to the rule."""
    sample, method = procedure.sample, procedure.method

    def k_fold(count: int) -> Validation:
        try:
            folds = plans.Folds(sample, min(count, sample.units.count), 1, seed)
        except Undefined:  # a few clusters that span groups may admit no deal into so few folds
            return k_fold(count + 1)
        return validate(procedure, [method], folds)[0]

    left_out = LeftOut(procedure)
    refits, work = len(left_out.refits), method.work(*sample.dimensions)
    allowed = budget.SLOW_LEAVE_ONE_OUT if method.slow_refits else budget.LEAVE_ONE_OUT
    if refits > n_folds and refits * work > allowed:
        return Quote(k_fold(n_folds), None, budget.TOO_SLOW)
    finished = left_out.finish()
    # Taking one of a group's m units moves its mean away from new cases by p / m^2 in squared
    # distance. Past p = m^3 / 12, that shifts the scores by a tenth of their spread.
    units = sample.units.per_group
    if method.needs_balanced_folds(sample) and sample.shape[1] > max(
        sample.units.count, units.min() ** 3 / 12
    ):
        return Quote(k_fold(int(max(units.min(), units.max() // 2))), finished, TILTED)
    return Quote(finished, finished)
