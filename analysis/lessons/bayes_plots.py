"""The frames of chapter 1's sliders: two known normal groups, and the boundary between them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from analysis.display.style import INK, canvas, colour
from analysis.models.arrays import Array

DASHES = ["-", "--"]  # of each group's ellipses
SHARES_INSIDE = [0.5, 0.9]  # of a group, within each of its ellipses
ASPECT = 1.6  # the plane's width over its height


def plane(
    groups: Sequence[Any], priors: Array, reach: float, rule: Callable[[Array], Array] | None = None
) -> Axes:
    """Draw two normal groups and their Bayes boundary, to `reach` above and below the middle.

    A `rule` is a function of (m, 2) points. The line on which it is zero is drawn too.
    """
    _, (axes,) = canvas(height=3.9)
    for k, group in enumerate(groups):
        inner, _ = axes.plot(*_ellipses(group), color=colour(k), linestyle=DASHES[k])
        inner.set_label(f"group {k + 1}")
        axes.plot(*group.mean, "+", color=colour(k), markersize=8)

    middle = (groups[0].mean + groups[1].mean) / 2
    across = middle[0] + ASPECT * reach * np.linspace(-1, 1, 90)
    up = middle[1] + reach * np.linspace(-1, 1, 60)
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    log_odds = np.log(priors[0] / priors[1]) + groups[0].logpdf(grid) - groups[1].logpdf(grid)
    tints = [colour(1), colour(0)]
    axes.contourf(across, up, log_odds, [-np.inf, 0, np.inf], colors=tints, alpha=0.1)
    curves = [(log_odds, "Bayes boundary", "solid")]
    if rule is not None:
        curves.append((rule(grid.reshape(-1, 2)).reshape(log_odds.shape), "linear rule", "dotted"))
    for values, name, dashes in curves:
        axes.plot([], [], color=INK, linestyle=dashes, label=name)
        if values.min() < 0 < values.max():
            axes.contour(across, up, values, [0], colors=INK, linestyles=dashes)
    axes.set(xlabel="x₁", ylabel="x₂", xlim=across[[0, -1]], ylim=up[[0, -1]], aspect="equal")
    axes.legend()
    return axes


def _ellipses(group: Any) -> Array:
    """Return the x and the y of a normal group's ellipses, each as (points, ellipses)."""
    angles = np.linspace(0, 2 * np.pi, 60)
    outline = np.linalg.cholesky(group.cov) @ [np.cos(angles), np.sin(angles)]
    radii = np.sqrt(-2 * np.log(1 - np.array(SHARES_INSIDE)))  # from chi-square on 2 df
    return group.mean[:, None, None] + outline[:, :, None] * radii
