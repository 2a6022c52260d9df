"""A rule for two groups as a test for one of them: its two kinds of mistake, at any threshold."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.models.arrays import Array
from analysis.models.decision import Decision, confusion_table
from analysis.models.model import Model
from analysis.resampling.intervals import Interval, Share, Z, small_sample_factor, widened
from analysis.resampling.validation import Validation

SHARES = ["sensitivity", "specificity", "positive predictive value", "negative predictive value"]


class Area(NamedTuple):
    """The AUC and its wider interval, with the figures from which both intervals follow."""

    value: float
    low: float
    high: float
    standard_interval: Interval
    standard_error: float
    cases: float  # a share of so many independent cases would vary as much as the area does


def outcomes(confusion: pd.DataFrame, positive: object) -> dict[str, float]:
    """Return what a confusion table of two groups says about finding the positive one."""
    k = confusion.index.get_loc(positive)
    counts = confusion.to_numpy()
    return {
        "found": counts[k, k],
        "missed": counts[k, 1 - k],
        "false alarms": counts[1 - k, k],
        "sensitivity": counts[k, k] / counts[k].sum(),
        "specificity": counts[1 - k, 1 - k] / counts[1 - k].sum(),
    }


def at_thresholds(validation: Validation, positive: object, levels: list[float]) -> pd.DataFrame:
    """Return the outcomes of calling a case positive if its posterior exceeds each level."""
    odds, rows = validation.log_odds, []
    actual = odds.columns.get_indexer(validation.groups)
    for level in levels:
        called = Decision.of(odds.columns, level, positive).classes(odds.to_numpy().T)
        rows.append(outcomes(confusion_table(actual, called, odds.columns), positive))
    return pd.DataFrame(rows, pd.Index(levels, name="threshold"))


def shares(validation: Validation, positive: object) -> dict[str, Share]:
    """Return the right answers behind sensitivity, specificity and the predictive values.

    An answer that the rule never gives has no predictive value, and is left out.
    """
    actual = validation.groups.to_numpy() == positive
    called = validation.predicted.to_numpy() == positive
    among = zip(SHARES, [actual, ~actual, called, ~called], strict=True)
    return {title: validation.share(actual == called, rows) for title, rows in among if rows.any()}


def measures(validation: Validation, positive: object) -> pd.DataFrame:
    """Return the `value`, `low` and `high` of the four shares and the AUC.

    The predictive values have the standard interval, and the others have the wider one.
    """
    rows = dict.fromkeys(SHARES, (np.nan, np.nan, np.nan))
    for title, share in shares(validation, positive).items():
        limits = share.interval
        if title in ("sensitivity", "specificity"):
            limits = _widened(share.value, share.cases, validation)
        rows[title] = (share.value, *limits)
    area = area_under_curve(validation, positive)
    rows["AUC"] = area.value, area.low, area.high
    return pd.DataFrame(rows.values(), list(rows), ["value", "low", "high"])


def _widened(success: float, cases: float, validation: Validation) -> Interval:
    """Return the wider interval for a rate of success, which is 1 less a rate of error."""
    low, high = widened(1 - success, cases, validation.inflation)
    return 1 - high, 1 - low


def roc_curve(validation: Validation, positive: object) -> pd.DataFrame:
    """Return the left-out sensitivity and false alarm rate as the threshold falls."""
    evidence, actual = _evidence(validation, positive)
    levels = np.unique(-evidence, return_inverse=True)[1]
    rates = {
        name: np.append(0, np.bincount(levels, rows).cumsum() / rows.sum())
        for name, rows in (("false_alarms", ~actual), ("sensitivity", actual))
    }
    return pd.DataFrame(rates)


def area_under_curve(validation: Validation, positive: object) -> Area:
    """Return the chance that a random positive case outranks a random negative one.

    The standard interval is the area plus or minus z standard errors. The wider one treats the
    area as a share of cases, and is stretched where need be to contain the standard one.
    """
    evidence, actual = _evidence(validation, positive)
    units = validation.sample.unsort(validation.sample.units.of_row)
    area, variance = area_and_variance(evidence, actual, units)
    fewest = min(len(pd.unique(units[rows])) for rows in (actual, ~actual))
    if variance > 1e-20:
        cases = area * (1 - area) / variance * small_sample_factor(fewest)
    else:  # no area varies more than a share of the smaller group does
        cases = fewest
    standard_error = variance**0.5
    standard = max(area - Z * standard_error, 0.0), min(area + Z * standard_error, 1.0)
    low, high = _widened(area, cases, validation)
    low, high = min(low, standard[0]), max(high, standard[1])
    return Area(area, low, high, standard, standard_error, cases)


def area_and_variance(evidence: Array, actual: Array, units: Array) -> tuple[float, float]:
    """Return the AUC and DeLong's variance, or Obuchowski's (1997) if units have several rows.

    A row's placement is the share of the other group that it ranks on the right side of.
    """
    placements = np.empty(len(actual))
    for rows, sign in ((actual, 1), (~actual, -1)):
        others, own = np.sort(sign * evidence[~rows]), sign * evidence[rows]
        beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        placements[rows] = beaten / 2 / len(others)
    area, influence = placements[actual].mean(), np.zeros(units.max() + 1)
    for rows in (actual, ~actual):
        present = len(pd.unique(units[rows]))
        sums = np.bincount(units[rows], placements[rows] - area, len(influence))
        influence += sums / rows.sum() * np.sqrt(present / max(present - 1, 1))
    return float(area), float(influence @ influence)


def _evidence(validation: Validation, positive: object) -> tuple[Array, Array]:
    """Return each row's log odds of being positive, and whether it is.

    Log odds keep apart the cases whose probabilities all round to 1. Rounding keeps ties tied.
    """
    odds = validation.log_odds.to_numpy()
    k = validation.log_odds.columns.get_loc(positive)
    return (odds[:, k] - odds[:, 1 - k]).round(9), validation.groups.to_numpy() == positive


def even_threshold(model: Model) -> float:
    """Return the threshold at which the groups count equally: the positive prior, rounded."""
    decimals = 1 - int(np.floor(np.log10(model.priors.min())))
    return round(float(model.priors[model.positive]), decimals)
