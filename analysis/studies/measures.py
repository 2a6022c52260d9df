"""A ready-made `Measure` for `simulate`. The lessons define their own."""

from collections.abc import Sequence

from analysis.models.arrays import Array
from analysis.models.model import fit
from analysis.studies.populations import Setting
from analysis.studies.simulation import Record

COMPARED = ("lda", "pca_lda", "shrinkage_lda")


def exact_errors(
    setting: Setting, X: Array, y: Array, seed: int, methods: Sequence[str] = COMPARED
) -> list[Record]:
    """Return the true error of each method's rule."""
    return [{"method": each, "exact": setting.exact_error(fit(X, y, each))} for each in methods]
