"""The plot of discriminant scores, which opens the report."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.text import Annotation
from matplotlib.transforms import Affine2D

from analysis.display import style
from analysis.display.figures import figure
from analysis.display.labels import label_point, spread
from analysis.display.output import say
from analysis.display.style import GREY, INK, label
from analysis.display.words import percent
from analysis.models.arrays import Array
from analysis.models.model import Model
from analysis.results.projection import Projection, project
from analysis.results.result import Result

MOST_TINTED = len(style.COLOURS)  # groups; with more, colours repeat and tints would mislead
MOST_LABELLED = 40  # groups; the labels of more would cover the plot
SCORE_DOTS = 1000  # the report's main figure shows every row of all but large tables
FLATTERY = 0.1  # a gap between the left-out and the apparent error that the caption warns of
ELLIPSE, CROWDED_ELLIPSE = 0.95, 0.5  # the share of a normal group inside; wide ones would tangle
ELLIPSE_ROWS = 3  # two rows span only a line
ARROWS_AN_AXIS = 3  # enough to say what an axis means, and few enough to leave the dots in view
SAME_ARROW = 0.05  # predictors whose correlations differ by less would share one arrow
LONGEST_LABEL = 28  # characters, or about a third of the plot's width
LONGEST_BELOW = 40  # characters that fit in half of the width, beside the arrows below
ARROW_SDS = 2  # an arrow leads to the mean scores of rows so many SDs up on its predictor


def show(result: Result) -> None:
    model = result.model
    view = project(model)
    if not view.points.any(axis=None):
        say("There is no plot of scores, because the rule gives every row the same one.")
        return
    rows = style.some_rows(model.group_numbers, SCORE_DOTS)
    drawing = _plot(model, view, rows, result.data.groups.name)
    caption = f"How far apart are the groups? {_marks(model, view)} {_cautions(result, view, rows)}"
    alt = "Each group's rows as dots on the discriminant scores, with arrows for the predictors."
    figure(drawing, caption, alt)


def _marks(model: Model, view: Projection) -> str:
    """Return the caption's sentences on what the marks mean."""
    groups, dimensions = view.centres.shape
    below = "The arrows below are for the predictors most correlated with a score, over all rows."
    if dimensions == 1:
        return f"Each row's discriminant score, with a bar at its group's mean. {below}"
    ellipses = f"""Each row's discriminant scores, and each group's mean, in an ellipse that would
    hold {_ellipse_share(groups):.0%} of a normal group."""
    if model.sizes.min() < ELLIPSE_ROWS:
        ellipses += " A group of two rows has no ellipse."
    if groups > MOST_LABELLED:
        ellipses += f" Only the {MOST_LABELLED} largest of the {groups:,} groups are so marked."
    if groups > MOST_TINTED:
        return f"{ellipses} {below}"
    return f"""{ellipses} Arrows show predictors that are most correlated with an axis. Each leads
    to the scores expected when its predictor is {ARROW_SDS} standard deviations above the mean."""


def _cautions(result: Result, view: Projection, rows: Array) -> str:
    """Return the caption's sentences on the regions, and on all that the plot leaves out."""
    model, quoted = result.model, result.quoted
    sentences = []
    if len(model.sizes) <= MOST_TINTED:
        if view.exact:
            sentences.append("The tints are the rule's regions.")
        elif model.linear:
            sentences.append("The tints are the rule's regions, judged by these two scores alone.")
        else:
            sentences.append(f"The tints are the regions of {model.title} refitted to these axes.")
    if len(view.shares) > view.points.shape[1]:
        sentences.append(f"Only two of the {len(view.shares)} discriminant functions are drawn.")
    if view.points.columns[0] != "LD1":
        sentences.append("Earlier ones, which set some groups wholly apart, are passed over.")
    if len(rows) < len(view.points):
        sentences.append(f"""The dots are a sample of {len(rows):,} of the {len(view.points):,}
        rows, in the groups' proportions.""")
    if quoted and quoted.error - model.apparent_error > FLATTERY:
        sentences.append(f"""The picture flatters the rule, which errs
        {percent(model.apparent_error)} on these, its own rows, and {percent(quoted.error)} on rows
        left out.""")
    return " ".join(sentences)


def _plot(model: Model, view: Projection, rows: Array, column: object) -> Figure:
    """Draw the scores. The arrows go among the dots if there is room, and otherwise below them."""
    groups, dimensions = view.centres.shape
    correlations = view.correlations(model)
    if dimensions == 2 and groups <= MOST_TINTED:
        drawing, (axes,) = style.canvas(height=4.8)
        labels = _biplot_arrows(axes, view, correlations) + _scatter(axes, model, view, rows)
        style.legend(drawing, axes, column)
    else:
        heights = [min(1 + 0.55 * groups, 5.3), 0.7 + 0.36 * ARROWS_AN_AXIS / dimensions]  # inches
        drawing = Figure((style.COLUMN_WIDTH, sum(heights)), layout="constrained")
        above, below = drawing.subfigures(2, squeeze=False, height_ratios=heights).flat
        axes = above.add_subplot(title=f"Groups of {label(column)}")
        labels = (_strips if dimensions == 1 else _scatter)(axes, model, view, rows)
        panels = below.subplots(1, dimensions, squeeze=False).flat
        for panel, (_, values) in zip(panels, correlations.items(), strict=True):
            strongest = _strongest(values, 2 * ARROWS_AN_AXIS // dimensions)
            _correlation_arrows(panel, strongest, LONGEST_BELOW // dimensions)
    axes.set(xlabel=_axis_title(view, 0))
    if groups <= MOST_TINTED:
        style.shade_regions(axes, lambda grid: view.support(grid[:, :dimensions]))
    if labels:
        shafts = np.linspace(0, [each.xy for each in labels[:-groups]], 20).reshape(-1, 2)
        spread(axes, labels, np.vstack([view.points.iloc[rows], shafts]))
    return drawing


def _strips(axes: Axes, model: Model, view: Projection, rows: Array) -> list[Annotation]:
    """Draw one score as a strip for each group. The ticks name the groups, so no label is made."""
    scores, numbers = view.points.to_numpy()[rows, 0], model.group_numbers[rows]
    groups = len(model.sizes)
    heights = numbers + style.jitter(len(rows))
    for k in range(groups):
        axes.plot(scores[numbers == k], heights[numbers == k], **style.dots(k, alpha=0.7))
    places = np.arange(groups)
    axes.vlines(view.centres[:, 0], places - 0.4, places + 0.4, color=INK, zorder=3)
    names = _with_sizes(model, "\n" if groups <= MOST_TINTED else " ")
    axes.set_yticks(places, names, size=min(9.5, 280 / groups))
    axes.set(ylim=(groups - 0.4, -0.6))
    axes.spines.left.set_visible(False)
    axes.tick_params(axis="y", length=0)
    return []


def _scatter(axes: Axes, model: Model, view: Projection, rows: Array) -> list[Annotation]:
    """Draw two scores as dots, with each group's mean and ellipse. Return the groups' labels."""
    points, numbers, groups = view.points.to_numpy(), model.group_numbers, len(model.sizes)
    size, alpha = (4.5, 0.7) if groups <= MOST_TINTED else (3, 0.5)
    for k, key in enumerate(_with_sizes(model, " ")):
        own = points[rows[numbers[rows] == k]]
        axes.plot(*own.T, label=key, **style.dots(k, markersize=size, alpha=alpha))
    labels, names = [], _short_names(model.sizes.index)
    for k in np.argsort(-model.sizes.to_numpy(), kind="stable")[:MOST_LABELLED]:
        _ellipse(axes, points[numbers == k], _ellipse_share(groups), style.colour(k))
        mark = style.dots(k, alpha=1, markersize=7, markeredgewidth=0.8, markeredgecolor=INK)
        axes.plot(*view.centres[k], **mark, zorder=4)
        labels.append(label_point(axes, names[k], view.centres[k], style.colour(k)))
    axes.margins(0.09)  # room for labels at the edges
    axes.set(ylabel=_axis_title(view, 1))
    return labels


def _biplot_arrows(axes: Axes, view: Projection, correlations: pd.DataFrame) -> list[Annotation]:
    """Draw an arrow for each predictor that drives an axis, and return their labels."""
    labels = []
    across, up = (_strongest(values, ARROWS_AN_AXIS) for _, values in correlations.items())
    drawn: list[object] = []
    for predictor in across.index.union(up.index, sort=False):
        own = correlations.loc[predictor]
        if ((correlations.loc[drawn] - own).abs().max(axis=1) < SAME_ARROW).any():
            continue
        drawn.append(predictor)
        tip = (ARROW_SDS * own * view.points.std()).to_numpy()
        _arrow(axes, (0, 0), tip)
        axes.update_datalim([tip])
        labels.append(label_point(axes, label(predictor, LONGEST_LABEL), tip))
    return labels


def _correlation_arrows(axes: Axes, correlations: pd.Series, longest: int) -> None:
    """Draw an arrow from 0 for each correlation, with the predictor's name on its other side."""
    for place, (predictor, correlation) in enumerate(correlations.items()):
        _arrow(axes, (0, place), (correlation, place))
        start, side = (-0.03, "right") if correlation >= 0 else (0.03, "left")
        text = label(predictor, longest)
        axes.text(start, place, text, ha=side, va="center", style="italic", size=9)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set(xlim=(-1, 1), ylim=(len(correlations) - 0.4, -0.6), yticks=[])
    axes.set(xticks=[-1, -0.5, 0, 0.5, 1], xlabel=f"correlation with {correlations.name}")
    axes.spines.left.set_visible(False)


def _axis_title(view: Projection, axis: int) -> str:
    function, shares = view.points.columns[axis], view.shares
    if function not in shares:
        return "score on which the spreads differ most"
    if len(shares) == 1 or view.points.columns[0] != "LD1":  # remote groups take every share
        return f"score on {function}"
    return f"{function} ({percent(shares[function])} of between-group variance)"


def _with_sizes(model: Model, gap: str) -> list[str]:
    return [f"{label(group)}{gap}(n = {size:,})" for group, size in model.sizes.items()]


def _short_names(groups: pd.Index) -> list[str]:
    """Return the groups' names as labels, without any bracketed ending that they can spare."""
    short = [re.sub(r"(?<=\S) \(.*\)$", "", str(group)) for group in groups]
    names = short if len(set(short)) == len(short) else groups
    return [label(each, LONGEST_LABEL) for each in names]


def _strongest(correlations: pd.Series, most: int) -> pd.Series:
    """Return the largest correlations. Rounding keeps tied predictors in the table's order."""
    return correlations[correlations.abs().round(9).nlargest(most).index]


def _ellipse_share(groups: int) -> float:
    return ELLIPSE if groups <= MOST_TINTED else CROWDED_ELLIPSE


def _ellipse(axes: Axes, points: Array, share: float, colour: str) -> None:
    """Outline this share of a normal distribution with the points' mean and covariance."""
    if len(points) < ELLIPSE_ROWS:
        return
    variances, directions = np.linalg.eigh(np.cov(points, rowvar=False))
    stretch = np.eye(3)
    stretch[:2, :2] = (directions * np.sqrt(variances.clip(0))) @ directions.T
    place = Affine2D(stretch).translate(*points.mean(axis=0))
    radius = np.sqrt(-2 * np.log(1 - share))  # the root of chi-square's quantile, on 2 df
    outline = Circle((0, 0), radius, fill=False, edgecolor=colour, linewidth=1.1, zorder=3)
    outline.set_transform(place + axes.transData)
    axes.add_patch(outline)


def _arrow(axes: Axes, start: tuple[float, float], tip: Array | tuple[float, float]) -> None:
    look = {"arrowstyle": "-|>", "color": INK, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (tip[0], tip[1]), start, arrowprops=look, annotation_clip=False, zorder=3.5)
