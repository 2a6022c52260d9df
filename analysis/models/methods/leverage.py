"""What the shortcuts for leaving out a unit share. They update the inverse, by Woodbury's formula.

A unit of m rows has residuals R, and W is the scatter. Its *leverage* is the m x m matrix
A = R W^-1 R' + P, where P has 1 / n_k for two rows of group k, and else 0. The fit without the unit
follows from (I - A)^-1, which for a single row is one division.

Arrays here hold C units of one size, and the unit is their last axis.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analysis.models.arrays import CACHE_CELLS, Array, chunks, inverses_and_logs, norms
from analysis.models.covariance.pooled import CANCELLATION
from analysis.models.sample import Sample


class Complement(NamedTuple):
    """I - A. Where it is nearly singular, all three are 0."""

    inverse: Array  # (m, m, C)
    log_determinant: Array  # (C,)
    least: Array  # (C,) without the unit, no direction keeps less than this share of its scatter

    @classmethod
    def of(cls, leverage: Array) -> "Complement":
        size = len(leverage)
        inverse, logs = inverses_and_logs((np.eye(size)[:, :, None] - leverage).T)
        largest = np.sqrt(np.abs(norms(inverse) ** 2 - (size - 1)))  # no eigenvalue is below 1
        if (singular := ~(largest < 1 / CANCELLATION)).any():
            inverse[singular], logs[singular], largest[singular] = 0, 0, np.inf
        return cls(inverse.T, logs, 1 / largest)


def units_in_blocks(sample: Sample) -> Iterator[Array]:
    """The rows (m, C) of units of one size, but for those so large that a refit is quicker."""
    n, p = sample.shape
    for rows in sample.units.rows_by_size:
        size, count = rows.shape
        if size <= max(p, 2 * n ** (1 / 3)):
            rows_at_once = max(CACHE_CELLS // max(p, size, len(sample.sizes)), 256)
            for part in chunks(count, rows_at_once // size):
                yield rows[:, part]


def times(vectors: Array, matrix: Array) -> Array:
    """(m, C, p) times (p, q), as one product and not m."""
    return (vectors.reshape(-1, len(matrix)) @ matrix).reshape(*vectors.shape[:2], -1)


def inner_products(left: Array, right: Array) -> Array:
    """(m, C, p) and (m, C, p) -> (m, m, C), between the rows of each unit."""
    if len(left) <= 3:  # a BLAS call for each unit would cost more than its arithmetic
        return np.einsum("icp,jcp->ijc", left, right)
    return (left.transpose(1, 0, 2) @ right.transpose(1, 2, 0)).transpose(1, 2, 0)
