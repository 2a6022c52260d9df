"""A table as it leaves the reader."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.reading.notes import Caution
from analysis.reading.text import counted
from analysis.reading.unknown import Cases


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
    row_numbers: np.ndarray  # each row's position among the file's cases, from 1

    # Rows that belong together. Each series holds numbers from 1, and is named after its column.
    clusters: pd.Series | None  # subjects and the like, which decide the headline
    cluster_source: str | None  # "named", "column", "stem" or "repeats"
    sets: pd.Series | None  # a few sites or batches, which a refit tries holding out
    set_source: str | None
    runs: pd.Series | None  # neighbours that are alike, which a refit tries too

    columns: pd.DataFrame  # for each column of the file: role, reason, range and missing values
    feature_columns: pd.Series  # the file's column behind each feature
    cases: Cases  # the cases to classify
    left_out: pd.DataFrame  # kind ("row" or "column"), name, reason
    losses: pd.DataFrame  # for every group in the file: rows read, used, dropped and filled
    gaps: str | None  # "drop" or "fill", if there are missing values
    filled: pd.Series  # the number of cells filled, by column
    informative_gaps: list[str]  # columns whose missing values follow the group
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
