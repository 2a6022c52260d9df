"""Array types, and the few operations on stacks of matrices that NumPy lacks or does slowly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

CACHE_CELLS = 2**16  # an array of this many numbers stays in the processor's cache
BLOCK_CELLS = 2**21  # the bound on the largest working array
TINY = 10  # up to this order, a LAPACK call per matrix costs more than the arithmetic


def chunks(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` items, and of at least one."""
    size = max(size, 1)
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def diagonals(stack: Array) -> Array:
    """A writable view of the diagonals: (B, p, p) -> (B, p)."""
    return np.einsum("bii->bi", stack)


def reciprocal(values: Array, where: Array) -> Array:
    """1 / values where the condition holds, and 0 elsewhere."""
    return where / np.where(where, values, 1.0)


def positions_where(chosen: Array) -> Array:
    """(B, n) flags -> (B, m) the flagged positions of each row, padded with unflagged ones."""
    rows, columns = np.divmod(np.flatnonzero(chosen), chosen.shape[1])
    found = np.bincount(rows, minlength=len(chosen))
    positions = np.repeat(chosen.argmin(axis=1)[:, None], found.max(), axis=1)
    positions[np.arange(found.max()) < found[:, None]] = columns
    return positions


def product(left: Array, right: Array) -> Array:
    """Matrix products along a stack: (B, r, s), (B, s, t) -> (B, r, t)."""
    if left.strides[0] == left.itemsize and len(left) > 1:  # the stack is the innermost axis
        return np.einsum("brs,bst->brt", left, right)
    return left @ right


def inverses(stack: Array) -> Array:
    """Invert covariance matrices (B, p, p). A singular one gives huge entries or NaN."""
    if _tiny(stack):
        return _sweep(stack)[0]
    try:
        return np.linalg.inv(stack)
    except np.linalg.LinAlgError:
        return np.full_like(stack, np.nan)


def inverses_and_logs(stack: Array) -> tuple[Array, Array]:
    """Inverses, and the logarithms of the determinants (B,). A singular matrix spoils no other."""
    if _tiny(stack):
        swept, pivots = _sweep(stack)
        with np.errstate(all="ignore"):
            return swept, np.log(pivots).sum(axis=0)
    signs, logs = np.linalg.slogdet(stack)
    found = np.full_like(stack, np.nan)
    found[signs > 0] = inverses(stack[signs > 0])
    return found, logs


def norms(stack: Array) -> Array:
    """(B,) Frobenius norms. That of an inverse is at least 1 / the smallest eigenvalue.

    The diagonal alone would not do: rounding can hide two singular directions off it.
    """
    return np.sqrt(np.einsum("bij,bij->b", stack, stack))


def _tiny(stack: Array) -> bool:
    return bool(stack.shape[1] <= min(TINY, len(stack)))


def _sweep(stack: Array) -> tuple[Array, Array]:
    """Gauss-Jordan sweeps with the stack as the innermost axis: inverses, and pivots (p, B)."""
    swept = stack.transpose(1, 2, 0).copy()
    pivots = np.empty(swept.shape[1:])
    with np.errstate(all="ignore"):
        for j in range(len(swept)):
            pivots[j], column = swept[j, j], swept[:, j].copy()
            row = column / pivots[j]
            swept -= column[:, None] * row
            swept[j] = swept[:, j] = row
            swept[j, j] = -1 / pivots[j]
    swept[:, :, (pivots <= 0).any(axis=0)] = np.nan  # or two such pivots could cancel
    return np.negative(swept, out=swept).transpose(2, 0, 1), pivots
