"""The statistics that SPSS and SAS print beside a discriminant analysis, and checks of a table.

Each is a function of a `Model`. Every test takes the rows to be independent.
"""

from analysis.models.statistics.canonical_tables import (
    canonical_table,
    group_distances,
    standardised_coefficients,
    structure_matrix,
)
from analysis.models.statistics.each_predictor import (
    clear_differences,
    group_deviations,
    variable_tests,
)
from analysis.models.statistics.equal_covariances import box_m
from analysis.models.statistics.multivariate_tests import manova, wilks_tests

__all__ = [
    "box_m",
    "canonical_table",
    "clear_differences",
    "group_deviations",
    "group_distances",
    "manova",
    "standardised_coefficients",
    "structure_matrix",
    "variable_tests",
    "wilks_tests",
]
