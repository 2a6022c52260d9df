"""A rule for two groups as a test for one of them: its two kinds of mistake, at any threshold."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from analysis.models.arrays import Array
from analysis.models.decision import Decision, confusion_table
from analysis.models.model import Model
from analysis.resampling.intervals import Z, independent_cases, share_interval, wilson
from analysis.resampling.outcome import Validation


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def outcomes(confusion: pd.DataFrame, positive: object) -> dict[str, float]:
    """What a confusion table of two groups says about finding the positive one."""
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
    """The outcomes of calling a case positive when its left-out posterior exceeds each level."""
    odds, rows = validation.log_odds, []
    actual = odds.columns.get_indexer(validation.groups)
    for level in levels:
        called = Decision.of(odds.columns, level, positive).classes(odds.to_numpy().T)
        rows.append(outcomes(confusion_table(actual, called, odds.columns), positive))
    return pd.DataFrame(rows, pd.Index(levels, name="threshold"))


def measures(validation: Validation, positive: object) -> pd.DataFrame:
    """Sensitivity, specificity, the predictive values and AUC: `value`, `low` and `high`.

    The predictive value of an answer that the rule never gives is missing.
    """
    errors, limits = validation.group_errors, validation.group_intervals
    [negative] = errors.index[errors.index != positive]
    rows = {}
    for title, group in (("sensitivity", positive), ("specificity", negative)):
        rows[title] = Estimate(1 - errors[group], 1 - limits.high[group], 1 - limits.low[group])
    for sign, group in (("positive", positive), ("negative", negative)):
        rows[f"{sign} predictive value"] = _predictive_value(validation, group)
    rows["AUC"] = area_under_curve(validation, positive)
    return pd.DataFrame(rows.values(), list(rows))


def _predictive_value(validation: Validation, group: object) -> Estimate:
    called = validation.predicted.to_numpy() == group
    if not called.any():
        return Estimate(np.nan, np.nan, np.nan)
    right = validation.groups.to_numpy()[called] == group
    clusters = None if validation.clusters is None else validation.clusters[called]
    return Estimate(right.mean(), *share_interval(right, clusters))


def roc_curve(validation: Validation, positive: object) -> pd.DataFrame:
    """Sensitivity and the false alarm rate as the threshold falls, from left-out predictions."""
    evidence, actual = _evidence(validation, positive)
    levels = np.unique(-evidence, return_inverse=True)[1]
    rates = {
        name: np.append(0, np.bincount(levels, rows).cumsum() / rows.sum())
        for name, rows in (("false_alarms", ~actual), ("sensitivity", actual))
    }
    return pd.DataFrame(rates)


def area_under_curve(validation: Validation, positive: object) -> Estimate:
    """The chance that a random positive case outranks a random negative one.

    The interval is Wilson's, on the number of trials whose share would vary as much as the area
    does. That number is then reduced as for the error, because the fits share their rows.
    """
    evidence, actual = _evidence(validation, positive)
    units = np.arange(len(actual))
    if validation.clusters is not None:
        units = pd.factorize(validation.clusters)[0]
    area, variance = area_and_variance(evidence, actual, units)
    fewest = min(_count(units[actual]), _count(units[~actual]))
    if variance > 1e-20:  # it is estimated from few units, so t stands for z
        trials = area * (1 - area) / variance * (Z / special.stdtrit(fewest - 1, 0.975)) ** 2
    else:  # no area varies more than a share of the smaller group does
        trials = fewest
    independent = independent_cases(validation.wrong.to_numpy(), validation.clusters)
    for_upper, for_lower = (trials * cases / independent for cases in validation.cases)
    return Estimate(area, wilson(area, for_lower)[0], wilson(area, for_upper)[1])


def area_and_variance(evidence: Array, actual: Array, units: Array) -> tuple[float, float]:
    """By DeLong's placements, summed within each unit of rows, as in Obuchowski (1997)."""
    placements = np.empty(len(actual))
    for rows, sign in ((actual, 1), (~actual, -1)):
        others, own = np.sort(sign * evidence[~rows]), sign * evidence[rows]
        beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        placements[rows] = beaten / 2 / len(others)
    area, influence = placements[actual].mean(), np.zeros(units.max() + 1)
    for rows in (actual, ~actual):
        present = _count(units[rows])
        sums = np.bincount(units[rows], placements[rows] - area, len(influence))
        influence += sums / rows.sum() * np.sqrt(present / max(present - 1, 1))
    return float(area), float(influence @ influence)


def _count(units: Array) -> int:
    return int(np.count_nonzero(np.bincount(units)))


def _evidence(validation: Validation, positive: object) -> tuple[Array, Array]:
    """Each row's log odds of being positive, and whether it is.

    Log odds keep apart the cases whose probabilities all round to 1. Rounding keeps ties tied.
    """
    odds = validation.log_odds.to_numpy()
    k = validation.log_odds.columns.get_loc(positive)
    return (odds[:, k] - odds[:, 1 - k]).round(9), validation.groups.to_numpy() == positive


def even_threshold(model: Model) -> float:
    """The threshold at which the two groups count equally: the positive one's prior, rounded."""
    decimals = 1 - int(np.floor(np.log10(model.priors.min())))
    return round(float(model.priors[model.positive]), decimals)
