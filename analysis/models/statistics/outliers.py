"""Are the first canonical scores normal within the groups, and which rows stand out?"""

import numpy as np
from scipy import special

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.model import Model


def score_residuals(model: Model) -> Array:
    """(n,) Each row's first canonical score less its group's, in within-group SDs."""
    sample = model.sample
    residuals = sample.unsort(sample.residuals() @ model.coefficients.LD1.to_numpy())
    spread = np.sqrt(residuals @ residuals / sample.freedom)
    if spread < 1e-3:
        raise Undefined("the first canonical score does not vary within the groups")
    return residuals / spread


def normal_quantiles(residuals: Array) -> Array:
    """(n,) What each residual would be, given its rank, if they were exactly normal."""
    ranks = residuals.argsort(kind="stable").argsort()
    return special.ndtri((ranks + 0.5) / len(ranks))


def far_rows(residuals: Array) -> Array:
    """Positions of residuals so large that one normal table in 20 holds any; largest first."""
    sizes = np.abs(residuals)
    beyond = np.flatnonzero(sizes > -special.ndtri(0.025 / len(sizes)))
    return beyond[np.argsort(-sizes[beyond], kind="stable")]
