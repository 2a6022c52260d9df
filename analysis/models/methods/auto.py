"""What `method="auto"` means. The table's shape decides, never its errors."""

from analysis.models.sample import Sample


def by_shape(sample: Sample, select: int | str | None) -> str:
    """Plain LDA while the predictors in use are at most half of the degrees of freedom."""
    if isinstance(select, str):  # a search keeps few
        return "lda"
    p = sample.shape[1]
    return "lda" if min(select or p, p) <= sample.freedom / 2 else "shrinkage_lda"
