"""How often the rule is wrong: the section, and the first finding."""

import pandas as pd

from analysis.advice import setting
from analysis.display import output, tables
from analysis.display.output import code, finding, say
from analysis.display.words import count, name, percent
from analysis.resampling.outcome import Validation
from analysis.results.doubts import Estimate
from analysis.results.result import Result
from analysis.results.sections import confusion
from analysis.results.sections.phrases import (
    by_number,
    capitalised,
    group,
    groups,
    mistakes_in,
    span,
)
from analysis.results.verdicts import (
    against_guessing,
    counts_rows_alike,
    has_table_priors,
    interval_is_too_narrow,
)

HELD_OUT = {"rows": "rows", "runs": "runs of neighbouring rows", "repeats": "rows and their copies"}


def show(result: Result) -> None:
    output.section("How often it is wrong", "error")
    if quoted := result.quoted:
        say(_estimates(result, quoted))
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


def _estimates(result: Result, quoted: Validation) -> str:
    model, scheme = result.model, quoted.scheme.replace("cluster", result.unit.noun)
    sentences = [
        f"""Cross-validation ({scheme}) gives an error of {percent(quoted.error)} (95% interval
        {span(*quoted.interval)}). On its own rows, which flatter it, the rule errs
        {percent(model.apparent_error)}."""
    ]
    if reason := result.skipped.get("leave-one-out"):
        sentences.append(f"Leave-one-out is not quoted, because {name(reason)}.")
    if quoted.n_singular:
        sentences.append(f"""In {count(quoted.n_singular, "fit")} a group's covariance was singular,
        and LDA stood in for QDA.""")
    others = {"single rows": result.by_row, "runs of neighbouring rows": result.by_runs}
    if result.sets:
        others[f"whole {result.sets.plural}"] = result.by_sets
    for held_out, other in others.items():
        if other and other is not quoted:
            sentences.append(f"With {held_out} left out, {mistakes_in(other)} are wrong.")
    if not has_table_priors(model):
        sentences.append("The overall rate is for groups in this table's proportions.")
    return " ".join(sentences)


def headline(result: Result) -> None:
    """Write the first finding: the figure, the question that it answers, and the doubts."""
    quoted, model, unit = result.quoted, result.model, result.unit
    if quoted is None:
        lone = result.lone_groups
        text = f"""{capitalised(groups(lone))} {by_number(len(lone), "has", "each have")} only one
        {unit.noun}, so nothing can tell the group from that {unit.noun}. More {unit.plural} are
        needed, not more rows."""
        finding("No honest error rate exists for this table.", text, section="error")
        return
    title = f"The error rate to quote is {percent(quoted.error)} {result.question}"
    if model.threshold:
        title += f", at a threshold of {model.threshold:g} for {group(model.positive)}"
    held_out = HELD_OUT.get(unit.source) or f"whole {unit.plural} (by *{name(unit.column)}*)"
    subject = "the whole procedure, choice included," if model.tuned else model.title
    sentences = [
        f"""Tested on {held_out} left out of the fit, {subject} misclassifies {mistakes_in(quoted)}
        rows (95% interval {span(*quoted.interval)}).""",
        _verdict(result, quoted),
        *(_other_figure(result, each) for each in result.estimates if each.unit is not unit),
    ]
    if result.rests_on:
        column, error, without = result.rests_on
        title += f", but it rests on *{name(column)}*"
        sentences.append(f"""Without *{name(column)}* the error is {percent(error)}
        ({mistakes_in(without)}). The first figure stands if that column is a real measurement,
        known before the group is. If not, use {code(setting(exclude=[column]))}.""")
    if interval_is_too_narrow(model):
        sentences.append("""With about as many predictors as rows, plain LDA is so unstable that
        this interval may be too narrow.""")
    finding(f"{title}.", " ".join(filter(None, sentences)), section="error")


def _other_figure(result: Result, other: Estimate) -> str:
    """Give a figure that does not lead, as the answer to its own question."""
    unit, lead, error = other.unit, result.unit, percent(other.validation.error)
    if other is result.estimates[0]:  # a doubt has taken the lead from it
        held_out = "rows" if unit.members is None else unit.plural
        same = "subjects or batches" if lead.source == "runs" else lead.plural
        return f"Leaving out single {held_out} gives {error}, which holds only for these {same}."
    if unit.source != "runs":
        rough = f", a rough figure from only {unit.counted}" if unit.are_few else ""
        return f"{capitalised(unit.question)} the error is {error}{rough}."
    if lead.members is None and not result.beats_guessing:
        return f"Neighbouring rows are alike, and holding out runs of them gives {error}."
    return ""  # runs that change nothing are left to the section


def _verdict(result: Result, quoted: Validation) -> str:
    """Compare the rule with guessing, and name any group that a winning rule mostly misses."""
    model, contest = result.model, against_guessing(quoted, result.model)
    if counts_rows_alike(model):
        opening = f"Always guessing the largest group errs {percent(contest.guessing)}"
    else:
        opening = f"""Counting each group equally, it errs {percent(contest.error)} where any
        guessing errs {percent(contest.guessing)}"""
    if result.unit.are_few:
        return (
            f"{opening}, and {result.unit.counted} are too few to show that the rule does better."
        )
    if contest.lost and result.unit.source != "runs":
        return f"{opening}, so the rule makes more mistakes than guessing."
    if not result.beats_guessing:
        return f"{opening}, and these rows do not show that the rule does better."
    errors = quoted.group_errors.sort_values(ascending=False, kind="stable")
    if len(missed := errors.index[errors > 0.5]):
        share = percent(errors.iloc[0]) if len(missed) == 1 else "most"
        misses = f"it misses {share} of {groups(missed, 4)}"
        return f"{opening}. The rule beats that overall, but {misses}."
    return f"{opening}, so the rule clearly does better."
