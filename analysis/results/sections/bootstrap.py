"""The appendix on the bootstrap: other estimates of the error, and how stable the fit is."""

import pandas as pd

from analysis.display import output
from analysis.display.output import if_defined, say
from analysis.display.tables import table
from analysis.display.words import count, name, percent, significant
from analysis.models.model import Model
from analysis.resampling.bootstrap import ESTIMATE_TITLES, Bootstrap
from analysis.resampling.validation import Validation
from analysis.results.doubts import TRUSTED_RATIO, supports_632_plus
from analysis.results.result import Result
from analysis.results.sections.phrases import listed_predictors

MOST_CELLS_FOR_INTERVALS = 10_000_000  # beyond this, a second pass over the resamples is too slow


def show(result: Result) -> None:
    if result.quoted is None:
        return
    output.appendix("The bootstrap", "bootstrap")
    resampled = result.bootstrap
    if resampled is None:
        say(f"The bootstrap is not available, because {name(result.skipped['bootstrap'])}.")
        return
    trust = _on_632_plus(result, result.quoted, resampled.estimates[".632+"])
    say(f"{_draws(result, resampled)} {trust}")
    table(
        pd.concat([resampled.estimates, resampled.standard_errors], axis=1).rename(ESTIMATE_TITLES),
        """Bootstrap estimates of the error (Efron 1983; Efron and Tibshirani 1997). The first three
        are optimistic. The Monte Carlo standard error is how much each varies with the seed.""",
        lambda value: percent(value, 2),
    )
    by_group = resampled.group_errors.rename(ESTIMATE_TITLES)
    table(by_group, "The same estimates in each group.", lambda value: percent(value, 2))
    if result.data.features.size > MOST_CELLS_FOR_INTERVALS:
        say("On so large a table, intervals for the coefficients and means would take too long.")
        return
    if result.model.linear:
        with if_defined("An interval for the coefficients"):
            _coefficients(result.model, resampled)
    means = [_limits(resampled.means[k]).add_prefix(f"{k}: ") for k in result.model.sizes.index]
    limits = pd.concat(means, axis=1)
    listed, note = listed_predictors(result.model)
    caption = f"95% percentile intervals for the group means. {note}"
    table(limits.loc[listed], caption, digits=6, whole=limits)


def _draws(result: Result, resampled: Bootstrap) -> str:
    drawn = result.model.sample.units
    none_spans_groups = drawn.per_group.sum() == drawn.count
    within = " within the groups" if result.options["stratified"] and none_spans_groups else ""
    text = f"""{resampled.n_resamples:,} resamples were made by drawing {result.unit.plural} with
    replacement{within}."""
    if resampled.n_redrawn:
        text += f" Another {count(resampled.n_redrawn, 'draw')} lost a group and had to be redone."
    if resampled.n_singular:
        remedy = "the rule ignored a direction" if result.model.linear else "LDA stood in for QDA"
        text += f""" In {count(resampled.n_singular, "resample")} a covariance was singular, and
        {remedy}."""
    return text


def _on_632_plus(result: Result, quoted: Validation, plus: float) -> str:
    if not supports_632_plus(result.model):
        return f"""Do not rely on the .632+ estimate ({percent(plus)}) here. Simulation supports it
        only for plain LDA, with at least {1 / TRUSTED_RATIO:g} independent cases to a predictor."""
    low, high = quoted.interval
    if not low <= plus <= high:
        return f"""The .632+ estimate, {percent(plus)}, lies outside the quoted error's interval.
        Report both."""
    return f"The .632+ estimate, {percent(plus)}, is a sound second opinion on the quoted error."


def _coefficients(model: Model, resampled: Bootstrap) -> None:
    listed, note = listed_predictors(model)
    limits = _limits(resampled.coefficients["LD1"])
    limits.insert(0, "whole table", model.coefficients.LD1)
    caption = f"""95% percentile intervals for the raw coefficients of LD1. They are a guide and not
    a test: aligning the resamples' signs, and picking predictors, make noise look firm. And one
    that includes 0 may belong to a useful predictor that overlaps with others. {note}"""
    if len(resampled.coefficients) < resampled.n_resamples:
        caption += f" The first {len(resampled.coefficients):,} resamples are used."
    table(limits.loc[listed], caption, lambda value: significant(value, 4), whole=limits)


def _limits(resamples: pd.DataFrame) -> pd.DataFrame:
    """Return the 95% percentile interval of each column."""
    return resamples.quantile([0.025, 0.975]).set_axis(["low", "high"]).T
