"""LDA with the correlations shrunk towards 0, and constants that allow for noisy means."""

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.inverse import Precision, Standardised, invert
from analysis.models.covariance.pooled import Moments, degrees_of_freedom, weighted_covariance
from analysis.models.covariance.stacks import ROUNDING, SINGULAR
from analysis.models.methods.linear import Linear, Metric
from analysis.models.table.sample import Sample


class ShrinkageLDA(Linear):
    name, title = "shrinkage_lda", "shrinkage LDA"

    def metric(self, moments: Moments) -> Metric:
        standard = Standardised(moments)
        shrinkage = _ledoit_wolf(standard)
        precision = invert(standard, shrinkage)
        # An estimated mean is further from a new case than the true mean is. With many predictors,
        # that would hand every case to the group whose mean is best known.
        excess = _clustered_excess if moments.sample.units.clustered else _excess
        offsets = excess(moments, precision, shrinkage) / 2
        return Metric(precision, offsets, facts={"shrinkage": shrinkage})

    def tilts(self, sample: Sample) -> bool:
        return False  # its constants allow for the unit that is lost


def _ledoit_wolf(standard: Standardised) -> Array:
    """(B,) The amount of Ledoit and Wolf (2004), for the within-group correlation matrix R."""
    moments, gram = standard.moments, standard.correlation.gram
    n, p = moments.sizes.sum(axis=1), standard.varies.sum(axis=1)
    size = np.einsum("bij,bij->b", gram, gram)  # |R|^2, so that |R - I|^2 = size - p
    fourth = moments.fourth_powers(standard.scale) / degrees_of_freedom(moments.sizes) ** 2
    error = fourth - size / n  # the estimated squared sampling error of R
    return np.clip(error * reciprocal(size - p, size - p > ROUNDING), 0, 1)


def _excess(moments: Moments, precision: Precision, shrinkage: Array) -> Array:
    """(B, K) What a mean's sampling error adds to squared distances: trace(S^-1 Sigma) / n_k."""
    freedom = degrees_of_freedom(moments.sizes)
    spread = _left_out(precision.trace, shrinkage, freedom) * _reciprocal_bias(freedom)
    return spread[:, None] / moments.sizes


def _clustered_excess(moments: Moments, precision: Precision, shrinkage: Array) -> Array:
    """The same, from the trace's parts within and between clusters, as in a nested ANOVA."""
    clusters = moments.sample.cluster_means
    means, weights = clusters.sample, clusters.weights(moments.counts)
    sizes, freedom = moments.sizes, degrees_of_freedom(moments.sizes)
    f_between = degrees_of_freedom(means.group_sizes(weights > 0))
    f_within = np.maximum(freedom - f_between, 1)

    covariance = weighted_covariance(means, weights)
    trace = covariance.trace_with(precision.apply)
    between = _left_out(trace, shrinkage, f_between) * freedom / f_between
    within = _left_out(precision.trace - trace, shrinkage, f_within) * freedom / f_within

    usual_size = (sizes - means.group_sizes(weights**2) / sizes).sum(axis=1) / f_between
    of_clusters = np.maximum(between - within, 0) * reciprocal(usual_size, usual_size > 0)

    # A large cluster pulls its group's mean, but along a direction that S then discounts.
    spreads = within[:, None] + of_clusters[:, None] * weights
    pulls = weights / (1 + spreads * ((1 - shrinkage) / freedom)[:, None])
    spread = means.group_sizes(pulls * spreads) / means.group_sizes(pulls)

    # The variances have Satterthwaite's degrees of freedom.
    varying = np.maximum(np.count_nonzero(moments.scale, axis=1), 1)
    share = (covariance.variances * moments.scale**2).sum(axis=1) / varying
    effective = 1 / (share**2 / f_between + (1 - share) ** 2 / f_within)
    return spread * _reciprocal_bias(effective)[:, None] / sizes


def _left_out(trace: Array, shrinkage: Array, freedom: Array) -> Array:
    """(B,) The mean squared distance of new cases, from that of the fitted ones, which S suits.

    Leaving a case out of S divides its distance by 1 - its leverage. Each has the mean leverage.
    """
    remaining = 1 - (1 - shrinkage) * trace / freedom
    return trace * reciprocal(remaining, remaining > SINGULAR)


def _reciprocal_bias(freedom: Array) -> Array:
    """The factor by which the reciprocal of an estimated variance is too large."""
    return freedom / np.maximum(freedom - 2, 1)
