"""What may be claimed: a rule beats guessing, or an estimate is sound."""

from typing import NamedTuple

import numpy as np

from analysis.models.model import Model
from analysis.resampling.intervals import MOST_CROWDED
from analysis.resampling.outcome import Validation

TRUSTED_RATIO = 0.25  # of p to n, up to which chapter 5 finds the .632+ estimate sound


class Contest(NamedTuple):
    """A rule's error with its 95% interval, against the least that guessing can have."""

    error: float
    low: float
    high: float
    guessing: float

    @property
    def won(self) -> bool:
        return self.high < self.guessing

    @property
    def lost(self) -> bool:
        return self.low > self.guessing


def has_table_priors(model: Model) -> bool:
    return bool(np.allclose(model.priors, model.sizes / model.sizes.sum()))


def counts_rows_alike(model: Model) -> bool:
    """Say whether the rule aims at the fewest mistakes, and favours no group on purpose."""
    return has_table_priors(model) and model.threshold in (None, 0.5)


def against_guessing(validation: Validation, model: Model) -> Contest:
    """A rule that aims at the fewest mistakes must beat always guessing the largest group.

    One that favours a group need not, and is judged by the mean of the groups' errors. For any way
    of guessing that is (K - 1) / K. Its limits add those of the groups in quadrature.
    """
    if counts_rows_alike(model):
        return Contest(validation.error, *validation.interval, validation.baseline)
    errors, limits = validation.group_errors, validation.group_intervals
    below, above = (np.linalg.norm(limits[end] - errors) / len(errors) for end in ("low", "high"))
    mean = errors.mean()
    return Contest(mean, mean - below, mean + above, 1 - 1 / len(errors))


def supports_632_plus(model: Model) -> bool:
    plain = model.plain and not model.tuned
    return plain and model.dimension <= TRUSTED_RATIO * model.sample.units.count


def interval_is_too_narrow(model: Model) -> bool:
    """Say whether this is plain LDA with about as many predictors as rows, which it can miss."""
    n, p = model.sizes.sum(), len(model.deviations)
    return bool(model.plain and model.selected is None and MOST_CROWDED * n < p < 2 * n)
