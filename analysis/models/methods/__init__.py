"""The registry of methods, and the method that a user's options describe."""

from contextlib import suppress
from numbers import Real
from typing import Any

from analysis.errors import InputError, Undefined, suggest
from analysis.models.arguments import is_count
from analysis.models.decision import Decision
from analysis.models.methods.auto import by_shape
from analysis.models.methods.base import Method
from analysis.models.methods.best import Best
from analysis.models.methods.lda import LDA
from analysis.models.methods.logistic import Logistic
from analysis.models.methods.pca_lda import PcaLDA
from analysis.models.methods.qda import QDA
from analysis.models.methods.refit import Refit, is_classifier
from analysis.models.methods.shrinkage_lda import ShrinkageLDA
from analysis.models.sample import Sample
from analysis.models.steps.selection import Selected, counts_to_try

# Simplest first, which is the order in which `best` breaks ties.
REGISTRY: list[Method] = [
    LDA(),
    PcaLDA(),
    ShrinkageLDA(),
    QDA(),
    Logistic(),
]
TITLES = {method.name: method.title for method in REGISTRY}


def choose(sample: Sample, decision: Decision, method: Any, components: Any, select: Any) -> Method:
    """Each option that is "best" multiplies the candidates, and one choice is made among all."""
    _check(components, select)
    contenders = _contenders(method, sample, select)
    if len(contenders) > 1:
        components = components or "best"
    candidates = [each for base in contenders for each in base.variants(sample, components)]
    if select is not None:
        counts = counts_to_try(sample) if select == "best" else [select]
        candidates = [
            Selected(each, count, sample.terms) for count in counts for each in candidates
        ]
    if len(candidates) == 1:
        return candidates[0]
    return Best([each for each in candidates if _defined(each, sample)], decision)


def check_name(method: str) -> None:
    choices = ["auto", *TITLES, "best"]
    if method not in choices:
        raise InputError(f"There is no method called {method!r}. {suggest(method, choices)}")


def _contenders(method: Any, sample: Sample, select: Any) -> list[Method]:
    if is_classifier(method):
        return [Refit(method)]
    if not isinstance(method, str):
        raise InputError(
            "method must be a name, or an object (not a class) that has fit and predict_proba or "
            f"predict; it is {method!r}."
        )
    check_name(method)
    if method == "best":
        return [each for each in REGISTRY if each.contender]
    name = by_shape(sample, select) if method == "auto" else method
    return [each for each in REGISTRY if each.name == name]


def _defined(method: Method, sample: Sample) -> bool:
    with suppress(Undefined):
        method.check(sample)
        return True
    return False


def _check(components: Any, select: Any) -> None:
    share = isinstance(components, Real) and 0 < float(components) < 1
    if not (components in (None, "best") or is_count(components) or share):
        raise InputError(
            "components must be a whole number from 1, a share between 0 and 1, or 'best'; "
            f"it is {components!r}."
        )
    if not (select in (None, "stepwise", "best") or is_count(select)):
        raise InputError(
            f"select must be a whole number from 1, 'stepwise' or 'best'; it is {select!r}."
        )
