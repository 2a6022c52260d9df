"""Quadratic discriminant analysis: each group has its own covariance, as in MASS::qda."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.errors import Undefined
from analysis.models.arrays import CACHE_CELLS, Array, chunks, diagonals, inverses, norms
from analysis.models.covariance.pooled import CANCELLATION, moments_of
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.methods.base import Fit, Method
from analysis.models.methods.lda import LDA
from analysis.models.rules import Assorted, Rules
from analysis.models.sample import Sample


@dataclass(frozen=True, eq=False)
class Normal:
    """One group's prior times its fitted density, in each of B resamples."""

    origin: Array  # (p,)
    means: Array  # (B, p), measured from the origin
    precisions: Array  # (B, p, p) the inverses of the covariances
    peaks: Array  # (B,) the log odds at the mean
    least_eigenvalue: Array  # (B,) a lower bound, for the correlations; 0 if they are singular

    @classmethod
    def of(cls, group: Sample, counts: Array, prior: float = 1) -> "Normal":
        count, p = len(counts), group.shape[1]
        means, precisions = np.zeros((count, p)), np.zeros((count, p, p))
        peaks, least_eigenvalue = np.zeros((2, count))
        for where, moments in moments_of(group, counts):
            if moments.covariance.wide:
                continue
            scale, correlations = moments.scale, moments.covariance.scaled(moments.scale).array
            diagonals(correlations)[:] = 1
            inverse, log_determinant = inverses(correlations), np.linalg.slogdet(correlations)[1]
            with np.errstate(all="ignore"):  # whatever a singular one gives is never used
                least = 1 / norms(inverse)
                invertible = (least > SINGULAR) & scale.all(axis=1)
                least_eigenvalue[where] = np.where(invertible, least, 0)
                precisions[where] = inverse * scale[:, None] * scale[:, :, None]
                peaks[where] = np.log(prior) + np.log(scale).sum(axis=1) - log_determinant / 2
            means[where] = moments.means[:, 0]
        return cls(group.origin, means, precisions, peaks, least_eigenvalue)

    def take(self, which: Array) -> "Normal":
        parts = (self.means, self.precisions, self.peaks, self.least_eigenvalue)
        return Normal(self.origin, *(part[which] for part in parts))

    def log_odds(self, x: Array, out: Array) -> None:
        """Write the log odds into `out` (B, m), for rows (m, p) or (B, m, p)."""
        count, p = self.means.shape
        shared = x.ndim == 2 and count > p  # many rules can share the rows' squares and products
        for part in chunks(x.shape[-2], max(CACHE_CELLS // (p * (p if shared else count)), 16)):
            if shared:
                rows = np.column_stack([x[part] - self.origin, np.ones(part.stop - part.start)])
                products = (rows[:, :, None] * rows[:, None]).reshape(len(rows), -1)
                np.matmul(self._forms, products.T, out=out[:, part])
            else:
                gaps = x[..., part, :] - (self.origin + self.means[:, None])
                distances = np.einsum("bij,bij->bi", gaps @ self.precisions, gaps)
                out[:, part] = self.peaks[:, None] - distances / 2

    @cached_property
    def _forms(self) -> Array:
        """The log odds as a quadratic form in (x - origin, 1), flattened to (B, (p + 1)^2)."""
        count, p = self.means.shape
        slopes = np.einsum("bij,bj->bi", self.precisions, self.means)
        forms = np.zeros((count, p + 1, p + 1))
        forms[:, :p, :p], forms[:, p, :p] = self.precisions / -2, slopes
        forms[:, p, p] = self.peaks - np.einsum("bi,bi->b", slopes, self.means) / 2
        return forms.reshape(count, -1)


@dataclass(frozen=True, eq=False)
class QuadraticRules(Rules):
    normals: list[Normal]

    def log_odds(self, x: Array) -> Array:
        odds = np.empty((len(self.normals), len(self.normals[0].peaks), x.shape[-2]))
        for normal, own in zip(self.normals, odds, strict=True):
            normal.log_odds(x, own)
        return odds


@dataclass(frozen=True, eq=False)
class StandIns(Rules):
    """LDA's rules, for the resamples in which some group's covariance is singular."""

    rules: Rules
    count: int

    def log_odds(self, x: Array) -> Array:
        return self.rules.log_odds(x)

    def stand_ins(self) -> Array:
        return np.arange(self.count)


class QDA(Method):
    name, title = "qda", "QDA"

    def fit(self, sample: Sample, counts: Array) -> Rules:
        if sample.sizes.min() <= sample.shape[1]:
            return StandIns(LDA().fit(sample, counts), len(counts))
        normals = _normals(sample, counts)
        sound = np.all([normal.least_eigenvalue > 0 for normal in normals], axis=0)
        if sound.all():
            return QuadraticRules(normals)
        quadratic = QuadraticRules([normal.take(sound) for normal in normals])
        linear = StandIns(LDA().fit(sample, counts[~sound]), int((~sound).sum()))
        parts = [(np.flatnonzero(sound), quadratic), (np.flatnonzero(~sound), linear)]
        return Assorted([(where, rules) for where, rules in parts if len(where)])

    def fit_whole(self, sample: Sample) -> Fit:
        self.check(sample)
        return super().fit_whole(sample)

    def check(self, sample: Sample) -> None:
        p = sample.shape[1]
        for label, group in zip(sample.labels, sample.each_group, strict=True):
            opening = f"QDA cannot invert the covariance of group {label}"
            if len(group.x) <= p:
                raise Undefined(
                    f"{opening}, which has {len(group.x):,} rows where {p:,} predictors need "
                    f"{p + 1:,}"
                )
            if not Normal.of(group, group.whole).least_eigenvalue[0]:
                flat = sample.names[np.ptp(group.x, axis=0) == 0]
                cause = f"{flat[0]} does not vary" if len(flat) else "some predictors are redundant"
                raise Undefined(f"{opening}, in which {cause}")

    def left_out(self, sample: Sample) -> tuple[Array, Array]:
        """Leaving out a row changes only its own group, whose density can be updated.

        Let the group have m rows and the scatter W. With r the row's residual, h = r' W^-1 r and
        a = m / (m - 1), the determinant of W shrinks by the factor 1 - a h. The row's squared
        distance from the new mean is (m - 2) a^2 h / (1 - a h).
        """
        n, p = sample.shape
        if sample.units.clustered or sample.sizes.min() <= p + 1:
            return super().left_out(sample)
        normals = _normals(sample, sample.whole)
        log_odds = QuadraticRules(normals).log_odds(sample.x)[:, 0]
        trusted = np.empty(n, dtype=bool)
        for k, (normal, rows) in enumerate(zip(normals, sample.spans, strict=True)):
            m, peak = sample.sizes[k], normal.peaks[0]
            a, h = m / (m - 1), 2 * (peak - log_odds[k, rows]) / (m - 1)
            margin = max(p * SINGULAR / normal.least_eigenvalue[0], CANCELLATION)
            trusted[rows] = 1 - a * h > margin
            growth = 1 / np.where(trusted[rows], 1 - a * h, 1)
            change = p * np.log((m - 1) / (m - 2)) - np.log(growth)  # in the log determinant
            log_odds[k, rows] = peak - (change + (m - 2) * a**2 * h * growth) / 2
        return log_odds, np.flatnonzero(~trusted)

    def describe(self, fit: Fit) -> str:
        return "quadratic discriminant analysis (QDA; Smith 1946)"

    def work(self, n: int, p: int, groups: int) -> float:
        return super().work(n, p, groups) + n * groups * p * (p + 10) / 2

    def effective_predictors(self, sample: Sample) -> float:
        """The smallest group must estimate a whole covariance by itself."""
        return float(sample.shape[1] * len(sample.x) / sample.sizes.min())


def _normals(sample: Sample, counts: Array) -> list[Normal]:
    groups = zip(sample.each_group, sample.spans, sample.priors, strict=True)
    return [Normal.of(group, counts[:, span], prior) for group, span, prior in groups]
