"""What is printed of the canonical functions. `models.canonical` finds them."""

import numpy as np
import pandas as pd

from analysis.errors import Undefined
from analysis.models.model import Model


def canonical_table(model: Model) -> pd.DataFrame:
    """Each function's eigenvalue, its share of their sum, and its canonical correlation."""
    values = model.eigenvalues
    correlations = (values / (1 + values)) ** 0.5
    return pd.DataFrame(
        {
            "eigenvalue": values,
            "share": values / values.sum(),
            "canonical correlation": correlations,
        }
    )


def standardised_coefficients(model: Model) -> pd.DataFrame:
    """The coefficients for predictors in units of their within-group standard deviations."""
    return model.coefficients.mul(model.deviations, axis=0)


def structure_matrix(model: Model) -> pd.DataFrame:
    """Pooled within-group correlations of the predictors with the canonical scores."""
    coefficients, freedom = model.coefficients, model.sample.freedom
    residuals = model.sample.residuals()
    scores = residuals @ coefficients.to_numpy()
    spreads = np.sqrt(np.square(scores).sum(axis=0) / freedom)
    if spreads.min() < 1e-3:
        raise Undefined("a canonical score does not vary within the groups")
    deviations = model.deviations.where(model.deviations > 0)
    correlations = residuals.T @ scores / freedom / np.outer(deviations, spreads)
    return pd.DataFrame(correlations, coefficients.index, coefficients.columns)


def group_distances(model: Model) -> pd.DataFrame:
    """Squared Mahalanobis distances between the group means, in the rule's own covariance."""
    centroids = model.centroids.to_numpy()
    squares = np.square(centroids[:, None] - centroids).sum(axis=2)
    return pd.DataFrame(squares, model.sizes.index, model.sizes.index)
