"""How the predictors vary within the groups, and which depend on others or give the group away."""

from typing import NamedTuple

import numpy as np
from scipy import special

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.covariance import SINGULAR, whole_moments
from analysis.models.inverse import separating_gap
from analysis.models.model import Model

MOST_INVERTED = 500  # predictors; the cost of a decomposition grows with their cube
LEAST_GAP = 1e-3  # in SDs; the rounding of a total can leave a smaller one between small groups
LEAST_LOADING = 1e-6  # a smaller squared weight in a constant combination is rounding error
CHANCE_SEPARATORS = 0.5  # where noise would give a table so many on average, none is named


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
        moments = whole_moments(used)
        spectrum = moments.correlation.spectrum
        variances, vectors = spectrum.values[0], spectrum.vectors[0]
        varies = variances >= SINGULAR
        whitening = moments.scale.T * vectors[:, varies] / np.sqrt(variances[varies])
        loadings = np.square(vectors[:, ~varies]).sum(axis=1)
        dependent = moments.varies[0] & (loadings > LEAST_LOADING)
        return cls(whitening, dependent, bool(separating_gap(moments, spectrum)[0] > LEAST_GAP**2))


def require_invertible_size(p: int) -> None:
    if p > MOST_INVERTED:
        raise Undefined(f"with {p:,} predictors, over {MOST_INVERTED}, it is slow and inexact")


def separators(model: Model) -> tuple[list[str], list[str]]:
    """Return the predictors whose ranges in the groups do not overlap, beyond what noise would do.

    The second list has those that do not vary within any group, but tell only some groups apart.
    """
    sample, columns = model.sample, model.sample.names
    ranges = [(sample.x[span].min(axis=0), sample.x[span].max(axis=0)) for span in sample.spans]
    lows, highs = np.sort(ranges, axis=0).swapaxes(0, 1)
    constant = constant_separators(model)
    # The chance that noise sorts the independent units into a block for each group.
    units = sample.units.per_group
    in_blocks = special.gammaln(len(units) + 1) + special.gammaln(units + 1).sum()
    chance = np.exp(in_blocks - special.gammaln(units.sum() + 1))
    surprising = (model.deviations.to_numpy() > 0) & (chance * len(columns) < CHANCE_SEPARATORS)
    apart = (lows[1:] > highs[:-1]).all(axis=0) & (constant | surprising)
    return list(columns[apart]), list(columns[constant & ~apart])


def constant_separators(model: Model) -> Array:
    """Mark (p,) the predictors that are constant within every group, but not the same in all."""
    means = model.sample.centres
    differs = np.ptp(means, axis=0) > 1e-12 * np.abs(means).max(axis=0)
    return differs & (model.deviations.to_numpy() == 0)


def dependent_columns(model: Model) -> tuple[list[str], bool]:
    """Return the predictors that are exact combinations of each other within the groups.

    Also say whether such a combination separates the groups. Where too few rows force a
    dependence, no column is to blame, and none is named.
    """
    try:
        spread = Spread.of(model)
    except Undefined:
        return [], False
    used, varying = model.in_use, np.count_nonzero(model.deviations[model.in_use.names])
    if not spread.dependent.any() or used.distinct_rows(used.whole)[0] - len(used.sizes) < varying:
        return [], False
    return list(used.names[spread.dependent]), spread.separates
