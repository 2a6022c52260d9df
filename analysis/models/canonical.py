"""The canonical functions of linear rules."""

import numpy as np

from analysis.models.arrays import Array, reciprocal
from analysis.models.covariance.pooled import degrees_of_freedom
from analysis.models.rules import LinearRules


def canonical_functions(rules: LinearRules) -> tuple[Array, Array]:
    """Eigenvalues of W^-1 H (B, K - 1), and their vectors (B, K - 1, p) of unit pooled variance.

    With D the deviations of the group means, times the root of the group sizes, H = D'D. So the
    K x K matrix D S^-1 D' has the same eigenvalues, and S^-1 D' maps its vectors to the functions.
    """
    sizes, means = rules.sizes, rules.means
    shares, roots = (sizes / sizes.sum(axis=1, keepdims=True))[:, None], np.sqrt(sizes)[:, :, None]
    deviations = roots * (means - shares @ means)
    solved = roots * (rules.weights - shares @ rules.weights)
    values, vectors = np.linalg.eigh(solved @ deviations.mT)
    values, vectors = values[:, :0:-1], vectors[:, :, :0:-1]
    real = values > np.maximum(1e-14 * values[:, :1], 1e-24)
    functions = np.sqrt(reciprocal(values, real))[:, :, None] * (vectors.mT @ solved)
    signs = np.where(functions @ (means[:, -1] - means[:, 0])[:, :, None] < 0, -1, 1)
    return values * real / degrees_of_freedom(sizes)[:, None], functions * signs
