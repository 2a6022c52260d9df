"""The Methods paragraph, written to stand alone in an article."""

from collections.abc import Iterable
from importlib.metadata import version

import pandas as pd

from analysis.display import output
from analysis.display.words import count, listing, name, names, number, percent
from analysis.models.best import INNER_FOLDS
from analysis.models.model import Model
from analysis.reading.data import Data
from analysis.resampling.outcome import Validation
from analysis.results.doubts import Unit
from analysis.results.result import Result
from analysis.results.sections import interval_methods
from analysis.results.sections.phrases import LISTED_PREDICTORS, group, groups, mistakes_in
from analysis.results.sections.rows import exclusions, filling
from analysis.results.verdicts import has_table_priors

SIZES_GIVEN = 6  # of more groups than this, only the range of sizes is given


def show(result: Result) -> None:
    output.section("Methods", "methods")
    output.say(" ".join([*_cases(result), *_predictors(result.data), *_rule(result)]))
    software = f"""The analysis used lda-report {version("lda-report")}, with random seed
    {result.options["seed"]}."""
    errors = [*_validation(result), *interval_methods.sentences(result), *_checks(result)]
    output.say(" ".join([*errors, software]))


def _cases(result: Result) -> list[str]:
    data, sizes = result.data, result.model.sizes
    sentences = [
        f"""The outcome was *{name(data.groups.name)}*, with {len(sizes)} groups and
        {sizes.sum():,} cases: {_sizes(sizes)}."""
    ]
    if len(sizes) == 2:
        sentences.append(f"We treated {group(result.model.positive)} as positive.")
    if data.clusters is not None:
        unit = Unit.of(data.clusters, data.cluster_source)
        sentences.append(f"The cases came from {unit.counted}, identified as {unit.made_of}.")
    if excluded := exclusions(data):
        sentences.append(f"Of {data.rows_read:,} rows, we had excluded {excluded}.")
    if len(lost := data.losses.index[data.losses.used == 0]):
        sentences.append(f"This removed {groups(lost, len(lost))}.")
    return sentences


def _sizes(sizes: pd.Series) -> str:
    if len(sizes) <= SIZES_GIVEN:
        return listing(f"{size:,} in {group(label)}" for label, size in sizes.items())
    if sizes.min() == sizes.max():
        return f"{sizes.min():,} in each group (table 2)"
    return f"{sizes.min():,} to {sizes.max():,} in each group (table 2)"


def _predictors(data: Data) -> list[str]:
    origins = data.feature_columns
    columns, texts = origins.unique(), origins[origins.index != origins.to_numpy()].unique()
    which = (
        "listed in table 1" if len(columns) > LISTED_PREDICTORS else f"namely {_listing(columns)}"
    )
    sentences = [f"We used {count(len(columns), 'predictor')}, {which}."]
    if len(texts):
        which = "Each" if len(texts) == len(columns) else f"Of these, {_listing(texts)}"
        verb = "was" if len(texts) in (1, len(columns)) else "were"
        sentences.append(f"""{which} {verb} categorical, and coded as 0/1 indicators against the
        first level in sorted order.""")
    if data.filled.sum():
        sentences.append(f"""Missing values were filled before any fit, without reference to the
        groups: {filling(data)}.""")
    return sentences + [name(caution.fact) for caution in data.cautions]


def _rule(result: Result) -> list[str]:
    model, sentences = result.model, []
    if model.candidates is not None:
        sentences.append(f"""We compared {count(len(model.candidates), "candidate rule")} by an
        inner {INNER_FOLDS}-fold cross-validation (Stone 1974), in which {name(model.choice)} made
        the fewest mistakes.""")
    sentences += [*model.describe(_listing), f"Prior probabilities were {_priors(model)}."]
    if model.threshold:
        sentences.append(f"""A case was called positive if its posterior probability exceeded
        {model.threshold:g}.""")
    return sentences


def _listing(columns: Iterable[object]) -> str:
    return names(columns, LISTED_PREDICTORS)


def _priors(model: Model) -> str:
    if has_table_priors(model):
        return "proportional to the groups' sizes"
    if model.priors.min() == model.priors.max():
        return "equal"
    shares = (f"{number(prior, 3)} for *{name(label)}*" for label, prior in model.priors.items())
    return listing(shares, len(model.priors))


def _validation(result: Result) -> list[str]:
    quoted, unit = result.quoted, result.unit
    if quoted is None:
        lone = groups(result.lone_groups)
        return [f"No error rate could be estimated, as there was only one {unit.noun} in {lone}."]
    repeated = "with the priors held fixed"
    if result.model.tuned or result.model.fitted_steps:
        repeated += " and every other step and choice repeated in each fit"
    sentences = [f"The error rate was estimated by {_scheme(quoted, unit)}, {repeated}."]
    if unit.members is not None and unit.members is not result.data.clusters:
        sentences.append(f"The {unit.counted} were {unit.made_of}.")
    if quoted.n_singular:
        sentences.append(f"""In {count(quoted.n_singular, "fit")} a group's covariance matrix was
        singular, and linear discriminant analysis (Fisher 1936) was used instead.""")
    return sentences


def _checks(result: Result) -> list[str]:
    """Give the figures that stand beside the quoted one."""
    sentences = []
    for other in (each for each in result.estimates if each.validation is not result.quoted):
        held_out = "single rows"
        if other.unit.members is not None:
            held_out = f"each of {other.unit.counted} ({other.unit.made_of})"
        sentences.append(f"As a check, holding out {held_out} gave {_error(other.validation)}.")
    if reliance := result.rests_on:
        sentences.append(f"""Omitting the strongest predictor, *{name(reliance.column)}*, gave
        {_error(reliance.validation)}.""")
    if result.test and result.test.repeats:
        sentences.append(f"Of the test cases, {result.test.repeats:,} equalled a fitted case.")
    return sentences


def _scheme(quoted: Validation, unit: Unit) -> str:
    if quoted.scheme.startswith("leave-one"):
        scheme = quoted.scheme.replace("cluster", unit.noun)
        return f"{scheme} cross-validation (Lachenbruch and Mickey 1968)"
    scheme = f"stratified {quoted.scheme.split()[0]} cross-validation (Stone 1974)"
    return scheme if unit.members is None else f"{scheme} that kept each {unit.noun} in one fold"


def _error(validation: Validation) -> str:
    return f"an error rate of {percent(validation.error)} ({mistakes_in(validation)})"
