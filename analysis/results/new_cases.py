"""The cases that took no part in the fit: their classes and, where known, their mistakes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from analysis.models.model import Model
from analysis.models.statistics.distant_cases import strangeness
from analysis.reading.data import Data
from analysis.reading.rows.repeats import row_patterns
from analysis.resampling.intervals import share_interval


@dataclass(frozen=True, eq=False)
class Holdout:
    """How the rule does on the new cases whose groups are given."""

    rows: int
    mistakes: int
    interval: tuple[float, float]  # Wilson's: the rule is fixed, so the trials are independent
    confusion: pd.DataFrame  # a group that the table lacks has a row, and no column
    repeats: int  # cases with the values of a row in the table; 0 if coarse values explain them

    @property
    def error(self) -> float:
        return self.mistakes / self.rows


def classify_unknown(data: Data, model: Model) -> pd.DataFrame:
    """The unknown cases that have no gap, indexed by their positions in `data.unknown`.

    The columns are `predicted`, its `posterior`, `squared_distance` and `like_no_group`.
    """
    cases = data.unknown.reset_index(drop=True).dropna()
    if cases.empty:
        return pd.DataFrame(columns=["predicted", "posterior", "squared_distance", "like_no_group"])
    predicted, posterior = model.predict(cases), model.posterior(cases)
    own = posterior.to_numpy()[range(len(cases)), posterior.columns.get_indexer(predicted)]
    classes = pd.DataFrame({"predicted": predicted.astype(object), "posterior": own})
    return classes.join(strangeness(model, cases))


def holdout(data: Data, model: Model) -> Holdout | None:
    """Score the unknown cases that have a group and no gap, if there are any."""
    usable = data.cases.groups.notna().to_numpy() & data.unknown.notna().all(axis=1).to_numpy()
    if not usable.any():
        return None
    cases = data.unknown[usable]
    actual = data.cases.groups[usable].to_numpy(dtype=object)
    predicted = model.predict(cases).to_numpy(dtype=object)
    wrong = actual != predicted

    known = pd.Index(list(model.sizes.index), dtype=object, name="predicted")
    groups = known.append(pd.Index(actual)).unique().rename("actual")
    counts = pd.crosstab(groups.get_indexer(actual), known.get_indexer(predicted))
    counts = counts.reindex(index=range(len(groups)), columns=range(len(known)), fill_value=0)
    confusion = pd.DataFrame(counts.to_numpy(), groups, known)

    repeats = _repeats(cases, data.features)
    return Holdout(len(cases), int(wrong.sum()), share_interval(wrong), confusion, repeats)


def _repeats(cases: pd.DataFrame, table: pd.DataFrame) -> int:
    """A new case should match the table about as often as one of its rows matches another."""
    columns = zip(table.to_numpy().T, cases.to_numpy().T, strict=True)
    own, new = np.split(row_patterns(map(np.concatenate, columns)), [len(table)])
    matches, usual = int(np.isin(new, own).sum()), np.mean(np.bincount(own)[own] > 1)
    far_more = matches / len(new) > min(2 * usual, (1 + usual) / 2)
    return matches if far_more and special.bdtrc(matches - 1, len(new), usual) < 0.05 else 0
