"""How often the rule is wrong: the section, and the first finding."""

from collections.abc import Iterator

import pandas as pd

from analysis.advice import setting
from analysis.display import output, tables
from analysis.display.output import code, finding, say
from analysis.display.words import count, name, percent
from analysis.resampling.validation import Validation
from analysis.results import doubts
from analysis.results.result import Result
from analysis.results.sections import confusion
from analysis.results.sections.phrases import capitalised, group, groups, mistakes_in, span
from analysis.results.sections.rows import described


def show(result: Result) -> None:
    output.section("How often it is wrong", "error")
    if quoted := result.quoted:
        say(" ".join(_estimates(result, quoted)))
        caption = f"The confusion matrix of the left-out rows: {mistakes_in(quoted)} are wrong."
        confusion.show(quoted.confusion, caption)
        errors = pd.concat([quoted.group_errors.rename("error"), quoted.group_intervals], axis=1)
        tables.table(errors, "The error in each group, with its 95% interval.", percent)
    elif by_row := result.by_row:
        unit = result.unit
        say(f"""Leaving out a group's only {unit.noun} leaves nothing to learn that group from.
        Leaving out single rows gives {percent(by_row.error)}, and the rule errs
        {percent(result.model.apparent_error)} on its own rows. Both figures measure how well it
        recognises these {unit.plural}, and neither says how it would do on another.""")


def _estimates(result: Result, quoted: Validation) -> Iterator[str]:
    model, scheme = result.model, quoted.scheme.replace("cluster", result.unit.noun)
    flattery = ", which flatter it," if model.apparent_error < quoted.error else ""
    yield f"""Cross-validation ({scheme}) gives an error of {percent(quoted.error)} (95% interval
    {span(*quoted.interval)}). On its own rows{flattery} the rule errs
    {percent(model.apparent_error)}."""
    if reason := result.skipped.get("leave-one-out"):
        yield f"Leave-one-out is not quoted, because {name(reason)}."
    if quoted.n_singular:
        yield f"""In {count(quoted.n_singular, "fit")} a group's covariance was singular, and LDA
        stood in for QDA."""
    others = {described(each.unit): each.validation for each in result.estimates}
    for units, other in ({"rows": result.by_row} | others).items():
        if other and other is not quoted:
            yield f"With single {units} left out, {mistakes_in(other)} are wrong."
    if not doubts.has_table_priors(model):
        yield "The overall rate is for groups in this table's proportions."


def headline(result: Result) -> None:
    """Write the first finding: the figure, the question that it answers, and the doubts."""
    quoted, model, unit = result.quoted, result.model, result.unit
    if quoted is None:
        text = f"""There is only one {unit.noun} in {groups(model.sample.lone_groups)}, so nothing
        can tell a group from its {unit.noun}. More {unit.plural} are needed, not more rows."""
        finding("No honest error rate exists for this table.", text, section="error")
        return
    title = f"The error rate to quote is {percent(quoted.error)} {result.question}"
    if model.threshold:
        title += f", at a threshold of {model.threshold:g} for {group(model.positive)}"
    subject = "the whole procedure, choice included," if model.tuned else model.title
    sentences = [
        f"""Tested on {described(unit)} left out of the fit, {subject} misclassifies
        {mistakes_in(quoted)} rows (95% interval {span(*quoted.interval)}).""",
        _verdict(result, quoted),
        *(_beside(result, quoted, each) for each in result.estimates if each.unit is not unit),
    ]
    if result.rests_on:
        column, error, without = result.rests_on
        title += f", but it rests on *{name(column)}*"
        sentences.append(f"""Without *{name(column)}* the error is {percent(error)}
        ({mistakes_in(without)}). The first figure stands if that column is a real measurement,
        known before the group is. If not, use {code(setting(exclude=[column]))}.""")
    if doubts.interval_is_too_narrow(model):
        sentences.append("""With about as many predictors as rows, plain LDA is so unstable that
        this interval may be too narrow.""")
    finding(f"{title}.", " ".join(filter(None, sentences)), section="error")


def _beside(result: Result, quoted: Validation, other: doubts.Estimate) -> str:
    """Give a figure other than the headline, as the answer to its own question."""
    unit, held, error = other.unit, result.unit, percent(other.validation.error)
    if other is result.estimates[0]:  # sets or runs have replaced it as the headline
        same = "subjects or batches" if held.source == "runs" else held.plural
        return f"Leaving out single {unit.plural} gives {error}, true only of these {same}."
    if unit.source != "runs":
        rough = f", a rough figure from only {unit.counted}" if unit.are_few else ""
        return f"{capitalised(unit.question)} the error is {error}{rough}."
    if other.validation.error > quoted.interval[1] or (held.are_rows and not result.beats_guessing):
        return f"Neighbouring rows are alike, and holding out runs of them gives {error}."
    return ""  # runs that change nothing are left to the section


def _verdict(result: Result, quoted: Validation) -> str:
    """Compare the rule with guessing, and name any group that a winning rule mostly misses."""
    model, contest = result.model, doubts.against_guessing(quoted, result.model)
    if doubts.counts_rows_alike(model):
        opening = f"Always guessing the largest group errs {percent(contest.guessing)}"
    else:
        opening = f"""Counting each group equally, it errs {percent(contest.error)} where any
        guessing errs {percent(contest.guessing)}"""
    if result.unit.are_few:
        return f"{opening}, and {result.unit.counted} are too few to show that it can be beaten."
    if contest.low > contest.guessing and result.unit.source != "runs":
        return f"{opening}, so the rule makes more mistakes than guessing."
    if not result.beats_guessing:
        return f"{opening}, and these rows do not show that the rule does better."
    errors = quoted.group_errors.sort_values(ascending=False, kind="stable")
    if len(missed := errors.index[errors > 0.5]):
        share = percent(errors.iloc[0]) if len(missed) == 1 else "most"
        return f"{opening}. The rule beats that, but it misses {share} of {groups(missed, 4)}."
    return f"{opening}, so the rule clearly does better."
