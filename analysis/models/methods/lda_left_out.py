"""Plain LDA with each unit left out, without refitting. `leverage` has the notation.

Let row i of the unit be of group c, and let f_k have r_j' W^-1 mean_k - [j is of group k] / n_k
for each row j. Then row i's squared distance from group k's new mean, under the new W, is

    (e_i + f_c - f_k)' (I - A)^-1 (e_i + f_c - f_k) + b_ck - 1 / (the rows left in group k) - 1,

where e_i picks out row i. b_cc is 0, and otherwise b_ck is the old squared distance between the two
means, plus 1 / n_c + 1 / n_k. Terms that are the same for every k are not computed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.inverse import Standardised, invert
from analysis.models.covariance.pooled import CANCELLATION, whole_moments
from analysis.models.covariance.stacks import SINGULAR
from analysis.models.methods.leverage import Complement, inner_products, times, units_in_blocks
from analysis.models.sample import Sample


def left_out_log_odds(sample: Sample) -> tuple[Array, Array] | None:
    """(K, n) left-out log odds, and the rows for which they cannot be trusted; None if for all."""
    n, p = sample.shape
    if p >= sample.freedom:
        return None
    standard = Standardised(whole_moments(sample))
    if (margin := _margin(standard)) is None:
        return None
    inverse = invert(standard).apply(np.eye(p)[None])[0] / sample.freedom
    whole = _WholeFit(sample, standard, inverse)

    log_odds, trusted = np.zeros((len(sample.sizes), n)), np.zeros(n, dtype=bool)
    for rows in units_in_blocks(sample):
        distances, least = whole.without(rows)
        doubtful = least <= margin
        if doubtful.any() and margin < 0.5:
            distances[:, :, doubtful], least[doubtful] = whole.without_holders(rows[:, doubtful])
        distances *= -max(sample.freedom - len(rows), 1) / 2
        log_odds[:, rows], trusted[rows] = distances, least > margin
    log_odds += np.log(sample.priors)[:, None]
    return log_odds, np.flatnonzero(~trusted)


def _margin(standard: Standardised) -> float | None:
    """The share of the scatter that a unit must leave, or an eigenvalue could cross the cut-off.

    None if one unit fewer would change how the rule treats a direction that has no variance.
    """
    spectrum = standard.correlation.spectrum
    separates = spectrum.values.min() < SINGULAR and standard.hidden_gap(spectrum)[0] > 0
    largest_unit = len(standard.moments.sample.units.rows_by_size[-1])
    if separates and standard.spare_rows(np.array([0]))[0] < largest_unit:
        return None
    ratios = np.maximum(spectrum.values[0], SINGULAR**2) / SINGULAR
    return max(np.minimum(ratios, 1 / ratios).max(), CANCELLATION)


@dataclass(frozen=True, eq=False)
class _WholeFit:
    """Its methods take the rows (m, C) of C units. They give the squared distances (K, m, C), and
    the least share of any direction's scatter that is left (C,)."""

    sample: Sample
    standard: Standardised
    inverse: Array  # (p, p) of W

    @property
    def means(self) -> Array:
        return self.standard.moments.means[0]

    def without(self, rows: Array) -> tuple[Array, Array]:
        codes = self.sample.codes[rows]
        sizes = self.sample.sizes.take(codes)
        place, unit = np.arange(len(rows))[:, None], np.arange(rows.shape[1])
        solved, leverage = self._leverage(rows, self.sample.residuals(rows))
        complement = Complement.of(leverage)

        f = (self.means @ solved.reshape(rows.size, -1).T).reshape(-1, *rows.shape)
        f[codes, place, unit] -= 1 / sizes
        f -= f[codes[:1], place, unit]  # so that f_c is 0, unless the unit spans groups
        solved_f = np.einsum("ijc,kjc->kic", complement.inverse, f)
        by_unit = np.einsum("kic,kic->kc", f, solved_f)
        left = sizes - (codes[:, None] == codes).sum(axis=0)
        by_unit[codes, unit] -= 1 / left - 1 / sizes

        distances = self._between.take(codes, axis=1)
        distances += by_unit[:, None]
        distances -= 2 * solved_f
        if (codes != codes[0]).any():
            own = np.take_along_axis(f, codes[:, None], axis=0)
            distances -= 2 * np.einsum("ijc,kjc->kic", own, solved_f)
        return distances, complement.least

    def without_holders(self, rows: Array) -> tuple[Array, Array]:
        """For units without which a column is constant, as the only holder of a text value is.

        I - A is then singular. The refitted rule ignores such columns, and for the others a
        pseudo-inverse serves, so long as nothing else is lost with them.
        """
        sample, residuals = self.sample, self.sample.residuals(rows)
        solved, leverage = self._leverage(rows, residuals)
        lost = (sample.x[rows] != sample.origin).sum(axis=0) == self._n_holders  # (C, p)
        values, vectors = np.linalg.eigh(np.eye(len(rows)) - leverage.T)
        kept = np.arange(len(rows)) >= lost.sum(axis=1, keepdims=True)
        weights = reciprocal(values, kept & (values > CANCELLATION))

        distances = np.empty((len(sample.sizes), *rows.shape))
        for k, size in enumerate(sample.sizes):
            member = sample.codes[rows] == k
            shift = np.einsum("ic,icp->cp", member / (size - member.sum(axis=0)), residuals)
            gaps = (sample.x[rows] - sample.centres[k] + shift) * ~lost
            along = np.einsum("ijc,cjv->icv", inner_products(gaps, solved), vectors)
            distances[k] = np.einsum("icp,icp->ic", times(gaps, self.inverse), gaps)
            distances[k] += (along**2 * weights).sum(axis=2)
        return distances, values.min(axis=1, where=kept, initial=1)

    def _leverage(self, rows: Array, residuals: Array) -> tuple[Array, Array]:
        """R W^-1 (m, C, p), and A."""
        codes, solved = self.sample.codes[rows], times(residuals, self.inverse)
        same_group = (codes[:, None] == codes) / self.sample.sizes.take(codes)
        return solved, same_group + inner_products(solved, residuals)

    @cached_property
    def _between(self) -> Array:
        """(K, K) b_ck - 1 / n_k, by k and then c."""
        gaps, shares = self.means[:, None] - self.means, 1 / self.sample.sizes
        between = np.einsum("kcp,kcp->kc", times(gaps, self.inverse), gaps) + shares
        np.fill_diagonal(between, -shares)
        return between

    @cached_property
    def _n_holders(self) -> Array:
        """(p,) The rows that differ from the typical one; -1 for a column that others determine."""
        spectrum = self.standard.correlation.spectrum
        flat = spectrum.vectors[0][:, spectrum.values[0] < SINGULAR]
        determined = np.square(flat).sum(axis=1) > SINGULAR**2
        return np.where(determined, -1, (self.sample.x != self.sample.origin).sum(axis=0))
