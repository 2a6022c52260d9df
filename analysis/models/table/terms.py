"""Which columns are the indicators of one text column, and so are selected together."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from analysis.models.arrays import Array


@dataclass(frozen=True, eq=False)
class Terms:
    """A term is a numeric column, or the indicators of a text column, which stand side by side."""

    names: list[object]
    firsts: Array  # (T,) each term's first column
    widths: Array  # (T,) its number of columns
    of_column: Array  # (p,)

    @classmethod
    def of(cls, columns: pd.Index, x: Array) -> "Terms":
        """Indicators are named "column: level", and a row has a 1 in at most one of them."""
        given, widths = list(columns), []
        names: list[object] = []
        for stem, run in groupby(range(len(given)), lambda j: _stem(given[j], x[:, j])):
            together = list(run)
            if stem is not None and x[:, together].sum(axis=1).max() <= 1:
                names.append(stem)
                widths.append(len(together))
            else:
                names += [given[j] for j in together]
                widths += [1] * len(together)
        of_column = np.repeat(np.arange(len(widths)), widths)
        return cls(names, np.cumsum(widths) - widths, np.array(widths), of_column)

    def __len__(self) -> int:
        return len(self.names)

    def columns(self, term: int) -> Array:
        return self.firsts[term] + np.arange(self.widths[term])


def _stem(name: object, values: Array) -> str | None:
    if isinstance(name, str) and ": " in name and ((values == 0) | (values == 1)).all():
        return name.rpartition(": ")[0]
    return None
