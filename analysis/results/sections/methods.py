"""The Methods paragraph, written to be pasted into an article."""

from collections.abc import Iterable
from importlib.metadata import version

import pandas as pd

from analysis.display import output
from analysis.display.words import count, listing, name, names, number, percent
from analysis.models.best import INNER_FOLDS
from analysis.models.model import Model
from analysis.reading.data import Data
from analysis.resampling.outcome import Validation
from analysis.results.result import Result
from analysis.results.sections.phrases import capitalised, group, groups, mistakes_in, span
from analysis.results.sections.rows import exclusions, filling
from analysis.results.verdicts import has_table_priors

MOST_NAMED = 10


def show(result: Result) -> None:
    output.section("Methods", "methods")
    sentences = [*_rows(result.data), *_rule(result), *_validation(result)]
    sentences.append(f"""The software was lda-report {version("lda-report")}, with random
    seed {result.options["seed"]}.""")
    output.say(" ".join(sentences))


def _rows(data: Data) -> list[str]:
    columns, sizes = data.features.columns, data.losses.used[data.losses.used > 0]
    predictors = count(len(columns), "predictor")
    if len(columns) <= MOST_NAMED:
        predictors += f" ({names(columns, MOST_NAMED)})"
    sentences = [
        f"""We analysed {sizes.sum():,} cases in {len(sizes)} groups ({_sizes(sizes)}), with
        {predictors}."""
    ]
    if excluded := exclusions(data):
        sentences.append(f"Of {data.rows_read:,} rows, we excluded {excluded}.")
    if len(lost := data.losses.index[data.losses.used == 0]):
        sentences.append(f"This removed {groups(lost, len(lost))}.")
    if data.filled.sum():
        sentences.append(f"Before any fit, and without the groups, we filled {filling(data)}.")
    sentences += [name(caution.fact) for caution in data.cautions]
    return sentences


def _sizes(sizes: pd.Series) -> str:
    if len(sizes) <= 3:
        return "; ".join(f"*{name(label)}*, {size:,}" for label, size in sizes.items())
    if sizes.min() == sizes.max():
        return f"{sizes.min():,} in each"
    return f"{sizes.min():,} to {sizes.max():,} in each"


def _rule(result: Result) -> list[str]:
    model = result.model
    sentences = [*model.describe(_listing), f"Prior probabilities were {_priors(model)}."]
    if model.candidates is not None:
        sentences.append(f"""Of {count(len(model.candidates), "candidate")}, {name(model.choice)}
        made the fewest mistakes in an inner {INNER_FOLDS}-fold cross-validation.""")
    if model.threshold:
        sentences.append(f"""A case was assigned to {group(model.positive)} if its posterior
        probability exceeded {model.threshold:g}.""")
    return sentences


def _priors(model: Model) -> str:
    if has_table_priors(model):
        return "proportional to the groups' sizes"
    if model.priors.min() == model.priors.max():
        return "equal"
    shares = (f"{number(prior, 3)} for *{name(label)}*" for label, prior in model.priors.items())
    return listing(shares, 12)


def _listing(columns: Iterable[object]) -> str:
    return names(columns, MOST_NAMED)


def _validation(result: Result) -> list[str]:
    quoted = result.quoted
    if quoted is None:
        lone = groups(result.lone_groups)
        return [f"No error rate could be estimated, as there was only one cluster in {lone}."]
    sentences = [_scheme(result, quoted), _interval(quoted)]
    if runs := result.by_runs:
        sentences.append(f"""Neighbouring rows were alike, and holding out runs of them gave an
        error of {percent(runs.error)}.""")
    if result.measures is not None:
        source = "DeLong, DeLong and Clarke-Pearson (1988)"
        if quoted.clusters is not None:
            source = "Obuchowski (1997)"
        sentences.append(f"""Sensitivity, specificity and AUC come from the same left-out
        predictions, and the AUC's interval uses the variance of {source}, with the same
        reduction.""")
    if test := result.test:
        sentences.append(f"""On a test set of {count(test.rows, "case")} the error was
        {percent(test.error)} (Wilson interval {span(*test.interval)}).""")
        if test.repeats:
            sentences.append(f"Of those, {test.repeats:,} had the values of a fitted case.")
    return sentences


def _scheme(result: Result, quoted: Validation) -> str:
    text = f"The error rate was estimated by {quoted.scheme} cross-validation"
    if quoted.scheme == "leave-one-out":
        text += " (Lachenbruch and Mickey 1968)"
    if result.data.clusters is not None:
        text += f" over {_clusters(result.data.clusters, result.data.cluster_source)}"
    if result.model.tuned:
        return f"{text}, with the priors held fixed and every choice made afresh in each fit."
    return f"{text}, with the priors held fixed."


def _clusters(clusters: pd.Series, source: str | None) -> str:
    column = f"*{name(clusters.name)}*"
    made_of = {"repeats": "identical rows", "stem": f"rows whose {column} shares a stem"}
    rows = made_of.get(source or "", f"rows with the same {column}")
    return f"{count(clusters.nunique(), 'cluster')} of {rows}"


def _interval(quoted: Validation) -> str:
    for_lower, for_upper = quoted.cases
    reason = "by a simulation-based formula because the fits share rows"
    standard = "the standard Wilson interval"
    if quoted.clusters is not None:
        reason += ", and by a design effect for the clusters"
        standard += " with the design effect alone"
    return f"""It was {percent(quoted.error)} ({mistakes_in(quoted)}; 95% interval
    {span(*quoted.interval)}). The interval is that of Wilson (1927) on fewer cases
    ({for_lower:,.0f} for the lower limit, {for_upper:,.0f} for the upper), reduced {reason}.
    {capitalised(standard)} is {span(*quoted.standard_interval)}."""
