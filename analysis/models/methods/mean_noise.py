"""What a group mean's sampling error adds to a new case's squared distance from it.

That is T / n_k, where T = trace(S^-1 Sigma) for the shrunken covariance S. On a wide table it would
hand every case to the group whose mean is best known, so shrinkage LDA's constants take it off.
"""

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.inverse import Precision
from analysis.models.covariance.pooled import Moments, degrees_of_freedom, weighted_covariance
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.sample import Sample

MOST_ROUNDS, SETTLED = 30, 1e-8


def mean_noise(moments: Moments, precision: Precision, shrinkage: Array) -> Array:
    """(B, K) T / n_k."""
    if moments.sample.units.clustered:
        return _Clustered(moments, precision, shrinkage).spread() / moments.sizes
    freedom = degrees_of_freedom(moments.sizes)
    spread = _left_out(precision.trace, shrinkage, freedom) * _reciprocal_bias(freedom)
    return spread[:, None] / moments.sizes


def _left_out(trace: Array, shrinkage: Array, freedom: Array) -> Array:
    """(B,) The mean squared distance of new cases, from that of the fitted ones, which S suits.

    Leaving a case out of S divides its distance by 1 - its leverage. Each has the mean leverage.
    """
    remaining = 1 - (1 - shrinkage) * trace / freedom
    return trace * reciprocal(remaining, remaining > SINGULAR)


def _reciprocal_bias(freedom: Array) -> Array:
    """The factor by which the reciprocal of an estimated variance is too large."""
    return freedom / np.maximum(freedom - 2, 1)


def _by_size(weights: Array, clusters: Sample) -> tuple[Array, Array]:
    """Clusters' sizes (B, C) -> the sizes that occur (S,), and each group's number (B, K, S)."""
    occurs = np.bincount(weights.ravel()) > 0
    occurs[0] = True
    shape = len(weights), len(clusters.sizes), int(occurs.sum())
    slots = (occurs.cumsum() - 1).take(weights)
    slots += shape[2] * (clusters.codes + shape[1] * np.arange(shape[0])[:, None])
    number = np.bincount(slots.ravel(), minlength=np.prod(shape)).reshape(shape)
    return np.flatnonzero(occurs)[1:], number[:, :, 1:]  # a size of 0 was not drawn


class _Clustered:
    """As in a nested ANOVA, a cluster of m rows has its own T, of `within` + m `of_clusters`."""

    def __init__(self, moments: Moments, precision: Precision, shrinkage: Array) -> None:
        clusters = moments.sample.cluster_means
        self.moments, self.shrinkage = moments, shrinkage
        weights = clusters.weights(moments.counts)
        self.sizes, self.number = _by_size(weights, clusters.sample)
        self.freedom = degrees_of_freedom(moments.sizes)
        self.f_between = degrees_of_freedom(self.number.sum(axis=2))
        self.f_within = np.maximum(self.freedom - self.f_between, 1)
        self.between = weighted_covariance(clusters.sample, weights)
        self.trace = self.between.trace_with(precision.apply)
        self.within = self._mean_square(precision.trace - self.trace, self.f_within)

    def spread(self) -> Array:
        """(B, K) T. A large cluster pulls its group's mean, but along a line that S discounts."""
        spreads, unseen = self._each_cluster(self._of_clusters())
        return self._mean(spreads, unseen) * _reciprocal_bias(self._variance_freedom())[:, None]

    def _of_clusters(self) -> Array:
        """(B,) The value at which clusters of these sizes would give the trace that is seen."""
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
        """(B, 1, S) For each size of cluster: its T, and 1 - its leverage."""
        spreads = self.within[:, None] + of_clusters[:, None] * self.sizes
        rate = (1 - self.shrinkage) / self.freedom
        return spreads[:, None], 1 / (1 + rate[:, None] * spreads)[:, None]

    def _mean(self, values: Array, unseen: Array) -> Array:
        """(B, K) The mean over a group's clusters, weighted by their pull on its mean."""
        pulls = self.number * self.sizes * unseen
        return (pulls * values).sum(axis=2) / pulls.sum(axis=2)

    def _mean_square(self, trace: Array, freedom: Array) -> Array:
        return _left_out(trace, self.shrinkage, freedom) * self.freedom / freedom

    def _variance_freedom(self) -> Array:
        """(B,) Satterthwaite's degrees of freedom for a predictor's variance."""
        scale = self.moments.scale
        varying = np.maximum(np.count_nonzero(scale, axis=1), 1)
        share = (self.between.variances * scale**2).sum(axis=1) / varying
        return 1 / (share**2 / self.f_between + (1 - share) ** 2 / self.f_within)
