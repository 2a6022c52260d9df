"""The order of the first screen's findings. Each is written beside its section."""

from analysis.results.result import Result
from analysis.results.sections import (
    comparison,
    error,
    new_cases,
    predictors,
    reading,
    rows,
    thresholds,
)


def show(result: Result) -> None:
    error.headline(result)
    thresholds.headline(result)
    new_cases.file_headlines(result)
    rows.headlines(result)
    reading.headlines(result)
    predictors.give_aways(result)
    comparison.headline(result)
    predictors.headline(result)
    new_cases.unknown_headline(result)
