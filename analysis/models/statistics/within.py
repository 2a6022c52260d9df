"""The pooled covariance of the predictors in use, taken apart as plain LDA would take it."""

from typing import NamedTuple

import numpy as np

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.covariance.inverse import Standardised
from analysis.models.covariance.pooled import whole_moments
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.model import Model

MOST_INVERTED = 500  # predictors; past this, the cube of their number costs more than it tells
LEAST_GAP = 1e-3  # in SDs; the rounding of a total can leave a smaller one between small groups


class Spread(NamedTuple):
    whitening: Array  # (p, rank) turns them into uncorrelated variables of pooled variance 1
    dependent: Array  # (p,) flags those that vary, but have a part in a combination that does not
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
        dependent = standard.varies[0] & (np.square(vectors[:, ~varies]).sum(axis=1) > 1e-6)
        return cls(whitening, dependent, bool(standard.hidden_gap(spectrum)[0] > LEAST_GAP**2))


def require_invertible_size(p: int) -> None:
    if p > MOST_INVERTED:
        raise Undefined(
            f"there are {p:,} predictors, and past {MOST_INVERTED} it would be slow to compute "
            "and its approximations poor"
        )
