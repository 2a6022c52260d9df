"""The one analysis of a run: the rule, the error to quote, and what the report sets beside it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.errors import Undefined
from analysis.models.arguments import with_clusters
from analysis.models.model import Model
from analysis.models.procedure import FITTING, Procedure
from analysis.parameters import ANALYSING, DEFAULTS
from analysis.reading.data import Data
from analysis.resampling import budget, plans, roc
from analysis.resampling.bootstrap import Bootstrap, resample
from analysis.resampling.outcome import Validation
from analysis.resampling.quoting import Quote, quote
from analysis.results.comparison import Comparison
from analysis.results.curve import error_curve
from analysis.results.new_cases import Holdout, classify_unknown, holdout
from analysis.results.verdicts import against_guessing

THREADED = 300  # rows and predictors


def analyse(data: Data, **options: Any) -> "Result":
    """Fit and validate a table that `read_table` has read, spending what its size allows.

    The options are the report's parameters for the rule and its error: method, priors,
    components, select, threshold, positive, seed, n_resamples, stratified, n_folds and n_repeats.
    """
    if unknown := options.keys() - ANALYSING:
        raise TypeError(f"analyse() got an unexpected keyword argument {unknown.pop()!r}")
    # On small matrices more threads gain nothing, and they crawl if another program wants a core.
    with threadpool_limits(1 if min(data.features.shape) < THREADED else None):
        return Result(data, DEFAULTS.pick(ANALYSING) | options)


class Result:
    """A member is None where the table does not call for it; `skipped` has any other reason."""

    quoted: Validation | None = None  # the headline; None if a group lies in one cluster
    by_row: Validation | None = None  # as if the rows of a cluster were independent
    by_runs: Validation | None = None  # holding out runs of neighbouring rows
    leave_one_out: Validation | None = None  # usually the same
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
        sample = self.procedure.sample
        self.lone_groups = list(sample.lone_groups)
        if sample.units.clustered:
            self.by_row = self._quote(self._with_units(None)).quoted
        if self.lone_groups:
            return
        if data.runs is not None:
            with suppress(Undefined):  # a group may lie in one run
                self.by_runs = self._quote(self._with_units(data.runs)).quoted
        self.quoted, self.leave_one_out, reason = self._quote(self.procedure)
        if reason:
            self.skipped["leave-one-out"] = reason
        other_plans = [self._with_units(data.runs)] if self.by_runs else []
        self.rivals = Comparison(self.procedure, self.model, self.quoted, other_plans, options)
        self.skipped |= self.rivals.skipped
        self._bootstrap()
        try:
            self.curve, self.curve_scheme = error_curve(self.procedure, self.model, options)
        except Undefined as cause:
            self.skipped["curve"] = str(cause)

    @property
    def k_fold(self) -> Validation | None:
        return self.rivals.k_fold if self.rivals else None

    @property
    def comparison(self) -> dict[str, Validation]:
        return self.rivals.validations if self.rivals else {}

    @property
    def beats_guessing(self) -> bool:
        """Whether the rule clearly beats guessing, however the rows are held out."""
        figures = [each for each in (self.quoted, self.by_runs) if each]
        return bool(figures) and all(against_guessing(each, self.model).won for each in figures)

    @cached_property
    def measures(self) -> pd.DataFrame | None:
        """For two groups: sensitivity, specificity and the like, from the quoted validation."""
        if self.quoted is None or len(self.model.sizes) != 2:
            return None
        return roc.measures(self.quoted, self.model.positive)

    @cached_property
    def new_cases(self) -> pd.DataFrame:
        return classify_unknown(self.data, self.model)

    @cached_property
    def test(self) -> Holdout | None:
        return holdout(self.data, self.model)

    def _with_units(self, clusters: pd.Series | None) -> Procedure:
        return replace(self.procedure, sample=with_clusters(self.procedure.sample, clusters))

    def _quote(self, procedure: Procedure) -> Quote:
        return quote(procedure, self.options["n_folds"], self.options["seed"])

    def _bootstrap(self) -> None:
        procedure, options = self.procedure, self.options
        count = options["n_resamples"]
        if count == "auto":
            count = budget.n_resamples(procedure.work)
        if not count:
            self.skipped["bootstrap"] = budget.TOO_SLOW
            return
        draws = plans.Draws(procedure.sample, count, options["stratified"], options["seed"])
        self.bootstrap = resample(procedure, self.model, draws)
