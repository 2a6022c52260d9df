"""A user's own classifier as a method. It is refitted once for each resample."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.models.arrays import Array
from analysis.models.methods.base import CALL_WORK, Method
from analysis.models.rules import Rules
from analysis.models.sample import Sample

IMPOSSIBLE = 1e-300  # stands for a probability of 0, so that log odds stay finite


def is_classifier(candidate: Any) -> bool:
    predicts = hasattr(candidate, "predict_proba") or hasattr(candidate, "predict")
    return hasattr(candidate, "fit") and predicts and not isinstance(candidate, type)


class OwnClassifier(Method):
    """Each fit is to a fresh copy, and sees the rows as the user gave them."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier
        self.name = self.title = type(classifier).__name__

    def fit(self, sample: Sample, counts: Array) -> "FittedClassifiers":
        positions, fitted = sample.unsort(np.arange(len(sample.x))), []
        for times in counts:
            rows = np.repeat(np.arange(len(positions)), times[positions])
            x, y = _as_given(sample.x[positions[rows]], sample), sample.groups.iloc[rows]
            fitted.append(deepcopy(self.classifier))
            fitted[-1].fit(x, y.reset_index(drop=True) if sample.named else y.to_numpy())
        return FittedClassifiers(fitted, sample)

    def work(self, n: int, p: int, groups: int) -> float:
        return super().work(n, p, groups) + CALL_WORK


@dataclass(eq=False)
class FittedClassifiers(Rules):
    classifiers: list[Any]
    sample: Sample

    def log_odds(self, x: Array) -> Array:
        shares = [
            self._probabilities(classifier, _as_given(x[b] if x.ndim == 3 else x, self.sample))
            for b, classifier in enumerate(self.classifiers)
        ]
        # A classifier learns the groups' shares, so any other priors shift its log odds.
        shift = np.log(self.sample.priors * len(self.sample.codes) / self.sample.sizes)
        return (np.log(np.maximum(shares, IMPOSSIBLE)) + shift).transpose(2, 0, 1)

    def _probabilities(self, classifier: Any, rows: Any) -> Array:
        """Return the probabilities (m, K), in the order of the sample's groups."""
        labels = self.sample.labels
        if not hasattr(classifier, "predict_proba"):
            return np.eye(len(labels))[self._numbers(classifier.predict(rows), len(rows))]
        given = classifier.predict_proba(rows)
        values = np.asarray(given, dtype=float)
        if values.shape != (len(rows), len(labels)) or not np.isfinite(values).all():
            raise InputError("predict_proba must give each row a probability for every group.")
        if isinstance(given, pd.DataFrame) and given.columns.isin(labels).all():
            order = given.columns
        else:
            order = getattr(classifier, "classes_", np.sort(labels.to_numpy()))
        return values[:, np.argsort(self._numbers(order, len(labels)))]

    def _numbers(self, answers: Any, expected: int) -> Array:
        numbers = self.sample.labels.get_indexer(np.ravel(answers))
        if len(numbers) != expected or numbers.min() < 0:
            raise InputError("The classifier must answer each row with one of the groups' labels.")
        return numbers


def _as_given(x: Array, sample: Sample) -> Any:
    return pd.DataFrame(x, columns=sample.names) if sample.named else x
