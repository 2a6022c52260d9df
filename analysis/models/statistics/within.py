"""The pooled covariance of the predictors in use: its whitening, and any exact dependence."""

from typing import NamedTuple

import numpy as np

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.covariance.inverse import Standardised
from analysis.models.covariance.pooled import whole_moments
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.model import Model

MOST_INVERTED = 500  # predictors; the cost of a decomposition grows with their cube
LEAST_GAP = 1e-3  # in SDs; the rounding of a total can leave a smaller one between small groups
LEAST_LOADING = 1e-6  # a smaller squared weight in a constant combination is rounding error


class Spread(NamedTuple):
    """How the predictors vary within the groups, by the same decomposition as plain LDA's."""

    whitening: Array  # (p, rank) turns predictors into uncorrelated variables of pooled variance 1
    dependent: Array  # (p,) whether each varies, but is part of a combination that does not
    separates: bool  # whether the group means differ along such a combination

    @classmethod
    def of(cls, model: Model) -> "Spread":
        used = model.in_use
        n, p = used.shape
        if p > used.freedom:
            needed = p + len(used.sizes)
            raise Undefined(f"{p:,} predictors need at least {needed:,} rows, and there are {n:,}")
        require_invertible_size(p)
        standard = Standardised(whole_moments(used))
        spectrum = standard.correlation.spectrum
        variances, vectors = spectrum.values[0], spectrum.vectors[0]
        varies = variances >= SINGULAR
        whitening = standard.scale.T * vectors[:, varies] / np.sqrt(variances[varies])
        dependent = standard.varies[0] & (
            np.square(vectors[:, ~varies]).sum(axis=1) > LEAST_LOADING
        )
        return cls(whitening, dependent, bool(standard.separating_gap(spectrum)[0] > LEAST_GAP**2))


def require_invertible_size(p: int) -> None:
    if p > MOST_INVERTED:
        raise Undefined(
            f"there are {p:,} predictors, and past {MOST_INVERTED} it would be slow to compute "
            "and its approximations poor"
        )
