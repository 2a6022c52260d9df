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

SERIOUS_LOSS = 0.5  # of the advantage
SLIGHT_LOSS = 0.25  # with more, noise in unnamed subjects beats guessing in over 5% of tables
# A column's heading gives the word for its sets, if it holds one of these.
NOUN = re.compile(
    "subject|patient|participant|respondent|individual|speaker|animal|rat|bird|plant|tree|specimen"
    "|donor|sample|family|household|litter|nest|tank|cage|pond|chamber|plate|batch|plot|block|farm"
    "|school|hospital|centre|center|firm|site|area|location|station|town|county|state|country"
)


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
        return re.sub("y$", "ie", self.noun).replace("batch", "batche") + "s"

    @property
    def counted(self) -> str:
        """The number of units in words, such as "32 subjects"."""
        return f"{self.count:,} {self.plural}"

    @property
    def made_of(self) -> str:
        """Which rows make up a unit of several, as Markdown."""
        if self.column is None:
            return "neighbouring rows" if self.source == "runs" else "identical rows"
        but = " but for the replicate" if self.source == "stem" else ""
        return f"rows with the same *{name(self.column)}*{but}"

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
    """A column on which the result rests, and the validation without it, with its error."""

    column: str
    error: float
    validation: Validation


def hold_out(procedure: Procedure, unit: Unit | None, options: dict[str, Any]) -> Estimate | None:
    """Validate the procedure with these units held out, unless some group lies in just one."""
    if unit is None:
        return None
    procedure = replace(procedure, sample=with_clusters(procedure.sample, unit.members))
    if len(procedure.sample.lone_groups):
        return None
    return Estimate(unit, procedure, quote(procedure, options["n_folds"], options["seed"]))


def share_lost(before: Validation, after: Validation, model: Model) -> float:
    """Return the share of the advantage that a refit takes, or 0 if there was no clear one."""
    was, now = against_guessing(before, model), against_guessing(after, model)
    return (now.error - was.error) / (was.guessing - was.error) if was.won else 0


def survives(quoted: Validation, doubt: Estimate, model: Model) -> bool:
    """Say whether the claim to beat guessing holds under a doubt that does not lead.

    The interval from a few sets bears no verdict, so the claim is then made for those sets alone.
    """
    if doubt.unit.are_few and doubt.unit.column:
        return True
    is_slight = share_lost(quoted, doubt.validation, model) <= SLIGHT_LOSS
    return is_slight or against_guessing(doubt.validation, model).won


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
    for size in ("components", "screen", "select"):
        if is_count(chosen[size]):
            chosen[size] = min(chosen[size], n_others)
    try:
        procedure = Procedure.of(others, data.groups, clusters=lead.unit.members, **chosen)
        without = quote(procedure, options["n_folds"], options["seed"]).quoted
    except (InputError, Undefined):  # the other columns do not admit the method
        return None
    is_serious = share_lost(lead.validation, without, model) >= SERIOUS_LOSS
    return Reliance(column, without.error, without) if is_serious else None


def strengths(data: Data) -> pd.Series:
    """Return the share of each column's variance that the groups explain, less that of chance.

    This orders numeric columns as F does. A text column has the sum over its indicators.
    """
    x, codes = data.features, pd.factorize(data.groups)[0]
    shares = np.bincount(codes) / len(codes)
    explained = shares @ (x.groupby(codes).mean() - x.mean()) ** 2 / x.var(ddof=0)
    return (explained - (len(shares) - 1) / len(codes)).groupby(data.feature_columns).sum()
