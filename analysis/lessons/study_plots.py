"""The figures of chapters 4, 5 and 7. Most take the table that `simulate` returns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.display import style
from analysis.display.style import GREY, INK, Look, canvas, colour, dots, legend
from analysis.lessons.looks import ESTIMATES, METHODS
from analysis.models.arrays import Array
from analysis.models.methods import TITLES
from analysis.models.model import Model
from analysis.studies.summaries import mean_and_error

BAYES: Look = {"color": GREY, "linestyle": ":", "label": "Bayes error"}

Rows = tuple[Array, Array]  # X and y


def _curve(axes: Axes, runs: pd.DataFrame, column: str, along: str, **look: Any) -> None:
    """Means over data sets, with bars of two standard errors."""
    summary = mean_and_error(runs, column, [along]).sort_index()
    means, margins = summary["mean"], 2 * summary["sem"]
    axes.vlines(summary.index, means - margins, means + margins, color=look["color"], linewidth=1)
    axes.plot(means, **look)
    style.as_percent(axes.yaxis)


def _methods(axes: Axes, runs: pd.DataFrame) -> None:
    for method, own in runs.groupby("method", sort=False):
        _curve(axes, own, "exact", "p", label=TITLES[method], **METHODS[method])
    axes.plot(runs.groupby("p").bayes.first(), **BAYES)


def scree(eigenvalues: Array, kept: int) -> Figure:
    figure, (axes,) = canvas(height=2.8)
    numbers = np.arange(1, len(eigenvalues) + 1)
    axes.plot(numbers, eigenvalues, color=GREY, linewidth=1)
    axes.plot(numbers[:kept], eigenvalues[:kept], "o", color=INK, label="kept")
    axes.plot(numbers[kept:], eigenvalues[kept:], "o", color=INK, mfc="white", label="dropped")
    axes.axhline(1, color=GREY, linestyle=":", label="eigenvalue 1")
    axes.set(xlabel="principal component", ylabel="eigenvalue", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    legend(figure, axes)
    return figure


def published_counts(counts: pd.DataFrame) -> Figure:
    """For each method, n and p: the `published` count, over a bar from `low` to `high`."""
    figure, panels = canvas(2, 1.2 + 0.13 * len(counts), sharex=True, sharey=True)
    for axes, method in zip(panels, ["lda", "pca_lda"], strict=True):
        own = counts.loc[method]
        positions, look = np.arange(len(own)), {"color": METHODS[method]["color"]}
        axes.hlines(positions, own.low, own.high, lw=7, alpha=0.3, label="simulated 95%", **look)
        axes.plot(own["mean"], positions, "|", markersize=9, label="simulated mean", **look)
        axes.plot(own.published, positions, "o", color=colour(1), label="published")
        axes.set_yticks(positions, [f"n = {n}, p = {p}" for n, p in own.index])
        axes.set(title=TITLES[method], xlabel="leave-one-out mistakes", ylim=(len(own) - 0.5, -0.5))
    legend(figure, panels[0])
    return figure


def errors_by_population(runs: pd.DataFrame) -> Figure:
    """Each method's true error against p, in one panel for each population."""
    figure, panels = canvas(runs.population.nunique(), 2.3, sharex=True, sharey=True)
    for axes, (population, own) in zip(panels, runs.groupby("population", sort=False), strict=True):
        _methods(axes, own)
        axes.set(title=population)
    panels[0].set_ylim(bottom=0)
    figure.supxlabel("number of variables p", fontsize=10)
    figure.supylabel("true error", fontsize=10)
    legend(figure, panels[0])
    return figure


def old_and_new_rows(model: Model, true_error: float, new: Rows) -> Figure:
    """A rule's scores for the rows that it was fitted to, above those for new rows."""
    samples = {
        f"fitted rows: apparent error {model.apparent_error:.0%}": (model.features, model.groups),
        f"new rows: true error {true_error:.0%}": new,
    }
    low, high = model.centroids.LD1
    figure, panels = canvas(2, 1.45, across=1, sharex=True)
    for axes, (title, (X, y)) in zip(panels, samples.items(), strict=True):
        position = (2 * model.scores(X).LD1.to_numpy() - low - high) / (high - low)
        jitter = style.jitter(len(y))
        for k in (0, 1):
            own = np.asarray(y == k)
            across = position[own].clip(-4.9, 4.9)
            axes.plot(across, jitter[own] - k, label=f"group {k + 1}", **dots(k))
        axes.axvline(0, color=INK, linewidth=1)
        axes.set(title=title, yticks=[], xlim=(-5, 5), ylim=(-1.6, 0.6))
        axes.spines.left.set_visible(False)
    panels[1].set_xlabel("score, scaled to put the fitted means at −1 and +1")
    legend(figure, panels[0])
    return figure


def sweep(runs: pd.DataFrame, theory: pd.Series) -> Figure:
    """Each method's true error as p passes through n, over a theoretical curve for LDA."""
    figure, (axes,) = canvas(height=3.9)
    n = runs.n.iloc[0]
    axes.plot(theory, color=colour(4), linewidth=5, alpha=0.6, label="Deev–Raudys")
    _methods(axes, runs)
    axes.axvline(n - 2, color=GREY, linewidth=0.7)
    style.log_x(axes, [runs.p.min(), n // 4, n // 2, n - 2, 2 * n, 4 * n, 8 * n])
    axes.set(xlabel="number of variables p (log scale)", ylabel="true error", ylim=(0, None))
    legend(figure, axes)
    return figure


def errors_by_components(runs: pd.DataFrame) -> Figure:
    figure, (axes,) = canvas()
    colours = [colour(k) for k in (0, 4, 5, 1)]  # none that a method has in this chapter
    for k, (population, own) in enumerate(runs.groupby("population", sort=False)):
        look = {"color": colours[k], "marker": style.MARKERS[k]}
        _curve(axes, own, "exact", "components", label=population, **look)
    axes.axhline(runs.bayes.iloc[0], **BAYES)
    axes.set(xlabel="components kept", ylabel="true error", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    legend(figure, axes)
    return figure


def _by_distance(runs: pd.DataFrame, axis_title: str) -> tuple[Figure, list[tuple[Axes, Any]]]:
    figure, panels = canvas(runs.distance.nunique(), 2.4, sharex=True, sharey=True)
    pairs = []
    for axes, (distance, own) in zip(panels, runs.groupby("distance"), strict=True):
        axes.set(title=f"distance {distance:g}", xticks=own.p.unique())
        pairs.append((axes, own))
    figure.supxlabel("number of variables p", fontsize=10)
    figure.supylabel(axis_title, fontsize=10)
    return figure, pairs


def biases(runs: pd.DataFrame, estimates: Sequence[str]) -> Figure:
    figure, pairs = _by_distance(runs, "estimate − true error")
    for axes, own in pairs:
        axes.axhline(0, color=GREY, linewidth=0.7)
        for key in estimates:
            title, look = ESTIMATES[key]
            _curve(axes, own.assign(miss=own[key] - own.exact), "miss", "p", label=title, **look)
    legend(figure, pairs[0][0])
    return figure


def coverage(runs: pd.DataFrame) -> Figure:
    figure, pairs = _by_distance(runs, "intervals that cover the true error")
    for axes, own in pairs:
        _curve(
            axes, own, "wilson_covers", "p", label="Wilson", color=colour(1), marker="^", ls="--"
        )
        _curve(axes, own, "widened_covers", "p", label="widened", color=INK, marker="o")
        axes.axhline(0.95, color=GREY, linestyle=":", label="promised")
    pairs[0][0].set_ylim(top=1.01)
    legend(figure, pairs[0][0])
    return figure


def estimates_against_truth(runs: pd.DataFrame, estimates: Sequence[str]) -> Figure:
    """One dot for each data set, up to 200."""
    figure, panels = canvas(len(estimates), 3.0, sharex=True, sharey=True)
    shown = runs.head(200)
    top = 1.08 * shown[["exact", *estimates]].to_numpy().max() + 0.001
    for axes, key in zip(panels, estimates, strict=True):
        title, look = ESTIMATES[key]
        axes.plot([0, top], [0, top], color=GREY, linewidth=1)
        axes.plot(shown.exact, shown[key], **dots(0, color=look["color"], alpha=0.5, clip_on=False))
        axes.set(title=title, xlabel="true error", xlim=(0, top), ylim=(0, top), aspect="equal")
        style.as_percent(axes.xaxis)
        style.as_percent(axes.yaxis)
    panels[0].set_ylabel("estimated error")
    return figure


def flattering_and_mended(trials: pd.DataFrame, truth: float) -> Figure:
    """For each `mistake`, a strip of `flattering` estimates above a strip of `mended` ones."""
    figure, panels = canvas(trials.mistake.nunique(), 1.25, across=1, sharex=True)
    for axes, (mistake, own) in zip(panels, trials.groupby("mistake", sort=False), strict=True):
        shown = own.head(200)
        jitter = style.jitter(len(shown))
        for k, kind in enumerate(["mended", "flattering"]):
            axes.plot(shown[kind], k + jitter, **dots(k, alpha=0.55, clip_on=False))
            axes.plot(own[kind].mean(), k, "|", color=INK, markersize=22, markeredgewidth=1.5)
        axes.axvline(truth, color=INK, linestyle=":", label="true error")
        axes.set_yticks([0, 1], ["mended", "flattering"])
        axes.set(title=mistake, xlim=(-0.02, 1.02), ylim=(-0.6, 1.6))
        style.as_percent(axes.xaxis)
    panels[-1].set_xlabel("estimated error")
    legend(figure, panels[0])
    return figure
