"""The one analysis of a run: the rule, the error to quote, and what the report sets beside it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.inputs.data import Data
from analysis.inputs.errors import Undefined
from analysis.inputs.parameters import ANALYSING, DEFAULTS
from analysis.models.methods import REGISTRY
from analysis.models.methods.base import Method
from analysis.models.methods.lda import LDA
from analysis.models.methods.selection import Selected, counts_to_try
from analysis.models.model import Model
from analysis.models.procedure import Procedure
from analysis.models.table.arguments import with_clusters
from analysis.resampling import budget, plans, roc
from analysis.resampling.bootstrap import Bootstrap, resample
from analysis.resampling.new_cases import Holdout, classify_unknown, holdout
from analysis.resampling.outcome import Validation
from analysis.resampling.quoting import Quote, quote
from analysis.resampling.validation import validate

THREADED = 300  # rows and predictors


def analyse(data: Data, **options: Any) -> "Analysis":
    """Fit and validate a table that `read_table` has read, spending what its size allows.

    The options are the report's parameters for the rule and its error: method, priors,
    components, select, threshold, positive, seed, n_resamples, stratified, n_folds and n_repeats.
    """
    if unknown := options.keys() - ANALYSING:
        raise TypeError(f"analyse() got an unexpected keyword argument {unknown.pop()!r}")
    # On small matrices more threads gain nothing, and they crawl if another program wants a core.
    with threadpool_limits(1 if min(data.features.shape) < THREADED else None):
        return Analysis(data, DEFAULTS.pick(ANALYSING) | options)


class Analysis:
    """A member is None where the table does not call for it; `skipped` has any other reason."""

    quoted: Validation | None = None  # the headline; None if a group lies in one cluster
    by_row: Validation | None = None  # as if the rows of a cluster were independent
    by_runs: Validation | None = None  # holding out runs of neighbouring rows
    leave_one_out: Validation | None = None  # usually the same
    k_fold: Validation | None = None  # the chosen procedure, with all its repeats
    compared: Validation | None = None  # the same, on just the repeats of `comparison`
    bootstrap: Bootstrap | None = None
    curve: pd.DataFrame | None = None  # the left-out error against the number of predictors
    curve_scheme: str | None = None

    def __init__(self, data: Data, options: dict[str, Any]) -> None:
        self.data, self.options = data, options
        self.automatic = options["method"] == "auto"
        self.comparison: dict[str, Validation] = {}
        self.skipped: dict[str, str] = {}

        passed = ("method", "priors", "components", "select", "threshold", "positive")
        chosen = {name: options[name] for name in passed}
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
        self._compare(self.quoted)
        self._bootstrap()
        self._trace_curve()

    @property
    def rivals(self) -> dict[str, Validation]:
        """The compared methods, less the one that is the rule itself."""
        return {name: each for name, each in self.comparison.items() if each is not self.compared}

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

    def _work(self, method: Method) -> float:
        return method.work(*self.procedure.sample.dimensions)

    def _folds(self, n_repeats: int) -> plans.Folds:
        sample = self.procedure.sample
        n_folds = min(self.options["n_folds"], sample.units.count)
        return plans.Folds(sample, n_folds, n_repeats, self.options["seed"])

    def _quote(self, procedure: Procedure) -> Quote:
        return quote(procedure, self.options["n_folds"], self.options["seed"])

    def _affordable_folds(self, work: float) -> plans.Folds:
        n_folds, wanted = self.options["n_folds"], self.options["n_repeats"]
        return self._folds(budget.n_repeats(work, n_folds, wanted))

    def _possible_rivals(self) -> list[Method]:
        """Every method that exists for this table and is affordable, on all the predictors."""
        procedure, components, rivals = self.procedure, self.options["components"], []
        for method in REGISTRY:
            [rival] = method.variants(
                procedure.sample, None if components == "best" else components
            )
            cost = self.options["n_folds"] * self._work(rival)
            try:
                if rival != procedure.method and cost > budget.RIVAL:
                    raise Undefined(budget.TOO_SLOW)
                rival.check(procedure.sample)
                rivals.append(rival)
            except Undefined as reason:
                self.skipped[rival.name] = str(reason)
        return rivals

    def _compare(self, quoted: Validation) -> None:
        """The rivals get as many of the chosen procedure's repeats as the dearest can afford."""
        procedure, rivals = self.procedure, self._possible_rivals()
        folds = self._affordable_folds(self._work(procedure.method))
        self.k_fold = quoted
        if quoted.scheme != folds.scheme:
            [self.k_fold] = validate(procedure, [procedure.method], folds, keep_odds=False)
        folds = self._affordable_folds(max(map(self._work, [procedure.method, *rivals])))
        self.compared = replace(
            self.k_fold, scheme=folds.scheme, classes=self.k_fold.classes[: folds.n_repeats]
        )

        others = [rival for rival in rivals if rival != procedure.method]
        validated = validate(procedure, others, folds, keep_odds=False)
        outcomes = dict(zip(others, validated, strict=True))
        for rival in rivals:
            if rival in outcomes and outcomes[rival].n_singular:
                self.skipped[rival.name] = "a group's covariance is singular in some of the folds"
            else:
                self.comparison[rival.name] = outcomes.get(rival, self.compared)

    def _bootstrap(self) -> None:
        procedure, options = self.procedure, self.options
        count = options["n_resamples"]
        if count == "auto":
            count = budget.n_resamples(self._work(procedure.method))
        if not count:
            self.skipped["bootstrap"] = budget.TOO_SLOW
            return
        draws = plans.Draws(procedure.sample, count, options["stratified"], options["seed"])
        self.bootstrap = resample(procedure, self.model, draws)

    def _trace_curve(self) -> None:
        """What `select` would give with each count, for the method of the fitted rule."""
        procedure, sample = self.procedure, self.procedure.sample
        inner = LDA() if self.automatic else self.model.fitted.method
        methods = [Selected(inner, count, sample.terms) for count in counts_to_try(sample)]
        if len(methods) < 2:
            return
        shape = sample.dimensions
        work = methods[-1].search_work(*shape) + sum(each.refit_work(*shape) for each in methods)
        choices = [plans.LeaveOut(sample), self._folds(1)]
        affordable = [plan for plan in choices if len(plan) * work <= budget.CURVE]
        if not affordable:
            self.skipped["curve"] = budget.TOO_SLOW
            return
        outcomes = validate(procedure, methods, affordable[0], keep_odds=False)
        rows = [[outcome.error, *outcome.interval] for outcome in outcomes]
        counts = pd.Index([method.count for method in methods], name="predictors")
        entered = methods[-1].order_of_entry(sample)
        curve = pd.DataFrame(rows, counts, ["error", "low", "high"]).assign(entered=entered)
        self.curve, self.curve_scheme = curve.dropna(), affordable[0].scheme
