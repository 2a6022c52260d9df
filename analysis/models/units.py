"""What a plan draws and holds out. A unit is a cluster of rows, or an independent row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.models.arrays import Array


@dataclass(frozen=True, eq=False)
class Units:
    """Units are numbered stratum by stratum. For independent rows, the strata are the groups."""

    of_row: Array  # (n,) each row's unit
    strata: Array  # (S,) the number of units in each stratum
    per_group: Array  # (K,) how many units hold rows of each group

    @classmethod
    def of_rows(cls, sizes: Array) -> "Units":
        """Make every row a unit, for groups of these sizes."""
        return cls(np.arange(sizes.sum()), sizes, sizes)

    @classmethod
    def of_clusters(cls, clusters: Array, sizes: Array) -> "Units":
        """Make units from the cluster numbers (n,) of rows that are sorted by group.

        A cluster's stratum is the rarest group that it holds, so that the folds share that group
        out, and every resample has it.
        """
        by_group = np.split(clusters, sizes.cumsum()[:-1])
        holders = [np.flatnonzero(np.bincount(own)) for own in by_group]
        per_group = np.array([len(each) for each in holders])
        strata = np.empty(clusters.max() + 1, dtype=np.uint8)
        for group in per_group.argsort(kind="stable")[::-1]:
            strata[holders[group]] = group
        numbers = np.empty(len(strata), dtype=np.intp)
        numbers[strata.argsort(kind="stable")] = np.arange(len(strata))
        counts = np.bincount(strata)
        return cls(numbers[clusters], counts[counts > 0], per_group)

    @cached_property
    def count(self) -> int:
        return int(self.strata.sum())

    @property
    def clustered(self) -> bool:
        return self.count < len(self.of_row)

    def to_rows(self, values: Array) -> Array:
        """Give each row its unit's value, turning (B, units) into (B, n)."""
        return values.take(self.of_row, axis=1) if self.clustered else values

    @cached_property
    def first_rows(self) -> Array:
        return np.unique(self.of_row, return_index=True)[1]
