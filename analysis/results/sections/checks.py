"""The section on whether the assumptions hold."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.display import output, style
from analysis.display.figures import figure
from analysis.display.output import if_defined, say
from analysis.display.style import GREY, canvas, dots, label, legend
from analysis.display.words import count, name, names, number, p_is, percent, significant
from analysis.errors import Undefined
from analysis.models import statistics
from analysis.models.arrays import Array
from analysis.models.model import Model
from analysis.models.statistics import assumptions
from analysis.results.projection import project
from analysis.results.result import Result
from analysis.results.sections.phrases import by_number, why_untested

ALARM = 0.01  # the share of normal tables on which a check may raise an alarm
MARDIA_ALARM = 0.001  # holds his two tests to that share, though their P run low in small groups
LOW_TOLERANCE = 0.001  # below this, SPSS leaves a predictor out
PANEL_DOTS = 400  # in each of two panels
EXTREMES = 10  # the furthest rows, which are drawn even if the rest are a sample


def show(result: Result) -> None:
    output.section("Checks", "checks")
    say(f"**Independence.** {_independence(result)}")
    with if_defined("Box's M, the test of equal covariances,"):
        say(f"**Equal covariances (Box's M).** {_equal_covariances(result)}")
    with if_defined("Mardia's test of multivariate normality"):
        say(f"**Multivariate normality (Mardia).** {_normality(result)}")
    with if_defined("The check for outliers"):
        distances = assumptions.row_distances(result.model)
        say(f"**Outliers.** {_outliers(distances, result.data.row_labels)}")
        _show_distances(result, distances)


def near_copies(model: Model) -> str:
    """Return a warning to set beside the coefficients if predictors nearly copy others, or "".

    Shrinkage and principal components already tame such predictors.
    """
    if not model.plain:
        return ""
    try:
        tolerances = statistics.tolerances(model)
    except Undefined:
        return ""
    low = tolerances[(tolerances > 0) & (tolerances < LOW_TOLERANCE)].sort_values(kind="stable")
    if low.empty:
        return ""
    return f"""{names(low.index)} can almost be computed from other predictors (tolerance as low as
    {significant(low.min(), 1)}; SPSS drops a predictor below {LOW_TOLERANCE}), so
    {by_number(len(low), "its coefficient is", "their coefficients are")} unstable and offset by
    others, and must not be read singly."""


def _independence(result: Result) -> str:
    unit = result.unit
    if unit.source == "runs":
        return """Neighbouring rows are more alike than sorting explains. If several come from one
        person, specimen or batch, an error rate by row is too low, and so is every *P* value."""
    if unit.members is not None:
        return f"""The error rate needs the {unit.plural} to be independent of each other, and like
        those to come. It needs no other assumption, but the posteriors do."""
    text = """The error rate needs rows that are independent, and like the cases to come. If several
    are of one person, specimen or batch, it is too low. Only the study's design can settle that."""
    if sets := result.sets:
        text += f" These rows come from {sets.counted}, and the figure holds for those alone."
    if result.by_runs:
        text += f""" Neighbouring rows are somewhat alike, and holding out runs of them gives an
        error of {percent(result.by_runs.error)}."""
    sample = result.model.sample
    if copies := len(sample.x) - sample.distinct_rows(sample.whole)[0]:
        text += f""" Here {count(copies, "row")} {by_number(copies, "repeats", "repeat")} the values
        of another in the same group, as coarse measurements or pasting would cause."""
    return f"{text} The other assumptions affect the tests and posteriors."


def _equal_covariances(result: Result) -> str:
    if reason := why_untested(result):
        raise Undefined(reason)
    model = result.model
    box = statistics.box_m(model)
    sentences = [
        f"""The test of Box (1949) gives *M* = {number(box.M, 3)}, or chi-square
        {number(box["chi-square"], 3)} on {count(box.df, "degree")} of freedom ({p_is(box.P)})."""
    ]
    if box.predictors < len(model.in_use.names):
        sentences.append(f"""That is for the {count(box.predictors, "measurement")} alone: with the
        two-valued predictors, a group's covariance is singular.""")
    fair_p = box["small-sample P"]
    if box.P < ALARM <= fair_p:
        sentences.append(f"""That formula rejects too often with so few rows in a group, and the
        exact mean and variance of *M* give {p_is(fair_p)}.""")
    if max(box.P, fair_p) >= ALARM:
        sentences.append(f"It does not reject a shared covariance at the {ALARM:.0%} level.")
    else:
        sentences.append("The groups seem to differ in spread, though heavy tails also set it off.")
        if model.linear:
            sentences.append("Either way, take the posteriors as rough.")
    return " ".join(sentences)


def _normality(result: Result) -> str:
    if reason := why_untested(result):
        raise Undefined(reason)
    model = result.model
    tests = statistics.mardia(model)
    sentences = [
        f"""Within the groups, the skewness of Mardia (1970) has chi-square
        {number(tests["chi-square"], 1)} on {count(tests.df, "degree")} of freedom
        ({p_is(tests["P of skewness"])}), and his kurtosis has *z* = {number(tests.z, 1)}
        ({p_is(tests["P of kurtosis"])})."""
    ]
    if assumptions.is_indicator(model.in_use).any():
        sentences.append("Two-valued predictors, which cannot be normal, are left out.")
    if tests.rows < model.sizes.sum():
        sentences.append(f"""The tests use {count(tests.rows, "row")}, from {tests.groups:.0f} of
        the {len(model.sizes)} groups.""")
    faults = []
    if tests["P of skewness"] < MARDIA_ALARM:
        faults.append("are skewed")
    if tests["P of kurtosis"] < MARDIA_ALARM:
        faults.append("have heavy tails" if tests.z > 0 else "have short tails")
    if faults:
        sentences.append(f"""The measurements are not normal: they {" and ".join(faults)}. The
        left-out error does not assume normality, but the posteriors and *P* values do.""")
    else:
        sentences.append(f"Neither rejects normality at the {MARDIA_ALARM:.1%} level.")
    return " ".join(sentences)


def _outliers(distances: pd.DataFrame, row_labels: pd.Index) -> str:
    far = distances.distance[distances.P * len(distances) < ALARM]
    beyond = "further from the group's mean than chance explains"
    if far.empty:
        return f"No row lies {beyond}."
    rows = by_number(len(far), "One row lies", f"{len(far):,} rows lie")
    furthest = by_number(len(far), "It", "The furthest")
    return f"""{rows} {beyond}. {furthest} is {name(row_labels.name)}
    {name(row_labels[far.idxmax()])}, at a Mahalanobis distance of {number(far.max(), 1)}."""


def _show_distances(result: Result, distances: pd.DataFrame) -> None:
    model = result.model
    extremes = distances.distance.round(9).nlargest(EXTREMES).index
    rows = np.union1d(style.some_rows(model.group_numbers, PANEL_DOTS), extremes)
    caption = f"""Which rows stand out? If the {distances.attrs["space"]} are normal, the distances
    from the groups' means follow the sloping line (left). Independent rows show no runs (right),
    though a sorted table drifts."""
    alt = "A quantile plot of the rows' distances, beside their residual scores in row order."
    if len(rows) < len(distances):
        caption += f" A sample of {len(rows):,} rows is drawn, with the furthest."
    if len(model.sizes) > style.MOST_KEYS:
        caption += " The groups are too many for a key, and are marked as in the plot of scores."
    figure(_plot(model, distances, rows, result.data.groups.name), caption, alt)


def _plot(model: Model, distances: pd.DataFrame, rows: Array, column: object) -> Figure:
    drawing, (left, right) = canvas(2, 3)
    view, numbers = project(model), model.group_numbers
    residuals = view.points.to_numpy()[:, 0] - view.centres[numbers, 0]
    for k, group in enumerate(model.sizes.index):
        own, look = rows[numbers[rows] == k], dots(k, markersize=4)
        left.plot(distances.expected[own], distances.distance[own], label=label(group), **look)
        right.plot(own + 1, residuals[own], **look)
    middle = distances.expected.median()
    left.axline((middle, middle), slope=1, color=GREY, linewidth=1)
    left.set(xlabel="distance expected if normal", ylabel="Mahalanobis distance")
    right.axhline(0, color=GREY, linewidth=1)
    right.set(xlabel="position in the table", ylabel=f"residual on {view.points.columns[0]}")
    right.locator_params(axis="x", nbins=4, integer=True)
    legend(drawing, left, column)
    return drawing
