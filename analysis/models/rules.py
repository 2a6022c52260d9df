"""Many fitted rules at once, one for each resample. A plan asks them only for log odds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.models.arrays import BLOCK_CELLS, Array, chunks, positions_where, reciprocal
from analysis.models.covariance import degrees_of_freedom
from analysis.models.sample import Sample


@dataclass(eq=False, kw_only=True)
class Rules:
    """B rules, each fitted to its own resample. A default holds for every one of them."""

    stood_in: Array | bool = False  # (B,) whether the method did not exist, and LDA stood in
    n_dropped: Array | int = 0  # (B,) the directions that plain LDA found to have no variance
    times_selected: Array | int = 0  # (p,) how many of the rules chose each predictor

    def log_odds(self, x: Array) -> Array:
        """Return log odds (K, B, m), of rows that all rules share (m, p) or their own (B, m, p)."""
        raise NotImplementedError


@dataclass(eq=False)
class AffineRules(Rules):
    """Rules in which each group's log odds are weights . (x - origin) + intercept."""

    origin: Array  # (p,)
    weights: Array  # (B, K, p)
    intercepts: Array  # (B, K)

    def log_odds(self, x: Array) -> Array:
        if x.ndim == 3:
            odds = self.weights @ (x - self.origin).mT + self.intercepts[:, :, None]
            return odds.swapaxes(0, 1)
        padded = np.ones((len(x), x.shape[1] + 1))
        np.subtract(x, self.origin, out=padded[:, :-1])
        return (self._coefficients @ padded.T).reshape(*self.intercepts.T.shape, len(x))

    @cached_property
    def _coefficients(self) -> Array:
        """All the weights and intercepts as one matrix (K B, p + 1), for a single product."""
        joined = np.concatenate([self.weights, self.intercepts[:, :, None]], axis=2)
        return joined.swapaxes(0, 1).reshape(-1, joined.shape[2])


@dataclass(eq=False)
class LinearRules(AffineRules):
    """The rules of LDA or a variant, which also have canonical functions."""

    sizes: Array  # (B, K)
    means: Array  # (B, K, p), measured from the origin
    dimension: Array  # (B,) the number of directions that get any weight

    @staticmethod
    def joined(parts: Sequence["LinearRules"], order: Array | slice) -> "LinearRules":
        """Put the parts' rules end to end, and return those at the positions in `order`."""
        names = "weights", "intercepts", "sizes", "means", "dimension", "n_dropped"
        stacked = {name: np.concatenate([vars(each)[name] for each in parts]) for name in names}
        return replace(parts[0], **{name: values[order] for name, values in stacked.items()})


class Assorted(Rules):
    """Rules of several kinds. Each part has the positions of its resamples, and their rules."""

    def __init__(self, parts: list[tuple[Array, Rules]]) -> None:
        self.parts, self.order = parts, np.concatenate([where for where, _ in parts]).argsort()
        self.stood_in, self.n_dropped = np.zeros((2, len(self.order)), dtype=int)
        for where, rules in parts:
            self.stood_in[where], self.n_dropped[where] = rules.stood_in, rules.n_dropped
        self.times_selected = sum(rules.times_selected for _, rules in parts)

    def log_odds(self, x: Array) -> Array:
        odds = [rules.log_odds(x[where] if x.ndim == 3 else x) for where, rules in self.parts]
        return np.concatenate(odds, axis=1)[:, self.order]


def held_out(rules: Rules, sample: Sample, held: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Apply each rule to the rows that are flagged for it in `held` (B, n).

    The results come in parts, each with its resamples (m,), rows (m,) and log odds (K, m).
    """
    positions = positions_where(held)
    per_row = len(held) * max(sample.shape[1], len(sample.sizes))
    for part in chunks(positions.shape[1], max(BLOCK_CELLS // 8 // per_row, 8)):
        rows = positions[:, part]
        odds = rules.log_odds(sample.x.take(rows, axis=0))
        real = np.take_along_axis(held, rows, axis=1)  # the others are padding
        yield np.nonzero(real)[0], rows[real], odds[:, real]


def canonical_functions(rules: LinearRules) -> tuple[Array, Array]:
    """Return the eigenvalues of W^-1 H (B, K - 1), and the functions (B, K - 1, p).

    W and H are the scatter within and between the groups, and S = W / (n - K). Let D hold the
    deviations of the group means, times the root of the group sizes, so that H = D'D. The K x K
    matrix D S^-1 D' then has the same eigenvalues, and S^-1 D' maps its vectors to the functions.
    Each function has a pooled variance of 1, and does not put the last group below the first.
    """
    sizes, means = rules.sizes, rules.means
    shares, roots = (sizes / sizes.sum(axis=1, keepdims=True))[:, None], np.sqrt(sizes)[:, :, None]
    deviations = roots * (means - shares @ means)
    solved = roots * (rules.weights - shares @ rules.weights)
    values, vectors = np.linalg.eigh(solved @ deviations.mT)
    values, vectors = values[:, :0:-1], vectors[:, :, :0:-1]
    real = values > np.maximum(1e-14 * values[:, :1], 1e-24)  # the others are rounding error
    functions = np.sqrt(reciprocal(values, real))[:, :, None] * (vectors.mT @ solved)
    signs = np.where(functions @ (means[:, -1] - means[:, 0])[:, :, None] < 0, -1, 1)
    return values * real / degrees_of_freedom(sizes)[:, None], functions * signs
