"""LDA with the correlations shrunk towards 0, and constants that allow for noisy means."""

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.inverse import Standardised, invert
from analysis.models.covariance.pooled import Moments, degrees_of_freedom
from analysis.models.covariance.stacks import ROUNDING, SINGULAR
from analysis.models.methods.linear import Linear, Metric
from analysis.models.table.sample import Sample


class ShrinkageLDA(Linear):
    name, title = "shrinkage_lda", "shrinkage LDA"

    def metric(self, moments: Moments) -> Metric:
        standard = Standardised(moments)
        shrinkage = _ledoit_wolf(standard)
        precision = invert(standard, shrinkage)
        # A mean of n_k rows is further from a new case than the true mean is, by T / n_k in
        # squared distance. With many predictors, that would hand every case to the largest group.
        spread = _new_case_spread(precision.trace, shrinkage, degrees_of_freedom(moments.sizes))
        offsets = spread[:, None] / (2 * moments.sizes)
        return Metric(precision, offsets, facts={"shrinkage": shrinkage})

    def tilts(self, sample: Sample) -> bool:
        """The constants count rows, and a mean of clustered rows is noisier than they allow."""
        return sample.units.clustered


def _ledoit_wolf(standard: Standardised) -> Array:
    """(B,) The amount of Ledoit and Wolf (2004), for the within-group correlation matrix R."""
    moments, gram = standard.moments, standard.correlation.gram
    n, p = moments.sizes.sum(axis=1), standard.varies.sum(axis=1)
    size = np.einsum("bij,bij->b", gram, gram)  # |R|^2, so that |R - I|^2 = size - p
    fourth = moments.fourth_powers(standard.scale) / degrees_of_freedom(moments.sizes) ** 2
    error = fourth - size / n  # the estimated squared sampling error of R
    return np.clip(error * reciprocal(size - p, size - p > ROUNDING), 0, 1)


def _new_case_spread(trace: Array, shrinkage: Array, freedom: Array) -> Array:
    """(B,) T = trace(S^-1 Sigma), the mean squared distance of a new case from its true mean.

    `trace` is the same for the fitted rows, which S was made to suit. Leaving a row out of S
    divides its distance by 1 - its leverage; here every row has the mean leverage. And a variance
    on f degrees of freedom has a reciprocal that is too large by f / (f - 2).
    """
    remaining = 1 - (1 - shrinkage) * trace / freedom
    left_out = trace * reciprocal(remaining, remaining > SINGULAR)
    return left_out * freedom / np.maximum(freedom - 2, 1)
