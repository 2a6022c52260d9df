"""The one analysis of a run: the rule, the error to quote, and what the report sets beside it."""

from functools import cached_property
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.errors import InputError, Undefined
from analysis.models.model import Model
from analysis.models.procedure import FITTING, Procedure
from analysis.parameters import ANALYSING, DEFAULTS
from analysis.reading.data import Data
from analysis.resampling import budget, plans, roc
from analysis.resampling.bootstrap import Bootstrap
from analysis.resampling.outcome import Validation
from analysis.results import doubts
from analysis.results.comparison import Comparison
from analysis.results.curve import error_curve
from analysis.results.doubts import Estimate, Reliance, Unit
from analysis.results.new_cases import TestSet, classify, score_test_set
from analysis.results.verdicts import against_guessing

THREADED = 300  # rows and predictors; on smaller matrices, more threads gain nothing


def analyse(data: Data, **options: Any) -> "Result":
    """Fit and validate a table that `read_table` has read, spending what its size allows.

    The options are the report's parameters for the rule and its error: method, priors,
    components, transform, screen, select, threshold, positive, seed, n_resamples, stratified,
    n_folds and n_repeats.
    """
    if not isinstance(data, Data):
        raise InputError(
            f"analyse() takes what read_table returns, not a {type(data).__name__}. Name the "
            'column of groups there, as in analyse(read_table(frame, group="species")).'
        )
    if unknown := options.keys() - ANALYSING:
        raise TypeError(f"analyse() got an unexpected keyword argument {unknown.pop()!r}")
    with threadpool_limits(1 if min(data.features.shape) < THREADED else None):
        return Result(data, DEFAULTS.pick(ANALYSING) | options)


class Result:
    """A fitted rule, its error, and the tests of the doubts about that error.

    An attribute is None if the table does not call for it. If it is None for another reason,
    `skipped` gives that reason.
    """

    unit: Unit  # what the quoted figure holds out
    sets: Unit | None  # `data.sets`, whether or not they can be held out
    estimates: list[Estimate]  # by rows or clusters, and then under each doubt
    quoted: Validation | None = None  # the headline; None if a group lies in one cluster
    by_row: Validation | None = None  # holding out single rows, where the headline does not
    by_sets: Validation | None = None  # holding out each of `data.sets`
    by_runs: Validation | None = None  # holding out each of `data.runs`
    rests_on: Reliance | None = None  # a column without which half of the advantage goes
    leave_one_out: Validation | None = None  # the same as `quoted`, unless k-fold replaces it
    rivals: Comparison | None = None  # other methods on the same folds
    bootstrap: Bootstrap | None = None
    curve: pd.DataFrame | None = None  # the left-out error against the number of predictors
    curve_scheme: str | None = None

    def __init__(self, data: Data, options: dict[str, Any]) -> None:
        self.data, self.options = data, options
        self.automatic = options["method"] == "auto"
        self.skipped: dict[str, str] = {}

        chosen = {name: options[name] for name in FITTING}
        self.procedure = Procedure.of(data.features, data.groups, clusters=data.clusters, **chosen)
        self.model = Model.of(self.procedure)
        data.cases.require(self.model.needs)
        self.lone_groups = list(self.procedure.sample.lone_groups)

        lead = self._test_doubts()
        if lead is None:
            return
        self.quoted, self.leave_one_out, reason = lead.quote
        if reason:
            self.skipped["leave-one-out"] = reason
        self.rests_on = doubts.rests_on(data, lead, self.model, options)
        other_plans = [each.procedure for each in self.estimates if each is not lead]
        self.rivals = Comparison(self.procedure, self.model, self.quoted, other_plans, options)
        self.skipped |= self.rivals.skipped
        self._bootstrap()
        try:
            self.curve, self.curve_scheme = error_curve(self.procedure, self.model, options)
        except Undefined as cause:
            self.skipped["curve"] = str(cause)

    def _test_doubts(self) -> Estimate | None:
        """Validate with each kind of unit held out, and adopt and return the one that leads."""
        data, rows = self.data, Unit("rows", None, len(self.data.groups))
        clustered = self.procedure.sample.units.clustered
        self.unit = Unit.of(data.clusters, data.cluster_source) if clustered else rows
        self.sets = None if data.sets is None else Unit.of(data.sets, data.set_source)
        runs = None if data.runs is None else Unit.of(data.runs, "runs")
        first, by_sets, by_runs = (
            doubts.hold_out(self.procedure, unit, self.options)
            for unit in (self.unit, self.sets, runs)
        )
        self.by_sets = by_sets.validation if by_sets else None
        self.by_runs = by_runs.validation if by_runs else None
        self.estimates = [each for each in (first, by_sets, by_runs) if each and first]

        lead = first
        for doubt in self.estimates[1:]:
            lost = doubts.share_lost(self.estimates[0].validation, doubt.validation, self.model)
            if lost >= doubts.SERIOUS_LOSS:
                lead, self.unit, self.procedure = doubt, doubt.unit, doubt.procedure
                self.model = Model.of(self.procedure)  # shrinkage and choices go by the units
                break
        if self.unit is not rows:
            by_row = doubts.hold_out(self.procedure, rows, self.options) if clustered else first
            self.by_row = by_row.validation if by_row else None
        return lead

    @property
    def question(self) -> str:
        """The question that the quoted figure answers, such as "for a case from a new subject"."""
        if self.sets is None or self.quoted in (self.by_sets, self.by_runs):
            return self.unit.question
        noun = self.unit.noun if self.unit.column else "case"
        return f"for a new {noun} from these {self.sets.counted}"

    @property
    def independent(self) -> bool:
        """Whether nothing suggests that some rows belong together."""
        return all(each is None for each in (self.data.clusters, self.data.sets, self.data.runs))

    @property
    def k_fold(self) -> Validation | None:
        return self.rivals.k_fold if self.rivals else None

    @property
    def comparison(self) -> dict[str, Validation]:
        return self.rivals.validations if self.rivals else {}

    @property
    def beats_guessing(self) -> bool:
        """Whether the rule clearly beats guessing, however the rows are held out.

        If a few sets lead, nothing is claimed, because their interval bears no verdict.
        """
        if self.quoted is None or self.unit.are_few:
            return False
        others = [each for each in self.estimates if each.unit is not self.unit]
        won = against_guessing(self.quoted, self.model).won
        return won and all(doubts.survives(self.quoted, each, self.model) for each in others)

    @cached_property
    def measures(self) -> pd.DataFrame | None:
        """Sensitivity, specificity and the like from the quoted validation, for two groups."""
        if self.quoted is None or len(self.model.sizes) != 2:
            return None
        return roc.measures(self.quoted, self.model.positive)

    @cached_property
    def new_cases(self) -> pd.DataFrame:
        return classify(self.data, self.model)

    @cached_property
    def test(self) -> TestSet | None:
        return score_test_set(self.data, self.model, self.new_cases)

    def _bootstrap(self) -> None:
        procedure, options = self.procedure, self.options
        count = options["n_resamples"]
        if count == "auto":
            count = budget.n_resamples(procedure.work)
        if not count:
            self.skipped["bootstrap"] = budget.TOO_SLOW
            return
        draws = plans.Draws(procedure.sample, count, options["stratified"], options["seed"])
        self.bootstrap = Bootstrap(procedure, self.model, draws)
