"""A table as it leaves the reader."""

from dataclasses import dataclass

import pandas as pd

from analysis.reading.unknown import Unknown
from analysis.reading.wording import Caution, counted


@dataclass(frozen=True, repr=False, eq=False)
class Data:
    """A table ready for analysis, with an account of how it was read.

    `features`, `unknown` and the series beside them are indexed by the user's ids, which may be
    people's names. Everything else knows a row by its label, which is safe to hand out.
    """

    name: str
    checksum: str  # SHA-256 of the file
    rows_read: int

    features: pd.DataFrame  # rows by predictors, all float64
    groups: pd.Series
    row_labels: pd.Index  # the row's number, a counter, or the column named as `id`

    clusters: pd.Series | None  # numbers from 1, under the name of the column that marks them
    cluster_source: str | None  # "named", "column", "stem" or "repeats"
    runs: pd.Series | None  # numbers from 1, if neighbours are alike and nothing names clusters

    cases: Unknown  # the cases to classify
    left_out: pd.DataFrame  # kind ("row" or "column"), name, reason
    losses: pd.DataFrame  # for every group in the file: rows read, used, dropped and filled
    gaps: str | None  # "drop" or "fill", if there are any
    filled: pd.Series  # the number of cells filled, by column
    informative_gaps: list[str]  # columns whose gaps follow the group
    notes: list[str]
    cautions: list[Caution]

    @property
    def unknown(self) -> pd.DataFrame:
        """The cases to classify, with the columns of `features`."""
        return self.cases.features

    def __repr__(self) -> str:
        n_rows, n_predictors = self.features.shape
        unknown = f", {counted(len(self.unknown), 'unknown case')}" if len(self.unknown) else ""
        summary = (
            f"{self.name}: {counted(n_rows, 'row')}, {counted(n_predictors, 'predictor')}, "
            f"{self.groups.nunique()} groups in {self.groups.name!r}{unknown}"
        )
        return "\n- ".join([summary, *map(str, self.cautions), *self.notes])
