"""The appendix on the predictors one at a time: group means, tests, and what each adds."""

import math

import numpy as np
import pandas as pd

from analysis.display import output, style, tables
from analysis.display.figures import figure
from analysis.display.style import INK, canvas, dots, label, legend
from analysis.display.words import number, p_value, percent
from analysis.models import statistics
from analysis.models.model import Model
from analysis.results.result import Result
from analysis.results.sections.phrases import (
    MOST_GROUPS,
    MOST_PREDICTORS,
    listed_predictors,
    which_are_listed,
    why_untested,
)

PROFILE_POINTS = 400  # more could not be seen across a page, so neighbours are averaged


def show(result: Result) -> None:
    model = result.model
    output.appendix("The predictors one at a time", "means")
    tests, listed = statistics.variable_tests(model), listed_predictors(model.prepared)
    if len(tests) > MOST_PREDICTORS:
        _show_profiles(model, tests.F, result.data.groups.name)
    note, folded = which_are_listed(model), len(model.sizes) > MOST_GROUPS
    summaries = {
        "Group means": model.means.T,
        "Standard deviations": statistics.group_deviations(model).T,
    }
    for title, values in summaries.items():
        tables.table(values.loc[listed], f"{title}. {note}", folded=folded, whole=values)
    _tests(result, tests, listed)
    if result.curve is not None:
        caption = f"""The {result.curve_scheme} error by the number of predictors selected, with
        its 95% interval, and the predictor that enters at that step on the whole table."""
        tables.table(result.curve, caption, dict.fromkeys(["error", "low", "high"], percent))


def _tests(result: Result, tests: pd.DataFrame, listed: pd.Index) -> None:
    caption = f"""Does each predictor differ between the groups? Wilks' lambda is the share of its
    variation that lies within groups. *F* has {tests.df1.iloc[0]} and {tests.df2.iloc[0]:,} degrees
    of freedom. {which_are_listed(result.model)}"""
    reason = why_untested(result) or result.model.why_no_tests
    if len(listed) < len(tests):
        reason = reason or "these predictors were picked for their differences"
    if reason:
        caption += f" It has no *P*, because {reason}."
        tests = tests.drop(columns="P")
    formats = {
        "Wilks' lambda": "{:.4f}".format,
        "F": lambda f: number(f, 3) if f < np.inf else "∞",
        "P": p_value,
    }
    tests = tests.drop(columns=["df1", "df2"])
    tables.table(tests.loc[listed], caption, formats, whole=tests)


def _show_profiles(model: Model, f: pd.Series, column: object) -> None:
    width = math.ceil(len(f) / PROFILE_POINTS)  # predictors to a plotted point
    bins = np.arange(len(f)) // width
    largest_f = f.where(np.isfinite(f)).groupby(bins).max()
    positions = 1 + largest_f.index * width
    caption = "Where along the table do the groups differ? Each predictor's *F*"
    if len(model.sizes) <= style.MOST_KEYS:
        drawing, (top, bottom) = canvas(2, 1.9, across=1, sharex=True)
        for k, (group, means) in enumerate(model.means.T.groupby(bins).mean().items()):
            look = dots(k, linestyle="-", linewidth=1, markevery=0.12)
            top.plot(positions, means, label=label(group), **look)
        top.set(ylabel="group mean")
        legend(drawing, top, column)
        caption += ", below the groups' means."
    else:
        drawing, (bottom,) = canvas(height=2.2)
        caption += ". The groups are too many to draw their means."
    bottom.plot(positions, largest_f, color=INK, linewidth=1)
    bottom.set(xlabel="predictor, in the table's order", ylabel="F", ylim=(0, None))
    if width > 1:
        caption += (
            f" A point stands for {width:,} neighbouring predictors, and has their largest *F*."
        )
    if not np.isfinite(f).all():
        caption += " A predictor that varies within no group has no *F*."
    figure(drawing, caption, "A curve of F statistics across all the predictors.")
