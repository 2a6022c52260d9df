"""Is another method really better? A comparison of mistakes, row by row, on the same folds."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.models.arrays import Array
from analysis.models.model import Model
from analysis.resampling.outcome import Validation
from analysis.resampling.verdicts import against_guessing

LEVEL = 0.05  # one-sided, since only a better rival is a finding; it is shared among them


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
