"""The order of the first screen's findings. Each is written beside its section."""

from analysis.display.results import (
    comparison,
    error,
    new_cases,
    predictors,
    reading,
    rows,
    thresholds,
)
from analysis.resampling.analysis import Analysis


def show(analysis: Analysis) -> None:
    error.headline(analysis)
    thresholds.headline(analysis)
    new_cases.test_headline(analysis)
    rows.headlines(analysis)
    reading.headlines(analysis)
    predictors.give_aways(analysis.model)
    comparison.headline(analysis)
    predictors.headline(analysis)
    new_cases.unknown_headline(analysis)
