"""Wording that several sections share."""

import pandas as pd

from analysis.display.words import name, names, percent
from analysis.errors import Undefined
from analysis.models import statistics
from analysis.models.model import Model
from analysis.resampling.validation import Validation
from analysis.results.result import Result

GROUPS_ACROSS = 11  # a table with a column for each of more groups is folded
LISTED_PREDICTORS = 25  # up to so many, each predictor has a row in a table
LISTED_STRONGEST = 10  # and of more, only so many have


def span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}"


def mistakes_in(validation: Validation) -> str:
    """Count the mistakes, as in "4 of 324"."""
    rows = len(validation.groups)
    return f"{round(validation.error * rows):,} of {rows:,}"


def by_number(how_many: int, one: str, several: str) -> str:
    """Return the form of a word that agrees with a count."""
    return one if how_many == 1 else several


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def group(label: object) -> str:
    return f"group *{name(label)}*"


def groups(labels: pd.Index | list, most: int = 6) -> str:
    return f"{by_number(len(labels), 'group', 'groups')} {names(labels, most)}"


def why_untested(result: Result) -> str | None:
    """Complete "because ...", where the tests that take rows to be independent are withheld."""
    if result.unit.are_rows:
        return None
    return f"the rows of one {result.unit.noun} are not independent"


def require_independence(result: Result) -> None:
    if reason := why_untested(result):
        raise Undefined(reason)


def listed_predictors(model: Model) -> tuple[pd.Index, str]:
    """Return the predictors that get a row in a table, and a caption's sentence if not all do."""
    if model.selected:
        kept = len(model.selected)
        which = "" if kept <= LISTED_PREDICTORS else f"first {LISTED_PREDICTORS} of the {kept:,} "
        note = f"Only the {which}predictors in the rule are listed."
        return model.in_use.names[:LISTED_PREDICTORS], note
    f = statistics.variable_tests(model).F.fillna(-1)
    if len(f) <= LISTED_PREDICTORS:
        return f.index, ""
    note = f"Only the {LISTED_STRONGEST} predictors of largest *F*, out of {len(f):,}, are listed."
    return f.index[f.rank(method="first", ascending=False) <= LISTED_STRONGEST], note
