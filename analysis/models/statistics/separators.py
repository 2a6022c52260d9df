"""Predictors that give the group away, alone or together, and those that others determine."""

import numpy as np
from scipy import special

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.model import Model
from analysis.models.statistics.within import Spread


def separators(model: Model) -> tuple[list[str], list[str]]:
    """Return the predictors whose ranges in the groups do not overlap, beyond what noise would do.

    The second list has those that do not vary within any group, but tell only some groups apart.
    """
    sample, columns = model.sample, model.sample.names
    ranges = [(sample.x[span].min(axis=0), sample.x[span].max(axis=0)) for span in sample.spans]
    lows, highs = np.sort(ranges, axis=0).swapaxes(0, 1)
    constant = constant_separators(model)
    surprising = (model.deviations.to_numpy() > 0) & (_chance_separators(model) < 0.5)
    apart = (lows[1:] > highs[:-1]).all(axis=0) & (constant | surprising)
    return list(columns[apart]), list(columns[constant & ~apart])


def _chance_separators(model: Model) -> float:
    """Return how many predictors would separate the groups, on average, in pure noise."""
    sizes = model.sizes.to_numpy()
    in_blocks = special.gammaln(len(sizes) + 1) + special.gammaln(sizes + 1).sum()
    return float(len(model.deviations) * np.exp(in_blocks - special.gammaln(sizes.sum() + 1)))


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
