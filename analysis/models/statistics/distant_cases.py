"""How far a new case is from the nearest group, and whether it is like none of them."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from analysis.models.arrays import Array, reciprocal
from analysis.models.model import Model
from analysis.models.sample import Sample
from analysis.models.statistics.within import MOST_INVERTED, Spread

RARE = 0.001  # the share of a normal group's own new cases that are taken for strangers
WIDE_MARGIN = 2  # without a covariance matrix: how far past its own rows a group reaches


def strangeness(model: Model, cases: pd.DataFrame) -> pd.DataFrame:
    """For new cases: the `squared_distance` to the nearest group, and is it `like_no_group`?

    The distance is Mahalanobis's or, with over half as many predictors as n - K, that of the
    standardised predictors. A case is like no group if it is beyond the reach of each.
    """
    used = model.in_use
    wide = len(used.names) > min(used.freedom / 2, MOST_INVERTED)
    whiten: Callable[[Array, Array], Array]
    if wide:
        deviations = model.deviations[used.names].to_numpy()
        whitening, whiten = reciprocal(deviations, deviations > 0), np.multiply
    else:
        whitening, whiten = Spread.of(model).whitening, np.matmul
    own = np.square(whiten(used.residuals(), whitening)).sum(axis=1)
    reach = _reach(used, own, None if wide else whitening.shape[1])

    means = used.centres
    points = whiten(cases[used.names].to_numpy() - means[0], whitening)
    nearest, beyond = np.full(len(cases), np.inf), np.ones(len(cases), dtype=bool)
    for centre, limit in zip(whiten(means - means[0], whitening), reach, strict=True):
        squares = np.square(points - centre).sum(axis=1)
        nearest = np.minimum(nearest, squares)
        beyond &= squares > limit
    return pd.DataFrame({"squared_distance": nearest, "like_no_group": beyond}, cases.index)


def _reach(sample: Sample, own: Array, rank: int | None) -> Array:
    """(K,) The squared distance within which nearly all of a group's new cases should lie.

    It is the larger of what normal theory allows and what the group's own rows (n,) show.
    """
    sizes, freedom = sample.sizes, sample.freedom
    seen = np.array([np.quantile(own[span], 0.99) for span in sample.spans])
    df1 = rank or 1
    df2 = freedom - df1 + 1
    normal = special.fdtri(df1, df2, 1 - RARE) * df1 * freedom / df2 * (sizes + 1) / sizes
    if rank is None:  # a new case, unlike the table's rows, has not shaped the means and SDs
        growth = (sizes + 1) / np.maximum(sizes - 1, 1) * freedom / max(freedom - 2, 1)
        seen = WIDE_MARGIN * growth * np.maximum(seen, np.median(seen))
    return np.maximum(normal, seen)
