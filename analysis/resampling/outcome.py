"""How rules classified the rows that they were not fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.errors import Undefined
from analysis.models.arrays import Array
from analysis.models.decision import confusion_table, posteriors
from analysis.models.methods.base import Method
from analysis.models.sample import Sample
from analysis.resampling import intervals
from analysis.resampling.bootstrap_estimates import no_information_rates
from analysis.resampling.intervals import Inflation, Interval, Share


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The outcome of leave-one-out or k-fold cross-validation.

    With several repeats, the errors and the confusion table are means over the repeats, and
    `predicted`, `posterior` and `log_odds` are those of the first. Results for each row are in
    the user's order.
    """

    scheme: str
    sample: Sample
    validated: Method
    classes: Array  # (repeats, n), in the sample's order
    odds: Array | None  # (K, n), in the sample's order
    n_singular: int  # fits in which LDA stood in for QDA
    stable_share: float  # the share of predictors selected, if every fit chose the same; else 0

    @property
    def method(self) -> str:
        return self.validated.name

    @property
    def title(self) -> str:
        return self.validated.title

    @cached_property
    def error(self) -> float:
        return float(np.mean(self.classes != self.sample.codes))

    @cached_property
    def mistakes(self) -> Share:
        """The mistakes, the rows, and the effective number of cases."""
        return Share.of(self.wrong, self.clusters)

    @property
    def standard_interval(self) -> Interval:
        """Wilson's interval, which allows for clusters but not for the rules' shared rows."""
        return self.mistakes.interval

    @property
    def interval(self) -> Interval:
        """The wider 95% interval, for the true error of the rule fitted to all the rows."""
        return intervals.error_interval(self.mistakes, self.chance, self.inflation)

    @cached_property
    def inflation(self) -> Inflation:
        """The factors by which the wider intervals divide their numbers of cases."""
        method, (n, p) = self.validated, self.sample.shape
        cases = self.sample.sizes.min() if method.separate_covariances else n
        crowding = p * intervals.design_effect(self.wrong.to_numpy(), self.clusters) / cases
        return intervals.inflation(
            self.error, self.chance, crowding, method.choice_variance, self.stable_share
        )

    @cached_property
    def chance(self) -> float:
        """The error of guessing at random: evenly, or in the rule's own shares if that is worse."""
        dealt = no_information_rates(self.confusion.to_numpy())[0]
        return float(max(dealt, 1 - 1 / len(self.sample.sizes)))

    @property
    def baseline(self) -> float:
        """The error of always guessing the largest group."""
        return float(1 - self.sample.sizes.max() / self.sample.sizes.sum())

    @property
    def confusion(self) -> pd.DataFrame:
        return confusion_table(self.sample.codes, self.classes, self.sample.labels)

    @property
    def group_errors(self) -> pd.Series:
        right = np.diag(self.confusion) / self.sample.sizes
        return pd.Series(1 - right, self.sample.labels, name="error")

    @property
    def group_intervals(self) -> pd.DataFrame:
        """The wider interval for each group's error."""
        codes, wrong = self.sample.unsort(self.sample.codes), self.wrong.to_numpy()
        shares = [self.share(wrong, codes == k) for k in range(len(self.sample.sizes))]
        limits = [intervals.widened(each.value, each.cases, self.inflation) for each in shares]
        return pd.DataFrame(limits, self.sample.labels, ["low", "high"])

    @property
    def groups(self) -> pd.Series:
        return self.sample.groups

    @cached_property
    def clusters(self) -> pd.Series | None:
        if not self.sample.units.clustered:
            return None
        return pd.Series(self.sample.unsort(self.sample.units.of_row), self.sample.index)

    @property
    def predicted(self) -> pd.Series:
        classes = self.sample.unsort(self.classes[0])
        return pd.Series(self.sample.labels[classes], self.sample.index, name="predicted")

    @property
    def wrong(self) -> pd.Series:
        """The share of the repeats in which each row was misclassified."""
        shares = (self.classes != self.sample.codes).mean(axis=0)
        return pd.Series(self.sample.unsort(shares), self.sample.index, name="wrong")

    @property
    def log_odds(self) -> pd.DataFrame:
        if self.odds is None:
            raise Undefined("only the classes of this validation were kept")
        odds = self.sample.unsort(self.odds.T)
        return pd.DataFrame(odds, self.sample.index, self.sample.labels, copy=False)

    @property
    def posterior(self) -> pd.DataFrame:
        values = posteriors(self.log_odds.to_numpy().T)
        return pd.DataFrame(values, self.sample.index, self.sample.labels, copy=False)

    def share(self, flags: Array, among: Array) -> Share:
        """Return the share that is flagged (n,) among some of the rows (n,)."""
        return Share.of(flags[among], None if self.clusters is None else self.clusters[among])

    def summary(self) -> str:
        low, high = self.interval
        return (
            f"{self.title}, {self.scheme}: error {self.error:.4f} "
            f"(95% interval {low:.4f} to {high:.4f})\n"
            f"Always guessing the largest group: {self.baseline:.4f}\n\n"
            f"{self.confusion.to_string(max_rows=30, max_cols=12)}"
        )

    __repr__ = summary
