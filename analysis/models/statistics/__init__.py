"""The statistics that SPSS and SAS print beside a discriminant analysis, and checks of a table.

Each is a function of a `Model`. Every test takes the rows to be independent.
"""

from analysis.models.statistics.assumptions import box_m, mardia
from analysis.models.statistics.descriptive import (
    canonical_table,
    group_deviations,
    group_distances,
    standardised_coefficients,
    structure_matrix,
    tolerances,
)
from analysis.models.statistics.mean_tests import (
    clear_differences,
    manova,
    variable_tests,
    wilks_tests,
)

__all__ = [
    "box_m",
    "canonical_table",
    "clear_differences",
    "group_deviations",
    "group_distances",
    "manova",
    "mardia",
    "standardised_coefficients",
    "structure_matrix",
    "tolerances",
    "variable_tests",
    "wilks_tests",
]
