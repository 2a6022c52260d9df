"""Running totals of a bootstrap's mistakes, and the seven estimates made from them."""

import numpy as np

from analysis.models.arrays import CACHE_CELLS, Array, reciprocal
from analysis.models.decision import Decision
from analysis.models.rules import Rules
from analysis.models.sample import Sample

ESTIMATE_TITLES = {
    "apparent": "apparent",
    "on_resample": "on the resample",
    "on_original": "on the original rows",
    "optimism_corrected": "optimism-corrected",
    "leave_one_out_bootstrap": "leave-one-out bootstrap",
    ".632": ".632",
    ".632+": ".632+",
    "leave_one_out": "leave-one-out",
    "k_fold": "k-fold",
}
NAMES = list(ESTIMATE_TITLES)[:-2]  # the bootstrap's own estimates
BATCHES = 20  # of consecutive resamples; a jackknife over so many is good to about 16%


class Tally:
    """The counts from which every estimate follows, so that no resample's classes need be kept.

    `drawn`, `on_resample` and `on_original` (K, B) count each group's rows in each resample, and
    the mistakes on those and on its original rows. `absent` and `missed` (batches, n) count the
    resamples that lack each row, and those of them that misclassify it.
    """

    def __init__(self, sample: Sample, decision: Decision, n_resamples: int) -> None:
        self.sample, self.decision, self.done = sample, decision, 0
        batches = min(BATCHES, n_resamples)
        self.batches = np.arange(batches)
        self.batch = np.arange(n_resamples) * batches // n_resamples  # (B,)
        shape = len(sample.sizes), n_resamples
        self.drawn, self.on_resample, self.on_original = (np.zeros(shape) for _ in range(3))
        # Single precision counts exactly up to 16 million, and multiplies twice as fast.
        self.absent, self.missed = np.zeros((2, batches, len(sample.x)), dtype=np.float32)

    def add(self, counts: Array, rules: Rules) -> None:
        """Count the mistakes of the next block of resamples, a cacheful of rows at a time."""
        sample, block = self.sample, slice(self.done, self.done + len(counts))
        batches = slice(self.batch[block.start], self.batch[block.stop - 1] + 1)
        in_batch = np.equal.outer(np.r_[batches], self.batch[block]).astype(np.float32)
        step = max(4 * CACHE_CELLS // (len(counts) * len(sample.sizes)), 64)
        for k, rows in sample.group_parts(step):
            wrong = self.decision.classes(rules.log_odds(sample.x[rows])) != k
            mistakes, weights = wrong.astype(np.float32), counts[:, rows].astype(np.float32)
            absent, ones = (weights == 0).astype(np.float32), np.ones_like(mistakes[0])
            self.drawn[k, block] += weights @ ones
            self.on_original[k, block] += mistakes @ ones
            self.on_resample[k, block] += (mistakes * weights) @ ones
            self.absent[batches, rows] += in_batch @ absent
            self.missed[batches, rows] += in_batch @ (absent * mistakes)
        self.done = block.stop

    def rates(self, batches: Array) -> Array:
        """Return the errors (3, 1 + K) on the resample, the original rows and the left-out rows.

        Each is given overall and then by group, from the batches that are flagged.
        """
        used, chosen = batches[self.batch], batches.astype(np.float32)
        absent, missed = chosen @ self.absent, (chosen @ self.missed).astype(float)
        starts = self.sample.starts
        wrong = [
            self.on_resample @ used,
            self.on_original @ used,
            np.add.reduceat(missed / np.maximum(absent, 1), starts),
        ]
        out_of = [
            self.drawn @ used,
            self.sample.sizes * used.sum(),
            np.add.reduceat(absent > 0, starts, dtype=float),
        ]
        mistakes, rows = (np.column_stack([np.sum(each, axis=1), each]) for each in (wrong, out_of))
        rates = mistakes / np.maximum(rows, 1)
        # Where no row was ever left out, the original rows are the only test that there is.
        rates[2] = np.where(rows[2] > 0, rates[2], rates[1])
        return rates


def no_information_rates(confusion: Array) -> Array:
    """Return the error, overall and by group, if the predictions were dealt out at random."""
    n = confusion.sum()
    by_group = 1 - confusion.sum(axis=0) / n
    return np.array([by_group @ confusion.sum(axis=1) / n, *by_group])


def combine(apparent: Array, rates: Array, no_information: Array) -> Array:
    """Return the estimates in NAMES, after Efron (1983) and Efron and Tibshirani (1997)."""
    on_resample, on_original, left_out = rates
    corrected = np.clip(apparent + on_original - on_resample, 0, 1)
    plain = 0.368 * apparent + 0.632 * left_out
    # Their equation 32, in which only the addition to .632 is capped by the no-information rate.
    excess, room = np.minimum(left_out, no_information) - apparent, no_information - apparent
    overfitting = excess * reciprocal(room, excess > 0)
    plus = plain + excess * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return np.array([apparent, on_resample, on_original, corrected, left_out, plain, plus])
