"""A rule and its rows on one or two axes, to be drawn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from analysis.models.arrays import Array
from analysis.models.model import Model, fit
from analysis.models.sample import Sample
from analysis.models.statistics.within import MOST_INVERTED, Spread

REMOTE = 1000  # an eigenvalue at which a few groups are so far off that the rest look like a dot


class Projection(NamedTuple):
    points: pd.DataFrame  # the chosen rows by one or two axes
    centres: Array  # (K, axes) the groups' means
    support: Callable[[Array], Array]  # (m, axes) -> (m, K); the largest wins the point
    exact: bool  # whether those regions are the rule's, and not only its likeness on these axes


def project(model: Model, rows: Array) -> Projection:
    """The rows at these positions on the first canonical functions, with the decision regions."""
    view = _canonical(model, rows) if model.linear else _curved(model, rows)
    head_start = np.where(model.sizes.index == model.positive, -logit(model.threshold or 0.5), 0)
    return view._replace(support=lambda points: view.support(points) + head_start)


def _canonical(model: Model, rows: Array) -> Projection:
    """A linear rule's log odds are its scores times the centroids, plus those at the mean."""
    ordinary = model.eigenvalues.index[model.eigenvalues < REMOTE]
    axes = (ordinary if len(ordinary) >= 2 else model.eigenvalues.index)[:2]
    shown, hidden = model.centroids[axes].to_numpy(), model.centroids.drop(columns=axes).to_numpy()
    mean = (model.sizes @ model.means / model.sizes.sum()).to_frame().T
    constants = model.log_odds(mean).to_numpy()[0] + np.square(hidden).sum(axis=1) / 2
    points = model.scores(model.features.iloc[rows])[axes]
    return Projection(points, shown, lambda grid: grid @ shown.T + constants, not hidden.size)


def _curved(model: Model, rows: Array) -> Projection:
    """Any other rule has no axes of its own. It is refitted on LDA's."""
    X, y = model.features[model.in_use.names], model.groups
    linear = fit(X, y, "auto")
    axes = linear.coefficients.iloc[:, :2]
    if linear.plain and axes.shape[1] == 1 and X.shape[1] <= MOST_INVERTED:
        whitening = Spread.of(linear).whitening
        if whitening.shape[1] > 1:
            axes = axes.assign(spread=_spread_axis(linear.sample, whitening))
    scores = (X - X.mean()) @ axes
    likeness = fit(scores, y, model.method, model.priors)

    def support(grid: Array) -> Array:
        return likeness.log_odds(grid).to_numpy()

    exact = axes.shape[0] == axes.shape[1]
    return Projection(scores.iloc[rows], likeness.means.to_numpy(), support, exact)


def _spread_axis(sample: Sample, whitening: Array) -> Array:
    """(p,) Of the sums uncorrelated with LD1, that whose variance differs most by group."""
    between = (sample.centres[-1] - sample.centres[0]) @ whitening
    others = whitening @ np.linalg.svd(between[None])[2][1:].T
    first, *_, last = (
        np.atleast_2d(np.cov(sample.x[span] @ others, rowvar=False)) for span in sample.spans
    )
    values, vectors = np.linalg.eigh(last - first)
    axis = others @ vectors[:, np.abs(values).argmax()]
    return axis * np.sign(axis[np.abs(axis).argmax()])
