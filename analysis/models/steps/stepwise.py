"""Choosing predictors by Wilks' lambda, in many resamples at once.

With W the within-group scatter, and D the groups' deviations times the root of their sizes, a set S
of predictors has lambda = 1 / det(G), where G = I + D_S W_SS^-1 D_S'. A step needs only the rows of
W for the predictors that are in, never the whole matrix.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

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
        moves.append(move)
        if len(moves) < n_steps:
            search.take(move)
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


class Scatter:
    """W and D of each resample, with every column scaled to a total sum of squares of 1."""

    def __init__(self, sample: Sample, counts: Array) -> None:
        self.counts, self.sizes = counts.astype(float), sample.group_sizes(counts)[:, :, None]
        self.x, squares = sample.deviations
        sums = np.stack([self.counts[:, span] @ self.x[span] for span in sample.spans], axis=1)
        self.shifts = sums / np.sqrt(self.sizes)
        means = sums / self.sizes + (sample.typical - sample.origin)
        grand = (means * self.sizes).sum(axis=1, keepdims=True) / self.sizes.sum(1, keepdims=True)
        between = (means - grand) * np.sqrt(self.sizes)
        within = np.maximum(self.counts @ squares - (self.shifts**2).sum(axis=1), 0)
        total = within + (between**2).sum(axis=1)
        noise = len(sample.x) * (8 * np.finfo(float).eps * np.abs(sample.typical).max(axis=0)) ** 2
        self.scale = np.sqrt(reciprocal(total, total > noise))
        self.between, within = between * self.scale[:, None], within * self.scale**2
        indicator = sample.terms.widths[sample.terms.of_column] > 1
        self.ridge = RIDGE * (indicator | (within < RIDGE))
        self.variances = within + self.ridge

    def rows(self, columns: Array) -> Array:
        """Return one row of W (B, p) for each resample, given its column (B,)."""
        own = np.arange(len(columns)), columns
        rows = (self.x.T[columns] * self.counts) @ self.x
        rows -= np.einsum("bk,bkp->bp", self.shifts[own[0], :, columns], self.shifts)
        rows *= self.scale[own][:, None] * self.scale
        rows[own] = self.variances[own]
        return rows

    def text_rows(self, columns: Array, across: Array) -> Array:
        """Return the part of W (B, q, len(across)) for a text column's q indicators.

        They are nearly all zeros, so a sparse product saves a factor of q.
        """
        indicators, x = sparse.csr_array(self.x.T[columns]), self.x[:, across]
        rows = np.array([indicators.multiply(times) @ x for times in self.counts])
        rows -= self.shifts[:, :, columns].mT @ self.shifts[:, :, across]
        rows *= self.scale[:, columns, None] * self.scale[:, None, across]
        rows[:, np.arange(len(columns)), across.searchsorted(columns)] = self.variances[:, columns]
        return rows


class _Search:
    """The state of a search. The columns that are in sit in slots, with their rows of W.

    An empty slot holds NONE, and a row of zeros.
    """

    def __init__(self, sample: Sample, counts: Array, tolerance: float) -> None:
        self.sample, self.tolerance, self.scatter = sample, tolerance, Scatter(sample, counts)
        self.widths, self.firsts = sample.terms.widths, sample.terms.firsts
        texts = {t: sample.terms.columns(t) for t in np.flatnonzero(self.widths > 1).tolist()}
        self.blocks = {t: self.scatter.text_rows(own, own) for t, own in texts.items()}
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
        entering = moved & move.entered
        columns = self.firsts[move.term]
        single = entering & (self.widths[move.term] == 1)
        self._enter(single, columns[single, None], self.scatter.rows(columns)[single, None])
        for term in np.unique(move.term[entering & ~single]):
            which, own = entering & (move.term == term), self.sample.terms.columns(term)
            rows = self.scatter.text_rows(own, np.arange(self.sample.shape[1]))
            self._enter(which, own, rows[which])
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
        if self.tolerance > REDUNDANT:
            tolerable &= self._spare_tolerances(slopes, inflation)
        tolerable &= np.einsum("bkj,bkj->bj", gaps, gaps) * inflation < SATURATED
        gain = np.einsum("bkj,bkj->bj", weighed, gaps) * inflation
        ratios, allowed = 1 / (1 + gain[:, self.firsts]), tolerable[:, self.firsts]

        for term, block in self.blocks.items():
            if self.inside[:, term].all():
                continue
            own = self.sample.terms.columns(term)
            partial = block - self.rows[:, :, own].mT @ slopes[:, :, own]
            diagonals(partial)[self.inside[:, term]] = 1  # nothing is left of a term that is in
            change = np.nan_to_num(weighed[:, :, own] @ inverses(partial) @ gaps[:, :, own].mT)
            ratios[:, term] = 1 / np.maximum(np.linalg.det(np.eye(gaps.shape[1]) + change), 1)
            allowed[:, term] = scatter.scale[:, own].any(axis=1)
        return ratios, allowed

    def _spare_tolerances(self, slopes: Array, inflation: Array) -> Array:
        """Flag the columns (B, p) whose entry would leave those that are in their tolerance."""
        before, limit = diagonals(self.inverse) * self.guarded, 1 / self.tolerance
        # The sum of the rises bounds the largest, and nearly always settles it.
        rises = np.einsum("bsj,bsj,bs->bj", slopes, slopes, self.guarded) * inflation
        safe = before.max(axis=1, keepdims=True) + rises < limit
        b, j = np.nonzero(~safe)
        after = before[b] + slopes[b, :, j] ** 2 * self.guarded[b] * inflation[b, j, None]
        safe[b, j] = after.max(axis=1) < limit
        return safe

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

    def _enter(self, which: Array, columns: Array, rows: Array) -> None:
        """Put q columns and their rows (b, q, p) into empty slots of the b flagged resamples."""
        q = rows.shape[1]
        lacking = q - (self.slots[which] == NONE).sum(axis=1).min(initial=q)
        if lacking > 0:
            self.slots = np.pad(self.slots, [(0, 0), (0, lacking)], constant_values=NONE)
            self.rows = np.pad(self.rows, [(0, 0), (0, lacking), (0, 0)])
        slots = (self.slots[which] != NONE).argsort(axis=1, kind="stable")[:, :q]
        empty = self.resamples[which, None], slots
        self.slots[empty], self.rows[empty] = columns, rows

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
