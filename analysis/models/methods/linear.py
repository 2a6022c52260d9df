"""What LDA and its variants share. They differ only in how they invert the pooled covariance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.inverse import Precision
from analysis.models.covariance.pooled import Moments, moments_of, whole_moments
from analysis.models.methods.base import Fit, Method
from analysis.models.rules import LinearRules, Rules
from analysis.models.sample import Sample


@dataclass(frozen=True, eq=False)
class Metric:
    """How a linear method measures distances in each of B resamples."""

    precision: Precision
    offsets: Array | float = 0.0  # (B, K) added to the groups' constants
    facts: dict[str, Array] = field(default_factory=dict)  # (B,) values for the fields of a Fit


class Linear(Method):
    fits_in_bulk = True

    def metric(self, moments: Moments) -> Metric:
        raise NotImplementedError

    @staticmethod
    def fit_several(
        methods: Sequence[Any], sample: Sample, counts: Array, kept: Array | None = None
    ) -> Iterator[Rules]:
        """They share the moments. Each resample uses only the columns flagged in `kept` (B, p)."""
        positions, parts = [], []
        for where, moments in moments_of(sample, counts):
            if kept is not None:  # a column whose variance is all noise gets no weight
                moments = replace(moments, noise=np.where(kept[where], moments.noise, np.inf))
            positions.append(where)
            parts.append([method.rules(moments, method.metric(moments)) for method in methods])
        if len(parts) == 1:
            return iter(parts[0])
        order = np.argsort(np.concatenate(positions))
        return (LinearRules.joined(own, order) for own in zip(*parts, strict=True))

    def fit_whole(self, sample: Sample) -> Fit:
        moments = whole_moments(sample)
        metric, means = self.metric(moments), moments.means + sample.origin
        slopes = metric.precision.apply(means)
        constants = np.log(sample.priors) - (slopes * means).sum(axis=2) / 2 + metric.offsets
        functions = np.column_stack([slopes[0], constants[0]])
        facts = {name: values[0].item() for name, values in metric.facts.items()}
        return Fit(self, self.full_title, self.rules(moments, metric), functions, **facts)

    def rules(self, moments: Moments, metric: Metric) -> LinearRules:
        """Return the rules as log odds against the most central group, k."""
        means, sample, dimension = moments.means, moments.sample, metric.precision.dimension
        # Against a remote group, two close ones would both have huge odds, and lose their gap.
        spread = moments.covariance.variances[0] + moments.noise[0]
        k = (means[0] ** 2 @ reciprocal(spread, spread > 0)).argmin()
        weights = metric.precision.apply(means - means[:, k, None])
        midpoints = (weights * (means + means[:, k, None])).sum(axis=2) / 2
        intercepts = np.log(sample.priors / sample.priors[k]) - midpoints + metric.offsets
        dropped = self.plain * (np.isfinite(moments.noise).sum(axis=1) - dimension)
        return LinearRules(
            sample.origin, weights, intercepts, moments.sizes, means, dimension, n_dropped=dropped
        )
