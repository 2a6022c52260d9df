"""The appendix on the bootstrap: other estimates of the error, and how firm the fit is."""

import pandas as pd

from analysis.display import output
from analysis.display.output import if_defined, say
from analysis.display.results.phrases import listed_predictors, which_are_listed
from analysis.display.style import ESTIMATE_TITLES
from analysis.display.tables import table
from analysis.display.words import count, name, percent, significant
from analysis.resampling.analysis import Analysis
from analysis.resampling.bootstrap import Bootstrap
from analysis.resampling.outcome import Validation
from analysis.resampling.verdicts import TRUSTED_RATIO, supports_632_plus

LIMITS = [0.025, 0.975]
MOST_CELLS = 10_000_000


def show(analysis: Analysis) -> None:
    if analysis.quoted is None:
        return
    output.appendix("The bootstrap", "bootstrap")
    result = analysis.bootstrap
    if result is None:
        say(f"The bootstrap is not available, because {name(analysis.skipped['bootstrap'])}.")
        return
    trust = _trust(analysis, analysis.quoted, result.estimates[".632+"])
    say(f"{_draws(analysis, result)} {trust}")
    table(
        pd.concat([result.estimates, result.standard_errors], axis=1).rename(ESTIMATE_TITLES),
        """Bootstrap estimates of the error (Efron 1983; Efron and Tibshirani 1997). The first three
        are optimistic. The Monte Carlo standard error is how much each varies with the seed.""",
        lambda value: percent(value, 2),
    )
    by_group = result.group_errors.rename(ESTIMATE_TITLES)
    table(by_group, "The same estimates in each group.", lambda value: percent(value, 2))
    if analysis.data.features.size > MOST_CELLS:
        say("On so large a table, intervals for the coefficients and means would take too long.")
        return
    if analysis.model.linear:
        with if_defined("An interval for the coefficients"):
            _coefficients(analysis, result)
    _means(analysis, result)


def _draws(analysis: Analysis, result: Bootstrap) -> str:
    units = "Rows" if analysis.data.clusters is None else "Whole clusters"
    drawn = analysis.model.sample.units
    none_spans_groups = drawn.per_group.sum() == drawn.count
    within = " within the groups" if analysis.options["stratified"] and none_spans_groups else ""
    text = f"{units} were drawn with replacement{within}, to make {result.n_resamples:,} resamples."
    if result.n_redrawn:
        text += f" Another {count(result.n_redrawn, 'draw')} lost a group and had to be replaced."
    if result.n_singular:
        remedy = "the rule ignored a direction" if analysis.model.linear else "LDA stood in for QDA"
        text += f""" In {count(result.n_singular, "resample")} a covariance was singular, and
        {remedy}."""
    return text


def _trust(analysis: Analysis, quoted: Validation, plus: float) -> str:
    if not supports_632_plus(analysis.model):
        return f"""Do not rely on the .632+ estimate ({percent(plus)}) here. Simulation supports it
        only for plain LDA, with at least {1 / TRUSTED_RATIO:g} independent cases to a predictor."""
    low, high = quoted.interval
    if not low <= plus <= high:
        return f"""The .632+ estimate, {percent(plus)}, lies outside the quoted error's interval.
        Report both."""
    return f"The .632+ estimate, {percent(plus)}, is a sound second opinion on the quoted error."


def _coefficients(analysis: Analysis, result: Bootstrap) -> None:
    model, listed = analysis.model, listed_predictors(analysis.model)
    limits = result.coefficients["LD1"][listed].quantile(LIMITS).T
    limits = limits.set_axis(["low", "high"], axis=1)
    limits.insert(0, "whole table", model.coefficients.LD1[listed])
    caption = f"""95% percentile intervals for the raw coefficients of LD1. They are a guide and not
    a test: aligning the resamples' signs, and picking predictors, make noise look firm. And one
    that includes 0 may belong to a useful predictor that overlaps with others.
    {which_are_listed(model)}"""
    if len(result.coefficients) < result.n_resamples:
        caption += f" The first {len(result.coefficients):,} resamples are used."
    table(limits, caption, lambda value: significant(value, 4))


def _means(analysis: Analysis, result: Bootstrap) -> None:
    listed, columns = listed_predictors(analysis.model), {}
    for group in analysis.model.sizes.index:
        limits = result.means[group][listed].quantile(LIMITS).to_numpy()
        columns[f"{group}: low"], columns[f"{group}: high"] = limits
    caption = "95% percentile intervals for the group means."
    table(pd.DataFrame(columns, listed), caption, digits=6)
