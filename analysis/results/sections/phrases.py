"""Wording that several sections share."""

import pandas as pd

from analysis.display.words import name, names, percent
from analysis.models import statistics
from analysis.models.model import Model
from analysis.resampling.outcome import Validation
from analysis.results.result import Result

MOST_GROUPS = 11  # a table with a column for each of more groups is folded
MOST_PREDICTORS = 25  # up to here a table has a row for each
STRONGEST = 10  # and beyond, a row for this many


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
    if result.unit.members is None:
        return None
    return f"the rows of one {result.unit.noun} are not independent"


def listed_predictors(model: Model) -> pd.Index:
    """Return the predictors that get a row in a table: those in the rule, or the strongest."""
    if model.selected:
        return model.in_use.names[:MOST_PREDICTORS]
    f = statistics.variable_tests(model).F.fillna(-1)
    if len(f) <= MOST_PREDICTORS:
        return f.index
    return f.index[f.rank(method="first", ascending=False) <= STRONGEST]


def which_are_listed(model: Model) -> str:
    """Return a sentence for the caption of such a table, unless it lists them all."""
    p = len(model.deviations)
    if model.selected:
        kept = len(model.selected)
        which = "" if kept <= MOST_PREDICTORS else f"first {MOST_PREDICTORS} of the {kept:,} "
        return f"Only the {which}predictors in the rule are listed."
    if p > MOST_PREDICTORS:
        return f"Only the {STRONGEST} predictors of largest *F*, out of {p:,}, are listed."
    return ""


def rule_title(model: Model) -> str:
    return model.title


def proviso(result: Result) -> str:
    return ""
