"""The first screen, around the findings: what was analysed, and the plot of scores."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.display import style
from analysis.display.figures import figure
from analysis.display.output import say
from analysis.display.style import INK, canvas, dots, label, legend
from analysis.display.words import count, name, names, percent
from analysis.models.arrays import Array
from analysis.results.projection import Projection, project
from analysis.results.result import Result
from analysis.results.sections.phrases import rule_title

MOST_BESIDE = 30  # groups that are too many for a key above the plot fit beside it, up to here
FLATTERY = 0.1  # a gap between the left-out and the apparent error that the caption warns of


def show(result: Result, about: str | None = None) -> None:
    data, model = result.data, result.model
    rows, predictors = data.features.shape
    say(name(about or ""))
    say(f"""{rows:,} rows of *{name(data.name)}* fall into {len(model.sizes)} groups of
    *{name(data.groups.name)}*: {names(model.sizes.index, 4)}. The table has
    {count(predictors, "predictor")}, and the rule is {rule_title(model)}.""")


def show_scores(result: Result) -> None:
    model = result.model
    numbers = model.group_numbers
    rows = style.some_rows(numbers)
    view = project(model, rows)
    figure(
        _plot(view, numbers[rows], model.sizes.index),
        _caption(result, view, sampled=len(rows) < len(numbers)),
        alt="The rows as dots on the discriminant scores, over tinted decision regions.",
    )


def _caption(result: Result, view: Projection, sampled: bool) -> str:
    model, quoted = result.model, result.quoted
    sentences = ["How far apart are the groups? Discriminant scores, with each group's mean."]
    if view.exact:
        sentences.append("The tints are the rule's regions.")
    elif model.linear:
        sentences.append("The tints are the rule's regions, judged by these two scores alone.")
    else:
        sentences.append(f"The tints are the regions of {model.title} refitted to these axes.")
    if view.points.columns[0] != "LD1":
        sentences.append("Earlier functions, which set some groups wholly apart, are passed over.")
    if sampled:
        sentences.append("A sample of each group is drawn.")
    if quoted and quoted.error - model.apparent_error > FLATTERY:
        sentences.append(f"""The picture flatters the rule, which errs
        {percent(model.apparent_error)} on these, its own rows, and {percent(quoted.error)} on rows
        left out.""")
    return " ".join(sentences)


def _plot(view: Projection, numbers: Array, labels: pd.Index) -> Figure:
    dimensions = view.points.shape[1]
    if dimensions == 1:
        drawing, (axes,) = canvas(height=min(1.4 + 0.45 * len(labels), 4.5))
        style.strips(axes, view.points.to_numpy()[:, 0], numbers, labels, view.centres[:, 0])
    else:
        drawing, (axes,) = canvas(height=4.2)
        _scatter(axes, view, numbers, labels)
    axes.set(xlabel=_axis_title(view.points.columns[0]))
    style.shade_regions(axes, lambda grid: view.support(grid[:, :dimensions]))
    if len(labels) <= style.MOST_KEYS:
        legend(drawing, axes)
    elif len(labels) <= MOST_BESIDE:
        keys = [label(group, 24) for group in labels]
        drawing.legend(
            axes.lines[: len(keys)], keys, loc="outside right upper", fontsize=7, labelspacing=0.3
        )
    return drawing


def _axis_title(axis: str) -> str:
    return "where spreads differ most" if axis == "spread" else f"score on {axis}"


def _scatter(axes: Axes, view: Projection, numbers: Array, labels: pd.Index) -> None:
    for k, group in enumerate(labels):
        axes.plot(*view.points.to_numpy()[numbers == k].T, label=label(group), **dots(k))
    axes.plot(*view.centres.T, "+", color=INK, markersize=11, markeredgewidth=1.5)
    axes.set(ylabel=_axis_title(view.points.columns[1]))
