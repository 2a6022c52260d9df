"""The section on whether the assumptions hold."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.display import output, style
from analysis.display.figures import figure
from analysis.display.output import if_defined, say
from analysis.display.style import GREY, canvas, dots, label, legend
from analysis.display.words import count, name, number, p_is
from analysis.errors import Undefined
from analysis.models import statistics
from analysis.models.arrays import Array
from analysis.models.statistics import outliers
from analysis.results.result import Result
from analysis.results.sections.phrases import by_number, why_untested

MOST_DOTS, EXTREMES = 300, 10


def show(result: Result) -> None:
    output.section("Checks", "checks")
    say(f"**Independence.** {_independence(result)}")
    with if_defined("Box's test of equal covariances"):
        say(f"**Equal covariances.** {_equal_covariances(result)}")
    if result.model.linear:
        with if_defined("The check for outliers"):
            _normality(result)


def _independence(result: Result) -> str:
    data = result.data
    if data.clusters is not None:
        return """The error rate needs the clusters to be independent of each other, and like those
        to come. It needs no other assumption, but the posteriors do."""
    if data.runs is not None:
        return """Neighbouring rows are more alike than sorting explains. If several come from one
        person, specimen or batch, the error rate is too low and the tests are too eager."""
    text = """The error rate needs rows that are independent, and like the cases to come. If several
    are of one person, specimen or batch, it is too low. Only the study's design can settle that."""
    sample = result.model.sample
    if copies := len(sample.x) - sample.distinct_rows(sample.whole)[0]:
        text += f""" Here {count(copies, "row")} {by_number(copies, "repeats", "repeat")} the values
        of another in the same group, as coarse measurements or pasting would cause."""
    return f"{text} The other assumptions affect the tests and posteriors."


def _equal_covariances(result: Result) -> str:
    if reason := why_untested(result):
        raise Undefined(reason)
    box = statistics.box_m(result.model)
    outcome = f"""The test of Box (1949) gives *M* = {number(box.M, 3)}, or chi-square
    {number(box["chi-square"], 3)} on {count(box.df, "degree")} of freedom ({p_is(box.P)})."""
    if box.P >= 0.01:
        return f"{outcome} It does not reject a shared covariance at the 1% level."
    text = f"{outcome} The groups seem to differ in spread, though heavy tails also set it off."
    return f"{text} Either way, take the posteriors as rough." if result.model.linear else text


def _normality(result: Result) -> None:
    model, labels = result.model, result.data.row_labels
    residuals = outliers.score_residuals(model)
    far = outliers.far_rows(residuals)
    beyond = "further from the group's mean on LD1 than chance explains"
    if len(far):
        rows = by_number(len(far), "One row lies", f"{len(far):,} rows lie")
        say(f"""**Normality.** {rows} {beyond}. The furthest is {name(labels.name)}
        {name(labels[far[0]])}, at {number(abs(residuals[far[0]]), 1)} standard deviations.""")
    else:
        say(f"**Normality.** No row lies {beyond}.")
    caption = """Normal scores follow the sloping line (left), and independent ones show no runs
    (right), though a sorted table drifts."""
    if len(residuals) > MOST_DOTS:
        caption += " A sample is drawn, with the extremes."
    figure(
        _plot(residuals, model.group_numbers, model.sizes.index),
        caption,
        alt="A normal quantile plot of the residual scores, beside the same in row order.",
    )


def _plot(residuals: Array, numbers: Array, labels: pd.Index) -> Figure:
    drawing, (left, right) = canvas(2, 2.8, sharey=True)
    expected = outliers.normal_quantiles(residuals)
    order = expected.argsort()
    rows = np.union1d(style.some_rows(numbers, MOST_DOTS), [order[:EXTREMES], order[-EXTREMES:]])
    for k, group in enumerate(labels):
        own = rows[numbers[rows] == k]
        left.plot(expected[own], residuals[own], label=label(group), **dots(k))
        right.plot(own + 1, residuals[own], **dots(k))
    left.axline((0, 0), slope=1, color=GREY, linewidth=1)
    right.axhline(0, color=GREY, linewidth=1)
    left.set(xlabel="expected if normal", ylabel="residual on LD1, in SDs")
    right.set(xlabel="position in the table")
    right.locator_params(axis="x", nbins=4, integer=True)
    legend(drawing, left)
    return drawing
