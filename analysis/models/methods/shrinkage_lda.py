"""LDA with the correlations shrunk towards 0, and constants that allow for noisy means."""

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.inverse import invert
from analysis.models.covariance.pooled import Moments, degrees_of_freedom
from analysis.models.covariance.stacks import ROUNDING
from analysis.models.methods.base import Fit
from analysis.models.methods.linear import Linear, Metric
from analysis.models.methods.mean_noise import mean_noise


class ShrinkageLDA(Linear):
    name, title = "shrinkage_lda", "shrinkage LDA"
    needs_balanced_folds = False  # its constants allow for the unit that is lost

    def metric(self, moments: Moments) -> Metric:
        shrinkage = _ledoit_wolf(moments)
        precision = invert(moments, shrinkage)
        offsets = mean_noise(moments, precision, shrinkage) / 2
        return Metric(precision, offsets, facts={"shrinkage": shrinkage})

    def describe(self, fit: Fit) -> str:
        return (
            "linear discriminant analysis (Fisher 1936), with the within-group correlations "
            f"multiplied by {1 - (fit.shrinkage or 0):.3f} (Ledoit and Wolf 2004), and each "
            "group's constant corrected for the sampling error of its mean"
        )


def _ledoit_wolf(moments: Moments) -> Array:
    """Return the shrinkage (B,) of Ledoit and Wolf (2004), for the within-group correlations R."""
    gram = moments.correlation.gram
    n, p = moments.sizes.sum(axis=1), moments.varies.sum(axis=1)
    size = np.einsum("bij,bij->b", gram, gram)  # |R|^2, so that |R - I|^2 = size - p
    fourth = moments.fourth_powers(moments.scale) / degrees_of_freedom(moments.sizes) ** 2
    error = fourth - size / n  # the estimated squared sampling error of R
    return np.clip(error * reciprocal(size - p, size - p > ROUNDING), 0, 1)
