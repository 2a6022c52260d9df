"""Choosing predictors by Wilks' lambda, in many resamples at once.

With W the within-group scatter, and D the groups' deviations times the root of their sizes, a set S
of predictors has lambda = 1 / det(G), where G = I + D_S W_SS^-1 D_S'. A step needs only the rows of
W for the predictors that are in, never the whole matrix.
"""

from dataclasses import dataclass

import numpy as np

from analysis.models.arrays import Array, diagonals, inverses, reciprocal
from analysis.models.sample import Sample

F_TO_ENTER, F_TO_REMOVE, TOLERANCE = 3.84, 2.71, 0.001  # SPSS's defaults
REDUNDANT = 1e-7  # the tolerance when a fixed number is wanted
RIDGE = 1e-9  # for a column that may have no spread of its own: a separator, or an indicator
SATURATED = 1e12  # a column that adds this to G leaves later steps nothing but rounding error
NONE = -1  # stands for no term, or no column


@dataclass(frozen=True, eq=False)
class Move:
    """The term that each of B resamples entered or removed at one step of the search."""

    term: Array  # (B,) the term that moved, or NONE
    entered: Array  # (B,) else it was removed
    ratio: Array  # (B,) lambda with the term, over lambda without it
    f: Array  # (B,)


def forward(sample: Sample, counts: Array, n_steps: int) -> list[Move]:
    """Enter the term that lowers lambda most, so many times or until none can enter."""
    search, moves = _Search(sample, counts, REDUNDANT), []
    for _ in range(n_steps):
        move = search.best_entry()
        if (move.term == NONE).all():
            break
        search.take(move)
        moves.append(move)
    return moves


def both_ways(sample: Sample, counts: Array) -> list[Move]:
    """Remove the weakest term if its F is small; otherwise enter the best if its F is large."""
    search, moves = _Search(sample, counts, TOLERANCE), []
    for _ in range(2 * len(sample.terms)):
        out, into = search.weakest(), search.best_entry(F_TO_ENTER)
        leaving = out.f <= F_TO_REMOVE
        term = np.where(leaving, out.term, into.term)
        if (term == NONE).all():
            break
        ratio, f = np.where(leaving, [out.ratio, out.f], [into.ratio, into.f])
        moves.append(Move(term, ~leaving, ratio, f))
        search.take(moves[-1])
    return moves


def rao_f(log_lambda: Array, p: Array, q: int, v: Array) -> tuple[Array, Array]:
    """Return Rao's F for a Wilks' lambda, and its second degrees of freedom. The first are p q.

    There are p columns, and q and v degrees of freedom between and within the groups. The F is
    exact if p or q is at most 2.
    """
    squares = p**2 + q**2 - 5
    power = np.sqrt(np.where(squares > 0, (p**2 * q**2 - 4) / np.maximum(squares, 1), 1))
    second = (v - (p - q + 1) / 2) * power - (p * q - 2) / 2
    return np.expm1(-log_lambda / power) * second / (p * q), second


class _Scatter:
    """W and D of each resample, with every column scaled to a total sum of squares of 1."""

    def __init__(self, sample: Sample, counts: Array) -> None:
        self.counts, self.sizes = counts.astype(float), sample.group_sizes(counts)[:, :, None]
        self.x = sample.x - sample.typical[sample.codes]
        sums = np.stack([self.counts[:, span] @ self.x[span] for span in sample.spans], axis=1)
        self.shifts = sums / np.sqrt(self.sizes)
        means = sums / self.sizes + (sample.typical - sample.origin)
        grand = (means * self.sizes).sum(axis=1, keepdims=True) / self.sizes.sum(1, keepdims=True)
        between = (means - grand) * np.sqrt(self.sizes)
        within = np.maximum(self.counts @ self.x**2 - (self.shifts**2).sum(axis=1), 0)
        total = within + (between**2).sum(axis=1)
        noise = len(sample.x) * (8 * np.finfo(float).eps * np.abs(sample.typical).max(axis=0)) ** 2
        self.scale = np.sqrt(reciprocal(total, total > noise))
        self.between, within = between * self.scale[:, None], within * self.scale**2
        indicator = sample.terms.widths[sample.terms.of_column] > 1
        self.ridge = RIDGE * (indicator | (within < RIDGE))
        self.variances = within + self.ridge

    def rows(self, columns: Array, across: Array | slice = slice(None)) -> Array:
        """Return the rows of W (B, q, p) for columns (B, q), or only their part `across`."""
        x, (count, width) = self.x[:, across], columns.shape
        weighted = self.x.T[columns] * self.counts[:, None]
        rows = (weighted.reshape(count * width, -1) @ x).reshape(count, width, -1)
        rows -= np.take_along_axis(self.shifts, columns[:, None], 2).mT @ self.shifts[:, :, across]
        rows *= np.take_along_axis(self.scale, columns, 1)[:, :, None] * self.scale[:, None, across]
        return rows

    def block(self, columns: Array) -> Array:
        """Return the square part of W (B, q, q) for columns (q,)."""
        block = self.rows(np.tile(columns, (len(self.counts), 1)), columns)
        diagonals(block)[:] = self.variances[:, columns]
        return block


class _Search:
    """The state of a search. The columns that are in sit in slots, with their rows of W.

    An empty slot holds NONE, and a row of zeros.
    """

    def __init__(self, sample: Sample, counts: Array, tolerance: float) -> None:
        self.sample, self.tolerance, self.scatter = sample, tolerance, _Scatter(sample, counts)
        self.widths, self.firsts = sample.terms.widths, sample.terms.firsts
        self.blocks = {
            t: self.scatter.block(sample.terms.columns(t))
            for t in np.flatnonzero(self.widths > 1).tolist()
        }
        self.room = sample.distinct_rows(counts) - len(sample.sizes)  # the most that W's rank is
        self.resamples = np.arange(len(counts))
        self.inside = np.zeros((len(counts), len(self.widths)), dtype=bool)
        self.slots = np.full((len(counts), 1), NONE)
        self.rows = np.zeros((len(counts), 1, sample.shape[1]))
        self._solve()

    def take(self, move: Move) -> None:
        moved = move.term != NONE
        self.inside[moved, move.term[moved]] = move.entered[moved]
        leaving = (self.slots != NONE) & (
            self.sample.terms.of_column[self.slots] == move.term[:, None]
        )
        self.slots[leaving], self.rows[leaving] = NONE, 0
        widths = self.widths[move.term] * (moved & move.entered)
        for offset in range(widths.max()):  # a term's columns are side by side
            self._enter(np.where(offset < widths, self.firsts[move.term] + offset, NONE))
        self._solve()

    def best_entry(self, least_f: float = 0) -> Move:
        """Find the term that would lower lambda most, of those with at least this F to enter."""
        ratios, allowed = self._entries()
        freedom, room = self.freedom[:, None], self.room - (self.slots != NONE).sum(axis=1)
        allowed &= ~self.inside & (self.widths <= room[:, None])
        if least_f:
            allowed &= self._f(ratios, self.widths, freedom) >= least_f
        # Equal lambdas go to the earlier column, whatever the rounding.
        ranked = np.where(allowed, ratios, np.inf)
        term = (ranked <= ranked.min(axis=1, keepdims=True) * (1 + 1e-10)).argmax(axis=1)
        ratio, possible = ratios[self.resamples, term], allowed[self.resamples, term]
        f = self._f(ratio, self.widths[term], self.freedom)
        return Move(np.where(possible, term, NONE), possible, ratio, f)

    def _entries(self) -> tuple[Array, Array]:
        """Return the factor (B, T) by which each term would multiply lambda, and if it may enter.

        Both depend on what is left of a column once it is regressed on those that are in.
        """
        scatter = self.scatter
        slopes = self.inverse @ self.rows  # (B, s, p)
        residual = scatter.variances - np.einsum("bsj,bsj->bj", slopes, self.rows)
        gaps = scatter.between - self.solved.mT @ self.rows  # (B, K, p)
        weighed = self.inverse_g @ gaps
        tolerable = (residual > self.tolerance * scatter.variances) & (scatter.scale > 0)
        inflation = reciprocal(residual, tolerable)
        if self.tolerance > REDUNDANT:  # the columns that are in must keep their tolerance too
            after = diagonals(self.inverse)[:, :, None] + slopes**2 * inflation[:, None]
            tolerable &= (after * self.guarded[:, :, None]).max(axis=1) < 1 / self.tolerance
        tolerable &= np.einsum("bkj,bkj->bj", gaps, gaps) * inflation < SATURATED
        gain = np.einsum("bkj,bkj->bj", weighed, gaps) * inflation
        ratios, allowed = 1 / (1 + gain[:, self.firsts]), tolerable[:, self.firsts]

        for term, block in self.blocks.items():
            own = self.sample.terms.columns(term)
            partial = block - self.rows[:, :, own].mT @ slopes[:, :, own]
            diagonals(partial)[self.inside[:, term]] = 1  # nothing is left of a term that is in
            change = np.nan_to_num(weighed[:, :, own] @ inverses(partial) @ gaps[:, :, own].mT)
            ratios[:, term] = 1 / np.maximum(np.linalg.det(np.eye(gaps.shape[1]) + change), 1)
            allowed[:, term] = scatter.scale[:, own].any(axis=1)
        return ratios, allowed

    def weakest(self) -> Move:
        """Find the term with the smallest F to remove. That F is infinite if no term is in."""
        groups = len(self.sample.sizes)
        terms = np.where(self.slots == NONE, NONE, self.sample.terms.of_column[self.slots])
        weighed = self.solved @ self.inverse_g
        ratios = 1 - (weighed * self.solved).sum(axis=2) / diagonals(self.inverse)
        for term in self.blocks:
            own = terms == term
            block = self.inverse * own[:, None] * own[:, :, None]
            diagonals(block)[~own] = 1
            change = weighed.mT @ inverses(block) @ (self.solved * own[:, :, None])
            ratios = np.where(own, np.linalg.det(np.eye(groups) - change)[:, None], ratios)
        ratios, widths = np.clip(ratios, 1e-300, 1), self.widths[terms]
        f = self._f(ratios, widths, self.freedom[:, None] + widths)
        f[terms == NONE] = np.inf
        chosen = self.resamples, f.argmin(axis=1)
        return Move(terms[chosen], np.zeros(len(f), dtype=bool), ratios[chosen], f[chosen])

    def _f(self, ratios: Array, widths: Array, freedom: Array) -> Array:
        return rao_f(np.log(ratios), widths, len(self.sample.sizes) - 1, freedom)[0]

    def _enter(self, columns: Array) -> None:
        """Put a column (B,), or NONE, in an empty slot."""
        if not (self.slots == NONE).any(axis=1).all():
            self.slots = np.column_stack([self.slots, np.full(len(columns), NONE)])
            self.rows = np.concatenate([self.rows, np.zeros_like(self.rows[:, :1])], axis=1)
        rows = self.scatter.rows(columns[:, None])[:, 0]
        rows[self.resamples, columns] = self.scatter.variances[self.resamples, columns]
        empty = self.resamples, (self.slots == NONE).argmax(axis=1)
        self.slots[empty], self.rows[empty] = columns, rows * (columns != NONE)[:, None]

    def _solve(self) -> None:
        """Compute W_SS^-1, W_SS^-1 D_S' and G^-1 for the columns that are in."""
        used, slots, scatter = self.slots != NONE, self.slots[:, None], self.scatter
        within = np.take_along_axis(self.rows, slots, axis=2) * used[:, None]
        diagonals(within)[~used] = 1
        between = np.take_along_axis(scatter.between, slots, axis=2) * used[:, None]
        unridged = np.take_along_axis(scatter.ridge, self.slots, axis=1) == 0
        self.guarded = diagonals(within) * unridged  # the variances whose tolerance counts
        self.inverse = np.ascontiguousarray(inverses(within))
        self.solved = self.inverse @ between.mT  # (B, s, K)
        self.inverse_g = np.linalg.inv(np.eye(between.shape[1]) + between @ self.solved)
        self.freedom = scatter.sizes.sum(axis=(1, 2)) - between.shape[1] - used.sum(axis=1)
