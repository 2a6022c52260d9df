"""The appendix on the discriminant functions: the tables that SPSS and SAS print."""

import numpy as np
import pandas as pd

from analysis.display import output
from analysis.display.output import if_defined, say
from analysis.display.tables import table
from analysis.display.words import count, listing, number, p_value, percent, significant
from analysis.errors import Undefined
from analysis.models import statistics
from analysis.models.model import Model
from analysis.results.result import Result
from analysis.results.sections import confusion, rule
from analysis.results.sections.checks import near_copies
from analysis.results.sections.phrases import (
    MOST_GROUPS,
    MOST_PREDICTORS,
    listed_predictors,
    which_are_listed,
    why_untested,
)

SHOWN_FUNCTIONS = 4  # so many columns of coefficients fit across a page


def show(result: Result) -> None:
    model = result.model
    output.appendix("The discriminant functions", "functions")
    if model.linear:
        _separation(model)
        _coefficients(model)
        _classification(model)
    else:
        say(f"Canonical functions belong to LDA, and {model.title} has none.")
    with if_defined("Wilks' lambda for all the predictors together"):
        _multivariate_tests(result)
    _own_rows(model)
    if model.candidates is not None:
        caption = "The candidates' mistakes in the inner cross-validation. Ties go to the simpler."
        table(model.candidates.to_frame("mistakes"), caption)


def _separation(model: Model) -> None:
    table(
        statistics.canonical_table(model),
        """The canonical functions. An eigenvalue is the between-group sum of squares of the scores
        over the within-group one.""",
        {
            "eigenvalue": lambda value: number(value, 5),
            "share": percent,
            "canonical correlation": "{:.4f}".format,
        },
    )
    table(
        model.centroids.iloc[:, :SHOWN_FUNCTIONS],
        f"The centroids, or mean scores, from the mean of all rows. {_which_functions(model)}",
        lambda value: number(value, 4),
        whole=model.centroids,
    )
    distances = statistics.group_distances(model).rename_axis(columns=None)
    if len(distances) == 2:
        squared = distances.iloc[0, 1]
        say(f"""The Mahalanobis distance between the groups is {significant(squared**0.5)}, and its
        square is {significant(squared, 6)}.""")
    elif len(distances) <= MOST_GROUPS:
        table(distances, "Squared Mahalanobis distances between the groups.", number)
    else:
        others = distances.mask(np.eye(len(distances), dtype=bool))
        nearest = pd.DataFrame({"nearest": others.idxmin(), "squared distance": others.min()})
        caption = "The squared Mahalanobis distance from each group to the nearest other."
        table(nearest, caption, {"squared distance": number}, whole=distances)


def _which_functions(model: Model) -> str:
    functions = len(model.eigenvalues)
    if functions <= SHOWN_FUNCTIONS:
        return ""
    return f"The first {SHOWN_FUNCTIONS} of {functions} functions are shown."


def _coefficients(model: Model) -> None:
    kinds = {
        "raw coefficients": model.coefficients,
        "standardised coefficients": statistics.standardised_coefficients(model),
    }
    with if_defined("The structure matrix"):
        kinds["structure matrix"] = statistics.structure_matrix(model)
    formats = {kind: lambda value: number(value, 6) for kind in kinds}
    formats["raw coefficients"] = lambda value: significant(value, 6)
    say(f"""A standardised coefficient is the raw one times the predictor's within-group standard
    deviation, and depends on which others are in the rule. The structure matrix, of within-group
    correlations with the scores, is steadier. {near_copies(model)}""")

    shown = list(model.deviations.index.get_indexer(listed_predictors(model)))
    constants = model.score_constants.to_frame("constant").T
    kinds["raw coefficients"] = pd.concat([model.coefficients, constants])
    # The constant is shown only with every coefficient that it needs.
    constant = [-1] if len(shown) == len(model.in_use.names) else []
    note = f"{which_are_listed(model)} {_which_functions(model)}"
    if len(model.eigenvalues) == 1:
        columns = {kind: values.LD1.reset_index(drop=True) for kind, values in kinds.items()}
        whole = pd.concat(columns, axis=1).set_axis(kinds["raw coefficients"].index)
        caption = f"The {listing(kinds)} of LD1. {note}"
        table(whole.iloc[shown + constant], caption, formats, whole=whole)
        return
    for kind, whole in kinds.items():
        rows = shown + constant if kind == "raw coefficients" else shown
        part = whole.iloc[rows, :SHOWN_FUNCTIONS]
        table(part, f"The {kind}. {note}", formats[kind], whole=whole)


def _classification(model: Model) -> None:
    if len(model.in_use.names) > MOST_PREDICTORS:
        return
    if len(model.sizes) == 2:  # with more groups they are in the section on the rule
        rule.classification_functions(model)
    constants, log_priors = model.classification_functions.iloc[-1], np.log(model.priors)
    parts = {"constant": constants, "log prior": log_priors, "without it": constants - log_priors}
    caption = "The classification functions' constants. Some programs leave out the log prior."
    table(pd.DataFrame(parts), caption, lambda value: number(value, 4))


def _multivariate_tests(result: Result) -> None:
    if reason := why_untested(result):
        raise Undefined(reason)
    table(
        statistics.wilks_tests(result.model),
        "Wilks' lambda and Bartlett's test. Each row tests plain LDA's functions that it names.",
        {
            "Wilks' lambda": lambda value: significant(value, 8),
            "chi-square": lambda value: number(value, 3),
            "P": p_value,
        },
    )
    tests = statistics.manova(result.model)
    caption = "MANOVA: four tests that the group means are equal, with their *F* approximations."
    if np.isnan(tests.P.iloc[-1]):
        caption += " Roy's root has none: its usual *F* is only an upper bound."
    formats = {
        "value": lambda value: significant(value, 6),
        "F": lambda value: number(value, 3),
        "df2": lambda value: number(value, 1).removesuffix(".0"),
        "P": p_value,
    }
    table(tests, caption, formats)


def _own_rows(model: Model) -> None:
    rows, error = len(model.groups), model.apparent_error
    confusion.show(
        model.confusion,
        f"""The rule on its own rows: {count(round(error * rows), "mistake")} in {rows:,}, or
        {percent(error)}. This apparent error is optimistic.""",
    )
