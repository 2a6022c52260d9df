"""The statistics that SPSS and SAS print beside a discriminant analysis, and checks of a table.

Each is a function of a `Model`. Every test takes the rows to be independent.
"""

# ruff: noqa: F401
from analysis.models.statistics.assumptions import box_m, mardia, tolerances
from analysis.models.statistics.means import (
    canonical_table,
    group_deviations,
    group_distances,
    manova,
    standardised_coefficients,
    structure_matrix,
    variable_tests,
    wilks_tests,
)
