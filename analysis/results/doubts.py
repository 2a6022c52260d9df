"""Test each doubt about an error rate by a refit.

A rule's advantage is the error of guessing, less the rule's left-out error. A doubt matters if the
refit that removes it takes away half of that advantage.

| Doubt                         | Refit                    | If it matters                      |
|-------------------------------|--------------------------|------------------------------------|
| The rows fall into a few sets | holding out each set     | that figure is quoted              |
| Neighbouring rows are alike   | holding out runs of them | that figure is quoted              |
| One column carries the result | without that column      | the first finding names the column |
"""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.display.words import name
from analysis.errors import InputError, Undefined
from analysis.models.arguments import is_count, with_clusters
from analysis.models.model import Model
from analysis.models.procedure import FITTING, Procedure
from analysis.reading.columns.identifiers import MANY_SETS
from analysis.reading.data import Data
from analysis.resampling import budget
from analysis.resampling.outcome import Validation
from analysis.resampling.validation import Quote, quote
from analysis.results.verdicts import against_guessing

# A column's heading gives the word for its sets, if it holds one of these.
NOUN = re.compile(
    "subject|patient|participant|respondent|person|individual|speaker|animal|mouse|rat|bird|fish"
    "|child|chick|dog|cow|plant|tree|specimen|donor|sample|family|household|litter|nest|colony"
    "|tank|cage|pen|pond|chamber|plate|batch|plot|block|farm|school|class|hospital|clinic|centre"
    "|center|firm|company|team|site|area|place|location|station|town|city|district|county|state"
    "|region|country|session|day"
)
PLURALS = {"person": "people", "mouse": "mice", "fish": "fish", "child": "children"}


@dataclass(frozen=True, eq=False)
class Unit:
    """What is held out together: one row, or all the rows of a subject, a set or a run."""

    source: str  # "rows", "runs", or how the sets were found, as in `Data.cluster_source`
    members: pd.Series | None  # each row's unit, numbered from 1; None for single rows
    count: int

    @classmethod
    def of(cls, members: pd.Series, source: str | None) -> "Unit":
        return cls(source or "named", members, members.nunique())

    @property
    def column(self) -> str | None:
        """The column that marks the units, if one does."""
        if self.members is None or self.source in ("runs", "repeats"):
            return None
        return str(self.members.name)

    @property
    def noun(self) -> str:
        """The table's own word for one unit, where it has one. It is never a user's text."""
        if self.column is None:
            return {"rows": "row", "runs": "run", "repeats": "case"}[self.source]
        words = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", self.column)]
        known = [word for word in words if NOUN.fullmatch(word) and self.source != "stem"]
        are_ids = self.source == "stem" or not {"id", "subj", "name"}.isdisjoint(words)
        return known[-1] if known else "subject" if are_ids else "set"

    @property
    def plural(self) -> str:
        regular = re.sub("(?<=[^a])y$", "ie", re.sub("(ch|ss)$", r"\1e", self.noun)) + "s"
        return PLURALS.get(self.noun, regular)

    @property
    def counted(self) -> str:
        """The number of units in words, such as "32 subjects"."""
        return f"{self.count:,} {self.plural}"

    @property
    def made_of(self) -> str:
        """Which rows make up a unit of several, as Markdown."""
        if self.source == "stem":
            return f"rows whose *{name(self.column)}* differs only in the replicate"
        if self.column:
            return f"rows with the same *{name(self.column)}*"
        return "neighbouring rows" if self.source == "runs" else "identical rows"

    @property
    def are_few(self) -> bool:
        """Whether there are too few sets for their interval to bear a verdict."""
        return self.members is not None and self.count < MANY_SETS

    @property
    def question(self) -> str:
        """The question that is answered by holding out these units."""
        if self.source == "runs":
            return "for a case from a new subject or batch"
        return f"for a case from a new {self.noun}" if self.column else "for a new case"


class Estimate(NamedTuple):
    """The error of the user's procedure, under one way of holding rows out."""

    unit: Unit
    procedure: Procedure
    quote: Quote

    @property
    def validation(self) -> Validation:
        return self.quote.quoted


class Reliance(NamedTuple):
    """A column on which the result rests, and the validation without it."""

    column: str
    validation: Validation

    @property
    def error(self) -> float:
        return self.validation.error


def hold_out(procedure: Procedure, unit: Unit, options: dict[str, Any]) -> Estimate | None:
    """Validate the procedure with these units held out. Return None if a group lies in just one."""
    sample = with_clusters(procedure.sample, unit.members)
    if len(sample.lone_groups):
        return None
    procedure = replace(procedure, sample=sample)
    return Estimate(unit, procedure, quote(procedure, options["n_folds"], options["seed"]))


def loses_half(before: Validation, after: Validation, model: Model) -> bool:
    """Say whether the rule beat guessing `before` a refit, and has lost half of that `after`."""
    was, now = against_guessing(before, model), against_guessing(after, model)
    return was.won and now.guessing - now.error <= (was.guessing - was.error) / 2


def survives(doubt: Estimate, model: Model) -> bool:
    """Say whether the claim to beat guessing holds under a doubt that does not lead.

    An interval from a few sets bears no verdict, and the claim is only made for those same sets.
    The interval from runs is wide even with no mistakes, so halving the error of guessing will do.
    """
    contest = against_guessing(doubt.validation, model)
    if doubt.unit.source != "runs":
        return doubt.unit.are_few or contest.won
    return contest.won or contest.error <= contest.guessing / 2


def leading(first: Estimate, doubts: list[Estimate], model: Model) -> Estimate:
    """Return the estimate to quote: the first doubt that matters, or else the `first` estimate."""
    serious = (each for each in doubts if loses_half(first.validation, each.validation, model))
    return next(serious, first)


def rests_on(data: Data, lead: Estimate, model: Model, options: dict[str, Any]) -> Reliance | None:
    """Refit without the strongest column, and return it if half of the advantage goes with it.

    Only a rule that halves the error of guessing is tried. A weaker one often leans on its best
    predictor, and is no sign that the group has leaked into a column.
    """
    contest = against_guessing(lead.validation, model)
    n_others = data.feature_columns.nunique() - 1
    affordable = options["n_folds"] * lead.procedure.work <= budget.RIVAL
    if contest.error > contest.guessing / 2 or not n_others or not affordable:
        return None
    strongest = strengths(data).nlargest(2)
    if n_others >= len(data.groups) and strongest.iloc[0] < 2 * strongest.iloc[1]:
        return None  # on a wide table, a column that carries the result stands far out
    column = strongest.index[0]
    others = data.features.loc[:, data.feature_columns != column]
    chosen = {name: options[name] for name in FITTING}
    chosen |= {
        name: min(value, n_others) for name, value in chosen.items() if _is_size(name, value)
    }
    try:
        procedure = Procedure.of(others, data.groups, clusters=lead.unit.members, **chosen)
        without = quote(procedure, options["n_folds"], options["seed"]).quoted
    except (InputError, Undefined):  # the other columns do not admit the method
        return None
    return Reliance(column, without) if loses_half(lead.validation, without, model) else None


def _is_size(parameter: str, value: object) -> bool:
    """Say whether a parameter counts predictors, and so cannot exceed those that are left."""
    return parameter in ("components", "screen", "select") and is_count(value)


def strengths(data: Data) -> pd.Series:
    """Return how much each column tells about the group, taken singly.

    The measure is Pillai's trace, less what chance gives to so many indicators. Among numeric
    columns, the largest trace is the largest F. For text it is Pearson's chi-square over n.
    """
    x, codes = data.features, pd.factorize(data.groups)[0]
    means, shares = x.groupby(codes).mean(), np.bincount(codes) / len(codes)
    shifts = means - x.mean()
    is_text = data.feature_columns.index != data.feature_columns.to_numpy()
    traces = (shares @ shifts**2) / x.var(ddof=0).where(~is_text, x.mean())
    traces = (
        (traces - (len(shares) - 1) / len(codes)).groupby(data.feature_columns, sort=False).sum()
    )
    for column in data.feature_columns[is_text].unique():  # add the level with no indicator
        own = data.feature_columns.index[data.feature_columns == column]
        traces[column] += shares @ shifts[own].sum(axis=1) ** 2 / (1 - x[own].mean().sum())
    return traces
