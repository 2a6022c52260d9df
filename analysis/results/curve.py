"""The left-out error against the number of predictors selected."""

from typing import Any

import pandas as pd

from analysis.errors import Undefined
from analysis.models.methods.lda import LDA
from analysis.models.model import Model
from analysis.models.procedure import Procedure
from analysis.models.steps.selection import Selected, counts_to_try
from analysis.resampling import budget, plans
from analysis.resampling.validation import validate


def error_curve(
    procedure: Procedure, model: Model, options: dict[str, Any]
) -> tuple[pd.DataFrame | None, str | None]:
    """Return what `select` would give with each count, and the scheme of validation."""
    sample = procedure.sample
    inner = LDA() if options["method"] == "auto" else model.fitted.method
    methods = [Selected(inner, count, sample.terms) for count in counts_to_try(sample)]
    if len(methods) < 2:
        return None, None
    shape = sample.dimensions
    work = methods[-1].search_work(*shape) + sum(each.refit_work(*shape) for each in methods)
    n_folds = min(options["n_folds"], sample.units.count)
    choices = [plans.LeaveOut(sample), plans.Folds(sample, n_folds, 1, options["seed"])]
    affordable = [plan for plan in choices if len(plan) * work <= budget.CURVE]
    if not affordable:
        raise Undefined(budget.TOO_SLOW)
    outcomes = validate(procedure, methods, affordable[0], keep_odds=False)
    rows = [[outcome.error, *outcome.interval] for outcome in outcomes]
    counts = pd.Index([method.count for method in methods], name="predictors")
    entered = methods[-1].order_of_entry(sample)
    curve = pd.DataFrame(rows, counts, ["error", "low", "high"]).assign(entered=entered)
    return curve.dropna(), affordable[0].scheme
