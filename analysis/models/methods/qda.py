"""Quadratic discriminant analysis: each group has its own covariance, as in MASS::qda."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.errors import Undefined
from analysis.models.arrays import (
    CACHE_CELLS,
    Array,
    chunks,
    diagonals,
    inverses_and_logs,
    norms,
    product,
)
from analysis.models.covariance.pooled import CANCELLATION, moments_of
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.methods.base import Fit, Method
from analysis.models.methods.lda import LDA
from analysis.models.methods.leverage import Complement, inner_products, times, units_in_blocks
from analysis.models.rules import Assorted, Rules
from analysis.models.sample import Sample


@dataclass(frozen=True, eq=False)
class Normal:
    """One group's prior times its fitted density, in each of B resamples."""

    origin: Array  # (p,)
    means: Array  # (B, p), measured from the origin
    inverses: Array  # (B, p, p) of the covariances
    peaks: Array  # (B,) the log odds at the mean
    soundness: Array  # (B,) a floor under the least eigenvalue of the correlations; 0 if singular

    @classmethod
    def of(cls, group: Sample, counts: Array, prior: float = 1) -> "Normal":
        count, p = len(counts), group.shape[1]
        means, inverses = np.zeros((count, p)), np.zeros((count, p, p))
        peaks, soundness = np.zeros((2, count))
        for where, moments in moments_of(group, counts):
            if moments.covariance.wide:
                continue
            scale, correlations = moments.scale, moments.covariance.scaled(moments.scale).array
            diagonals(correlations)[:] = 1
            inverse, log_determinant = inverses_and_logs(correlations)
            with np.errstate(all="ignore"):  # whatever a singular one gives is never used
                least = 1 / norms(inverse)
                soundness[where] = np.where((least > SINGULAR) & scale.all(axis=1), least, 0)
                inverses[where] = inverse * scale[:, None] * scale[:, :, None]
                peaks[where] = np.log(prior) + np.log(scale).sum(axis=1) - log_determinant / 2
            means[where] = moments.means[:, 0]
        return cls(group.origin, means, inverses, peaks, soundness)

    def take(self, which: Array) -> "Normal":
        parts = (self.means, self.inverses, self.peaks, self.soundness)
        return Normal(self.origin, *(part[which] for part in parts))

    def log_odds(self, x: Array, out: Array) -> None:
        """Fill `out` (B, m), for rows (m, p) or (B, m, p)."""
        count, p = self.means.shape
        shared = x.ndim == 2 and count > p  # many rules can share the rows' squares and products
        for part in chunks(x.shape[-2], max(CACHE_CELLS // (p * (p if shared else count)), 16)):
            if shared:
                rows = np.column_stack([x[part] - self.origin, np.ones(part.stop - part.start)])
                products = (rows[:, :, None] * rows[:, None]).reshape(len(rows), -1)
                np.matmul(self._forms, products.T, out=out[:, part])
            else:
                gaps = x[..., part, :] - (self.origin + self.means[:, None])
                distances = np.einsum("bij,bij->bi", gaps @ self.inverses, gaps)
                out[:, part] = self.peaks[:, None] - distances / 2

    @cached_property
    def _forms(self) -> Array:
        """(B, (p + 1)^2) The log odds as a quadratic form in (x - origin, 1)."""
        count, p = self.means.shape
        slopes = np.einsum("bij,bj->bi", self.inverses, self.means)
        forms = np.zeros((count, p + 1, p + 1))
        forms[:, :p, :p], forms[:, p, :p] = self.inverses / -2, slopes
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

    def n_stand_ins(self) -> int:
        return self.count


class QDA(Method):
    name, title = "qda", "QDA"

    def fit(self, sample: Sample, counts: Array) -> Rules:
        if sample.sizes.min() <= sample.shape[1]:
            return StandIns(LDA().fit(sample, counts), len(counts))
        normals = _normals(sample, counts)
        sound = np.all([normal.soundness > 0 for normal in normals], axis=0)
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
            if not Normal.of(group, group.whole).soundness[0]:
                flat = sample.names[np.ptp(group.x, axis=0) == 0]
                cause = f"{flat[0]} does not vary" if len(flat) else "some predictors are redundant"
                raise Undefined(f"{opening}, in which {cause}")

    def left_out(self, sample: Sample) -> tuple[Array, Array]:
        """Only the groups that a unit holds rows of change."""
        n, p = sample.shape
        if sample.sizes.min() <= p + 1:
            return super().left_out(sample)
        normals = _normals(sample, sample.whole)
        log_odds = QuadraticRules(normals).log_odds(sample.x)[:, 0]
        trusted = np.zeros(n, dtype=bool)
        for rows in units_in_blocks(sample):
            trusted[rows] = True
            codes = sample.codes[rows]
            for k in np.flatnonzero(np.bincount(codes.ravel())).tolist():
                holding = rows.compress((codes == k).any(axis=0), axis=1)
                log_odds[k, holding], sound = _without(sample, k, normals[k], holding)
                trusted[holding[:, ~sound]] = False
        return log_odds, np.flatnonzero(~trusted)

    def work(self, n: int, p: int, groups: int) -> float:
        return super().work(n, p, groups) + n * groups * p * (p + 10) / 2

    def effective_predictors(self, sample: Sample) -> float:
        """The smallest group must estimate a whole covariance by itself."""
        return float(sample.shape[1] * len(sample.x) / sample.sizes.min())


def _normals(sample: Sample, counts: Array) -> list[Normal]:
    groups = zip(sample.each_group, sample.spans, sample.priors, strict=True)
    return [Normal.of(group, counts[:, span], prior) for group, span, prior in groups]


def _without(sample: Sample, k: int, normal: Normal, rows: Array) -> tuple[Array, Array]:
    """Group k's log odds for the rows (m, C) of C units, each fitted without its unit; and for
    each unit, whether they can be trusted. `leverage` has the notation.

    A row's squared distance plus 1 / n_k is its own entry of A. Without the group's rows S of the
    unit, that grows by A_iS (I - A_SS)^-1 A_Si.
    """
    size, p = sample.sizes[k], sample.shape[1]
    member = sample.codes[rows] == k
    residuals = sample.x.take(rows, axis=0) - sample.centres[k]
    solved = times(residuals, normal.inverses[0] / (size - 1))
    leverage = inner_products(solved, residuals) + 1 / size
    to_members = leverage * member
    complement = Complement.of(to_members * member[:, None])
    weighted = product(to_members.transpose(2, 0, 1), complement.inverse.T)
    growth = np.einsum("cij,ijc->ic", weighted, to_members)

    left = size - member.sum(axis=0)
    freedom = np.maximum(left - 1, 1)
    distances = (np.einsum("iic->ic", leverage) + growth - 1 / left) * freedom
    change = complement.log_determinant + np.log(size / left) + p * np.log((size - 1) / freedom)
    margin = max(p * SINGULAR / normal.soundness[0], CANCELLATION)
    return normal.peaks[0] - (change + distances) / 2, complement.least > margin
