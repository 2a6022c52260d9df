"""The first screen: what was analysed, and the findings. Each is written beside its section."""

from analysis.display.output import say
from analysis.display.words import count, name, names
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
from analysis.results.sections.phrases import by_number

NAMED_PREDICTORS = 20  # a sentence with more names would not be read


def show(result: Result, about: str | None = None) -> None:
    data, model = result.data, result.model
    columns, n_features = data.feature_columns.unique(), len(data.feature_columns)
    subject = by_number(len(columns), "predictor is", f"{len(columns):,} predictors are")
    shown = NAMED_PREDICTORS if len(columns) <= NAMED_PREDICTORS else NAMED_PREDICTORS // 2
    coded = ""
    if n_features > len(columns):
        coded = f" ({count(n_features, 'column')}, with text coded as 0 and 1)"
    say(name(about or ""))
    say(f"""{len(data.groups):,} rows of *{name(data.name)}* fall into {len(model.sizes)} groups of
    *{name(data.groups.name)}*: {names(model.sizes.index, 4)}. The {subject}
    {names(columns, shown)}{coded}. The rule is {model.title}.""")

    error.headline(result)
    thresholds.headline(result)
    new_cases.file_headlines(result)
    rows.headlines(result)
    reading.headlines(result)
    predictors.give_aways(result)
    comparison.headline(result)
    predictors.headline(result)
    new_cases.unknown_headline(result)
