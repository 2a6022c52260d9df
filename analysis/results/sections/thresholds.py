"""A rule for two groups as a test for one of them: sensitivity, specificity and ROC."""

import pandas as pd
from matplotlib.figure import Figure

from analysis.display import output, style, tables
from analysis.display.figures import figure
from analysis.display.output import finding, say
from analysis.display.style import GREY, INK, canvas, colour, legend
from analysis.display.words import percent
from analysis.resampling import roc
from analysis.results.result import Result
from analysis.results.sections.phrases import group, proviso, span

LEVELS = [0.1, 0.25, 0.5, 0.75, 0.9]


def show(result: Result) -> None:
    model, quoted, measures = result.model, result.quoted, result.measures
    if quoted is None or measures is None:
        return
    positive, level = model.positive, model.threshold or 0.5
    prevalence = model.sizes[positive] / model.sizes.sum()
    output.section("Sensitivity and specificity", "thresholds")
    say(f"""A case is called positive, that is of {group(positive)}, when that group's
    posterior probability exceeds {level:g}. To change these, set `positive` and `threshold`.""")
    tables.table(
        measures,
        f"""The rule as a test, on left-out rows, with 95% intervals. A predictive value is the
        share of such answers that are right, where {percent(prevalence)} of cases are positive.""",
        percent,
    )
    levels = {*LEVELS, level}
    if not LEVELS[0] <= (even := roc.even_threshold(model)) <= LEVELS[-1]:
        levels.add(even)
    tables.table(
        roc.at_thresholds(quoted, positive, sorted(levels)),
        """Other thresholds, on the same left-out rows. Choose one from the costs of the two
        mistakes; one picked for its counts here will look better than it is.""",
        dict.fromkeys(["sensitivity", "specificity"], percent),
    )
    figure(
        _plot(roc.roc_curve(quoted, positive), measures.value),
        """What would every threshold give? The ROC curve of the left-out rows. Its area, the AUC,
        is the chance that a positive case outranks a negative one. In small tables it runs low.""",
        alt="A curve of sensitivity against false alarms, with a dot at the chosen threshold.",
    )


def _plot(curve: pd.DataFrame, reached: pd.Series) -> Figure:
    drawing, (axes,) = canvas(height=3.4)
    thinned = curve.loc[curve.round(3).drop_duplicates().index]
    axes.plot(thinned.false_alarms, thinned.sensitivity, color=INK, label="every threshold")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="guessing")
    point = 1 - reached.specificity, reached.sensitivity
    axes.plot(*point, "o", color=colour(1), markersize=8, label="this threshold")
    axes.set(xlabel="false alarms (1 − specificity)", ylabel="sensitivity", aspect="equal")
    style.as_percent(axes.xaxis)
    style.as_percent(axes.yaxis)
    legend(drawing, axes)
    return drawing


def headline(result: Result) -> None:
    """The title has both groups, since the positive one may be merely the last in the alphabet."""
    model, measures = result.model, result.measures
    if measures is None:
        return
    positive = model.positive
    [negative] = model.sizes.index.drop(positive)
    found, spared, area = (measures.loc[key] for key in ("sensitivity", "specificity", "AUC"))
    text = f"""Those are its sensitivity ({span(found.low, found.high)}) and specificity
    ({span(spared.low, spared.high)}). The area under its ROC curve (AUC) is {area.value:.3f}
    ({area.low:.3f} to {area.high:.3f})."""
    even = roc.even_threshold(model)
    if min(found.value, spared.value) < 0.5 < area.low and even != (model.threshold or 0.5):
        text += f" To count the two groups equally, use `--set threshold={even:g}`."
    title = f"""The rule finds {percent(found.value)} of {group(positive)} and
    {percent(spared.value)} of {group(negative)}{proviso(result)}."""
    finding(title, text, section="thresholds")
