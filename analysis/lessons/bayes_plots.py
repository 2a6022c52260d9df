"""Chapter 1's figures: two known normal groups and the rule that separates them best."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import norm

from analysis.display.style import GREY, INK, Look, canvas, colour, legend
from analysis.models.arrays import Array

DASHES = ["-", "--"]


def weighted_densities(priors: Array, distance: float) -> Figure:
    """One predictor: prior times density for each group, above the posterior that they imply."""
    figure, (top, bottom) = canvas(2, 1.7, across=1, sharex=True)
    boundary = distance / 2 + np.log(priors[0] / priors[1]) / distance
    x = np.linspace(min(-3.5, boundary - 1), max(distance + 3.5, boundary + 1), 200)
    heights = priors[:, None] * norm.pdf(x, [[0], [distance]])
    for k in (0, 1):
        look: Look = {"color": colour(k), "linestyle": DASHES[k]}
        top.plot(x, heights[k], label=f"group {k + 1}", **look)
        bottom.plot(x, heights[k] / heights.sum(axis=0), **look)
    top.fill_between(x, heights.min(axis=0), color=GREY, alpha=0.35, lw=0, label="mistakes")
    for axes in (top, bottom):
        axes.axvline(boundary, color=INK, linewidth=1)
    top.set(ylabel="prior × density", ylim=(0, None))
    bottom.set(xlabel="measurement x", ylabel="posterior", yticks=[0, 0.5, 1])
    legend(figure, top)
    return figure


def plane(groups: Sequence[Any], priors: Array, reach: float, line: Array | None = None) -> Figure:
    """Contours of two densities, and the Bayes boundary. `line` adds w1 x1 + w2 x2 + w0 = 0."""
    figure, (axes,) = canvas(height=3.9)
    middle = (groups[0].mean + groups[1].mean) / 2
    across = middle[0] + 1.6 * reach * np.linspace(-1, 1, 90)
    up = middle[1] + reach * np.linspace(-1, 1, 60)
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    angles = np.linspace(0, 2 * np.pi, 60)
    circle = np.stack([np.cos(angles), np.sin(angles)])
    for k, group in enumerate(groups):
        for share in (0.5, 0.9):
            ring = np.sqrt(-2 * np.log(1 - share)) * np.linalg.cholesky(group.cov) @ circle
            name = f"group {k + 1}" if share == 0.5 else None
            axes.plot(*(ring + group.mean[:, None]), color=colour(k), ls=DASHES[k], label=name)
        axes.plot(*group.mean, "+", color=colour(k), markersize=8)
    lead = np.log(priors[0] / priors[1]) + groups[0].logpdf(grid) - groups[1].logpdf(grid)
    axes.contourf(across, up, lead, [-np.inf, 0, np.inf], colors=[colour(1), colour(0)], alpha=0.1)
    curves = [(lead, "Bayes boundary", "solid")]
    if line is not None:
        curves.append((grid @ line[:2] + line[2], "linear rule", "dotted"))
    for values, name, dashes in curves:
        axes.plot([], [], color=INK, linestyle=dashes, label=name)
        if values.min() < 0 < values.max():
            axes.contour(across, up, values, [0], colors=INK, linestyles=dashes)
    axes.set(xlabel="x₁", ylabel="x₂", xlim=across[[0, -1]], ylim=up[[0, -1]], aspect="equal")
    legend(figure, axes)
    return figure
