"""Everything that is repeated in each fit: the steps, a method or a choice of one, a decision."""

from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError, Undefined
from analysis.models.arguments import Priors, is_count, prepare
from analysis.models.arrays import Array, chunks, equal_rows
from analysis.models.decision import Decision
from analysis.models.methods import REGISTRY, check_name
from analysis.models.methods.base import Fit, Method, fit_all
from analysis.models.methods.classifier import OwnClassifier, is_classifier
from analysis.models.rules import Assorted, Rules, held_out
from analysis.models.sample import Sample
from analysis.models.steps import STEPS
from analysis.models.steps.base import Pipeline

FITTING = ("method", "priors", "components", *STEPS, "threshold", "positive")  # the parameters
Components = int | float | str | None

INNER_FOLDS = 5
# A choice of method makes a left-out error vary this much more, in units of the binomial variance.
# The value was chosen by simulation.
CHOICE_VARIANCE = 1.5


@dataclass(frozen=True, eq=False)
class Procedure:
    sample: Sample
    method: Method  # with any steps before it, and any choice among candidates
    decision: Decision

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        method: Any = "lda",
        priors: Priors = "proportional",
        components: Components = None,
        *,
        threshold: float | None = None,
        positive: Any = None,
        clusters: Any = None,
        **steps: Any,
    ) -> "Procedure":
        sample = prepare(X, y, priors, clusters)
        decision = Decision.of(sample.labels, threshold, positive)
        return cls(sample, choose(sample, decision, method, components, **steps), decision)

    @property
    def work(self) -> float:
        """The work of one fit, in the units of `Method.work`."""
        return self.method.work(*self.sample.dimensions)


def choose(
    sample: Sample, decision: Decision, method: Any, components: Components = None, **steps: Any
) -> Method:
    """Return the method that the options describe.

    Each option that is "best" multiplies the candidates, and one choice is made among them all.
    """
    if unknown := steps.keys() - STEPS.keys():
        raise TypeError(f"got an unexpected keyword argument {unknown.pop()!r}")
    share = isinstance(components, Real) and 0 < float(components) < 1
    if not (components in (None, "best") or is_count(components) or share):
        raise InputError(
            "components must be a whole number from 1, a share between 0 and 1, or 'best'; "
            f"it is {components!r}."
        )
    given = {k: STEPS[k].variants(value, sample) for k, value in steps.items() if value is not None}
    if method == "best":
        candidates = _best_candidates(sample, components or "best", given)
    else:
        methods = _method(method, sample, steps.get("select")).variants(sample, components)
        candidates = _pipelines(given, methods)
    if len(candidates) == 1:
        candidates[0].check(sample)
        return candidates[0]
    existing = []
    for candidate in candidates:
        with suppress(Undefined):
            candidate.check(sample)
            existing.append(candidate)
    return Best(existing, decision)


def by_shape(sample: Sample, select: int | str | None = None) -> Method:
    """Return what `method="auto"` means. The sample's shape decides, never its errors.

    It is plain LDA while the predictors in use are at most half of the degrees of freedom.
    """
    p = sample.shape[1]
    few = isinstance(select, str) or min(select or p, p) <= sample.freedom / 2
    return _method("lda" if few else "shrinkage_lda", sample, select)


def _method(method: Any, sample: Sample, select: int | str | None) -> Method:
    if is_classifier(method):
        return OwnClassifier(method)
    if not isinstance(method, str):
        raise InputError(
            "method must be a name, or an object (not a class) that has fit and predict_proba or "
            f"predict; it is {method!r}."
        )
    check_name(method)
    if method == "auto":
        return by_shape(sample, select)
    return next(each for each in REGISTRY if each.name == method)


def _best_candidates(sample: Sample, components: Components, given: dict[str, Any]) -> list[Method]:
    """Return every method after the given steps, and some after each other step worth trying.

    A new scale is tried with the methods that have no components to tune: the others would add
    many candidates, one of which would win by luck. A subset costs a fit for each fold and each
    size, so it is tried with the `auto` method alone, and only if the user has not asked for one.
    """
    contenders = [each for each in REGISTRY if each.tried_by_best]
    methods = [variant for each in contenders for variant in each.variants(sample, components)]
    candidates = _pipelines(given, methods)
    scales: dict[str, Any] = {}
    has_subset = any(STEPS[name].keeps_subset for name in given)
    for name, kind in STEPS.items():
        if name in given or (kind.keeps_subset and has_subset):
            continue
        steps = kind.worth_trying(sample)
        if kind.keeps_subset:
            candidates += _pipelines(given | scales | {name: steps}, [by_shape(sample)])
        else:
            candidates += _pipelines(given | {name: steps}, [m for m in methods if m in contenders])
            scales[name] = [None, *steps]
    return candidates


def _pipelines(choices: dict[str, Any], methods: list[Method]) -> list[Method]:
    """Return each method after each combination of steps. None stands for omitting a step."""
    for name in reversed(STEPS):
        steps = choices.get(name, [None])
        methods = [Pipeline(step, each) if step else each for step in steps for each in methods]
    return methods


class Best(Method):
    """A method that chooses among others, by a cross-validation inside each resample."""

    def __init__(self, candidates: list[Method], decision: Decision) -> None:
        """The candidates come simplest first, since the first of those that tie is chosen."""
        self.candidates, self.decision = candidates, decision
        self.choice_variance = max(CHOICE_VARIANCE, *(each.choice_variance for each in candidates))
        self.separate_covariances = any(each.separate_covariances for each in candidates)
        self.needs_balanced_folds = any(each.needs_balanced_folds for each in candidates)
        names = {candidate.name for candidate in candidates}
        self.name = names.pop() if len(names) == 1 else "best"
        self.title = f"the best of {len(candidates)} candidates"

    def fit(self, sample: Sample, counts: Array) -> Rules:
        """A resample in which its winner does not exist takes the next, as `fit_whole` does."""
        ranking = self._mistakes(sample, counts).argsort(axis=0, kind="stable")
        winners, failed = np.zeros(len(counts), dtype=int), np.arange(len(counts))
        for next_best in [*ranking, ranking[0]]:  # if none exists, the first keeps its stand-in
            winners[failed] = next_best[failed]
            parts = [(where, self.candidates[winners[where[0]]]) for where in equal_rows(winners)]
            rules = Assorted([(where, each.fit(sample, counts[where])) for where, each in parts])
            if not len(failed := np.flatnonzero(rules.stood_in)):
                break
        return rules

    def fit_whole(self, sample: Sample) -> Fit:
        mistakes = self._mistakes(sample, sample.whole)[:, 0]
        titles = [candidate.full_title for candidate in self.candidates]
        table = pd.Series(mistakes, titles, name="inner mistakes")
        for position in mistakes.argsort(kind="stable"):
            with suppress(Undefined):  # QDA may not exist on the predictors that are selected
                fit = self.candidates[position].fit_whole(sample)
                return replace(fit, choice=titles[position], candidates=table)
        raise Undefined("none of the candidates can be fitted to this table")

    def work(self, n: int, p: int, groups: int) -> float:
        """Candidates of one kind share their slowest part."""
        each = [candidate.work(n, p, groups) for candidate in self.candidates]
        return INNER_FOLDS * (max(each) + sum(each) / 3)

    def _mistakes(self, sample: Sample, counts: Array) -> Array:
        """Return each candidate's left-out mistakes in each resample (candidates, B).

        A mistake counts at its cost, and as often as its row was drawn.
        """
        mistakes = np.zeros((len(self.candidates), len(counts)))
        folds, costs = _inner_folds(sample, counts), self.decision.costs(sample.codes)
        for block in chunks(len(counts) * INNER_FOLDS, sample.block_size):
            outer, fold = np.divmod(np.arange(block.start, block.stop), INNER_FOLDS)
            held = folds[outer] == fold[:, None]
            # A group that lies wholly in this fold stays in the fit.
            held &= (sample.group_sizes(counts[outer] * ~held) > 0)[:, sample.codes]
            fitted = fit_all(self.candidates, sample, counts[outer] * ~held)
            for total, rules in zip(mistakes, fitted, strict=True):
                for inner, rows, log_odds in held_out(rules, sample, held):
                    wrong = self.decision.classes(log_odds) != sample.codes[rows]
                    weights = wrong * counts[outer[inner], rows] * costs[rows]
                    total += np.bincount(outer[inner], weights, minlength=len(counts))
        return mistakes.round(6)  # so that ties are exact


def _inner_folds(sample: Sample, counts: Array) -> Array:
    """Deal the units of each resample into folds (B, n), with -1 for the rows that it lacks.

    Units are dealt in the order of their first rows, which leaving out others cannot change. So
    no seed is involved, and all copies of a unit go to one fold.
    """
    first_rows = sample.units.first_rows
    present = counts[:, np.sort(first_rows)] > 0
    turns = (present.cumsum(axis=1, dtype=np.int32) % INNER_FOLDS).astype(np.int8)
    by_unit = turns[:, first_rows.argsort().argsort()]
    return np.where(counts > 0, sample.units.to_rows(by_unit), np.int8(-1))
