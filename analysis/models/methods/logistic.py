"""The baseline: multinomial logistic regression, with a light ridge so that a fit always exists."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from analysis.models.arrays import Array, reciprocal
from analysis.models.decision import posteriors
from analysis.models.methods.base import CALL, Fit
from analysis.models.methods.refit import Refit
from analysis.models.sample import Sample

PENALTY = 1e-4  # times half the sum of the squared coefficients of the standardised predictors
CONVERGED = 1e-7  # the loss that a further step could save
MOST_STEPS = 100


class Logistic(Refit):
    def __init__(self) -> None:
        super().__init__(RidgeLogistic())
        self.name, self.title = "logistic", "logistic regression"

    def fit_whole(self, sample: Sample) -> Fit:
        rules = self.fit(sample, sample.whole)
        [fitted] = rules.classifiers
        order = np.argsort(sample.labels.get_indexer(fitted.classes_))
        constants = fitted.intercepts[:, 0] - fitted.slopes @ fitted.centre
        functions = np.column_stack([fitted.slopes[order], constants[order] + rules.reweighting])
        return Fit(self, rules, functions)

    def work(self, n: int, p: int, groups: int) -> float:
        size = (min(n, p) + 1) * (groups - 1)
        step = n * (size + 60) * size / 3 + size**3 / 10 + CALL / 5
        return super().work(n, p, groups) + 15 * step


class RidgeLogistic:
    """Fitted by Newton's method. The groups' coefficients add up to 0, so none is the reference."""

    def fit(self, X: Any, y: Any) -> None:
        x = np.asarray(X)
        codes, self.classes_ = pd.factorize(np.asarray(y))
        self.centre, spread = x.mean(axis=0), x.std(axis=0)
        scale = reciprocal(spread, spread > 1e-14 * np.abs(self.centre))
        standard = (x - self.centre) * scale
        # A ridge keeps the coefficients within the span of the rows.
        span = np.linalg.qr(standard.T)[0] if x.shape[1] > len(x) else np.eye(x.shape[1])
        coefficients = _newton(np.column_stack([np.ones(len(x)), standard @ span]), codes)
        self.intercepts = coefficients[:, :1]
        self.slopes = coefficients[:, 1:] @ span.T * scale

    def predict_proba(self, X: Any) -> Array:
        return posteriors(self.slopes @ (np.asarray(X) - self.centre).T + self.intercepts)


def _newton(design: Array, codes: Array) -> Array:
    """Rows (n, q), the first column all ones, and their groups -> coefficients (K, q)."""
    (n, q), groups = design.shape, codes.max() + 1
    contrasts = linalg.helmert(groups).T  # (K, K - 1) orthonormal, each adding up to 0
    ridge = np.tile(np.where(np.arange(q) > 0, PENALTY, 0), groups - 1)

    def evaluate(free: Array) -> tuple[float, Array]:
        shares = posteriors(contrasts @ free.reshape(-1, q) @ design.T)
        own = np.maximum(shares[np.arange(n), codes], 1e-300)
        return ridge @ free**2 / 2 - np.log(own).sum(), shares

    free = np.zeros(len(ridge))
    loss, shares = evaluate(free)
    for _ in range(MOST_STEPS):
        gradient = ((shares @ contrasts - contrasts[codes]).T @ design).ravel() + ridge * free
        curvature = _curvature(design, shares, contrasts) + np.diag(ridge + 1e-10)
        step = linalg.cho_solve(linalg.cho_factor(curvature, check_finite=False), gradient)
        if gradient @ step < CONVERGED:
            return contrasts @ (free - step).reshape(-1, q)
        length = 1.0
        while (trial := evaluate(free - length * step))[0] > loss and length > 1e-9:
            length /= 2
        # Where the groups separate, Newton's steps are too short.
        while length >= 1 and (further := evaluate(free - 2 * length * step))[0] < trial[0]:
            length, trial = 2 * length, further
        free, (loss, shares) = free - length * step, trial
    return contrasts @ free.reshape(-1, q)


def _curvature(design: Array, shares: Array, contrasts: Array) -> Array:
    """The Hessian of minus the log likelihood: over rows, Cov(contrasts) times x x'."""
    expected, q = shares @ contrasts, design.shape[1]
    products = (expected[:, :, None] * design[:, None]).reshape(len(design), -1)
    by_group = np.array([(design * share[:, None]).T @ design for share in shares.T])
    second = np.tensordot(contrasts[:, :, None] * contrasts[:, None], by_group, (0, 0))
    size = contrasts.shape[1] * q
    return second.transpose(0, 2, 1, 3).reshape(size, size) - products.T @ products
