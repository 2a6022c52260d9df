"""What a group mean's sampling error adds to a new case's squared distance from it.

That is T / n_k, where T = trace(S^-1 Sigma) for the shrunken covariance S. On a wide table it would
hand every case to the group whose mean is best known, so shrinkage LDA's constants take it off.

Sigma is unknown. With R the within-group correlations, t = trace(S^-1 R), s the shrinkage and
f = n - K, the estimate for independent rows is

    T = t / (1 - (1 - s) t / f) * f / (f - 2).

With clusters, t is split as in a nested analysis of variance. A cluster of m rows then has its own
T(m) = `within` + m `of_clusters`, and a group's T is a weighted mean over its clusters.
"""

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.inverse import Precision
from analysis.models.covariance.pooled import Moments, degrees_of_freedom, weighted_covariance
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.sample import Sample

MOST_ROUNDS, SETTLED = 30, 1e-8  # of the iteration for `of_clusters`; it usually takes a few


def mean_noise(moments: Moments, precision: Precision, shrinkage: Array) -> Array:
    """Return T / n_k (B, K)."""
    if moments.sample.units.clustered:
        return _Clustered(moments, precision, shrinkage).spread() / moments.sizes
    freedom = degrees_of_freedom(moments.sizes)
    spread = _left_out(precision.trace, shrinkage, freedom) * _reciprocal_bias(freedom)
    return spread[:, None] / moments.sizes


def _left_out(trace: Array, shrinkage: Array, freedom: Array) -> Array:
    """Return the mean squared distance (B,) of new cases, given that of the fitted ones.

    Leaving a case out of S divides its distance by 1 - its leverage. Each has the mean leverage.
    """
    remaining = 1 - (1 - shrinkage) * trace / freedom
    return trace * reciprocal(remaining, remaining > SINGULAR)


def _reciprocal_bias(freedom: Array) -> Array:
    """Return the factor by which the reciprocal of an estimated variance is too large."""
    return freedom / np.maximum(freedom - 2, 1)


def _by_size(weights: Array, clusters: Sample) -> tuple[Array, Array]:
    """Return the sizes (S,) that clusters have, and how many of each a group has (B, K, S)."""
    occurs = np.bincount(weights.ravel()) > 0
    occurs[0] = True
    shape = len(weights), len(clusters.sizes), int(occurs.sum())
    slots = (occurs.cumsum() - 1).take(weights)
    slots += shape[2] * (clusters.codes + shape[1] * np.arange(shape[0])[:, None])
    number = np.bincount(slots.ravel(), minlength=np.prod(shape)).reshape(shape)
    return np.flatnonzero(occurs)[1:], number[:, :, 1:]  # a size of 0 was not drawn


class _Clustered:
    """The nested analysis of variance. `unseen` is 1 less a cluster's leverage throughout."""

    def __init__(self, moments: Moments, precision: Precision, shrinkage: Array) -> None:
        clusters, first_rows, n_rows = moments.sample.cluster_means
        self.moments, self.shrinkage = moments, shrinkage
        weights = moments.counts.take(first_rows, axis=1) * n_rows  # the cases behind each mean
        self.sizes, self.number = _by_size(weights, clusters)
        self.freedom = degrees_of_freedom(moments.sizes)
        self.f_between = degrees_of_freedom(self.number.sum(axis=2))
        self.f_within = np.maximum(self.freedom - self.f_between, 1)
        self.between = weighted_covariance(clusters, weights)
        self.trace = self.between.trace_with(precision.apply)
        self.within = self._mean_square(precision.trace - self.trace, self.f_within)

    def spread(self) -> Array:
        """Return T (B, K). A large cluster pulls its mean, but along a line that S discounts."""
        spreads, unseen = self._each_cluster(self._of_clusters())
        return self._mean(spreads, unseen) * _reciprocal_bias(self._variance_freedom())[:, None]

    def _of_clusters(self) -> Array:
        """Solve for the value (B,) at which clusters of these sizes give the trace that is seen."""
        seen = np.maximum(self._mean_square(self.trace, self.f_between) - self.within, 0)
        value = seen * self.f_between / self.freedom
        for _ in range(MOST_ROUNDS):
            spreads, unseen = self._each_cluster(value)
            fitted = spreads * unseen
            by_group = (self.number * fitted).sum(axis=2) - self._mean(fitted, unseen)
            trace = by_group.sum(axis=1) / self.freedom
            implied = self._mean_square(trace, self.f_between) - self.within
            previous, value = value, value * seen * reciprocal(implied, implied > 0)
            if (np.abs(value - previous) <= SETTLED * previous).all():
                break
        return value

    def _each_cluster(self, of_clusters: Array) -> tuple[Array, Array]:
        """Return T(m), and 1 less the leverage, for each size m of cluster (B, 1, S)."""
        spreads = self.within[:, None] + of_clusters[:, None] * self.sizes
        rate = (1 - self.shrinkage) / self.freedom
        return spreads[:, None], 1 / (1 + rate[:, None] * spreads)[:, None]

    def _mean(self, values: Array, unseen: Array) -> Array:
        """Average over each group's clusters (B, K), weighting them by their pull on its mean."""
        pulls = self.number * self.sizes * unseen
        return (pulls * values).sum(axis=2) / pulls.sum(axis=2)

    def _mean_square(self, trace: Array, freedom: Array) -> Array:
        return _left_out(trace, self.shrinkage, freedom) * self.freedom / freedom

    def _variance_freedom(self) -> Array:
        """Return Satterthwaite's degrees of freedom for a predictor's variance."""
        scale = self.moments.scale
        varying = np.maximum(np.count_nonzero(scale, axis=1), 1)
        share = (self.between.variances * scale**2).sum(axis=1) / varying
        return 1 / (share**2 / self.f_between + (1 - share) ** 2 / self.f_within)
