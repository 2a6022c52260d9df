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
from analysis.results.sections import rule
from analysis.results.sections.phrases import (
    MOST_PREDICTORS,
    listed_predictors,
    which_are_listed,
    why_untested,
)

MOST_FUNCTIONS = 4


def show(result: Result) -> None:
    model = result.model
    output.appendix("The discriminant functions", "functions")
    if model.linear:
        _separation(model)
        _coefficients(model)
        _classification(model)
    else:
        say(f"Canonical functions belong to LDA, and {model.title} has none.")
    with if_defined("A test of all the predictors together"):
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
    caption = "The centroids, or mean scores, measured from the mean of all rows."
    table(model.centroids.iloc[:, :MOST_FUNCTIONS], caption, lambda value: number(value, 4))
    distances = statistics.group_distances(model)
    if len(distances) == 2:
        squared = distances.iloc[0, 1]
        say(f"""The Mahalanobis distance between the groups is {significant(squared**0.5)}, and its
        square is {significant(squared, 6)}.""")
    else:
        caption = "Squared Mahalanobis distances between the groups."
        table(distances.rename_axis(columns=None), caption, number)


def _coefficients(model: Model) -> None:
    listed, functions = listed_predictors(model), model.eigenvalues.index[:MOST_FUNCTIONS]
    kinds = {"raw": model.coefficients, "standardised": statistics.standardised_coefficients(model)}
    with if_defined("The structure matrix"):
        kinds["structure"] = statistics.structure_matrix(model)
    kinds = {kind: values.loc[listed, functions] for kind, values in kinds.items()}
    if len(listed) == len(model.in_use.names):
        constants = model.score_constants[functions].to_frame("constant").T
        kinds["raw"] = pd.concat([kinds["raw"], constants])
    formats = {kind: lambda value: number(value, 6) for kind in kinds}
    formats["raw"] = lambda value: significant(value, 6)

    say(f"""A standardised coefficient is the raw one times the predictor's within-group standard
    deviation, and depends on which others are in the rule. A structure coefficient, its
    within-group correlation with the score, is steadier. {which_are_listed(model)}""")
    if len(functions) == 1:
        columns = {kind: values.LD1.reset_index(drop=True) for kind, values in kinds.items()}
        together = pd.concat(columns, axis=1).set_axis(kinds["raw"].index)
        table(together, f"The coefficients of LD1: {listing(kinds)}.", formats)
        return
    for kind, values in kinds.items():
        table(values, f"{kind.capitalize()} coefficients.", formats[kind])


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
        "Bartlett's tests of plain LDA's functions. Each row tests those that it names.",
        {
            "Wilks' lambda": lambda value: significant(value, 8),
            "chi-square": lambda value: number(value, 3),
            "P": p_value,
        },
    )
    tests = statistics.manova(result.model)
    caption = "Four tests that the group means are equal, with their *F* approximations."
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
    table(
        model.confusion,
        f"""The rule on its own rows: {count(round(error * rows), "mistake")} in {rows:,}, or
        {percent(error)}. This apparent error is optimistic.""",
    )
