"""Stacks of covariance matrices, stored in whichever of two forms is smaller."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.models.arrays import Array, diagonals, reciprocal

SINGULAR = 1e-8  # a correlation matrix has no variance along an eigenvalue below this, as in MASS
ROUNDING = 1e-10  # an eigenvalue of 1 + 1e-16 is not "above 1"


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Eigenvalues (B, m), largest first, and the maps to and from their unit axes."""

    values: Array
    vectors: Array  # (B, p, m); for a wide covariance (B, m, m), weights on its rows
    rows: Array | None

    def project(self, points: Array) -> Array:
        """Return the coordinates (B, r, m) of points (B, r, p) along the axes."""
        return (points if self.rows is None else points @ self.rows.mT) @ self.vectors

    def expand(self, coordinates: Array) -> Array:
        """Return the points (B, r, p) that have these coordinates (B, r, m)."""
        points = coordinates @ self.vectors.mT
        return points if self.rows is None else points @ self.rows

    def leading(self, count: Array) -> "Spectrum":
        """Keep the first count[b] axes of each matrix b. Zeros pad the shorter ones."""
        kept = np.arange(count.max()) < count[:, None]
        width = kept.shape[1]
        vectors = self.vectors[:, :, :width] * kept[:, None]
        return Spectrum(self.values[:, :width] * kept, vectors, self.rows)


@dataclass(frozen=True, eq=False)
class Covariance:
    """B matrices (B, p, p). If they are *wide*, m < p rows Z (B, m, p) stand for Z'Z."""

    array: Array

    @classmethod
    def of_rows(cls, rows: Array) -> "Covariance":
        return cls(rows if rows.shape[1] < rows.shape[2] else rows.mT @ rows)

    @property
    def wide(self) -> bool:
        return bool(self.array.shape[1] < self.array.shape[2])

    @cached_property
    def variances(self) -> Array:
        if self.wide:
            return np.einsum("bij,bij->bj", self.array, self.array)
        return diagonals(self.array)

    def scaled(self, scale: Array) -> "Covariance":
        """Return the covariance after multiplying the columns by scale (B, p)."""
        array = self.array * scale[:, None]
        if not self.wide:
            array *= scale[:, :, None]
        return Covariance(array)

    def plus_rows(self, rows: Array) -> "Covariance":
        """Add the sums of squares and products of further rows (B, r, p)."""
        if self.wide:
            return Covariance.of_rows(np.concatenate([self.array, rows], axis=1))
        return Covariance(self.array + rows.mT @ rows)

    def trace_with(self, apply: Callable[[Array], Array]) -> Array:
        """Return the trace (B,) of its product with a matrix that is given as a function."""
        applied = apply(self.array)
        if self.wide:
            return np.einsum("bij,bij->b", applied, self.array)
        return diagonals(applied).sum(axis=1)

    @cached_property
    def gram(self) -> Array:
        """The smallest square matrices that have the same non-zero eigenvalues: ZZ' if wide."""
        return self.array @ self.array.mT if self.wide else self.array

    @cached_property
    def spectrum(self) -> Spectrum:
        values, vectors = np.linalg.eigh(self.gram)
        values, vectors = values[:, ::-1], vectors[:, :, ::-1]
        if not self.wide:
            return Spectrum(values, np.ascontiguousarray(vectors), None)
        # If u is a unit eigenvector of ZZ', then Z'u / sqrt(value) is one of Z'Z.
        lengths = np.sqrt(reciprocal(values, values >= SINGULAR))
        return Spectrum(values, vectors * lengths[:, None], self.array)
