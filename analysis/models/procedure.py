"""Everything that is repeated in each fit: a table, a method and a decision."""

from dataclasses import dataclass
from typing import Any, TypedDict

from analysis.models.arguments import Priors, prepare
from analysis.models.decision import Decision
from analysis.models.methods import choose
from analysis.models.methods.base import Method
from analysis.models.sample import Sample

FITTING = ("method", "priors", "components", "select", "threshold", "positive")
Components = int | float | str | None


class Options(TypedDict, total=False):
    """The keywords that all the public functions share. `fit` says what they mean."""

    select: int | str | None
    threshold: float | None
    positive: Any
    clusters: Any


@dataclass(frozen=True, eq=False)
class Procedure:
    sample: Sample
    method: Method
    decision: Decision

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        method: Any,
        priors: Priors,
        components: Components,
        select: int | str | None = None,
        threshold: float | None = None,
        positive: Any = None,
        clusters: Any = None,
    ) -> "Procedure":
        sample = prepare(X, y, priors, clusters)
        decision = Decision.of(sample.labels, threshold, positive)
        chosen = choose(sample, decision, method, components, select)
        chosen.check(sample)
        return cls(sample, chosen, decision)

    @property
    def work(self) -> float:
        """The work of one fit, in the units of `Method.work`."""
        return self.method.work(*self.sample.dimensions)
