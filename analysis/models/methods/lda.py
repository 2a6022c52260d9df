"""Plain LDA, as MASS has it."""

from analysis.models.arrays import Array
from analysis.models.covariance.inverse import Standardised, invert
from analysis.models.covariance.pooled import Moments
from analysis.models.methods.lda_left_out import left_out_log_odds
from analysis.models.methods.linear import Linear, Metric
from analysis.models.sample import Sample


class LDA(Linear):
    name, title = "lda", "LDA"
    slow_refits = True  # the shortcut leaves only those that are nearly singular

    def metric(self, moments: Moments) -> Metric:
        return Metric(invert(Standardised(moments)))

    def left_out(self, sample: Sample) -> tuple[Array, Array]:
        return left_out_log_odds(sample) or super().left_out(sample)
