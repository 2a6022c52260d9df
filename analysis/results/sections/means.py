"""The appendix on the predictors one at a time: group means, tests, and what each adds."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.display import output, style, tables
from analysis.display.figures import figure
from analysis.display.style import INK, canvas, dots, label, legend
from analysis.display.words import number, p_value, percent
from analysis.models import statistics
from analysis.models.model import Model
from analysis.results.result import Result
from analysis.results.sections.phrases import (
    MOST_PREDICTORS,
    listed_predictors,
    which_are_listed,
    why_untested,
)

MOST_POINTS = 400  # along a profile


def show(result: Result) -> None:
    model = result.model
    output.appendix("The predictors one at a time", "means")
    tests, listed = statistics.variable_tests(model), listed_predictors(model)
    if len(tests) > MOST_PREDICTORS:
        figure(
            _profiles(model, tests.F),
            "Where along the table do the groups differ? Each group's mean, above *F*.",
            alt="A curve for each group across all the predictors, above a curve of F statistics.",
        )
    note = which_are_listed(model)
    tables.table(model.means[listed].T, f"Group means. {note}")
    tables.table(statistics.group_deviations(model)[listed].T, "Standard deviations.")
    _tests(result, tests.loc[listed], picked=bool(note))
    if result.curve is not None:
        caption = f"""The {result.curve_scheme} error by the number of predictors selected, with
        its 95% interval, and the predictor that enters at that step on the whole table."""
        tables.table(result.curve, caption, dict.fromkeys(["error", "low", "high"], percent))


def _tests(result: Result, tests: pd.DataFrame, picked: bool) -> None:
    caption = f"""Does each predictor differ between the groups? Wilks' lambda is the share of its
    variation that lies within groups. *F* has {tests.df1.iloc[0]} and {tests.df2.iloc[0]:,} degrees
    of freedom."""
    reason = why_untested(result)
    if picked:
        reason = reason or "these predictors were picked for their differences"
    if reason:
        caption += f" It has no *P*, because {reason}."
        tests = tests.drop(columns="P")
    formats = {
        "Wilks' lambda": "{:.4f}".format,
        "F": lambda f: number(f, 3) if f < np.inf else "∞",
        "P": p_value,
    }
    tables.table(tests.drop(columns=["df1", "df2"]), caption, formats)


def _profiles(model: Model, f: pd.Series) -> Figure:
    drawing, (top, bottom) = canvas(2, 1.9, across=1, sharex=True)
    width = -(-len(f) // MOST_POINTS)  # predictors to a plotted point
    bins = np.arange(len(f)) // width
    means = model.means.T.groupby(bins).mean()
    positions = 1 + means.index * width
    for k, group in enumerate(means.columns[: style.MOST_KEYS]):
        look = dots(k, linestyle="-", linewidth=1, markevery=0.12)
        top.plot(positions, means[group], label=label(group), **look)
    bottom.plot(positions, f.where(np.isfinite(f)).groupby(bins).max(), color=INK, linewidth=1)
    top.set(ylabel="group mean")
    bottom.set(xlabel="predictor, in the table's order", ylabel="F", ylim=(0, None))
    legend(drawing, top)
    return drawing
