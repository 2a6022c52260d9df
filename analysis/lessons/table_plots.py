"""The figures of chapters 2 and 3: a small table, its rule, and resamples of it.

Groups are drawn in sorted order, which is that of pandas's `groupby`.
"""

import textwrap
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.display import style
from analysis.display.style import GREY, INK, canvas, colour, dots, label, legend
from analysis.lessons.looks import ESTIMATES
from analysis.models.arrays import Array

FEW_VALUES = 10  # a predictor with no more than these piles its marks on one another

Functions = Callable[[Array], Any]  # (m, 2) points -> (m, K) classification functions


def _members(y: pd.Series) -> Iterator[tuple[int, str, Array]]:
    """Each group's number, its label, and a flag for each of its rows."""
    codes, groups = pd.factorize(y, sort=True)
    for k, group in enumerate(groups):
        yield k, label(group), codes == k


def _apart(X: pd.DataFrame, longest: int = 44) -> tuple[Array, list[str]]:
    """Where to draw the rows, and the axes' titles. A predictor with few values is jittered."""
    points, titles = X.to_numpy(float, copy=True), [label(each, longest) for each in X.columns]
    random = np.random.default_rng(0)
    for j, values in enumerate(map(np.unique, points.T)):
        if len(values) <= FEW_VALUES:
            points[:, j] += np.diff(values).min() * random.uniform(-0.3, 0.3, len(X))
            titles[j] += " (jittered)"
    return points, titles


def scatter_matrix(X: pd.DataFrame, y: pd.Series) -> Figure:
    """Every pair of predictors, once."""
    side = X.shape[1] - 1
    figure = Figure((6, min(2.6 + side, 6.2)))
    width = 64 // side  # characters along a panel
    points, titles = _apart(X, 2 * width)
    titles = [textwrap.fill(title, width) for title in titles]
    grid = figure.add_gridspec(side, side, wspace=0.02, hspace=0.02)
    for across, up in combinations(range(X.shape[1]), 2):
        axes = figure.add_subplot(grid[up - 1, across])
        for k, group, own in _members(y):
            axes.plot(points[own, across], points[own, up], label=group, **dots(k, markersize=3.5))
        axes.locator_params(nbins=3)
        axes.tick_params(labelleft=across == 0, labelbottom=up == side, labelsize=8)
        if across == 0:
            axes.set_ylabel(titles[up], fontsize=9)
        if up == side:
            axes.set_xlabel(titles[across], fontsize=9)
    legend(figure, figure.axes[0])
    return figure


def scores(values: pd.Series, y: pd.Series) -> Figure:
    """A strip of dots for each group, along LD1."""
    figure, (axes,) = canvas(height=1.3 + 0.5 * y.nunique())
    numbers, groups = pd.factorize(y, sort=True)
    means = values.groupby(numbers).mean().to_numpy()
    style.strips(axes, values.to_numpy(), numbers, groups, means)
    axes.set(xlabel="score on LD1")
    legend(figure, axes)
    return figure


def regions(pair: pd.DataFrame, y: pd.Series, functions: Functions, wrong: Array) -> Figure:
    """The rows on two predictors, over the regions of a rule. Those that are `wrong` are ringed."""
    figure, (axes,) = canvas(height=3.7)
    points, titles = _apart(pair)
    for k, group, own in _members(y):
        axes.plot(*points[own].T, label=group, **dots(k, markersize=6))
    if wrong.any():
        axes.plot(*points[wrong].T, "o", color=INK, mfc="none", ms=13, label="misclassified")
    _finish_plane(figure, axes, titles, functions)
    return figure


def one_resample(pair: pd.DataFrame, y: pd.Series, functions: Functions, times: Array) -> Figure:
    """The rows on two predictors, sized by the `times` drawn, over the resample's regions."""
    figure, (axes,) = canvas(height=3.7)
    points, titles = _apart(pair)
    for k, group, own in _members(y):
        axes.plot(*points[own & (times == 1)].T, label=group, **dots(k))
        axes.plot(*points[own & (times == 2)].T, **dots(k, markersize=7.5))
        axes.plot(*points[own & (times > 2)].T, **dots(k, markersize=10))
        hollow = dots(k, markerfacecolor="none", markeredgewidth=1, alpha=1)
        axes.plot(*points[own & (times == 0)].T, **hollow)
    axes.plot([], [], "o", color=GREY, markerfacecolor="none", label="left out")
    _finish_plane(figure, axes, titles, functions)
    return figure


def _finish_plane(figure: Figure, axes: Axes, titles: list[str], functions: Functions) -> None:
    style.shade_regions(axes, lambda grid: np.asarray(functions(grid)))
    axes.set(xlabel=titles[0], ylabel=titles[1])
    legend(figure, axes)


def resample_errors(errors: pd.DataFrame, apparent: float, n: int) -> Figure:
    """A histogram of each column of errors. Each is a whole number of mistakes out of n."""
    figure, panels = canvas(2, 2.6, sharex=True, sharey=True)
    mistakes = np.rint(errors.to_numpy() * n)
    step = max(np.ptp(mistakes) // 30, 1)  # whole numbers of mistakes, so that no bin is favoured
    edges = (np.arange(mistakes.min(), mistakes.max() + step + 1, step) - 0.5) / n
    shares = np.full(len(errors), 1 / len(errors))
    for axes, (key, values) in zip(panels, errors.items(), strict=True):
        title, look = ESTIMATES[str(key)]
        axes.hist(values, list(edges), weights=shares, color=look["color"], alpha=0.75)
        axes.axvline(apparent, color=INK, linestyle=":", label="apparent error")
        axes.axvline(values.mean(), color=INK, linewidth=1, label="mean over resamples")
        axes.set(xlabel=f"error {title}")
        style.as_percent(axes.xaxis)
        style.as_percent(axes.yaxis)
    panels[0].set_ylabel("share of resamples")
    legend(figure, panels[0])
    return figure


def convergence(running: pd.DataFrame, spread: pd.Series) -> Figure:
    """Running means, each in a band of two standard errors. `spread` is one resample's SD."""
    figure, (axes,) = canvas()
    counts = np.unique(np.geomspace(10, len(running), 150).round().astype(int))
    for key, means in running.items():
        title, look = ESTIMATES[str(key)]
        final, margin = means.iloc[-1], 2 * spread[key] / np.sqrt(counts)
        band = np.maximum(final - margin, 0), final + margin
        axes.fill_between(counts, *band, color=look["color"], alpha=0.15, linewidth=0)
        axes.plot(counts, means.iloc[counts - 1], label=title, markersize=0, **look)
    style.log_x(axes, 10 ** np.arange(1, len(str(len(running)))))
    axes.set(xlabel="number of resamples B (log scale)", ylabel="mean error")
    style.as_percent(axes.yaxis)
    legend(figure, axes)
    return figure


def intervals(estimates: pd.Series, limits: pd.DataFrame, axis_title: str) -> Figure:
    """A dot for each estimate, on a bar between the two columns of `limits`."""
    figure, (axes,) = canvas(height=0.9 + 0.28 * len(estimates))
    positions = np.arange(len(estimates))
    axes.axvline(0, color=GREY, linewidth=1)
    axes.hlines(positions, *limits.to_numpy().T, color=colour(0), linewidth=2.5)
    axes.plot(estimates, positions, "o", color=INK)
    axes.set_yticks(positions, [label(each, 28) for each in estimates.index])
    axes.set(xlabel=axis_title, ylim=(len(estimates) - 0.5, -0.5))
    return figure
