"""Group means and the pooled covariance of many resamples at once.

A resample is a row of case counts: how many times it uses each row of the sample.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from analysis.models.arrays import (
    BLOCK_CELLS,
    CACHE_CELLS,
    TINY,
    Array,
    chunks,
    diagonals,
    positions_where,
    product,
    reciprocal,
)
from analysis.models.covariance.stacks import SINGULAR, Covariance
from analysis.models.sample import Sample

CANCELLATION = 1e-4  # a scatter below this share of the sums it came from has lost four digits


@dataclass(frozen=True, eq=False)
class Moments:
    """What a method needs to know of B resamples."""

    sample: Sample
    counts: Array  # (B, n)
    sizes: Array  # (B, K)
    means: Array  # (B, K, p), measured from the sample's origin
    covariance: Covariance  # pooled, divided by n - K
    noise: Array  # (B, p) a variance up to this is rounding error
    # (B, p) scale -> (B,) the sum over cases of |scaled residual|^4, which Ledoit-Wolf needs
    fourth_powers: Callable[[Array], Array]

    @cached_property
    def scale(self) -> Array:
        """(B, p) 1 / the within-group standard deviations; 0 for a column that does not vary."""
        variances = self.covariance.variances
        return np.sqrt(reciprocal(variances, variances > self.noise))

    @cached_property
    def rank(self) -> Array:
        """(B,) The number of directions that vary within the groups."""
        values = np.linalg.eigvalsh(self.covariance.scaled(self.scale).gram)
        return (values >= SINGULAR).sum(axis=1)

    @cached_property
    def overall(self) -> tuple[Array, Covariance, Covariance]:
        """The scale (B, p) to unit total variance; and in those units, the within-group and the
        total covariance."""
        sizes = self.sizes[:, :, None]
        grand = (sizes * self.means).sum(axis=1, keepdims=True) / sizes.sum(axis=1, keepdims=True)
        between = (self.means - grand) * np.sqrt(
            sizes / degrees_of_freedom(self.sizes)[:, None, None]
        )
        variances = self.covariance.variances + (between**2).sum(axis=1)
        scale = np.sqrt(reciprocal(variances, variances > self.noise))
        within = self.covariance.scaled(scale)
        return scale, within, within.plus_rows(between * scale[:, None])


def degrees_of_freedom(sizes: Array) -> Array:
    """(B, K) group sizes -> (B,) n - K."""
    return np.maximum(sizes.sum(axis=1) - sizes.shape[1], 1)


def moments_of(sample: Sample, counts: Array) -> Iterator[tuple[Array, Moments]]:
    """The moments of all the resamples, in parts, each with the positions that it covers."""
    n, p = sample.shape
    pending = np.arange(len(counts))
    if p <= n // 2 or p <= np.count_nonzero(counts, axis=1).max():
        sizes, shifts, scatter, accurate = _from_sums(sample, counts)
        if accurate.any():
            part = slice(None) if accurate.all() else accurate
            yield (
                pending[part],
                _pool(sample, counts[part], sizes[part], shifts[part], scatter[part]),
            )
        pending = pending[~accurate]
    for part in chunks(len(pending), 4 * CACHE_CELLS // (n * p)):
        yield pending[part], _from_rows(sample, counts[pending[part]])


def whole_moments(sample: Sample) -> Moments:
    """The moments of the sample itself."""
    [(_, moments)] = moments_of(sample, sample.whole)
    return moments


def weighted_covariance(sample: Sample, weights: Array) -> Covariance:
    """The pooled covariance alone, in one stack, for weights (B, n)."""
    n, p = sample.shape
    if p > n:
        return _from_rows(sample, weights).covariance
    matrices = np.empty((len(weights), p, p))
    for where, moments in moments_of(sample, weights):
        array = moments.covariance.array
        matrices[where] = array.mT @ array if moments.covariance.wide else array
    return Covariance(matrices)


def _from_sums(sample: Sample, counts: Array) -> tuple[Array, Array, Array, Array]:
    """Sizes, means less the centres, and scatter; and which resamples kept their digits."""
    n, p = sample.shape
    # Sums over the stack as its innermost axis are far quicker when the matrices are tiny.
    order = "F" if p <= TINY else "C"
    sums = np.zeros((len(counts), len(sample.sizes), p + 1), order=order)  # type: ignore[call-overload]
    for k, span in enumerate(sample.spans):
        x, weights = sample.x[span], counts[:, span]
        for part in chunks(len(x), CACHE_CELLS // max(p, min(len(counts), 256))):
            terms = np.ones((part.stop - part.start, p + 1))
            np.subtract(x[part], sample.centres[k], out=terms[:, :p])
            sums[:, k] += weights[:, part].astype(float) @ terms
    sums, sizes = sums[:, :, :p], sums[:, :, p]
    shifts = sums / sizes[:, :, None]

    dense = len(counts) >= 8 and np.count_nonzero(counts[0] != 1) * len(counts) > 4 * n
    squares = _packed_squares(sample, counts) if dense else _changed_squares(sample, counts)
    started_from = diagonals(squares) + (0 if dense else np.diag(sample.scatter))
    squares -= product(sums.mT, shifts)
    return sizes, shifts, squares, (diagonals(squares) >= CANCELLATION * started_from).all(axis=1)


def _packed_squares(sample: Sample, counts: Array) -> Array:
    """(B, p, p) sums of squares and products: counts times each row's p(p + 1)/2 products."""
    n, p = sample.shape
    unpack = _packed_positions(p)
    width = p * (p + 1) // 2
    packed = np.zeros((width, len(counts)))
    for part in chunks(n, min(max(4 * CACHE_CELLS // width, 128), 8 * BLOCK_CELLS // width, 2048)):
        columns = np.ascontiguousarray(sample.residuals(part).T)
        products = np.empty((width, columns.shape[1]))
        for j in range(p):
            np.multiply(columns[j], columns[j:], out=products[unpack[j, j] : unpack[j, -1] + 1])
        packed += products @ counts[:, part].astype(float).T
    return packed[unpack].transpose(2, 0, 1) if p <= TINY else packed.T.take(unpack, axis=1)


@cache
def _packed_positions(p: int) -> Array:
    rows, columns = np.triu_indices(p)
    positions = np.empty((p, p), dtype=np.intp)
    positions[rows, columns] = positions[columns, rows] = np.arange(len(rows))
    return positions


def _changed_squares(sample: Sample, counts: Array) -> Array:
    """The same sums from the whole table's, corrected for the rows whose count is not 1."""
    squares = np.repeat(sample.scatter[None], len(counts), axis=0)
    changed = positions_where(counts != 1)
    for part in chunks(changed.shape[1], max(CACHE_CELLS // squares[:, 0].size, 256)):
        rows = sample.residuals(changed[:, part])
        change = np.take_along_axis(counts, changed[:, part], axis=1) - 1.0
        squares += (rows * change[:, :, None]).mT @ rows
    return squares


def _pool(sample: Sample, counts: Array, sizes: Array, shifts: Array, scatter: Array) -> Moments:
    means = shifts + (sample.centres - sample.origin)
    scatter /= degrees_of_freedom(sizes)[:, None, None]
    fourth = partial(_fourth_powers, sample, counts, shifts)
    return Moments(sample, counts, sizes, means, Covariance(scatter), _noise(sample, means), fourth)


def _fourth_powers(sample: Sample, counts: Array, shifts: Array, scale: Array) -> Array:
    """Expands |(r - shift) * scale|^2 so that every resample shares the products of r."""
    weights, total = scale**2, np.zeros(len(counts))
    for k, span in enumerate(sample.spans):
        shift, x, used = shifts[:, k], sample.x[span], counts[:, span]
        linear, constant = -2 * weights * shift, (weights * shift**2).sum(axis=1, keepdims=True)
        for part in chunks(len(x), max(CACHE_CELLS // len(counts), 64)):
            residuals = x[part] - sample.centres[k]
            lengths = weights @ (residuals**2).T + linear @ residuals.T + constant
            total += np.einsum("bi,bi->b", lengths * used[:, part], lengths)
    return total


def _from_rows(sample: Sample, counts: Array) -> Moments:
    """Moments from each resample's own residuals: for wide tables, and where sums cancel."""
    sizes = sample.group_sizes(counts)
    rows = np.empty((len(counts), *sample.shape))
    means = np.empty((len(counts), *sample.centres.shape))
    for k, span in enumerate(sample.spans):
        # Measuring from a row that the resample holds makes a constant column exactly zero.
        anchor = sample.x[span][counts[:, span].argmax(axis=1), None]
        residuals = np.subtract(sample.x[span], anchor, out=rows[:, span])
        shift = (counts[:, None, span] / sizes[:, k, None, None]) @ residuals
        residuals -= shift
        means[:, k] = (anchor - sample.origin + shift)[:, 0]
    held = np.arange(len(counts))[:, None], positions_where(counts > 0)
    freedom = degrees_of_freedom(sizes)
    rows, repeats = rows[held], counts[held]
    rows *= np.sqrt(repeats / freedom[:, None])[:, :, None]

    def fourth(scale: Array) -> Array:
        lengths = (rows**2 @ scale[:, :, None] ** 2)[:, :, 0] * freedom[:, None]
        return (lengths**2 * reciprocal(repeats, repeats > 0)).sum(axis=1)

    covariance = Covariance.of_rows(rows)
    return Moments(sample, counts, sizes, means, covariance, _noise(sample, means), fourth)


def _noise(sample: Sample, means: Array) -> Array:
    """Values that differ only in their last two bits are the same value."""
    return (4 * np.finfo(float).eps * np.abs(means + sample.origin).max(axis=1)) ** 2
